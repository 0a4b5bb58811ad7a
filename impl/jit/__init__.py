"""What the tuned twins need of numba and LLVM. No other package of `impl` touches their internals.

For writing kernels:

- `decorators` compile them, and `hints` steer the compiler.
- `vectors` are SIMD values, with `logarithm` and `intersections` as further operations. `alignment` allocates
  for them, and `processor` says which instructions there are.
- `bits`, `pointers` and `stream` work on single words, addresses and random numbers.
- `structs` pass many arrays as one argument, and `dispatch` chooses a function by the type of one.

For running them:

- `partition` splits a job among ranks and the pool in `threads`.
- `interrupts` lets Ctrl-C end a kernel, and `callbacks` lets a kernel call Python.
- `thresholds` lets a test or a benchmark force a fast path.

Only this package uses `lowering` and `vector_type`, which write LLVM instructions, `cache`, which keeps
machine code on disk, and `internals`, which finds numba's private parts.
"""
