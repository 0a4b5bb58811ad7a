"""The short form of a problem with its benchmark, which a user's suite needs no more than."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from twinbench.benchmarks.benchmark import Benchmark, Judge, Measure, Task, Workload
from twinbench.verification import problem as gate
from twinbench.verification.agreement import accept_finished, expect_same
from twinbench.verification.catalogue import Member
from twinbench.verification.clock import CLOCK
from twinbench.verification.expect import Mismatch, expect
from twinbench.verification.inputs import Inputs
from twinbench.verification.problem import Case, Claim, Contender, Mode, Property, Role
from twinbench.verification.runners.split_property import same_on_any_split, with_named_arguments
from twinbench.verification.solver import Breach, Solver, copy_of

_BUDGET = 26e6
"""For the property that judges answers: about what the gate spends on that of one of our own problems."""
_SHARE_OF_THE_REFERENCE = 0.25
"""Of its time, against the seconds that the gate allows. A reference may be plain Python, and charging all of
it would cut the search short for a fast candidate. Charging none would leave the search with no bound."""


def peer(
    name: str,
    solve: Callable[..., Any],
    *,
    prepare: Callable[..., Case] | None = None,
    packages: Sequence[str] = (),
    mode: str = "exact",
) -> Contender:
    """A library to time beside the candidates.

    `prepare` turns the contract's arguments into those of `solve`, off the clock. If one of the distributions
    `packages` is not installed, the peer is a row that says so.
    """
    return Contender(name, Role.PEER, solve, prepare=prepare, packages=tuple(packages), mode=Mode(mode))


@dataclass(frozen=True)
class Problem(Member):
    """A problem of your own. Assign it to a name in your suite's file.

    Parameters
    ----------
    name
        What commands call it.
    reference
        A plain solution. Its docstring and its parameters without a default are the contract.
    inputs
        A generator from `inputs`, or a hypothesis strategy of argument tuples.
    workloads
        What to time. Put a small one first, since every contender warms up on it.
    check
        For a problem with many right answers. ``check(answer, *arguments)`` returns False or raises if the
        answer is wrong. It takes the place of agreement with the reference.
    properties
        Further claims. ``claim(solve, *arguments)`` returns False or fails an assertion, and its docstring
        is what reports print. ``Property(claim, inputs)`` gives one other inputs.
    accept
        ``accept(answer, *arguments)`` puts any answer into the form that is compared, checked and measured.
    scale
        For answers in which terms cancel: the size of those terms, or ``scale(*arguments)``, which gives it.
        It is one number, or has the form of the answer. Without it, each number is its own scale.
    tuned
        Your own fast solution, to be verified and timed as our tuned twins are.
    peers, measures
        Made by `peer` and `Measure`.
    from_data
        Gives the arguments for the file of ``bench --data``: from its points, table or edges if `inputs`
        generates such, and otherwise from its path. A generator with no further arguments needs none.
    split
        For candidates on ranks: the parameters that are shared out by their first axis; by default, the
        first. Or ``split(proportions, *arguments)``, which gives the tuple of arguments of each rank.
    """

    name: str
    _: KW_ONLY
    reference: Callable[..., Any]
    inputs: "Inputs | SearchStrategy[Case]"
    workloads: Sequence[Workload] = ()
    check: Callable[..., Any] | None = None
    properties: Sequence[Callable[..., Any] | Property] = ()
    accept: Callable[..., Any] = accept_finished
    scale: Any = None
    tuned: Callable[..., Any] | None = None
    peers: Sequence[Contender] = ()
    measures: Sequence[Measure] = ()
    from_data: Callable[[Any], Task | Case] | None = None
    split: Sequence[str] | Callable[..., Sequence[Case]] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.+-]*", self.name):
            raise ValueError(
                "a problem's name may contain only letters, digits and . _ + -, so it cannot be "
                f"{self.name!r}"
            )
        if not isinstance(self.inputs, Inputs | SearchStrategy):
            raise TypeError("inputs must be a generator such as inputs.graphs(), or a hypothesis strategy")
        if self.check and self.scale is not None:
            raise ValueError("a `check` replaces agreement with the reference, so it takes no `scale`")
        if not self.parameters:
            raise ValueError(f"the reference of {self.name} needs a named parameter for each argument")
        for field, kind in ("workloads", Workload), ("peers", Contender), ("measures", Measure):
            if not all(isinstance(each, kind) for each in getattr(self, field)):
                raise TypeError(
                    f"{field} must be a list of {'peer' if kind is Contender else kind.__name__}(...)"
                )
        if self.split and not callable(self.split) and not set(self.split) <= set(self.parameters):
            raise ValueError(f"split must list some of the parameters {', '.join(self.parameters)}")
        for measure in self.measures:
            if not measure.of:
                raise ValueError(f"the measure {measure.name} needs a function")

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(
            each.name
            for each in inspect.signature(self.reference).parameters.values()
            if each.kind <= each.POSITIONAL_OR_KEYWORD and each.default is each.empty and each.name != "seed"
        )

    def parts(self, suite: str) -> Iterator[object]:
        twins = [Contender("reference", Role.REFERENCE, self.reference)]
        twins += [Contender("tuned", Role.TUNED, self.tuned)] if self.tuned else []
        answers = _Answers(self.name, self.parameters, twins[0], self.accept, self.check, self.scale)
        own = [each if isinstance(each, Property) else Property(each) for each in self.properties]
        properties = [Property(answers.claim(), self.inputs, budget=_BUDGET)] + [
            replace(
                each,
                claim=_strict(each.claim, f"property_{number}"),
                inputs=self.inputs if each.inputs is None and not each.fixed else each.inputs,
            )
            for number, each in enumerate(own, 1)
        ]
        if len({each.name for each in properties}) < len(properties):
            raise ValueError(f"each property of {self.name} must be a function with a name of its own")
        contract = " ".join((inspect.getdoc(self.reference) or "Return what the reference returns.").split())
        problem = gate.Problem(
            self.name,
            suite,
            self.parameters,
            contract,
            self.accept,
            tuple(properties),
            tuple(twins),
            split=self.split if self.split is None or callable(self.split) else tuple(self.split),
            on_ranks=(same_on_any_split(self.parameters, self.inputs),) if self.check else (),
        )
        yield problem
        yield Benchmark(
            self.name,
            f"{contract.partition('. ')[0].rstrip('.')}.",
            problem,
            (*reversed(twins), *self.peers),
            tuple(self.workloads),
            answers.judge,
            tuple(self.measures),
            from_data=self._task_from if self.from_data or getattr(self.inputs, "source", None) else None,
            main=True,
        )

    def _task_from(self, read: Any) -> Task:
        if self.from_data:
            made = self.from_data(read)
            return made if isinstance(made, Task) else Task(made)
        assert isinstance(self.inputs, Inputs)
        assert self.inputs.source
        case: Case = self.inputs.source.arrays(read)
        if self.inputs.source.kind == "graph":
            case = *case, int(case[0].max(initial=0)) + 1
        if len(case) != len(self.parameters):
            raise ValueError(f"a file does not give all the arguments of {self.name}: give it a `from_data`")
        return Task(case)


@dataclass(frozen=True)
class _Answers:
    """Tells right answers from wrong ones, for the gate and on the clock."""

    problem: str
    parameters: tuple[str, ...]
    reference: Contender
    accept: Callable[..., Any]
    check: Callable[..., Any] | None
    scale: Any

    def judge(self, task: Task) -> Judge:
        wanted = None if self.check else self._of_reference(task.case)
        scale = self.scale(*map(copy_of, task.case)) if callable(self.scale) else self.scale

        def judge(answer: Any) -> dict[str, float]:
            if self.check:
                _expect_to_pass(self.check, answer, task.case)
            else:
                expect_same("the answer", answer, wanted, task.tolerance, scale)
            return {}

        return judge

    def claim(self) -> Claim:
        def claim(solve: Solver, *case: Any) -> None:
            if len(case) != len(self.parameters):
                raise ValueError(
                    f"the inputs of {self.problem} must be tuples of ({', '.join(self.parameters)}), "
                    f"but one has {len(case)} values"
                )
            self.judge(Task(case, tolerance=solve.tolerance))(solve(*case))

        claim.__name__ = "passes_the_check" if self.check else "agrees_with_the_reference"
        claim.__doc__ = "The answer equals that of the reference implementation, up to rounding error."
        if self.check:
            claim.__doc__ = inspect.getdoc(self.check) or "The answer must pass the problem's check."
        return with_named_arguments(claim, self.parameters)

    def _of_reference(self, case: Case) -> Any:
        try:
            with CLOCK.aside(_SHARE_OF_THE_REFERENCE):
                return Solver(self.reference, self.parameters, self.accept)(*case)
        except Breach as breach:
            given = ", ".join(
                f"{name} = {value!r:.200}" for name, value in zip(self.parameters, case, strict=False)
            )
            raise ValueError(f"the reference of {self.problem} is at fault on {given}: {breach}") from None


def _holds(source: str, outcome: Any) -> bool:
    """Only truth values count: a generator, a message or a count of faults is true whatever it says."""
    if outcome is None:
        return True
    if isinstance(outcome, list | tuple):
        return all(each is not None and _holds(source, each) for each in outcome)
    if (values := np.asarray(outcome)).dtype != bool:
        advice = ": put all(...) around it" * isinstance(outcome, Iterator)
        raise ValueError(f"{source} must return True, False or nothing, but returned {outcome!r:.80}{advice}")
    return bool(values.all())


def _expect_to_pass(check: Callable[..., Any], answer: Any, case: Case) -> None:
    try:
        outcome = check(answer, *case)
    except (Mismatch, MemoryError):
        raise
    except Exception as error:  # A malformed answer may raise anything.
        raise Mismatch(f"the check raised {error!r} at {answer!r:.80}") from error
    expect(_holds("the check", outcome), f"the check refused {answer!r:.80}")


def _strict(claim: Callable[..., Any], name: str) -> Claim:
    """`claim`, which fails by `Mismatch` whether it asserts or returns False. A lambda is called `name`."""

    @functools.wraps(claim)
    def strict(solve: Solver, *case: Any) -> None:
        try:
            outcome = claim(solve, *case)
        except Mismatch:
            raise
        except AssertionError as error:
            raise Mismatch(str(error) or "an assertion of the property failed") from error
        expect(_holds(f"the property {strict.__name__}", outcome), "the property returned False")

    if not getattr(claim, "__name__", "").isidentifier():
        strict.__name__ = name
    return strict
