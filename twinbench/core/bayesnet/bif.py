"""Reads and writes the Bayesian Interchange Format."""

import gzip
import itertools
import json
import math
import re
from collections.abc import Hashable, Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.dags import Parents
from twinbench.core.bayesnet.table import Names, refuse_repeats

_WORD = r'(?:[^\s{}()\[\],;|"/]|/(?![/*]))++'
_TOKEN = re.compile(rf'//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:[^"\\\n]|\\.)*+"|{_WORD}|[^\s,|])', re.DOTALL)
"""A comment, or a token. Commas and the bar only separate, and older files leave them out."""

MOST_CELLS = 2**27
"""A ``default`` row lets a short file declare a table of any size. This one takes 1 GB."""


class Contents(NamedTuple):
    """What a file says. Tables are ``[configurations, states]``, with the last parent changing fastest."""

    names: Names
    labels: tuple[tuple[Hashable, ...], ...]
    parents: Parents
    tables: tuple[Floats, ...]


def read(path: str | PathLike[str]) -> Contents:
    """Parse a BIF file, gzipped if its name ends in ``.gz``."""
    try:
        with (gzip.open if Path(path).suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            return _parse(filter(None, _TOKEN.findall(file.read())))
    except (ValueError, OSError, EOFError) as error:
        raise ValueError(f"cannot read {path} as BIF: {error}") from None


def write(path: str | PathLike[str], contents: Contents) -> None:
    """Write a BIF file that `read` gives back to the bit."""
    names = [_quoted(name) for name in contents.names]
    labels = [[_quoted(label) for label in each] for each in contents.labels]
    refuse_repeats(names, "the variables, as text")
    lines = ["network unknown {", "}"]
    for name, own in zip(names, labels, strict=True):
        refuse_repeats(own, f"the states of {name}, as text")
        lines += [f"variable {name} {{", f"  type discrete [ {len(own)} ] {{ {', '.join(own)} }};", "}"]
    for name, parents, table in zip(names, contents.parents, contents.tables, strict=True):
        given = f" | {', '.join(names[parent] for parent in parents)}" if parents else ""
        lines.append(f"probability ( {name}{given} ) {{")
        for states, row in zip(itertools.product(*(labels[p] for p in parents)), table.tolist(), strict=True):
            head = f"({', '.join(states)})" if parents else "table"
            lines.append(f"  {head} {', '.join(map(repr, row))};")
        lines.append("}")
    encoded = "\n".join([*lines, ""]).encode()
    Path(path).write_bytes(gzip.compress(encoded) if Path(path).suffix == ".gz" else encoded)


def _quoted(name: Hashable) -> str:
    return str(name) if re.fullmatch(_WORD, str(name)) else json.dumps(str(name), ensure_ascii=False)


def _unquoted(token: str) -> str:
    return str(json.loads(token)) if token.startswith('"') and len(token) > 1 else token


def _until(tokens: Iterator[str], end: str) -> list[str]:
    found: list[str] = []
    for token in tokens:
        if token == end:
            return found
        found.append(token)
    raise ValueError(f"the file ends where {end!r} is expected")


def _statements(tokens: Iterator[str]) -> Iterator[list[str]]:
    """The statements of a block, up to its closing brace, but for properties."""
    for token in tokens:
        if token == "}":
            return
        statement = [token, *_until(tokens, ";")]
        if token != "property":
            yield statement
    raise ValueError("the file ends inside a block")


def _parse(tokens: Iterator[str]) -> Contents:
    labels: dict[str, tuple[str, ...]] = {}
    families: dict[str, tuple[list[str], list[list[str]]]] = {}
    for keyword in tokens:
        if keyword not in ("network", "variable", "probability"):
            raise ValueError(f"expected network, variable or probability, not {keyword!r}")
        head, body = _until(tokens, "{"), list(_statements(tokens))
        match keyword, [_unquoted(token) for token in head]:
            case "network", _:
                pass
            case "variable", [name] if name not in labels:
                labels[name] = _labels(name, body)
            case "probability", ["(", name, *parents, ")"] if name not in families:
                families[name] = parents, body
            case _:
                raise ValueError(f"the block '{keyword} {' '.join(head)}' is malformed or repeated")
    if not labels:
        raise ValueError("it declares no variable")
    index_of = {name: index for index, name in enumerate(labels)}
    for child, (parents, _) in families.items():
        refuse_repeats([child, *parents], f"the family of {child!r}")
        for name in {child, *parents} - labels.keys():
            raise ValueError(f"the variable {name!r} is not declared")
    for name in labels.keys() - families.keys():
        raise ValueError(f"the variable {name!r} has no probabilities")
    return Contents(
        tuple(labels),
        tuple(labels.values()),
        tuple(tuple(index_of[parent] for parent in families[name][0]) for name in labels),
        tuple(_table(name, *families[name], labels) for name in labels),
    )


def _labels(name: str, body: list[list[str]]) -> tuple[str, ...]:
    match body:
        case [["type", "discrete", "[", size, "]", "{", *states, "}"]] if states:
            if size != str(len(states)):
                raise ValueError(f"the variable {name!r} declares {size} states and lists {len(states)}")
            return tuple(map(_unquoted, states))
    raise ValueError(f"the variable {name!r} needs one line 'type discrete [ n ] {{ states }};'")


def _table(
    name: str, parents: list[str], body: list[list[str]], labels: dict[str, tuple[str, ...]]
) -> Floats:
    states, configurations = len(labels[name]), math.prod(len(labels[parent]) for parent in parents)
    if states * configurations > MOST_CELLS:
        raise ValueError(f"the table of {name!r} has more than {MOST_CELLS:,} cells")

    def numbers(tokens: list[str], count: int) -> Floats:
        if len(tokens) != count:
            raise ValueError(
                f"a line of {name!r} has {len(tokens)} probabilities, where {count} are expected"
            )
        return np.array(tokens, np.float64)

    table, default = np.empty((configurations, states)), None
    given = np.zeros(configurations, bool)
    for statement in body:
        match statement:
            case ["default", *values]:
                default = numbers(values, states)
                continue
            case ["table", *values]:
                rows: slice | int = slice(None)
                table[:] = numbers(values, table.size).reshape(states, -1).T
            case ["(", *rest] if rest[len(parents) : len(parents) + 1] == [")"]:
                rows = 0
                for parent, state in zip(parents, map(_unquoted, rest), strict=False):
                    if state not in labels[parent]:
                        raise ValueError(f"in the table of {name!r}, {state!r} is no state of {parent!r}")
                    rows = rows * len(labels[parent]) + labels[parent].index(state)
                table[rows] = numbers(rest[len(parents) + 1 :], states)
            case _:
                raise ValueError(f"the table of {name!r} has the malformed line {' '.join(statement[:9])!r}")
        if given[rows].any():
            raise ValueError(f"the table of {name!r} has two rows for {' '.join(statement[:9])!r}")
        given[rows] = True
    if default is not None:
        table[~given] = default
    elif not given.all():
        raise ValueError(f"the table of {name!r} gives {given.sum()} of its {configurations} rows")
    return table
