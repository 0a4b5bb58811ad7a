"""How a candidate is called: in Python, in C or C++, in R, as any program, or on MPI ranks."""
