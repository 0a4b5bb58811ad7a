"""Shows a failure again: the script that the gate prints, and the function that the script calls."""

import inspect
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from twinbench.verification.attempt import Attempt, Subject
from twinbench.verification.candidate import Named, candidate
from twinbench.verification.catalogue import problem_named
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Case, Contender, Input, Mode, Problem, Role


def replay(
    problem: str,
    contender: str | Contender,
    *attempts: tuple[str, Case | str],
    mode: str = Mode.EXACT,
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
        Each is a property's name, and its arguments or the name of one of its fixed inputs.
    mode, **options
        The candidate's mode, and further keyword arguments for it.
    """
    found = problem_named(problem)
    if isinstance(contender, str):
        ours = {each.name: each for each in found.contenders}
        contender = ours.get(contender) or candidate(contender, Mode(mode), options)
    subject = Subject(contender, found.parameters, found.accept)
    *earlier, last = (_attempt(found, *attempt) for attempt in attempts)
    for attempt in earlier:
        with suppress(Mismatch, NotImplementedError):
            subject.run(attempt)
    subject.run(last)


def _attempt(problem: Problem, name: str, case: Case | str) -> Attempt:
    (claimed,) = (each for each in problem.properties if each.name == name)
    if isinstance(case, str):
        return Attempt(claimed.claim, next(each for each in claimed.fixed if each.name == case))
    return Attempt(claimed.claim, case)


def script(problem: Problem, contender: Contender, attempts: Sequence[Attempt]) -> str:
    """Python that makes `attempts` again."""
    named = contender.solve if isinstance(contender.solve, Named) else Named(contender.name)
    mode = {} if contender.mode is Mode.EXACT else {"mode": str(contender.mode)}
    imports, who = "from twinbench.verification.replay import replay", repr(named.name)
    listed = any(each.name == contender.name for each in problem.contenders)
    if contender.role is not Role.CANDIDATE and not listed:
        imports = f"from twinbench.benchmarks.catalogue import peer\n{imports}"
        who = f"peer({problem.name!r}, {who})"
    arguments = [
        repr(problem.name),
        who,
        *(f"({claim.__name__!r}, {_literal(case)})" for claim, case in attempts),
        *(f"{name}={value!r}" for name, value in (mode | dict(named.options)).items()),
    ]
    call = "".join(f"    {argument},\n" for argument in arguments)
    return f"import numpy as np\n{imports}\n\nreplay(\n{call})\n"


def describe(attempt: Attempt) -> str:
    """The input of `attempt`, for a person."""
    if isinstance(attempt.input, Input):
        return attempt.input.name
    signature = inspect.signature(attempt.claim)
    _solve, *named = signature.bind(None, *attempt.input).arguments.items()
    with np.printoptions(floatmode="unique", threshold=400, legacy="1.25"):
        return "\n".join(
            f"{name} = {textwrap.indent(str(value), ' ' * (len(name) + 3)).lstrip()}" for name, value in named
        )


def _literal(value: Any) -> str:
    if isinstance(value, Input):
        return repr(value.name)
    if isinstance(value, np.ndarray):
        values = f"array({value.tolist()}" if value.size else f"empty({value.shape}"
        return f"np.{values}, dtype={value.dtype.name!r})"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(_literal, value)) + ("," if len(value) == 1 else "") + ")"
    return repr(value)
