"""Times one benchmark over ranks and sizes: warmed, interleaved, repeated, and every answer checked."""

import functools
import resource
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import psutil

from twinbench.benchmarks.benchmark import Benchmark, Scaling, Task, digest
from twinbench.benchmarks.scaling import hosting, stopwatch, trend
from twinbench.benchmarks.scaling.records import Basis, Point, Split, Sweep
from twinbench.benchmarks.scaling.workers import Workers
from twinbench.core.cores import at_most
from twinbench.core.progress import Tell
from twinbench.core.ranks import Ranks
from twinbench.verification.expect import Mismatch

MOST_NODES = 1023
"""The model ends here."""
_HALVINGS = 3
"""Growth is timed from an eighth of the size."""
_LEAST_REPEATS = 3


class Effort(NamedTuple):
    """How hard to measure."""

    repeats: int
    budget: float
    """Seconds. A point that has taken them stops repeating, and a call that has ends the hosting."""


class Input(NamedTuple):
    source: str
    size: int
    at: Callable[[int], Any]
    """The data at a size up to `size`."""


def sampled(data: Any, source: str) -> Input:
    """A user's `data`. Smaller sizes are random parts of it, in its own order."""
    order = np.random.default_rng(0).permutation(len(data))
    return Input(source, len(data), lambda size: data.take(np.sort(order[:size]), axis=0))


def generated(scaling: Scaling, size: int) -> Input:
    return Input(
        scaling.source, size, lambda size: Task(scaling.share(size, Ranks()), f"{size:,} {scaling.unit}")
    )


def doublings(most: int) -> list[int]:
    """1, 2, 4 and so on, and then `most`."""
    return [*(2**power for power in range((most - 1).bit_length())), most]


