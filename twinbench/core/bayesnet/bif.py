"""Reads and writes the Bayesian Interchange Format."""

import functools
import gzip
import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.table import Names, refuse_repeats
from twinbench.core.writing import whole

if TYPE_CHECKING:
    from pydantic_core import SchemaValidator

_WORD = re.compile(r'(?:[^\s{}()\[\],;|"/]|/(?![/*]))++')
_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_PROPERTY = r'property\s(?:"[^"\n]*+"|[^;\n]|\n(?!\s*+(?:\(|table\b|default\b)))*+;'
"""Its text is free, and may hold a web address. It never swallows a row for want of a semicolon."""

_IGNORED = re.compile(
    rf"({_QUOTED}|\]\s*+\{{)|([{{;])(?:\s*+(?:{_COMMENT}|{_PROPERTY}))++|{_COMMENT}", re.DOTALL
)
"""Comments, and properties at the start of a statement. What the groups match stays."""

_NAMES = re.compile(
    rf'{_QUOTED}|(?<=\()[^()"{{}};]*+(?=\))|(?<=\{{)[^"{{}};]*+(?=\}})|(?<=^variable )[^"{{}};\n]*+',
    re.MULTILINE,
)
_SPACED_NAME = re.compile(
    r'^variable +[^\s"{]+ +[^\s{]|\]\s*+\{(?=[^"{},]*+,)[^"{}]*?[^\s,"{}][ \xa0]++[^\s,"{}]', re.MULTILINE
)
"""A space inside a variable's name, or inside a state where commas part the states, as pgmpy writes them."""

_SPACED = {",": " ", "|": " "} | {mark: f" {mark} " for mark in '{}()[];"'}
"""Commas and the bar only separate, and older files leave them out."""

MOST_CELLS = 2**27
"""A ``default`` row lets a short file declare a table of any size. This one takes 1 GB."""


class Contents(NamedTuple):
    """What a file says. Tables are ``[configurations, states]``, with the last parent changing fastest."""

    names: Names
    labels: tuple[tuple[Hashable, ...], ...]
    parents: Parents
    tables: tuple[Floats, ...]


class Block(NamedTuple):
    """``keyword head { statement; ... }``, from the token of the number `start` on."""

    start: int
    keyword: str
    head: list[str]
    body: list[list[str]]


def parse(text: str) -> Contents:
    """What the text of a BIF file says."""
    # Most files have no comment, and `in` shows that a hundred times faster than the pattern does.
    if "/" in text or "property" in text:
        text = _IGNORED.sub(
            lambda found: found[1] or (found[2] or "") + " " + "\n" * found[0].count("\n"), text
        )
    if _SPACED_NAME.search(text):
        text = _NAMES.sub(_with_quotes, text)
    labels: dict[str, tuple[str, ...]] = {}
    families: dict[str, Block] = {}
    for block in _blocks(text):
        with _at(text, block.start):
            match block.keyword, block.head:
                case "network", _:
                    pass
                case "variable", [name] if name not in labels:
                    labels[name] = _labels(name, block.body)
                case "probability", ["(", name, *_, ")"] if name not in families:
                    families[name] = block
                case _:
                    raise ValueError(
                        f"the block '{block.keyword} {' '.join(block.head)}' is malformed or repeated"
                    )
    parents = {name: block.head[2:-1] for name, block in families.items()}

    def table(name: str) -> Floats:
        with _at(text, families[name].start):
            return _table(name, parents[name], families[name].body, labels)

    return assembled(labels, parents, table)


def assembled(
    labels: Mapping[str, tuple[str, ...]],
    parents: Mapping[str, Sequence[str]],
    table: Callable[[str], Floats],
) -> Contents:
    """The contents of a file in any format, once each variable is known to have states and a table."""
    if not labels:
        raise ValueError("it declares no variable")
    index_of = {name: index for index, name in enumerate(labels)}
    for child, own in parents.items():
        refuse_repeats([child, *own], f"the family of {child!r}")
        for name in (each for each in (child, *own) if each not in labels):
            raise ValueError(f"the variable {name!r} is not declared")
    for name in labels.keys() - parents.keys():
        raise ValueError(f"the variable {name!r} has no probabilities")
    return Contents(
        tuple(labels),
        tuple(labels.values()),
        tuple(tuple(index_of[parent] for parent in parents[name]) for name in labels),
        tuple(map(table, labels)),
    )


def write(path: str | PathLike[str], contents: Contents) -> None:
    """Write a BIF file that `parse` gives back to the bit. Numbered variables are x0, x1 and so on."""
    numbered = contents.names == tuple(range(len(contents.names)))  # pyAgrum takes no number for a name.
    names = [f"x{name}" if numbered else _quoted(name) for name in contents.names]
    labels = [[_quoted(label) for label in each] for each in contents.labels]
    refuse_repeats(names, "the variables, as text")
    lines = ["network unknown {", "}"]
    for name, own in zip(names, labels, strict=True):
        refuse_repeats(own, f"the states of {name}, as text")
        lines += [f"variable {name} {{", f"  type discrete [ {len(own)} ] {{ {', '.join(own)} }};", "}"]
    for name, parents, table in zip(names, contents.parents, contents.tables, strict=True):
        given = f" | {', '.join(names[parent] for parent in parents)}" if parents else ""
        lines.append(f"probability ( {name}{given} ) {{")
        for states, row in zip(itertools.product(*(labels[p] for p in parents)), _rows(table), strict=True):
            lines.append(f"  ({', '.join(states)}) {row};" if parents else f"  table {row};")
        lines.append("}")
    encoded = "\n".join([*lines, ""]).encode()
    with whole(Path(path)) as draft:
        draft.write_bytes(gzip.compress(encoded) if Path(path).suffix == ".gz" else encoded)


