"""A problem and a benchmark that take no time, for the tests of the machinery: add up an array."""

import numpy as np
from hypothesis import strategies as st

from twinbench.benchmarks.benchmark import Benchmark, Task, Workload
from twinbench.verification.expect import expect_equal
from twinbench.verification.problem import Contender, Input, Problem, Property, Role

arrays = st.lists(st.integers(0, 100), max_size=8).map(lambda values: (np.array(values, np.int64),))


def the_total_is_the_sum(solve, values):
    """The total is the sum of the values."""
    expect_equal("the total", solve(values), sum(values.tolist()))


def order_does_not_matter(solve, values):
    """Reversing the values keeps the total."""
    expect_equal("the total in reverse", solve(values[::-1]), solve(values))


def ones(length):
    return Input(f"{length} ones", lambda: (np.ones(length, np.int64),), large=True)


def as_integer(answer, _values):
    return int(answer)


PROBLEM = Problem(
    name="total",
    family="graphs",
    parameters=("values",),
    contract="Return the sum.",
    accept=as_integer,
    properties=(
        Property(the_total_is_the_sum, arrays, (ones(1000), ones(2000))),
        Property(order_does_not_matter, arrays, examples=10),
    ),
    contenders=(Contender("reference", Role.REFERENCE, np.sum),),
)


def judge(task):
    def check(answer):
        expect_equal("the total", answer, task.truth)
        return {"total": answer}

    return check


def workload(length, **options):
    def make(seed):
        return Task((np.full(length, 1 + seed),), f"{length} values", length * (1 + seed))

    return Workload(f"ones-{length}", make, "Equal values", **options)


BENCHMARK = Benchmark(
    name="adding",
    title="Add up an array.",
    problem=PROBLEM,
    contenders=(Contender("ours", Role.TUNED, lambda values: values.sum()),),
    workloads=(workload(3),),
    judge=judge,
    main=True,
)
