"""A call in three steps, of which only the second is timed: stage the input, run, and collect the answer."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from twinbench.verification.problem import Case


class Refusal(ValueError):
    """A candidate cannot be judged as it is given. That is bad usage, and no verdict."""

    def of(self, contender: str, printed: str) -> ValueError:
        """The same, as a command tells it."""
        return ValueError(f"cannot judge {contender}: {self}\n{printed}".strip())


class Call(NamedTuple):
    run: Callable[[], Any]
    collect: Callable[[Any], Any] = lambda answer: answer
    """Gives the answer, from what `run` has returned."""


class Staged(ABC):
    """A contender's function whose input and answer are moved off the clock."""

    @property
    @abstractmethod
    def prepares(self) -> bool:
        """Whether `stage` also runs the contender's own ``prepare``."""

    @abstractmethod
    def stage(self, case: Case, options: Mapping[str, Any]) -> Call: ...

    def tools(self) -> dict[str, str]:
        """The versions and settings of what has built it or runs it."""
        return {}

    def __call__(self, *case: Any, **options: Any) -> Any:
        call = self.stage(case, options)
        return call.collect(call.run())


class Runner(Staged):
    """A candidate that has been loaded."""

    keywords: Sequence[str] = ()
    """What it takes beside the contract's arguments: ``seed``, ``comm`` and options."""

    @property
    def signature(self) -> inspect.Signature:
        case = inspect.Parameter("_case", inspect.Parameter.VAR_POSITIONAL)
        keywords = (inspect.Parameter(name, case.KEYWORD_ONLY, default=None) for name in self.keywords)
        return inspect.Signature([case, *keywords])

    def expect_to_take(self, parameters: tuple[str, ...], options: Mapping[str, Any]) -> None:
        """Raise `TypeError` unless it can be called so."""
        self.signature.bind(*parameters, **options)

    @abstractmethod
    def code(self) -> Any:
        """What holds the constants at which the search aims: a function, or the numbers themselves."""


USES_MPI = (
    "it uses MPI but takes no `comm`, so every call would see one rank. Give it a parameter `comm`, and "
    "use that communicator instead of MPI_COMM_WORLD"
)
