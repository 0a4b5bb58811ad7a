"""How the tuned twins scale: on real MPI ranks, with size, and by a model beyond the cores at hand."""