def _rows(table: Floats) -> list[str]:
    """Each number in the fewest digits that give it back, ten times as fast as by ``repr``."""
    from pydantic_core import to_json

    return to_json(table.tolist()).decode()[2:-2].replace(",", ", ").split("], [")


def _quoted(name: Hashable) -> str:
    return str(name) if _WORD.fullmatch(str(name)) else json.dumps(str(name), ensure_ascii=False)


def _unquoted(token: str) -> str:
    return str(json.loads(token)) if token.startswith('"') and len(token) > 1 else token


def _with_quotes(found: re.Match[str]) -> str:
    """A list of names between commas, with quotes around each that has a space in it."""
    if found[0].startswith('"'):
        return found[0]
    return re.sub(
        r"(?<![^\s,|])[^\s,|]++(?:[ \xa0]++[^\s,|]++)++", lambda name: json.dumps(name[0]), found[0]
    )


def _tokens(text: str) -> list[str]:
    tokens: list[str] = []
    for place, part in enumerate(re.split(f"({_QUOTED})", text) if '"' in text else [text]):
        if place % 2:
            tokens.append(part)
        else:
            tokens += functools.reduce(
                lambda plain, pair: plain.replace(*pair), _SPACED.items(), part
            ).split()
    return tokens


@contextmanager
def _at(text: str, token: int) -> Iterator[None]:
    """Begin any complaint with the line that holds the token of this number."""
    try:
        yield
    except ValueError as error:
        ends = itertools.accumulate(len(_tokens(line)) for line in text.split("\n"))
        raise ValueError(f"line {1 + sum(end <= token for end in ends)}: {error}") from None


def _blocks(text: str) -> Iterator[Block]:
    tokens = _tokens(text)

    def find(mark: str, start: int) -> int:
        try:
            return tokens.index(mark, start)
        except ValueError:
            raise ValueError(f"the file ends where {mark!r} is expected") from None

    start = 0
    while (first := start) < len(tokens):
        with _at(text, first):
            if tokens[first] not in ("network", "variable", "probability"):
                raise ValueError(f"expected network, variable or probability in BIF, not {tokens[first]!r}")
            end = find("{", start)
            head, body = list(map(_unquoted, tokens[start + 1 : end])), []
            while (start := end + 1) < len(tokens) and tokens[start] != "}":
                end = find(";", start + 1)
                body.append(tokens[start:end])
            if start == len(tokens):
                raise ValueError("the file ends inside a block")
        yield Block(first, tokens[first], head, body)
        start += 1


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

    table, default, start = np.empty((configurations, states)), None, len(parents) + 2
    lines, values, wholes = list[list[str]](), list[str](), 0
    for line in body:
        if line[0] == "(" and len(line) >= start and line[start - 1] == ")":
            lines.append(line)
            values += _counted(name, line[start:], states)
        elif line[0] == "default":
            default = _numbers(_counted(name, line[1:], states))
        elif line[0] == "table":
            table[:], wholes = (
                _numbers(_counted(name, line[1:], table.size)).reshape(states, -1).T,
                wholes + 1,
            )
        else:
            raise ValueError(f"the table of {name!r} has the malformed line {' '.join(line[:9])!r}")
    rows = [0] * len(lines)
    for column, parent in enumerate(parents, 1):
        given, size = [line[column] for line in lines], len(labels[parent])
        places = {token: _place(name, parent, _unquoted(token), labels) for token in dict.fromkeys(given)}
        rows = [row * size + places[token] for row, token in zip(rows, given, strict=True)]
    filled = len(rows) + wholes * configurations
    if len(set(rows)) < len(rows) or filled > configurations:
        repeated = lines[rows.index(Counter(rows).most_common(1)[0][0])][:start] if lines else ["table"]
        raise ValueError(f"the table of {name!r} has two rows for {' '.join(repeated)!r}")
    if filled < configurations:
        if default is None:
            raise ValueError(f"the table of {name!r} gives {filled} of its {configurations} rows")
        table[:] = default
    table[rows] = _numbers(values).reshape(-1, states)
    return table


def _place(name: str, parent: str, state: str, labels: dict[str, tuple[str, ...]]) -> int:
    if state not in labels[parent]:
        raise ValueError(f"in the table of {name!r}, {state!r} is no state of {parent!r}")
    return labels[parent].index(state)


@functools.cache
def _parser() -> "SchemaValidator":
    """Of a list of numbers. ``float`` takes several times as long over 17 digits."""
    from pydantic_core import SchemaValidator

    return SchemaValidator({"type": "list", "items_schema": {"type": "float"}})


def _numbers(tokens: list[str]) -> Floats:
    from pydantic_core import ValidationError

    try:
        return np.fromiter(_parser().validate_python(tokens), np.float64, len(tokens))
    except ValidationError as error:
        raise ValueError(f"the probability {error.errors()[0]['input']!r} is no number") from None


def _counted(name: str, probabilities: list[str], count: int) -> list[str]:
    if len(probabilities) != count:
        raise ValueError(
            f"a line of {name!r} has {len(probabilities)} probabilities, where {count} are expected"
        )
    return probabilities
