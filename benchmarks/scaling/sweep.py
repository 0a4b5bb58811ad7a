"""Times one benchmark over ranks and sizes: warmed, interleaved, repeated, and every answer checked."""

import resource
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from twinbench.benchmarks.benchmark import Benchmark
from twinbench.benchmarks.results import CACHED
from twinbench.benchmarks.scaling import hosting, stopwatch
from twinbench.benchmarks.scaling.candidates import keeps_results, time_candidate
from twinbench.benchmarks.scaling.inputs import Input, Place
from twinbench.benchmarks.scaling.records import Basis, Point, Sweep
from twinbench.benchmarks.scaling.workers import Held, Workers, cores_of, link_of
from twinbench.core.cores import at_most
from twinbench.core.memory import available_memory
from twinbench.core.progress import Tell
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Case, Contender, Problem, Role

MOST_NODES = 1023
"""The model ends here."""
_HALVINGS = 3
"""Growth is timed from an eighth of the size."""
_LEAST_REPEATS = 3


class Effort(NamedTuple):
    """How hard to measure."""

    repeats: int
    budget: float
    """Seconds. A point that has taken them stops repeating."""
    hosted: int = MOST_NODES
    """The most ranks to model."""
    fewest: int = 1
    """The fewest ranks that get the whole input. The model needs it all in one process, and so needs 1."""
    limit: float = 600.0
    """Seconds for a call of a candidate."""


class Job(NamedTuple):
    """What a sweep times."""

    benchmark: Benchmark
    data: Input
    ours: Contender | None
    """A tuned twin that sends its messages through `Ranks`, so that it can be split into steps and hosted."""
    candidates: Sequence[Contender] = ()


