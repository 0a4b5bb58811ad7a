"""Tells when two words may be one, typed in two ways."""

import unicodedata


def meaning(word: str) -> str:
    """What is left of a word without its case, its spacing, the width of its letters and a full stop."""
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split()).removesuffix(".")


def both(one: str, other: str, noun: str) -> str:
    """The end of a refusal to guess."""
    return (
        f"both {one!r} and {other!r}. "
        f"Pass --spellings merge if they are one {noun}, or --spellings keep if they are two"
    )
