"""The standard forms of a test's result and of a graph."""

from typing import Any

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.verification.expect import accept_number, expect
from twinbench.verification.runners.forms import REAL, Record

TEST_RESULT = Record(dict.fromkeys(("statistic", "dof", "p_value"), REAL))


def accept_test(answer: Any, *_case: Any) -> tuple[float, ...]:
    parts = "the statistic", "the degrees of freedom", "the p-value"
    expect(
        hasattr(answer, "__len__") and len(answer) == 3, f"expected (statistic, dof, p_value), not {answer!r}"
    )
    return tuple(accept_number(value, what=part) for value, part in zip(answer, parts, strict=True))


def accept_graph(answer: Any, first: np.ndarray, *_case: Any) -> Bools:
    shape = (first.shape[1],) * 2
    expect(np.shape(answer) == shape, f"expected a matrix of shape {shape}, not {np.shape(answer)}")
    expect(np.isin(answer, (0, 1)).all(), "expected a matrix of booleans, or of 0 and 1")
    return np.array(answer, bool)