def doublings(most: int, least: int = 1) -> list[int]:
    """`least`, twice that and so on, and then `most`."""
    return [*(least << power for power in range(((most - 1) // least).bit_length())), most]


def time_share(comm: Any, held: Held, ours: Contender, place: Place) -> stopwatch.RankTime:
    """An order for workers: time our tuned twin on the shares that they hold."""
    return stopwatch.time_call(comm, ours.solve, held[place])


class Sweeper:
    """Fills in a sweep, on the first rank of `workers`."""

    def __init__(self, job: Job, workers: Workers, effort: Effort, tell: Tell) -> None:
        self._job, self._data, self._workers, self._effort, self._tell = job, job.data, workers, effort, tell
        least = 2 * max(2**_HALVINGS * effort.fewest, workers.size)
        if job.data.resizable and job.data.size < least:
            raise ValueError(
                f"a sweep on {workers.size} ranks needs {least} {job.data.unit} or more, not {job.data.size}"
            )
        self._hosted: dict[int, Sequence[Case]] = {}
        """The shares of the whole input, by the number of hosted ranks."""

    @property
    def entries(self) -> list[tuple[Problem, Contender]]:
        """What the gate should try before anything is timed."""
        return [(self._job.benchmark.problem, each) for each in self._job.candidates]

    def fill(self, sweeps: list[Sweep]) -> Iterator[None]:
        """Add this sweep to `sweeps`, or finish the one that is there. Yield whenever it should be saved."""
        sweep = self._begin(sweeps)
        if sweep.finished:
            return
        try:
            yield from self._measure(sweep)
            if self._modelling:
                yield from self._model(sweep)
                yield from self._model_protocol(sweep)
        except Mismatch as error:
            sweep.fail(str(error))
        sweep.finished = True
        self._workers.ask(range(self._workers.size), lambda _comm, held: held.clear())

    @property
    def _modelling(self) -> bool:
        return bool(self._job.ours) and self._effort.fewest == 1 and self._effort.hosted > 1

    def _begin(self, sweeps: list[Sweep]) -> Sweep:
        benchmark, data = self._job.benchmark, self._data
        self._tell(f"{benchmark.name}: building the input")
        digest, cores = data.digest(), cores_of(self._workers)
        if found := next((sweep for sweep in sweeps if sweep.benchmark == benchmark.name), None):
            if found.digest != digest:
                raise ValueError(f"cannot resume: the stored sweep of {benchmark.name} had another input")
            return found
        sweep = Sweep(
            family=benchmark.problem.family,
            benchmark=benchmark.name,
            title=benchmark.title,
            source=data.source,
            unit=data.unit,
            size=data.size,
            digest=digest,
            ranks=self._workers.size,
            cores=len(cores),
            hosts=len({host for host, _ in cores}),
            link=link_of(self._workers),
            candidates={each.name: [] for each in self._job.candidates},
        )
        sweeps.append(sweep)
        return sweep

    def _places(self, sweep: Sweep) -> list[Place]:
        places = [Place(sweep.size, ranks) for ranks in doublings(sweep.ranks, self._effort.fewest)]
        if self._data.resizable:
            places += [Place(sweep.weak_size(ranks), ranks) for ranks in doublings(sweep.ranks)]
            largest = sweep.size // self._effort.fewest
            places += [Place(largest >> halvings, 1) for halvings in range(1, _HALVINGS + 1)]
        return list(dict.fromkeys(places))

    def _measure(self, sweep: Sweep) -> Iterator[None]:
        """Contenders, points and the first modelled points take turns, so a slow spell falls on all alike."""
        ours, places = self._job.ours, self._places(sweep)
        lists = [(ours, sweep.points)] if ours else []
        lists += [(each, sweep.candidates[each.name]) for each in self._job.candidates]
        turns = [(each, _point(points, place, Basis.MEASURED)) for place in places for each, points in lists]
        if ours and self._modelling:
            turns += [(ours, _point(sweep.points, Place(sweep.size, n), Basis.MODELLED)) for n in (1, 2)]
        for done, place in enumerate(places):
            self._tell(f"{sweep.benchmark}: making the shares", done, len(places))
            self._data.deal(place)
        for done, (contender, point) in enumerate(due := [turn for turn in turns if self._is_due(turn[1])]):
            self._tell(f"{sweep.benchmark}: warming up {_words(sweep, point)}", done, len(due))
            yield from self._call(sweep, contender, Point(point.size, point.ranks, point.basis))
        yield from self._refuse_caches(sweep)
        while due := [turn for turn in turns if self._is_due(turn[1])]:
            self._tell(f"{sweep.benchmark}: timing", len(due[0][1].seconds), self._effort.repeats)
            for contender, point in due:
                yield from self._call(sweep, contender, point)
                yield

    def _refuse_caches(self, sweep: Sweep) -> Iterator[None]:
        """Each run has the same shares, so a candidate that keeps results would seem to need no time."""
        for (problem, candidate), ranks in product(self.entries, (self._effort.fewest, sweep.ranks)):
            sweep.running = call = f"{candidate.name}, for {_words(sweep, Point(sweep.size, ranks))}"
            yield
            cached = keeps_results(
                self._workers, problem, candidate, Place(sweep.size, ranks), self._effort.limit
            )
            sweep.running = ""
            if cached:
                raise Mismatch(f"cached answer from {call}: {CACHED}")

    def _is_due(self, point: Point) -> bool:
        runs, effort = len(point.seconds), self._effort
        return runs < effort.repeats and (runs < _LEAST_REPEATS or sum(point.seconds) < effort.budget)

    def _model(self, sweep: Sweep) -> Iterator[None]:
        """Host more and more ranks, while memory lasts."""
        assert self._job.ours
        counts = sorted({*doublings(sweep.ranks), *doublings(self._effort.hosted)} - {1, 2})
        for done, ranks in enumerate(counts):
            self._hosted.clear()
            if ranks > self._effort.hosted or not _room_to_double():
                return
            point, start = _point(sweep.points, Place(sweep.size, ranks), Basis.MODELLED), time.process_time()
            self._tell(f"{sweep.benchmark}: modelling {_words(sweep, point)}", done, len(counts))
            while len(point.seconds) < _LEAST_REPEATS:
                yield from self._call(sweep, self._job.ours, point)
                yield
                if time.process_time() - start > _LEAST_REPEATS * self._effort.budget:
                    break

    def _model_protocol(self, sweep: Sweep) -> Iterator[None]:
        ours, scaling = self._job.ours, self._job.benchmark.scaling
        if not (ours and scaling and scaling.protocol):
            return
        (whole,), counts = self._data.shares(Place(sweep.size, 1)), doublings(self._effort.hosted)
        for done, nodes in enumerate(counts):
            if not (point := _point(sweep.points, Place(sweep.size, nodes), Basis.PROTOCOL)).seconds:
                self._tell(f"{sweep.benchmark}: running the protocol, nodes = {nodes:,}", done, len(counts))
                with at_most(1):
                    answer = ours.solve(*whole, nodes=nodes)
                point.quality = dict(self._data.judge(point.size, ours, [answer]))
                point.add(scaling.protocol(answer, sweep.link))
                yield

    def _call(self, sweep: Sweep, contender: Contender, point: Point) -> Iterator[None]:
        """Add a time to `point`, if the answer is right."""
        whose = f" from {contender.name}" * (contender.role is Role.CANDIDATE)
        if whose:
            sweep.running = f"{contender.name}, for {_words(sweep, point)}"
            yield
        try:
            point.quality = dict(self._time(sweep, contender, point))
        except Mismatch as error:
            raise Mismatch(f"wrong answer{whose} for {_words(sweep, point)}: {error}") from error
        finally:
            sweep.running = ""

    def _time(self, sweep: Sweep, contender: Contender, point: Point) -> Mapping[str, float]:
        place = Place(point.size, point.ranks)
        if contender.role is Role.CANDIDATE:
            answer, seconds = time_candidate(self._workers, contender, place, self._effort.limit)
            quality = self._data.judge(point.size, contender, [answer])
            point.seconds.append(seconds)
            return quality
        if point.basis is Basis.MEASURED:
            times = self._workers.ask(range(point.ranks), time_share, contender, place)
            answers, split = [each.answer for each in times], stopwatch.split(times)
            if point.seconds and point.ranks == min(sweep.ranks, sweep.cores):
                sweep.on_core.append(round(min(each.on_core for each in times), 2))
        else:
            if point.ranks not in self._hosted:
                self._hosted[point.ranks] = self._data.shares(place)
            answers, split, point.traffic, _ = hosting.model(
                contender.solve, self._hosted[point.ranks], sweep.link
            )
        quality = self._data.judge(point.size, contender, answers)
        point.add(split)
        return quality


def _room_to_double() -> bool:
    """Twice the hosted ranks take up to twice the memory, since each may hold the whole input."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return 2 * peak < available_memory()


def _point(points: list[Point], place: Place, basis: Basis) -> Point:
    """That one of `points`, which is added if it is new."""
    for point in points:
        if (point.size, point.ranks, point.basis) == (*place, basis):
            return point
    points.append(Point(*place, basis))
    return points[-1]


def _words(sweep: Sweep, point: Point) -> str:
    kind = "rank" if point.basis is Basis.MEASURED else "hosted rank"
    return f"{point.size:,} {sweep.unit} on {point.ranks:,} {kind}{'s' * (point.ranks > 1)}"
