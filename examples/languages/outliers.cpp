// The top outliers by a nested loop: twinbench verify top-outliers --candidate outliers.cpp:top

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

namespace {

template <typename Real>
int nested_loop(
    const double *points, int64_t count, int64_t columns, int64_t n, int64_t k, int64_t *rows, double *weights)
{
    std::vector<double> all(count), squares;
    for (int64_t row = 0; row < count; row++) {
        squares.clear();
        for (int64_t other = 0; other < count; other++) {
            Real sum = 0;
            for (int64_t column = 0; column < columns; column++) {
                Real difference = points[row * columns + column] - points[other * columns + column];
                sum += difference * difference;
            }
            if (other != row) squares.push_back(sum);
        }
        std::nth_element(squares.begin(), squares.begin() + k - 1, squares.end());
        for (int64_t near = 0; near < k; near++) all[row] += std::sqrt(squares[near]);
    }
    std::vector<int64_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + n, order.end(), [&](auto a, auto b) { return all[a] > all[b]; });
    for (int64_t place = 0; place < n; place++) weights[place] = all[rows[place] = order[place]];
    return 0;
}

}  // namespace

int top(
    const double *points, int64_t points_rows, int64_t points_columns, int64_t n, int64_t k,
    int64_t *(*new_rows)(int64_t length), double *(*new_weights)(int64_t length))
{
    if (points_rows > 20000) return 77;  // Its time is quadratic, so it skips what would take seconds.
    return nested_loop<double>(points, points_rows, points_columns, n, k, new_rows(n), new_weights(n));
}

// Wrong: it sums in single precision.
int wrong(
    const double *points, int64_t points_rows, int64_t points_columns, int64_t n, int64_t k,
    int64_t *(*new_rows)(int64_t length), double *(*new_weights)(int64_t length))
{
    return nested_loop<float>(points, points_rows, points_columns, n, k, new_rows(n), new_weights(n));
}
