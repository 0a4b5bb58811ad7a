"""The input of a sweep: how each rank comes by its share, and how an answer is judged.

Generated input is made and judged on the ranks, so no process need hold it all. A user's file or workload is
whole on the first rank, which sends the others their shares and judges alone.
"""

import functools
import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from twinbench.benchmarks.benchmark import Benchmark, Judge, JudgeOnRanks, Task, digest
from twinbench.benchmarks.scaling import hosting
from twinbench.benchmarks.scaling.workers import Held, Workers
from twinbench.core.ranks import Ranks
from twinbench.verification.candidate import Named, for_problem
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Case, Contender, Problem, Role


class Place(NamedTuple):
    """An input of a size, shared among so many ranks. A rank holds its share under this key."""

    size: int
    ranks: int


class Input(Protocol):
    source: str
    unit: str
    size: int
    resizable: bool
    """Whether it also comes in smaller sizes."""

    def digest(self) -> str: ...

    def deal(self, place: Place) -> None:
        """See that the first ranks of the workers hold their shares."""

    def shares(self, place: Place) -> Sequence[Case]:
        """The shares of hosted ranks, which are all in this process."""

    def judge(self, size: int, contender: Contender, answers: Iterable[Any]) -> Mapping[str, float]:
        """The measures of the last of `answers`. If any is wrong, raise `Mismatch`."""


class Generated:
    """The input that a benchmark's `Scaling` describes."""

    resizable = True

    def __init__(self, benchmark: Benchmark, size: int, workers: Workers) -> None:
        assert benchmark.scaling
        self._scaling, self._accept, self._workers = benchmark.scaling, benchmark.problem.accept, workers
        self.source, self.unit, self.size = self._scaling.source, self._scaling.unit, size
        self._outline = functools.cache(self._make_outline)
        self._judges: set[tuple[int, Role]] = set()

    def digest(self) -> str:
        return digest(tuple(self._on_all(self.size, lambda case: digest(case))))

    def deal(self, place: Place) -> None:
        self._workers.ask(range(place.ranks), _generate, place, self._scaling.share)

    def shares(self, place: Place) -> Sequence[Case]:
        return hosting.each_rank(lambda comm: self._scaling.share(place.size, Ranks(comm)), place.ranks)

    def judge(self, size: int, contender: Contender, answers: Iterable[Any]) -> Mapping[str, float]:
        everyone, key, outline = range(self._workers.size), (size, contender.role), self._outline(size)
        if key not in self._judges:
            make = self._scaling.judge if contender.role is Role.TUNED else self._scaling.candidate_judge
            self._workers.ask(everyone, _make_judge, key, make, Place(size, self._workers.size))
            self._judges.add(key)
        judged, verdicts = b"", list[Any]()
        for answer in answers:
            if (parcel := pickle.dumps(_accepted(self._accept, answer, outline))) != judged:
                judged, verdicts = parcel, self._workers.ask(everyone, _judge, key, parcel)
                if complaint := next((each for each in verdicts if isinstance(each, str)), None):
                    raise Mismatch(complaint)
        return dict(verdicts[0])

    def _on_all(self, size: int, function: Callable[[Case], Any]) -> list[Any]:
        self.deal(place := Place(size, self._workers.size))
        return self._workers.ask(range(place.ranks), lambda _comm, held: function(held[place]))

    def _make_outline(self, size: int) -> Case:
        """The whole case, but that its first argument has only the right shape and takes no memory."""
        found = self._on_all(size, lambda case: (len(case[0]), (case[0][:0], *case[1:])))
        empty, *others = found[0][1]
        shape = sum(length for length, _ in found), *empty.shape[1:]
        return np.broadcast_to(np.zeros((), empty.dtype), shape), *others


