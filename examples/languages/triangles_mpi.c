// Counts triangles on ranks: twinbench verify triangle-count --candidate triangles_mpi.c:count

#include <mpi.h>

#include "triangles.h"

// Every rank gathers all the edges, and counts at its own share of the vertices.
int count(
    const int64_t *edges, int64_t edges_rows, int64_t edges_columns, int64_t vertices, int64_t *answer,
    MPI_Comm comm)
{
    int rank, ranks, own = 2 * edges_rows;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    int lengths[ranks], starts[ranks + 1];
    MPI_Allgather(&own, 1, MPI_INT, lengths, 1, MPI_INT, comm);
    starts[0] = 0;
    for (int each = 0; each < ranks; each++) starts[each + 1] = starts[each] + lengths[each];
    int64_t *all = malloc((starts[ranks] + 1) * sizeof *all);
    if (!all) return 1;
    MPI_Allgatherv(edges, own, MPI_INT64_T, all, lengths, starts, MPI_INT64_T, comm);
    int64_t found = triangles(all, starts[ranks] / 2, vertices, rank, ranks);
    free(all);
    MPI_Reduce(&found, answer, 1, MPI_INT64_T, MPI_SUM, 0, comm);
    return found < 0;
}

// Wrong: it misses each triangle whose edges lie on different ranks.
int wrong(
    const int64_t *edges, int64_t edges_rows, int64_t edges_columns, int64_t vertices, int64_t *answer,
    MPI_Comm comm)
{
    int64_t found = triangles(edges, edges_rows, vertices, 0, 1);
    return MPI_Reduce(&found, answer, 1, MPI_INT64_T, MPI_SUM, 0, comm);
}