class Sweeper:
    """Fills in a sweep, on the first rank of `workers`."""

    def __init__(
        self, benchmark: Benchmark, data: Input, workers: Workers, effort: Effort, tell: Tell
    ) -> None:
        assert benchmark.scaling
        assert benchmark.from_data
        self._scaling, self._solve, pose = (
            benchmark.scaling,
            benchmark.contenders[0].solve,
            benchmark.from_data,
        )
        if data.size < (least := 2 * max(2**_HALVINGS, workers.size)):
            raise ValueError(
                f"a sweep on {workers.size} ranks needs {least} {self._scaling.unit} or more, not {data.size}"
            )
        self._benchmark, self._data, self._workers, self._effort, self._tell = (
            benchmark,
            data,
            workers,
            effort,
            tell,
        )
        self._task: Callable[[int], Task] = functools.cache(
            lambda size: made if isinstance(made := data.at(size), Task) else pose(made)
        )
        self._judge = functools.cache(lambda size: benchmark.judge_for(self._task(size)))

    def fill(self, sweeps: list[Sweep]) -> Iterator[None]:
        """Add this sweep to `sweeps`, or finish the one that is there. Yield after each measurement."""
        sweep = self._begin(sweeps)
        if sweep.finished:
            return
        try:
            yield from self._measure(sweep)
            yield from self._model(sweep)
            yield from self._model_protocol(sweep)
        except Mismatch as error:
            sweep.failure, sweep.points = str(error), []
        else:
            _extrapolate(sweep)
        sweep.finished = True

    def _begin(self, sweeps: list[Sweep]) -> Sweep:
        benchmark, data = self._benchmark, self._data
        self._tell(f"{benchmark.name}: building the input")
        whole, cores = self._task(data.size), self._workers.cores()
        if found := next((sweep for sweep in sweeps if sweep.benchmark == benchmark.name), None):
            if found.digest != digest(whole.case):
                raise ValueError(f"cannot resume: the stored sweep of {benchmark.name} had another input")
            return found
        sweep = Sweep(
            family=benchmark.problem.family,
            benchmark=benchmark.name,
            title=benchmark.title,
            source=f"{whole.size}. {data.source}",
            unit=self._scaling.unit,
            size=data.size,
            digest=digest(whole.case),
            ranks=self._workers.size,
            cores=len(cores),
            hosts=len({host for host, _ in cores}),
            link=self._workers.link(),
        )
        sweeps.append(sweep)
        return sweep

    def _measure(self, sweep: Sweep) -> Iterator[None]:
        """The points take turns with the first modelled ones, so a slow spell falls on all alike."""
        counts = doublings(sweep.ranks)
        places = [(sweep.size, ranks) for ranks in counts]
        places += [(sweep.weak_size(ranks), ranks) for ranks in counts]
        places += [(sweep.size >> halvings, 1) for halvings in range(1, _HALVINGS + 1)]
        points = [_point(sweep, *place, Basis.MEASURED) for place in dict.fromkeys(places)]
        points += [_point(sweep, sweep.size, ranks, Basis.MODELLED) for ranks in (1, 2)]
        for done, point in enumerate(due := list(filter(self._is_due, points))):
            self._tell(f"{sweep.benchmark}: warming up {_words(sweep, point)}", done, len(due))
            self._call(sweep, point)
        while due := list(filter(self._is_due, points)):
            self._tell(f"{sweep.benchmark}: timing", len(due[0].seconds), self._effort.repeats)
            for point in due:
                point.add(self._call(sweep, point))
                yield

    def _is_due(self, point: Point) -> bool:
        runs, (repeats, budget) = len(point.seconds), self._effort
        return runs < repeats and (runs < _LEAST_REPEATS or sum(point.seconds) < budget)

    def _model(self, sweep: Sweep) -> Iterator[None]:
        """Host more and more ranks, while time and memory last."""
        counts = sorted({*doublings(sweep.ranks), *doublings(MOST_NODES)} - {1, 2})
        for ranks in counts:
            if not _room_to_double():
                return
            point, start = _point(sweep, sweep.size, ranks, Basis.MODELLED), time.process_time()
            self._tell(
                f"{sweep.benchmark}: modelling {_words(sweep, point)}", counts.index(ranks), len(counts)
            )
            while len(point.seconds) < _LEAST_REPEATS:
                point.add(self._call(sweep, point))
                yield
                if time.process_time() - start > self._effort.budget:
                    break
            enough = len(sweep.strong(Basis.MODELLED)) > trend.FEWEST_POINTS
            if enough and len(point.seconds) == 1:
                return

    def _model_protocol(self, sweep: Sweep) -> Iterator[None]:
        if not (protocol := self._scaling.protocol):
            return
        counts = doublings(MOST_NODES)
        for done, nodes in enumerate(counts):
            if not (point := _point(sweep, sweep.size, nodes, Basis.PROTOCOL)).seconds:
                self._tell(f"{sweep.benchmark}: running the protocol, nodes = {nodes:,}", done, len(counts))
                with at_most(1):
                    answer = self._solve(*self._task(sweep.size).case, nodes=nodes)
                self._check(sweep, point, [answer])
                point.add(protocol(answer, sweep.link))
                yield

    def _call(self, sweep: Sweep, point: Point) -> Split:
        solve, cases = self._solve, stopwatch.shares(self._task(point.size).case, point.ranks)
        if point.basis is Basis.MEASURED:
            times = self._workers.ask(
                stopwatch.time_call, {rank: (solve, case) for rank, case in enumerate(cases)}
            )
            answers, split = [each.answer for each in times], stopwatch.split(times)
            if point.seconds and point.ranks == min(sweep.ranks, sweep.cores):
                sweep.on_core.append(round(min(each.on_core for each in times), 2))
        else:
            answers, split = hosting.host(solve, cases, sweep.link)
        self._check(sweep, point, answers)
        return split

    def _check(self, sweep: Sweep, point: Point, answers: Sequence[Any]) -> None:
        """Judge every rank's answer."""
        judge, case = self._judge(point.size), self._task(point.size).case
        try:
            for answer in answers:
                measures = judge(self._benchmark.problem.accept(answer, *case))
        except Mismatch as error:
            raise Mismatch(f"wrong answer for {_words(sweep, point)}: {error}") from error
        point.quality = dict(measures)


def _room_to_double() -> bool:
    """Twice the hosted ranks take up to twice the memory, since each may hold the whole input."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return 2 * peak < psutil.virtual_memory().available


def _extrapolate(sweep: Sweep) -> None:
    modelled = sweep.strong(Basis.MODELLED)[1:]  # A rank on its own takes shorter paths.
    if len(modelled) >= trend.FEWEST_POINTS:
        sweep.trend_error = trend.trend_error(modelled)
        for ranks in doublings(MOST_NODES):
            if ranks > modelled[-1].ranks:
                _point(sweep, sweep.size, ranks, Basis.EXTRAPOLATED).add(trend.extrapolate(modelled, ranks))


def _point(sweep: Sweep, size: int, ranks: int, basis: Basis) -> Point:
    """That point of `sweep`, which is added if it is new."""
    for point in sweep.points:
        if (point.size, point.ranks, point.basis) == (size, ranks, basis):
            return point
    sweep.points.append(Point(size, ranks, basis))
    return sweep.points[-1]


def _words(sweep: Sweep, point: Point) -> str:
    kind = "rank" if point.basis is Basis.MEASURED else "hosted rank"
    return f"{point.size:,} {sweep.unit} on {point.ranks:,} {kind}{'s' * (point.ranks > 1)}"
