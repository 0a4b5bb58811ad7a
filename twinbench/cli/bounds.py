"""argparse types for numbers that have a lower bound."""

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
