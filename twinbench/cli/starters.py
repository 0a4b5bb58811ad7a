"""Fills in the templates of the files that ``new`` and ``init`` write."""

import json
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from twinbench.verification.problem import Problem
    from twinbench.verification.runners.contract import Contract

_WIDTH = 92
_RESERVED = frozenset(
    re.findall(
        r"\w+",
        """
        alignas alignof asm auto bool case catch char const constexpr default delete do double enum explicit
        export extern false float friend function goto inline int linux long mutable namespace new next
        operator private protected public register repeat requires restrict short signed sizeof static struct
        switch template this throw true typedef typename union unix unsigned using virtual void volatile xor
        seed solve NULL NA TRUE FALSE Inf NaN
        """,
    )
)
"""Names that Python allows, and that C, C++, R or a starter has a use of its own for."""


def render(template: str, **values: object) -> str:
    """The filter ``literal`` quotes a text in the way that Python, JSON and YAML share."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("twinbench.cli"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["literal"] = partial(json.dumps, ensure_ascii=False)
    return templates.get_template(f"{template}.jinja").render(values)


def starter(problem: "Problem", language: str, path: Path) -> tuple[str, str]:
    """The text of a candidate that hands its work to the reference, and its name once it is at `path`."""
    from twinbench.verification.candidate import contract_of

    if language == "python":
        seeded = problem.types.seeded if problem.types else problem.contenders[0].random
        values = {"parameters": ", ".join(problem.parameters), "contract": _docstring(problem, "    ")}
        return render("candidate.py", problem=problem.name, seeded=seeded, **values), f"{path}:solve"
    contract = contract_of(problem)
    if language == "exec":
        python = "python3" if shutil.which("python3") else sys.executable
        return _program(problem, contract), f"exec:{shlex.join([python, str(path)])}"
    if language == "r":
        return _r(problem, contract), f"{path}:my_solve"
    return _c(problem, contract, language == "cpp"), f"{path}:solve"


def _docstring(problem: "Problem", indent: str) -> str:
    text = textwrap.fill(problem.contract, _WIDTH, subsequent_indent=indent)
    return text.replace("\\", "\\\\").replace('"""', r"\"\"\"")


def _comment(problem: "Problem", mark: str) -> str:
    """In C, a backslash at the end of a line would continue the comment."""
    text = textwrap.fill(problem.contract, _WIDTH, initial_indent=mark, subsequent_indent=mark)
    return re.sub(r"(?m)(\\|\?\?/)$", r"\1.", text)


def _identifiers(names: Iterable[str]) -> list[str]:
    """Distinct names that all the languages allow."""
    found: list[str] = []
    for each in names:
        name = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"\W", "_", each, flags=re.ASCII))
        while name in _RESERVED or name in found:
            name += "_"
        found.append(name)
    return found


def _c(problem: "Problem", contract: "Contract", is_cpp: bool) -> str:
    from twinbench.verification.runners import c_signature

    parameters = [*c_signature.inputs(contract), *c_signature.outputs(contract)]
    names = _identifiers(each.name for each in parameters)
    return render(
        "candidate.c",
        problem=problem.name,
        contract=_comment(problem, "// "),
        is_cpp=is_cpp,
        declarations=[each.form.format(name) for each, name in zip(parameters, names, strict=True)],
        names=names,
        seeded=contract.seeded,
        has_arrays=any(slot.axes for slot in contract.outputs.slots),
        has_queries=bool(contract.queries),
        skip=c_signature.SKIP,
    )


def _r(problem: "Problem", contract: "Contract") -> str:
    return render(
        "candidate.R",
        problem=problem.name,
        contract=_comment(problem, "# "),
        names=", ".join(_identifiers(contract.names)),
        results=_identifiers(slot.name for slot in contract.outputs.slots),
        seeded=contract.seeded,
    )


def _program(problem: "Problem", contract: "Contract") -> str:
    def described(slots: Iterable[tuple[str, str, int]]) -> dict[str, str]:
        return {name: f"{name}={kind}[{','.join('?' * axes)}]" for name, kind, axes in slots}

    inputs = described(contract.inputs.slots)
    return render(
        "candidate.exec.py",
        problem=problem.name,
        contract=_docstring(problem, "    "),
        inputs=[inputs.get(name, f"{name}=function") for name in contract.names],
        outputs=described(contract.outputs.slots).values(),
        seeded=contract.seeded,
    )
