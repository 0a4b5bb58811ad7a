"""A user's function as a contender. It is named here, and loaded only in a child process."""

import functools
import inspect
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from twinbench.verification.child import Child, Limits, Lost
from twinbench.verification.clock import CLOCK
from twinbench.verification.problem import Case, Contender, Mode, Problem, Role
from twinbench.verification.runners import python
from twinbench.verification.runners.call import Call, Refusal, Runner, Staged
from twinbench.verification.runners.contract import Contract
from twinbench.verification.runners.library import Library
from twinbench.verification.runners.program import Program
from twinbench.verification.runners.r import RFunction
from twinbench.verification.runners.source import COMPILED, EXEC, Language, Source
from twinbench.verification.runners.splits import GATE_RANKS, Split, runs_of
from twinbench.verification.runners.workers import Workers
from twinbench.verification.solver import Breach
from twinbench.verification.verdict import Traits

_IMPORT_LIMITS = Limits(call=60)

_runners: dict[Path, Runner] = {}
"""Those of this process, by their sources' scratch folders, which copies of a source share."""


@dataclass(frozen=True)
class Commit:
    """What a temporary checkout was made from, so that a failure's script can make it again."""

    project: Path
    hash: str
    build: bool | None = None


@dataclass(frozen=True)
class Named(Source, Staged):
    """The function that `name` points to, with `options` as further keyword arguments."""

    commit: Commit | None = None
    traits: Traits | None = None
    """As they were found, if a child has loaded it."""

    @property
    def function(self) -> Callable[..., Any]:
        """Of a candidate in Python."""
        return python.find(self.name, self.tree)

    @property
    def runner(self) -> Runner:
        if self.scratch not in _runners:
            _runners[self.scratch] = CLOCK.watch(False, self._load)
        return _runners[self.scratch]

    @property
    def prepares(self) -> bool:
        return self.runner.prepares

    @property
    def __signature__(self) -> inspect.Signature:
        return self.runner.signature

    def stage(self, case: Case, options: Mapping[str, Any]) -> Call:
        runner, options = self.runner, {**options, **self.options}
        return (
            runner.stage(case, options, self.split)
            if isinstance(runner, Workers)
            else runner.stage(case, options)
        )

    def tools(self) -> dict[str, str]:
        return CLOCK.watch(False, self.runner.tools)

    def _load(self) -> Runner:
        if self.language in (Language.R, Language.EXEC):
            return (RFunction if self.language is Language.R else Program)(self)
        local = python.Function(self.function) if self.language is Language.PYTHON else Library(self)
        if self.sanitize and isinstance(local, Library) and local.compiler:
            return Workers(self, local, local.sanitizing_environment())
        return Workers(self, local, {}) if "comm" in local.keywords else local


def candidate(
    function: str | Callable[..., Any],
    mode: Mode = Mode.EXACT,
    options: Mapping[str, Any] | None = None,
    tree: Path | None = None,
    commit: Commit | None = None,
    *,
    problem: Problem | None = None,
    sanitize: bool = False,
    ranks: Sequence[int] = (),
) -> Contender:
    """A contender for `function`, or for the one that it names as ``--candidate`` does.

    ``NAME=`` before a name names the contender. Other languages and ranks need the `problem`.
    """
    if not isinstance(function, str):
        label = f"{function.__module__}:{getattr(function, '__qualname__', type(function).__name__)}"
        if "comm" not in python.signature_of(function).parameters:
            python.expect_no_mpi(function)
            staged = python.Function(function) if python.prepare_of(function) else function
            return Contender(label, Role.CANDIDATE, staged, mode=mode)
        name = address(function)  # Ranks import it.
    else:
        label, name = split_label(function)
    named = Named(name, tree=tree, commit=commit, ranks=tuple(sorted(set(ranks))))
    if problem:
        named = replace(for_problem(named, problem), sanitize=sanitize and named.language in COMPILED)
    return with_options(Contender(label or name, Role.CANDIDATE, named, mode=mode), options or {})


def for_problem(named: Named, problem: Problem) -> Named:
    """`named`, with all that its runner must know of `problem`."""
    split = problem.parameters[:1] if problem.split is None else problem.split
    sharing = (
        split if callable(split) else functools.partial(runs_of, list(map(problem.parameters.index, split)))
    )
    named = replace(named, parameters=problem.parameters, sharing=sharing)
    if named.language is Language.PYTHON:
        return named
    return replace(named, contract=contract_of(problem), tree=named.folder)


def contract_of(problem: Problem) -> Contract:
    from twinbench.verification.runners.inference import types_of  # It imports the gate, which imports this.

    return Contract(problem.name, problem.parameters, problem.types or types_of(problem))


def address(function: Callable[..., Any]) -> str:
    """A name by which another process can find `function`, if it lies at the top of its module."""
    function = function.function if isinstance(function, python.Function) else function
    file = getattr(inspect.getmodule(function), "__file__", None) or ""
    name = getattr(function, "__qualname__", type(function).__name__)
    return f"{file if file.endswith('.py') else function.__module__}:{name}"


