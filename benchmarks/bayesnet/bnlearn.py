"""R's bnlearn as a peer, through the runner that any candidate in R gets."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from twinbench.benchmarks.results import NOT_INSTALLED
from twinbench.verification.candidate import Named, for_problem
from twinbench.verification.problem import Case, Contender, Problem, Role
from twinbench.verification.runners.call import Call, Staged
from twinbench.verification.runners.r import has_r

_FILE = Path(__file__).with_suffix(".R")


def peer(method: str, problem: Problem, function: str, caveat: str = "", **options: str) -> Contender:
    """A `function` of ``bnlearn.R``, with its keyword arguments. Without R or bnlearn, it skips."""
    solve = _Function(for_problem(Named(f"{_FILE}:{function}", options, _FILE.parent), problem))
    return Contender(f"bnlearn {method}", Role.PEER, solve, quick=False, caveat=caveat)


class _Function(Staged):
    prepares = True

    def __init__(self, named: Named) -> None:
        self._named = named

    def stage(self, case: Case, options: Mapping[str, Any]) -> Call:
        if not has_r():
            raise NotImplementedError(NOT_INSTALLED.format("Rscript"))
        return self._named.stage(case, options)

    def tools(self) -> dict[str, str]:
        return self._named.tools() if has_r() else {}
