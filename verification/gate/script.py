"""Writes a failing input out: in words for a person, and as a script that runs from any folder."""

import hashlib
import inspect
import os
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from twinbench.verification.attempt import Attempt, Examiner
from twinbench.verification.candidate import Named, address
from twinbench.verification.catalogue import suite_of
from twinbench.verification.importing import import_roots
from twinbench.verification.inputs import Recipe
from twinbench.verification.inputs.draw import Data
from twinbench.verification.problem import Contender, Mode, Problem, Role
from twinbench.verification.runners import compiling
from twinbench.verification.runners.source import COMPILED

_SHOWN_CELLS = 200
"""Larger arrays are abridged in words, and a script builds them from their recipe."""
_SPELLED_ATTEMPTS = 4


def describe(problem: Problem, examiner: Examiner, attempt: Attempt) -> str:
    """The arguments of the attempt's claim, with the shapes of those that are not plain to see."""
    case, _ = examiner.build(attempt)
    signature = inspect.signature(examiner.properties[attempt.property].claim)
    _solve, *named = signature.bind(None, *case).arguments.items()
    if len(named) < len(case) == len(problem.parameters):  # The claim takes some of them as `*settings`.
        named = list(zip(problem.parameters, case, strict=True))
    with np.printoptions(floatmode="unique", threshold=_SHOWN_CELLS, legacy="1.25"):
        shown = {name: repr(value) if isinstance(value, str) else str(value) for name, value in named}
    lines = [
        f"{name} = {textwrap.indent(text, ' ' * (len(name) + 3)).lstrip()}" for name, text in shown.items()
    ]
    shapes = [
        f"{name} has the shape {value.shape}"
        for name, value in named
        if isinstance(value, np.ndarray) and (value.ndim > 1 or value.size > _SHOWN_CELLS)
    ]
    title = [attempt.input] if isinstance(attempt.input, str) else []
    others = [f"`{name}`" for name in shown if name not in problem.parameters]
    note = (
        f"The function is called as f({', '.join(problem.parameters)}). The property uses "
        f"{' and '.join(others)} to make those calls or to check their answers."
    )
    return "\n".join(title + shapes + lines + [note] * bool(others))


def sharing(problem: Problem) -> str:
    """Which arguments the ranks share out, since a candidate may have expected others."""
    if callable(problem.split):
        return "The problem's `split` gives each rank its arguments."
    cut = problem.parameters[:1] if problem.split is None else problem.split
    whole = [name for name in problem.parameters if name not in cut]
    parts = {"its own part of": cut, "the whole of": whole}
    given = (f"{how} {' and '.join(f'`{name}`' for name in names)}" for how, names in parts.items() if names)
    return f"Each rank gets {', and '.join(given)}."


def script(problem: Problem, contender: Contender, examiner: Examiner, attempts: Sequence[Attempt]) -> str:
    """Python that makes `attempts` again."""
    spelled = [_spelled_out(examiner, each) for each in attempts[-_SPELLED_ATTEMPTS:]]
    attempts = [*attempts[:-_SPELLED_ATTEMPTS], *spelled]
    recipes = [each.input for each in attempts if isinstance(each.input, Recipe)]
    preamble, who, options = _contender(problem, contender)
    arguments = [
        repr(problem.name),
        who,
        *(f"({name!r}, {_literal(given)}{f', {split}' * bool(split)})" for name, given, split in attempts),
        *([f"mode={str(contender.mode)!r}"] if contender.mode is not Mode.EXACT else []),
        *(f"{name}={value!r}" for name, value in options.items()),
    ]
    if any(each.from_data for each in recipes):
        arguments.append(f"own_data=np.load({str(_saved(examiner.data))!r}).values()")
    call = _call(contender, arguments)
    imports = [
        "import numpy as np",
        *["from numpy import inf, nan"] * bool(re.search(r"\b(inf|nan)\b", call)),
        *["from twinbench.verification.inputs import Recipe"] * bool(recipes),
        "from twinbench.verification.replay import replay",
    ]
    return "\n".join([*imports, *preamble, *_suite_of(problem), "", call])


