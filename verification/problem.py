"""The nouns of verification: problems, their properties and inputs, and contenders."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from importlib import metadata
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from twinbench.verification.inputs import Inputs
    from twinbench.verification.runners.forms import Types
    from twinbench.verification.runners.splits import Sharing

Case = tuple[Any, ...]
"""The arguments of one call: arrays, numbers, and tuples of them."""

Claim = Callable[..., float | None]
"""``claim(solve, *case)`` raises `Mismatch` if the `Solver` breaks it. Reports print its docstring.

A test for bias returns the smallest relative bias that it would have detected. Any claim raises
`Inconclusive` on an input where it could not have failed.
"""


def as_case(drawn: object) -> Case:
    """What a hypothesis strategy drew, as the arguments of one call."""
    if not isinstance(drawn, tuple | list):
        raise TypeError(
            f"a strategy of inputs must give tuples of arguments, but it gave {drawn!r:.80}. "
            "For a function of one argument, use st.tuples(strategy)"
        )
    return tuple(drawn)


class Role(StrEnum):
    """Whose a contender is."""

    REFERENCE = "reference"
    TUNED = "tuned"
    PEER = "peer"
    CANDIDATE = "candidate"
    WRONG = "known-wrong"


class Mode(StrEnum):
    """What a contender promises, and so what it is held to."""

    EXACT = "exact"
    SINGLE = "single-precision"
    APPROXIMATE = "approximate"


@dataclass(frozen=True)
class Contender:
    """A function that claims to solve a problem. It skips an input by `NotImplementedError`."""

    name: str
    role: Role
    solve: Callable[..., Any]
    method: str = ""
    """Which of our methods this is, for the properties that hold of only some."""
    prepare: Callable[..., Case] | None = None
    """Turns the contract's arguments into those of `solve`, off the clock: a DataFrame for codes, say."""
    packages: tuple[str, ...] = ()
    """The distributions that it needs. Results record their versions, or that one is missing."""
    breaks: tuple[Claim, ...] = ()
    """For a known-wrong contender, the claims that must catch it."""
    quick: bool = True
    """Whether a benchmark times it by default, and not only under ``--full``."""
    whole_job: bool = True
    """False for a peer that is timed on only part of the job: its time is shown, and enters no ratio."""
    mode: Mode = Mode.EXACT
    caveat: str = ""
    """How its job differs from the others', as words that follow its name beside every ratio."""

    @property
    def random(self) -> bool:
        """Whether it takes a ``seed``."""
        return "seed" in inspect.signature(self.solve).parameters

    @property
    def missing(self) -> str:
        return missing(self.packages)


def known_wrong(name: str, solve: Callable[..., Any], *breaks: Claim, **options: Any) -> Contender:
    """A contender with one fault, which each of the claims `breaks` must catch."""
    return Contender(name, Role.WRONG, solve, breaks=breaks, **options)


@dataclass(frozen=True)
class Input:
    """A named case that the search would not reach. It is built only when its turn comes."""

    name: str
    make: Callable[[], Case]
    large: bool = False
    """Running out of time or memory on a large input is no failure."""


@dataclass(frozen=True)
class Property:
    """A claim, and the inputs that try it: from a generator or a hypothesis strategy, and `fixed` ones."""

    claim: Claim
    inputs: "Inputs | SearchStrategy[Case] | None" = None
    fixed: tuple[Input, ...] = ()
    examples: int = 200
    """How many short inputs a hypothesis strategy gives at effort 1. It gives about as many long ones."""
    budget: float = 10e6
    """The work that a generator's inputs may cost at effort 1, in the units of `Inputs.work`."""
    methods: tuple[str, ...] = ()
    """If given, the claim is made only of contenders with one of these methods."""
    modes: tuple[Mode, ...] = (Mode.EXACT, Mode.SINGLE)

    @property
    def name(self) -> str:
        return self.claim.__name__

    @property
    def words(self) -> str:
        """The first paragraph of the claim's docstring."""
        return " ".join((inspect.getdoc(self.claim) or "").split("\n\n")[0].split())

    def applies_to(self, contender: Contender) -> bool:
        return contender.mode in self.modes and (not self.methods or contender.method in self.methods)


@dataclass(frozen=True)
class Problem:
    """A contract, the properties of a right answer, and our own contenders."""

    name: str
    family: str
    parameters: tuple[str, ...]
    contract: str
    """What the arguments are and what must come back, for the author of a candidate."""
    accept: Callable[..., Any]
    """``accept(answer, *case)`` gives the answer in standard form, or raises `Mismatch` if malformed."""
    properties: tuple[Property, ...]
    contenders: tuple[Contender, ...]
    """The reference first, then the other twins, then the known-wrong ones."""
    types: "Types | None" = None
    """For other languages. By default they follow from the first property's inputs and the reference."""
    split: "tuple[str, ...] | Sharing | None" = None
    """The parameters that ranks share out by their first axis; by default, the first. Or a function."""
    on_ranks: tuple[Property, ...] = ()
    """Further properties for a candidate that takes ``comm``."""

    @property
    def twins(self) -> tuple[Contender, ...]:
        return tuple(each for each in self.contenders if each.role in (Role.REFERENCE, Role.TUNED))

    def contender(self, name: str) -> Contender:
        return {each.name: each for each in self.contenders}[name]


def version(package: str) -> str | None:
    """The installed version of a distribution, found without importing it."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def missing(packages: tuple[str, ...]) -> str:
    """Those of `packages` that are not installed, in words."""
    return " and ".join(package for package in packages if version(package) is None)