def split_label(text: str) -> tuple[str, str]:
    """The ``NAME`` in ``NAME=place:function``, or "", and the rest. A path or a command may hold an "="."""
    starts = [0, *(at + 1 for at, sign in enumerate(text) if sign == "=")]
    files = (at for at in starts if (file := Named(text[at:].strip()).file) and file.is_file())
    command = re.search(rf"(?:^|=)(\s*{EXEC})", text)
    start = command.start(1) if command else next(files, starts[-1])
    return text[: max(0, start - 1)].strip(), text[start:].strip()


def with_options(contender: Contender, options: Mapping[str, Any]) -> Contender:
    """A named candidate with keyword arguments, which its name then shows."""
    assert isinstance(contender.solve, Named)
    settings = "".join(f" {name}={value!r}" for name, value in options.items())
    return replace(contender, name=contender.name + settings, solve=replace(contender.solve, options=options))


def on_split(contender: Contender, split: Split) -> Contender:
    """A candidate that takes ``comm``, on one rank for each share of `split`."""
    assert isinstance(contender.solve, Named)
    return replace(contender, solve=replace(contender.solve, split=split))


def rank_counts(contender: Contender) -> tuple[int, ...]:
    """The numbers of ranks on which the gate tries a contender, if it takes ``comm``. This loads it."""
    named = contender.solve
    return named.ranks or GATE_RANKS if isinstance(named, Named) and "comm" in named.runner.keywords else ()


def runs_elsewhere(contender: Contender) -> bool:
    """Whether it is in another language or on ranks. This loads it, unless its traits are known."""
    if not isinstance(named := contender.solve, Named):
        return isinstance(named, Staged) and not isinstance(named, python.Function)
    return named.language is not Language.PYTHON or bool(
        named.traits.ranks if named.traits else rank_counts(contender)
    )


def prepares(contender: Contender) -> bool:
    """Whether it has a step off the clock. This loads it, unless its traits are known."""
    if isinstance(solve := contender.solve, Named) and solve.traits:
        return solve.traits.prepares
    return solve.prepares if isinstance(solve, Staged) else contender.prepare is not None


def with_traits(contender: Contender, found: Traits) -> Contender:
    assert isinstance(contender.solve, Named)
    return replace(contender, solve=replace(contender.solve, traits=found))


def traits(contender: Contender, timed: bool = False) -> Traits:
    """How a contender runs in the gate, or when it is `timed`. This loads it."""
    solve, ranks = contender.solve, list(rank_counts(contender))
    if not isinstance(solve, Staged):
        return Traits(contender.prepare is not None)
    if timed and ranks and isinstance(solve, Named) and isinstance(solve.runner, Workers):
        ranks = [solve.runner.timed_ranks]
    runner = solve.runner if isinstance(solve, Named) else None
    mostly_untimed = timed and isinstance(runner, Program) and runner.mostly_untimed
    return Traits(solve.prepares, ranks, solve.tools(), mostly_untimed)


def keywords_taken(contender: Contender, names: Collection[str], child: Child) -> list[str]:
    """Those of `names` that a named candidate takes as keyword arguments."""
    taken: list[str] = _ask(child, _keywords_taken, contender, names)
    return taken


def expect_to_load(contender: Contender, parameters: tuple[str, ...], child: Child) -> Traits:
    """Raise `ValueError` unless a named candidate can be loaded in `child`, and takes `parameters`."""
    if not isinstance(contender.solve, Named):
        return Traits(prepares(contender))
    found: Traits = _ask(child, _bind, contender, parameters)
    return found


def _ask(child: Child, question: Callable[..., Any], contender: Contender, names: Collection[str]) -> Any:
    named = contender.solve
    assert isinstance(named, Named)
    try:
        return child.ask(_IMPORT_LIMITS, question, contender, names)
    except (Lost, _CannotLoad) as error:
        verb = "import" if named.language is Language.PYTHON else "load"
        output = f"\n{child.last_words}" if child.last_words else ""
        raise ValueError(f"cannot {verb} the candidate {named.name}: {error}{output}") from None


class _CannotLoad(Exception):
    pass


def _loaded(contender: Contender) -> tuple[Named, Runner]:
    named = contender.solve
    assert isinstance(named, Named)
    try:
        return named, named.runner
    except (Refusal, Breach) as error:
        raise _CannotLoad(str(error)) from None
    except (Exception, SystemExit) as error:
        raise _CannotLoad(f"{type(error).__name__}: {error}") from None


def _keywords_taken(contender: Contender, names: Collection[str]) -> list[str]:
    own = _loaded(contender)[1].signature.parameters
    any_name = not own or any(each.kind is each.VAR_KEYWORD for each in own.values())
    return [name for name in names if any_name or name in own]


def _bind(contender: Contender, parameters: tuple[str, ...]) -> Traits:
    named, runner = _loaded(contender)
    try:
        runner.expect_to_take(parameters, named.options)
    except TypeError as error:
        wanted = ", ".join([*parameters, *(f"{name}=..." for name in named.options)])
        raise ValueError(f"the candidate {named.name} cannot be called with ({wanted}): {error}") from None
    return traits(contender)