def _call(contender: Contender, arguments: Sequence[str]) -> str:
    """The call of `replay`, in the candidate's checkout if it has one."""
    named = contender.solve if isinstance(contender.solve, Named) else Named("")
    arguments = [
        *arguments,
        *["sanitize=True"] * named.sanitize,
        *[f"on_ranks={named.ranks}"] * bool(named.ranks),
    ]
    if named.tree:
        arguments = [*arguments, f"in_checkout={'tree' if named.commit else repr(str(named.tree))}"]
    call = "replay(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")\n"
    if not named.commit:
        return call
    return (
        f"with checked_out({named.commit.hash!r}, Path({str(named.commit.project)!r})) as tree:\n"
        + textwrap.indent(f"build(tree, {named.commit.build})\n{call}", "    ")
    )


def _suite_of(problem: Problem) -> list[str]:
    """The lines that let a script find a problem which is not one of ours."""
    suite = suite_of(problem.name)
    if suite is None or suite.source.startswith("twinbench."):
        return []
    return ["from twinbench.verification.catalogue import use", "", f"use([{suite.source!r}])"]


def _contender(problem: Problem, contender: Contender) -> tuple[list[str], str, dict[str, Any]]:
    """The lines that let a script find `contender`, the expression for it, and its options."""
    if contender.role is not Role.CANDIDATE:
        if any(each.name == contender.name for each in problem.contenders):
            return [], repr(contender.name), {}
        return (
            ["from twinbench.benchmarks.catalogue import peer"],
            f"peer({problem.name!r}, {contender.name!r})",
            {},
        )
    named = contender.solve if isinstance(contender.solve, Named) else Named(address(contender.solve))
    if named.tree:
        imports = [
            "from pathlib import Path",
            "from twinbench.benchmarks.history.checkouts import build, checked_out",
        ]
        return [*imports * bool(named.commit), *_build_settings(named)], repr(named.name), dict(named.options)
    if named.file:
        file = named.file.resolve()
        return [], repr(f"{file}:{named.name.rpartition(':')[2]}"), dict(named.options)
    roots = [str(root) for root in import_roots(Path.cwd())]
    return ["import sys", "", f"sys.path.extend({roots!r})"], repr(named.name), dict(named.options)


def _build_settings(named: Named) -> list[str]:
    settings = {name: os.environ[name] for name in compiling.SETTINGS if name in os.environ}
    return ["import os", "", f"os.environ.update({settings!r})"] * bool(
        settings and named.language in COMPILED
    )


def _spelled_out(examiner: Examiner, attempt: Attempt) -> Attempt:
    if not isinstance(attempt.input, Recipe):
        return attempt
    case, _ = examiner.build(attempt)
    return attempt._replace(input=case) if _cells(case) <= _SHOWN_CELLS else attempt


def _cells(value: Any) -> float:
    """Infinite for what has no literal."""
    if isinstance(value, tuple | list):
        return sum(map(_cells, value))
    if isinstance(value, np.ndarray):
        return value.size
    return 1 if value is None or isinstance(value, int | float | str | np.generic) else np.inf


def _saved(data: Data) -> Path:
    """Keep the arrays of a user's data where only that user can read them."""
    folder = user_cache_path("twinbench") / "data-of-failures"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(b''.join(each.tobytes() for each in data)).hexdigest()[:16]}.npz"
    np.savez(path, *data)
    return path


def _literal(value: Any) -> str:
    if isinstance(value, np.ndarray):
        values = f"array({value.tolist()}" if value.size else f"empty({value.shape}"
        return f"np.{values}, dtype={value.dtype.name!r})"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(_literal, value)) + ("," if len(value) == 1 else "") + ")"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    return repr(value)
