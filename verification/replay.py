"""The function that a failure's script calls to show the failure again."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from twinbench.verification.attempt import Attempt, Examiner
from twinbench.verification.candidate import candidate
from twinbench.verification.catalogue import problem_named
from twinbench.verification.expect import Inconclusive, Mismatch
from twinbench.verification.problem import Contender, Mode


def replay(
    problem: str,
    contender: str | Contender,
    *attempts: tuple[Any, ...],
    mode: str = Mode.EXACT,
    own_data: Iterable[np.ndarray] = (),
    in_checkout: str | Path | None = None,
    sanitize: bool = False,
    on_ranks: Sequence[int] = (),
    **options: Any,
) -> None:
    """Try properties in this process, where a debugger can follow, and raise `Mismatch` if the last fails.

    Parameters
    ----------
    problem
        The problem's name.
    contender
        ``module:function``, ``file.py:function``, the name of a twin, or any contender.
    *attempts
        Each is a property's name, and its arguments, their recipe, or the name of one of its fixed inputs.
        For a candidate on ranks, the proportions of their shares may follow.
    mode, **options
        The candidate's mode, and further keyword arguments for it.
    own_data
        The arrays of the user's data, for recipes that take a part of it.
    in_checkout
        The folder from which the candidate and all else that it holds are imported, or in which it is built.
    sanitize, on_ranks
        What ``--sanitize`` and ``--ranks`` say. Such candidates run in further processes.
    """
    found = problem_named(problem)
    if isinstance(contender, str):
        ours = {each.name: each for each in found.contenders}
        tree = Path(in_checkout) if in_checkout else None
        contender = ours.get(contender) or candidate(
            contender, Mode(mode), options, tree, problem=found, sanitize=sanitize, ranks=on_ranks
        )
    examiner = Examiner(found, contender, tuple(own_data))
    *earlier, last = (Attempt(*attempt) for attempt in attempts)
    for attempt in earlier:
        with suppress(Mismatch, NotImplementedError, Inconclusive):
            examiner.check(attempt, examiner.build(attempt)[0])
    examiner.check(last, examiner.build(last)[0])
