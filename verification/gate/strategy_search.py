"""The search of a property whose inputs come from a hypothesis strategy, which also shrinks them."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from random import Random

import hypothesis
from hypothesis.errors import NoSuchExample
from hypothesis.strategies import SearchStrategy

from twinbench.verification.gate.explanation import Finding
from twinbench.verification.gate.shrinking import RESTART_WORK, restart_work
from twinbench.verification.gate.terms import Terms
from twinbench.verification.problem import Case, as_case
from twinbench.verification.verdict import Fault

_SHRINKING_BUDGET = RESTART_WORK[Fault.HANG]
_CASE_WORK = _SHRINKING_BUDGET / 400


class Enough(BaseException):
    """Ends a search. Hypothesis would take an `Exception` for a finding."""


def smallest_failure(
    strategy: SearchStrategy[Case],
    examples: int,
    terms: Terms,
    attempt: Callable[[Case], Finding | None],
    backend: str = "hypothesis",
) -> Finding | None:
    """The smallest failure that hypothesis finds in `examples` cases. `attempt` may raise `Enough`."""
    seen: dict[bytes, Finding | None] = {}
    shrinking = 0.0

    def fails(case: Case) -> bool:
        nonlocal shrinking
        if shrinking >= _SHRINKING_BUDGET or (shrinking and not terms.explain):
            raise Enough
        key = pickle.dumps(case)
        if key not in seen:  # So hypothesis sees one answer for a case, even from a contender with state.
            seen[key] = found = attempt(case)
            shrinking += max(1, restart_work(found.failure, found.processes_lost)) if found else 0
        shrinking += _CASE_WORK if shrinking else 0
        return seen[key] is not None

    settings = hypothesis.settings(
        max_examples=examples,
        backend=backend,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        verbosity=hypothesis.Verbosity.quiet,
    )
    with suppress(NoSuchExample, Enough):
        smallest = hypothesis.find(strategy.map(as_case), fails, settings=settings, random=Random(terms.seed))
        return seen[pickle.dumps(smallest)]
    latest_first = [key for key in reversed(seen) if seen[key]]
    return seen[min(latest_first, key=len)] if latest_first else None
