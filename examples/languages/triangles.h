#include <stdint.h>
#include <stdlib.h>

// The triangles whose first corner is one of first, first + step and so on, or -1 without memory.
// Each edge points to its end of higher degree, so no list is long and each triangle is met once.
static int64_t triangles(const int64_t *edges, int64_t count, int64_t vertices, int64_t first, int64_t step)
{
    int64_t *degree = calloc(vertices + 1, sizeof *degree), *start = calloc(vertices + 2, sizeof *start);
    int64_t *heads = malloc((count + 1) * sizeof *heads), found = -1;
    char *marked = calloc(vertices + 1, 1);
    if (degree && start && heads && marked) {
        for (int64_t i = 0; i < 2 * count; i++) degree[edges[i]]++;
        for (int filling = 0; filling < 2; filling++) {
            for (int64_t i = 0; i < count; i++) {
                int64_t u = edges[2 * i], v = edges[2 * i + 1];
                int forward = degree[u] < degree[v] || (degree[u] == degree[v] && u < v);
                if (filling) heads[start[(forward ? u : v) + 1]++] = forward ? v : u;
                else start[(forward ? u : v) + 2]++;
            }
            for (int64_t v = 2; !filling && v < vertices + 2; v++) start[v] += start[v - 1];
        }
        found = 0;
        for (int64_t u = first; u < vertices; u += step) {
            for (int64_t i = start[u]; i < start[u + 1]; i++) marked[heads[i]] = 1;
            for (int64_t i = start[u]; i < start[u + 1]; i++)
                for (int64_t j = start[heads[i]]; j < start[heads[i] + 1]; j++) found += marked[heads[j]];
            for (int64_t i = start[u]; i < start[u + 1]; i++) marked[heads[i]] = 0;
        }
    }
    free(degree), free(start), free(heads), free(marked);
    return found;
}
