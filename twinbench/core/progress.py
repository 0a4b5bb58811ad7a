"""How long work tells its caller where it is."""

from typing import Protocol


class Tell(Protocol):
    """Told what is being done, and how many of the steps are done if that is known."""

    def __call__(self, doing: str, done: int = 0, total: int | None = None) -> None: ...


def silent(doing: str, done: int = 0, total: int | None = None) -> None:
    """Tells no one."""
