"""R's bnlearn as a peer, through the runner that any candidate in R gets."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from twinbench.benchmarks.results import NOT_INSTALLED
from twinbench.verification.bayesnet.problems import STRUCTURE_LEARNER
from twinbench.verification.candidate import Named, for_problem
from twinbench.verification.problem import Case
from twinbench.verification.runners.call import Call, Staged
from twinbench.verification.runners.r import has_r

_FILE = Path(__file__).with_suffix(".R")


class Learner(Staged):
    """The graph that the R expression `call` learns from ``data``. Without R or bnlearn, it skips."""

    prepares = True

    def __init__(self, call: str) -> None:
        named = Named(f"{_FILE}:learn", {"call": call}, _FILE.parent)
        self._named = for_problem(named, STRUCTURE_LEARNER)

    def stage(self, case: Case, options: Mapping[str, Any]) -> Call:
        if not has_r():
            raise NotImplementedError(NOT_INSTALLED.format("Rscript"))
        return self._named.stage(case, options)

    def tools(self) -> dict[str, str]:
        return self._named.tools() if has_r() else {}
