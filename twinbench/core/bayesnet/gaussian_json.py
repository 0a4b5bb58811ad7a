"""Reads and writes a linear-Gaussian network in the JSON form that pgmpy uses."""

import gzip
import json
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from twinbench.core import arguments
from twinbench.core.bayesnet.gaussian_model import GaussianModel, Regression, model_of
from twinbench.core.bayesnet.table import Names, refuse_repeats
from twinbench.core.writing import whole

_INTERCEPT = "(Intercept)"


class GaussianContents(NamedTuple):
    """What a file says."""

    names: Names
    model: GaussianModel


def as_document(contents: GaussianContents) -> dict[str, Any]:
    """The ``nodes``, ``arcs`` and ``cpds`` of a file. Names become text."""
    names, cpds = list(map(str, contents.names)), {}
    refuse_repeats([*names, _INTERCEPT], "the variables, as text")
    for name, parents, coefficients, intercept, variance in zip(names, *contents.model, strict=True):
        own = [names[parent] for parent in parents]
        terms = zip([_INTERCEPT, *own], [intercept, *coefficients], strict=True)
        cpds[name] = {
            "coefficients": {term: [float(number)] for term, number in terms},
            "variance": [float(variance)],
            "parents": own,
        }
    arcs = [[parent, child] for child in names for parent in cpds[child]["parents"]]
    return {"nodes": names, "arcs": arcs, "cpds": cpds}


def write(path: str | PathLike[str], contents: GaussianContents) -> None:
    """Write a file that `parse` gives back to the bit."""
    if ".bif" in (suffix.lower() for suffix in Path(path).suffixes[-2:]):
        raise ValueError(f"BIF holds only discrete networks: name a .json file in place of {path}")
    encoded = (json.dumps(as_document(contents), indent=2) + "\n").encode()
    with whole(Path(path)) as draft:
        draft.write_bytes(gzip.compress(encoded) if Path(path).suffix == ".gz" else encoded)


def parse(text: str) -> GaussianContents:
    """What the text of a file says. Other keys are ignored."""
    document = json.loads(text, object_pairs_hook=_without_repeats)
    names = tuple(map(str, _member(document, "nodes", list, "the network")))
    cpds = _member(document, "cpds", dict, "the network")
    regressions = {name: _regression(name, cpd) for name, cpd in cpds.items()}
    model = model_of(names, regressions)
    arcs = _member(document, "arcs", list, "the network")
    listed = {tuple(map(str, arc)) if isinstance(arc, list) else (str(arc),) for arc in arcs}
    if odd := listed ^ {(parent, child) for child, own in regressions.items() for parent in own.parents}:
        raise ValueError(
            f"its arcs and the parents in its cpds disagree on {' -> '.join(map(str, min(odd)))}"
        )
    return GaussianContents(names, model)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    refuse_repeats((key for key, _ in pairs), "one object")
    return dict(pairs)


def _member(owner: Any, key: str, kind: type, what: str) -> Any:
    if not isinstance(owner, dict) or not isinstance(owner.get(key), kind):
        raise ValueError(f"{what} must have {key!r}, as {'a list' if kind is list else 'an object'}")
    return owner[key]


def _regression(name: str, cpd: Any) -> Regression:
    what = f"the entry of {name!r} in cpds"
    parents = list(map(str, _member(cpd, "parents", list, what)))
    terms = _member(cpd, "coefficients", dict, what)
    if odd := terms.keys() ^ {_INTERCEPT, *parents}:
        raise ValueError(f"the parents and the coefficients of {name!r} disagree on {min(odd)!r}")
    intercept, *coefficients = (
        _number(f"the coefficient {term!r} of {name!r}", terms[term]) for term in (_INTERCEPT, *parents)
    )
    variance = _number(f"the variance of {name!r}", cpd.get("variance"))
    return Regression(parents, np.array(coefficients), intercept, variance)


def _number(what: str, written: Any) -> float:
    """R writes a number as a list of one."""
    try:
        return arguments.real(
            what, written[0] if isinstance(written, list) and len(written) == 1 else written
        )
    except (TypeError, OverflowError):
        raise ValueError(f"{what} must be one number, not {str(written)[:80]}") from None
