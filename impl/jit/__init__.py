"""What the tuned twins need of numba and LLVM. No other package of `impl` touches their internals."""
