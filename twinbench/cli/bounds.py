"""argparse types for numbers that have a lower bound, and an action for an option that is given once."""

import argparse
from collections.abc import Callable


def at_least(least: int) -> Callable[[str], int]:
    """Whole numbers from `least` up."""

    def whole_number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}, not {text}")
        return int(text)

    return whole_number


def positive(text: str) -> float:
    """A finite number above 0."""
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"must be a number above 0, not {text}")
    return float(text)


class Once(argparse.Action):
    """For an option that names the one file to read. A second would silently take the place of the first."""

    def __call__(
        self, _parser: object, arguments: argparse.Namespace, value: object, *_option: object
    ) -> None:
        if getattr(arguments, self.dest) is not None:
            raise argparse.ArgumentError(self, "takes one file, and was given twice")
        setattr(arguments, self.dest, value)
