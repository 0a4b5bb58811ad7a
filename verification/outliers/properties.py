"""What is true of the top n and of a solving set. `settings` are a distributed method's m and nodes."""

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.reference import outliers as reference
from twinbench.verification.expect import expect, expect_close, expect_equal
from twinbench.verification.outliers.answers import Found, nearest_sums, true_weights
from twinbench.verification.solver import Solver


def expect_heaviest(found: Found, truth: Floats, tolerance: float) -> None:
    """Fail unless `found` holds the heaviest rows by the weights `truth`, with ties in any order."""
    expect_close("the weights of the reported rows", found.weights, truth[found.rows], tolerance)
    expect_close("the top weights", found.weights, np.sort(truth)[::-1][: len(found.rows)], tolerance)


def expect_solving_set(found: Found, points: Floats, k: int, tolerance: float) -> None:
    """Fail unless the solving set of `found` proves that no other row outweighs its n-th."""
    absent = np.setdiff1d(found.rows, found.solving_set)
    expect(not len(absent), f"the solving set lacks the reported rows {absent.tolist()}")
    outside = np.setdiff1d(np.arange(len(points)), found.solving_set)
    if len(outside):
        bounds, cutoff = nearest_sums(points[outside], points[found.solving_set], k), found.weights[-1]
        expect(
            bounds.max() <= cutoff * (1 + tolerance),
            f"row {outside[bounds.argmax()]} lies outside the solving set and weighs {float(bounds.max())!r} "
            f"within it, more than the n-th weight, {float(cutoff)!r}",
        )


def reports_the_heaviest_rows(solve: Solver, points: Floats, n: int, k: int, *settings: int) -> None:
    """The weights are the n largest, in decreasing order, and each is the true weight of its row."""
    expect_heaviest(solve(points, n, k, *settings), true_weights(points, k), solve.tolerance)


def does_not_depend_on_the_seed(solve: Solver, points: Floats, n: int, k: int) -> None:
    """A second call, with another seed if it takes one, gives the same weights."""
    first, second = (solve(points, n, k, seed=seed) for seed in (1, 2))
    expect_close("the weights of the second call", second.weights, first.weights, 2 * solve.tolerance)


def follows_a_permutation_of_the_rows(solve: Solver, points: Floats, n: int, k: int) -> None:
    """Shuffling the rows finds the same points, up to ties."""
    order = np.random.default_rng(0).permutation(len(points))
    shuffled = solve(points[order], n, k)
    _expect_same_top("after the shuffle", solve, points, n, k, order[shuffled.rows], shuffled.weights)


def ignores_translation_and_reflection(solve: Solver, points: Floats, n: int, k: int) -> None:
    """Reflecting every other column and adding an exact offset changes no distance, and so no answer."""
    moved = solve(points * (-1.0) ** np.arange(1, points.shape[1] + 1) + 4096.0, n, k)
    _expect_same_top("after the move", solve, points, n, k, moved.rows, moved.weights)


def scales_with_the_data(solve: Solver, points: Floats, n: int, k: int) -> None:
    """Multiplying the points by a constant multiplies the weights by it."""
    for factor in (2.0**-30, 2.0**30):
        scaled = solve(points * factor, n, k)
        _expect_same_top(f"scaled by {factor:g}", solve, points, n, k, scaled.rows, scaled.weights / factor)


def top_n_is_a_prefix_of_top_n_plus_one(solve: Solver, points: Floats, n: int, k: int) -> None:
    """Asking for one more outlier changes none of the first n, up to ties."""
    n = min(n, len(points) - 1)
    longer = solve(points, n + 1, k)
    _expect_same_top("with n + 1", solve, points, n, k, longer.rows[:n], longer.weights[:n])


def _expect_same_top(
    when: str, solve: Solver, points: Floats, n: int, k: int, rows: Ints, weights: Floats
) -> None:
    found, tolerance = solve(points, n, k), 2 * solve.tolerance
    expect_close(f"the weights {when}", weights, found.weights, tolerance)
    clear = found.rows[found.weights > found.weights[-1] * (1 + 2 * tolerance)]
    lost = np.setdiff1d(clear, rows)
    expect(not len(lost), f"the rows {when} lack {lost.tolist()}, which outweigh the n-th")


def never_underweighs_a_row(solve: Solver, points: Floats, n: int, k: int) -> None:
    """No reported weight is below the row's true weight, and the heaviest row comes first."""
    found = solve(points, n, k)
    at_least = np.maximum(found.weights, true_weights(points, k)[found.rows])
    expect_close("the weights of the reported rows", found.weights, at_least, solve.tolerance)
    expect_close("the weights in order", found.weights, np.sort(found.weights)[::-1], solve.tolerance)


def agrees_with_the_reference(solve: Solver, points: Floats, n: int, k: int, *settings: int) -> None:
    """Each of our methods gives exactly the rows and weights of the reference, even on ties."""
    found, wanted = solve(points, n, k, *settings), reference.top(points, n, k, method="nested-loop")
    expect_equal("the rows", found.rows, wanted.rows)
    expect_equal("the weights", found.weights, wanted.weights)


def meets_the_definition(solve: Solver, points: Floats, n: int, k: int, *settings: int) -> None:
    """The solving set holds the top n rows, and no other row outweighs them when measured against the set."""
    found = solve(points, n, k, *settings)
    expect_heaviest(found, true_weights(points, k), solve.tolerance)
    expect_solving_set(found, points, k, solve.tolerance)


def predictor_misses_no_outlier(solve: Solver, points: Floats, n: int, k: int) -> None:
    """A new point that is an outlier among all rows is also one when measured against the solving set."""
    found = solve(points, n, k)
    steps, centre = np.linspace(-1, 2, 31)[:, None, None], points.mean(axis=0)
    new = (centre + steps * (points[found.rows[:8]] - centre)).reshape(-1, points.shape[1])
    new = new[nearest_sums(new, points, k) >= np.sort(true_weights(points, k))[-n]]
    missed = nearest_sums(new, points[found.solving_set], k) < found.weights[-1] * (1 - 2 * solve.tolerance)
    expect(
        not missed.any(),
        f"measured against the solving set, this outlier is missed: {new[missed][:1].tolist()}",
    )


def finds_the_solving_set_of_the_reference(
    solve: Solver, points: Floats, n: int, k: int, m: int = 100, nodes: int = 1
) -> None:
    """However distances are merged, the solving set is the one that the reference's ``distributed`` finds."""
    found = solve(points, n, k) if solve.method == "solving-set" else solve(points, n, k, m, nodes)
    wanted = reference.top(points, n, k, method="distributed", m=m, nodes=nodes).solving_set
    expect_equal("the solving set", found.solving_set, np.asarray(wanted))
