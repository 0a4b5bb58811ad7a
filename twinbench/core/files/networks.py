"""Networks with their parameters: BIF, Hugin's NET, XMLBIF, GeNIe's XDSL, and JSON for Gaussian ones.

pgmpy's readers are not used: they are optional, take seconds to import, and fail on the comments that Hugin
writes into a table and on a state with a space in its name.
"""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet import bif, gaussian_json
from twinbench.core.bayesnet.gaussian_json import GaussianContents
from twinbench.core.bayesnet.table import refuse_repeats
from twinbench.core.files.formats import NETWORKS, Format, recognise
from twinbench.core.files.source import Source, naming, open_source
from twinbench.core.ranks import Ranks

Variables = list[tuple[str, Sequence[str]]]
"""Each variable's name and states."""

Families = list[tuple[str, Sequence[str], Sequence[str]]]
"""Each child, its parents, and its probabilities, with the child's state changing fastest."""

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_NET_BLOCK = re.compile(
    rf"{_STRING}|\b(node|potential|decision|utility|continuous|instance)\b([^{{}}=;]*+)"
    rf'(?:\{{((?:{_STRING}|[^"{{}}])*+)\}})?'
)
_NET_FIELD = re.compile(rf'\b(\w++)\s*+=((?:{_STRING}|[^";])*+)')


def holds_network(path: Path, part: str | None = None) -> bool:
    """Whether `path` is a regular file with a network in it."""
    if not path.is_file():
        return False
    source = open_source(path, part, Ranks())
    with naming(path):
        return recognise(source) in NETWORKS


def read_network(path: Path) -> bif.Contents | GaussianContents:
    """The variables and tables in a file, which may be compressed."""
    source = open_source(path, None, Ranks())
    with naming(path):
        return _read(source)


def _read(source: Source) -> bif.Contents | GaussianContents:
    match recognise(source):
        case Format.BIF | Format.TEXT:
            return bif.parse(source.text())
        case Format.GAUSSIAN:
            return gaussian_json.parse(source.text())
        case Format.NET:
            return _contents(*_read_net(source.text()))
        case Format.XMLBIF:
            return _contents(*_read_xmlbif(ElementTree.fromstring(source.read().lstrip())))
        case Format.XDSL:
            if b"created by pyAgrum" in source.head:
                raise ValueError("pyAgrum orders the rows of XDSL otherwise than GeNIe does. Save it as BIF")
            return _contents(*_read_xdsl(ElementTree.fromstring(source.read().lstrip())))
        case other:
            raise ValueError(f"it holds {other.value}, where a network with probabilities is needed")


def _contents(variables: Variables, families: Families) -> bif.Contents:
    refuse_repeats([name for name, _ in variables], "the variables")
    refuse_repeats([name for name, *_ in families], "the variables that have probabilities")
    labels = {name: tuple(states) for name, states in variables}
    parents = {name: own for name, own, _ in families}
    numbers: Mapping[str, Sequence[str]] = {name: own for name, _, own in families}

    def table(name: str) -> Floats:
        rows, states = math.prod(len(labels[parent]) for parent in parents[name]), len(labels[name])
        if len(numbers[name]) != rows * states or not numbers[name]:
            raise ValueError(
                f"{name!r} has {len(numbers[name])} probabilities, for {rows} by {states} states"
            )
        return np.array(numbers[name], np.float64).reshape(rows, states)

    return bif.assembled(labels, parents, table)


def _read_net(text: str) -> tuple[Variables, Families]:
    variables: Variables = []
    families: Families = []
    for keyword, head, body in _NET_BLOCK.findall(re.sub(rf"({_STRING})|%.*", r"\1", text)):
        fields, names = dict(_NET_FIELD.findall(body)), re.findall(r"[^\s()|]+", head)
        if keyword == "node" and len(names) == 1:
            states = re.findall(
                rf'{_STRING}|[^\s(),"]+', fields.get("states", "")
            )  # pyAgrum writes no quotes.
            variables.append((names[0], [re.sub(r'\\(["\\])|"', r"\1", state) for state in states]))
        elif keyword == "potential" and names:
            families.append((names[0], names[1:], re.findall(r"[^\s(),]+", fields.get("data", ""))))
        elif keyword:
            raise ValueError(f"{(keyword + head).strip()[:80]!r} is no discrete node, and no table of one")
    return variables, families


def _texts(element: ElementTree.Element, tag: str) -> list[str]:
    return [(each.text or "").strip() for each in element.findall(tag)]


def _read_xmlbif(root: ElementTree.Element) -> tuple[Variables, Families]:
    variables: Variables = [
        (each.findtext("NAME", "").strip(), _texts(each, "OUTCOME")) for each in root.iter("VARIABLE")
    ]
    families: Families = [
        (each.findtext("FOR", "").strip(), _texts(each, "GIVEN"), each.findtext("TABLE", "").split())
        for each in root.iter("DEFINITION")
    ]
    return variables, families


def _read_xdsl(root: ElementTree.Element) -> tuple[Variables, Families]:
    variables: Variables = []
    families: Families = []
    for node in root.iterfind("nodes/*"):
        name, states = node.get("id", ""), [state.get("id", "") for state in node.findall("state")]
        if node.tag not in ("cpt", "deterministic"):
            raise ValueError(f"{name!r} is a node of the kind {node.tag!r}: change its kind to a general one")
        results = node.findtext("resultingstates", "").split()
        certain = [str(int(state == result)) for result in results for state in states]
        variables.append((name, states))
        parents = node.findtext("parents", "").split()
        families.append((name, parents, certain or node.findtext("probabilities", "").split()))
    return variables, families
