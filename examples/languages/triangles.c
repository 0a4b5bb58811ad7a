// Counts triangles: twinbench verify triangle-count --candidate triangles.c:count

#include "triangles.h"

int count(const int64_t *edges, int64_t edges_rows, int64_t edges_columns, int64_t vertices, int64_t *answer)
{
    *answer = triangles(edges, edges_rows, vertices, 0, 1);
    return *answer < 0;
}

// Wrong: it drops the last edge of an odd number, as a loop that is unrolled twice may.
int wrong(const int64_t *edges, int64_t edges_rows, int64_t edges_columns, int64_t vertices, int64_t *answer)
{
    *answer = triangles(edges, edges_rows / 2 * 2, vertices, 0, 1);
    return 0;
}