class Whole:
    """An input that ``at(size)`` gives whole, on the first rank."""

    def __init__(
        self,
        benchmark: Benchmark,
        workers: Workers,
        source: str,
        size: int,
        at: Callable[[int], Task],
        resizable: bool = True,
    ) -> None:
        self._benchmark, self._workers, self._at = benchmark, workers, functools.cache(at)
        self.source, self.size, self.resizable = source, size, resizable
        self.unit = benchmark.scaling.unit if benchmark.scaling else "rows"
        self._judge = functools.cache(self._make_judge)

    def digest(self) -> str:
        return digest(self._at(self.size).case)

    def deal(self, place: Place) -> None:
        for rank, case in enumerate(self.shares(place)):
            self._workers.ask(sorted({0, rank}), _keep, place, case)

    def shares(self, place: Place) -> Sequence[Case]:
        sharing = for_problem(Named(""), self._benchmark.problem).sharing
        assert sharing
        try:
            return sharing((1,) * place.ranks, *self._at(place.size).case)
        except (TypeError, LookupError) as error:
            raise ValueError(f"the input cannot be shared among ranks ({error}): give it a `split`") from None

    def judge(self, size: int, contender: Contender, answers: Iterable[Any]) -> Mapping[str, float]:
        judge, case = self._judge(size, contender.role, contender.mode), self._at(size).case
        return [judge(_accepted(self._benchmark.problem.accept, answer, case)) for answer in answers][-1]

    def _make_judge(self, size: int, role: Role, mode: Any) -> Judge:
        task, scaling = self._at(size), self._benchmark.scaling
        if role is not Role.TUNED and scaling and scaling.candidate_judge:
            return scaling.candidate_judge(task.case, Ranks())
        return self._benchmark.judge_for(task, mode)


def from_file(benchmark: Benchmark, workers: Workers, source: str, data: Any) -> Whole:
    """What a reader gave. Smaller sizes are random parts of it, in its own order."""
    pose = benchmark.from_data
    if not pose:
        raise ValueError(f"{benchmark.name} cannot be timed on a file")
    if not hasattr(data, "take"):
        return from_task(benchmark, workers, source, pose(data))
    return Whole(benchmark, workers, source, len(data), lambda size: pose(_part(data, size, len(data))))


def from_task(benchmark: Benchmark, workers: Workers, source: str, task: Task) -> Whole:
    """A workload. It has smaller sizes if ranks share it by rows, and no truth is tied to the whole."""
    places, sizes = shared_arguments(benchmark.problem), [len(each) for each in task.case if np.ndim(each)]
    resizable = bool(places) and task.truth is None and all(hasattr(task.case[at], "shape") for at in places)
    whole = len(task.case[places[0]]) if resizable else max(1, *sizes[:1], 1)

    def at(size: int) -> Task:
        parts = (_part(each, size, whole) if at in places else each for at, each in enumerate(task.case))
        return task if size == whole else replace(task, case=tuple(parts))

    return Whole(benchmark, workers, source, whole, at, resizable)


def shared_arguments(problem: Problem) -> list[int]:
    """The places of the arguments of which each rank gets a run of rows."""
    if problem.split is None:
        return [0]
    return [] if callable(problem.split) else list(map(problem.parameters.index, problem.split))


def _part(rows: Any, size: int, whole: int) -> Any:
    """That fraction of the `rows`. Arrays of one length keep the same ones."""
    order = np.random.default_rng(0).permutation(len(rows))
    return rows.take(np.sort(order[: len(rows) * size // whole]), axis=0)


def _accepted(accept: Callable[..., Any], answer: Any, case: Case) -> Any:
    try:
        return accept(answer, *case)
    except Exception as error:  # A malformed answer may raise anything.
        raise Mismatch(str(error)) from error


def _generate(comm: Any, held: Held, place: Place, share: Callable[[int, Ranks], Case]) -> None:
    if place not in held:
        held[place] = share(place.size, Ranks(comm))


def _keep(comm: Any, held: Held, place: Place, case: Case) -> None:
    if comm.Get_rank() == comm.Get_size() - 1:
        held[place] = case


def _make_judge(comm: Any, held: Held, key: Any, make: JudgeOnRanks, place: Place) -> None:
    held[key] = make(held[place], Ranks(comm))


def _judge(_comm: Any, held: Held, key: Any, parcel: bytes) -> Mapping[str, float] | str:
    try:
        return {name: float(value) for name, value in held[key](pickle.loads(parcel)).items()}
    except Mismatch as error:
        return str(error) or "the judge refused it"
