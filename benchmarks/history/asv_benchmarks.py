"""Turns trials into named asv benchmarks of time, of peak memory and of each measure of quality.

asv files a parameter's results by its index, so nothing here is a parameter: a trial keeps its history under
its own name, until its workload's version is raised.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from twinbench.benchmarks.catalogue import leading
from twinbench.benchmarks.history.checkouts import CHECKOUT_VARIABLE
from twinbench.benchmarks.history.trials import Prepared, Trial, identifier, trials_of
from twinbench.verification import catalogue
from twinbench.verification.candidate import Commit, Named, candidate
from twinbench.verification.child import Child
from twinbench.verification.expect import expect
from twinbench.verification.problem import Contender, Mode, Problem
from twinbench.verification.runners.source import Language

_TIMEOUT = 600.0


def asv_benchmarks(
    problem: str,
    function: str,
    *,
    suite: str | Path | None = None,
    mode: str = "exact",
    waive: Mapping[str, str] | None = None,
    full: bool = False,
) -> dict[str, type]:
    """The asv benchmarks of your function, by name: the gate, and each of a problem's workloads.

    In a module of your asv suite, write ``globals().update(asv_benchmarks("bdeu", "mylib:score"))``. A
    wrong answer fails its benchmark.

    Parameters
    ----------
    problem
        A problem, or one of its benchmarks.
    function
        ``module:function``, or any form of ``--candidate`` relative to the repository. With ``NAME=``
        before it, the history survives a move of the function.
    suite
        The file or module of the problem's suite, unless the registry finds it.
    mode, waive
        As for `twinbench.verification.testing.properties`.
    full
        Whether to time every workload, and not only the quick ones.
    """
    project = Path(os.environ.get("ASV_CONF_DIR", ""))  # asv runs each benchmark in an empty folder.
    catalogue.use([*catalogue.listed_in(project), *filter(None, [suite])])
    checkout = os.environ.get(CHECKOUT_VARIABLE)
    tree, commit = Path(checkout) if checkout else None, os.environ.get("ASV_COMMIT")
    origin = Commit(project.resolve(), commit) if tree and commit else None
    contender = candidate(
        function, Mode(mode), tree=tree, commit=origin, problem=leading(problem, one=True)[0].problem
    )
    assert isinstance(contender.solve, Named)
    if contender.solve.file and (not checkout or contender.solve.file.is_absolute()):
        raise ValueError(
            f"{function} would be the same file whichever commit asv times: write it as module:function"
        )
    if contender.solve.language is Language.EXEC and not checkout:
        raise ValueError(f"{function} runs in a checkout, so asv's environment_type must be twinbench")
    trials = trials_of(contender, problem, full)
    gate = _gate(trials[0].benchmark.problem, contender, waive or {})
    return {gate.__name__: gate, **benchmark_classes(trials)}


def benchmark_classes(trials: Iterable[Trial]) -> dict[str, type]:
    """A class for each trial, by its name."""
    found: dict[str, type] = {}
    for trial in trials:
        if trial.name in found:
            raise ValueError(
                f"asv would give two workloads the name {trial.name}: rename {trial.workload.name}"
            )
        found[trial.name] = _benchmark(trial)
    return found


class _Checked:
    """asv calls `setup` before each timed call and `teardown` after it, and keeps no time if that raises."""

    trial: Trial
    prepared: Prepared | None = None
    timed = False
    timeout = _TIMEOUT
    number = 1

    def setup(self) -> None:
        self.answers: list[Any] = []
        if not self.prepared:
            self.prepared = Prepared(self.trial)
            self.answers.append(self.prepared.first_answer())
        self.call = self.prepared.fresh_call()

    def teardown(self) -> None:
        """Checking comes last, so that its memory is no part of the peak."""
        while self.prepared and self.answers:
            self.prepared.quality(self.answers.pop())
        if self.prepared and self.timed:
            self.prepared.expect_no_cache()


def _benchmark(trial: Trial) -> type:
    def calling(timed: bool) -> Callable[[_Checked], None]:
        def call(self: _Checked) -> None:
            self.answers.append(self.call())
            self.timed = timed

        return call

    def tracking(measure: str) -> Callable[[_Checked], float]:
        def quality(self: _Checked) -> float:
            assert self.prepared
            return self.prepared.quality(self.answers[0]).get(measure, float("nan"))

        vars(quality)["unit"] = measure
        return quality

    methods: dict[str, Any] = {"time_call": calling(True), "peakmem_call": calling(False)}
    for measure in trial.benchmark.measures:
        if measure.tracked:
            methods[f"track_{'_'.join(measure.name.replace('.', ' ').split())}"] = tracking(measure.name)
    for name, method in methods.items():
        method.__name__, method.version = name, str(trial.workload.version)
    return type(trial.name, (_Checked,), {"trial": trial, **methods})


def _gate(problem: Problem, contender: Contender, waivers: Mapping[str, str]) -> type:
    def track_failed_properties(_self: object) -> int:
        from twinbench.verification.gate import Terms, verify  # Every process of a suite imports this module.

        with Child() as child:
            verdict = verify(problem, contender, Terms(waivers=waivers), child)
        expect(verdict.passed, "\n".join([verdict.summary, *(check.explanation for check in verdict.failed)]))
        return sum(check.status == "waived" for check in verdict.checks)

    vars(track_failed_properties).update(unit="waived failures", version="1", timeout=_TIMEOUT)
    name = identifier(problem.name, contender.name, "gate")
    return type(name, (), {"track_failed_properties": track_failed_properties})
