"""Measures one job that `twinbench scale` knows, at one size: its speed-up, its memory, or its model.

With no name, it takes the first job of each family. The ranks' answers are checked.
"""

import argparse
import json
import os
import statistics
import subprocess
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from twinbench.benchmarks.benchmark import Benchmark
from twinbench.benchmarks.catalogue import scalable
from twinbench.benchmarks.scaling import hosting, stopwatch
from twinbench.benchmarks.scaling.inputs import Generated, Place
from twinbench.benchmarks.scaling.records import Link
from twinbench.benchmarks.scaling.starting import local_environment, local_link
from twinbench.benchmarks.scaling.sweep import time_share
from twinbench.benchmarks.scaling.workers import Held, HostedWorkers, RealWorkers, Workers, link_of
from twinbench.benchmarks.studies import memory
from twinbench.core.cores import at_most
from twinbench.core.families import FAMILIES
from twinbench.core.launcher import on_ranks, told_size
from twinbench.verification.problem import Contender

_PROGRAM = "twinbench.benchmarks.scaling.targets"
SHARES_IN_A_JOB = 8
"""For memory, a rank's share is the job's size over this."""
_MEGABYTE = 1 << 20


def on_real_ranks(measure: str, name: str, size: int, ranks: int, repeats: int = 1) -> dict[str, float]:
    """Start so many ranks on this machine, and return what they find: "time", "memory" or "speed-up"."""
    command = [*on_ranks(_PROGRAM, ranks), name, f"--size={size}", f"--repeats={repeats}", f"--job={measure}"]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=local_environment(ranks), check=True
    )
    found: dict[str, float] = json.loads(done.stdout)
    return found


def on_hosted_ranks(
    benchmark: Benchmark, size: int, ranks: int, link: Link, repeats: int
) -> dict[str, float]:
    """The modelled figures of so many ranks, and the busiest one's counts."""
    data, tuned = Generated(benchmark, size, HostedWorkers(ranks)), benchmark.contenders[0]
    cases, runs = data.shares(Place(size, ranks)), []
    for _ in range(repeats + 1):
        runs.append(hosting.model(tuned.solve, cases, link))
        data.judge(size, tuned, runs[-1].answers)
    del runs[0]  # As on real ranks, the first call is a warm-up.
    split = sorted(run.split for run in runs)[len(runs) // 2]
    shares = dict(zip(("computing", "waiting", "in messages"), split.shares, strict=True))
    return {
        "seconds": split.seconds,
        "least seconds": hosting.least_seconds(runs),
        **shares,
        **runs[-1].traffic._asdict(),
    }


def _time(benchmark: Benchmark, size: int, workers: Workers, repeats: int) -> dict[str, float]:
    call = partial(_checked_call, Generated(benchmark, size, workers), workers, benchmark.contenders[0])
    return {
        "seconds": statistics.median([call(Place(size, workers.size))[0] for _ in range(repeats + 1)][1:])
    }


def _memory(benchmark: Benchmark, size: int, workers: Workers, _repeats: int) -> dict[str, float]:
    """The most bytes that any rank needs beyond its share, in a warm call."""
    data, tuned, place = (
        Generated(benchmark, size, workers),
        benchmark.contenders[0],
        Place(size, workers.size),
    )
    data.deal(place)
    for _ in range(2):
        answers, extra, shares = zip(*workers.ask(range(workers.size), _watch, tuned, place), strict=True)
    data.judge(size, tuned, answers)
    return {"extra bytes": max(extra), "bytes of a share": max(shares)}


def _speed_up(benchmark: Benchmark, size: int, workers: Workers, repeats: int) -> dict[str, float]:
    """Against one rank, the model, and separate processes that each solve a share with no message."""
    data, tuned, link = Generated(benchmark, size, workers), benchmark.contenders[0], link_of(workers)
    call, place, runs = partial(_checked_call, data, workers, tuned), Place(size, workers.size), []
    cases = data.shares(place)
    for _ in range(repeats + 1):
        (alone, _), (together, on_core) = call(Place(size, 1)), call(place)
        answers, modelled = hosting.host(tuned.solve, cases, link)
        data.judge(size, tuned, answers)
        one, several = (max(workers.ask(range(ranks), _apart, tuned, place)) for ranks in (1, workers.size))
        runs.append((alone, together, modelled.seconds, one, several, on_core))
    alone, together, predicted, one, several, on_core = np.median(runs[1:], axis=0).tolist()
    return {
        "seconds on one rank": alone,
        "speed-up": alone / together,
        "gain of separate processes": workers.size * one / several,
        "error of the model": predicted / together - 1,
        "share of time on a core": on_core,
    }


_JOBS = {"time": _time, "memory": _memory, "speed-up": _speed_up}


def _checked_call(data: Generated, workers: Workers, tuned: Contender, place: Place) -> tuple[float, float]:
    data.deal(place)
    times = workers.ask(range(place.ranks), time_share, tuned, place)
    data.judge(place.size, tuned, [each.answer for each in times])
    return stopwatch.split(times).seconds, min(each.on_core for each in times)


def _watch(comm: Any, held: Held, tuned: Contender, place: Place) -> tuple[Any, float, int]:
    with at_most(1):
        memory.start()
        answer = tuned.solve(*held[place], comm=comm)
        rise = memory.rise()
    return answer, np.nan if rise is None else rise * _MEGABYTE, held[place][0].nbytes


def _apart(comm: Any, held: Held, tuned: Contender, place: Place) -> float:
    return stopwatch.time_call(comm, lambda *case, comm: tuned.solve(*case, comm=None), held[place]).seconds


def _be_rank(asked: argparse.Namespace) -> None:
    from mpi4py.MPI import COMM_WORLD

    if COMM_WORLD.Get_size() != told_size():
        raise SystemExit("the launcher does not belong to the MPI that mpi4py uses")
    workers = RealWorkers(COMM_WORLD)
    if COMM_WORLD.Get_rank():
        workers.serve()
        return
    with workers.leading():
        print(json.dumps(_JOBS[asked.job](scalable(asked.name)[0], asked.size, workers, asked.repeats)))


def _report(benchmark: Benchmark, asked: argparse.Namespace) -> None:
    assert benchmark.scaling
    name, size, unit = benchmark.name, asked.size or benchmark.scaling.size, benchmark.scaling.unit

    def show(what: str, found: dict[str, float]) -> None:
        figures = ", ".join(f"{key} {value:,.{0 if value > 1000 else 3}f}" for key, value in found.items())
        print(f"{name}, {what}: {figures} (load {os.getloadavg()[0]:.1f})", flush=True)

    if asked.real:
        show(f"{size:,} {unit} on 2 ranks, measured", on_real_ranks("speed-up", name, size, 2, asked.repeats))
    for ranks in (2, 8) if asked.memory else ():
        found = on_real_ranks("memory", name, (share := size // SHARES_IN_A_JOB) * ranks, ranks)
        found["in shares"] = found["extra bytes"] / found["bytes of a share"]
        show(f"{share:,} {unit} on each of {ranks} ranks, measured", found)
    if asked.hosted:
        link = local_link()
        # The ranks go first. After large arrays are freed, glibc puts new shares in the ranks' own heaps.
        # Those overflow into the main heap, and the last rank to finish is charged for freeing all of it.
        modelled = [on_hosted_ranks(benchmark, size, ranks, link, asked.repeats) for ranks in asked.hosted]
        alone, least = _alone(benchmark, size, link, asked.repeats)
        for ranks, found in zip(asked.hosted, modelled, strict=True):
            gains = {"speed-up": alone / found["seconds"], "by least times": least / found["least seconds"]}
            figures = {**gains, "seconds on one rank": alone, **found}
            show(f"{size:,} {unit} on {ranks} ranks, modelled", figures)
            if benchmark.scaling.protocol:
                seconds = _protocol(benchmark, size, ranks, link)
                show(f"{size:,} {unit} on {ranks} nodes, the protocol alone", {"speed-up": alone / seconds})


def _protocol(benchmark: Benchmark, size: int, nodes: int, link: Link) -> float:
    assert benchmark.scaling
    assert benchmark.scaling.protocol
    data, tuned = Generated(benchmark, size, HostedWorkers(1)), benchmark.contenders[0]
    with at_most(1):
        answer = tuned.solve(*data.shares(Place(size, 1))[0], nodes=nodes)
    data.judge(size, tuned, [answer])
    return benchmark.scaling.protocol(answer, link).seconds


def _alone(benchmark: Benchmark, size: int, link: Link, repeats: int) -> tuple[float, float]:
    """The median and the least processor seconds of one process. Only the ranks' answers are judged."""
    cases = Generated(benchmark, size, HostedWorkers(1)).shares(Place(size, 1))
    solve = benchmark.contenders[0].solve
    _, *runs = (hosting.host(solve, cases, link)[1].seconds for _ in range(repeats + 1))
    return statistics.median(runs), min(runs)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(f"python -m {_PROGRAM}", description=__doc__)
    add = parser.add_argument
    add("name", nargs="?", help="a job, a problem or a family")
    add("--size", type=int, metavar="N", help="the rows or edges (default: those of `twinbench scale`)")
    add("--repeats", type=int, default=5, metavar="N", help="default: %(default)s")
    add("--real", action="store_true", help="the speed-up on 2 real ranks, and the model's error there")
    add("--memory", action="store_true", help="a rank's extra memory on 2 and 8 real ranks, at a fixed share")
    add("--hosted", type=int, nargs="+", metavar="P", help="the modelled speed-up on so many ranks")
    add("--job", choices=_JOBS, help=argparse.SUPPRESS)
    asked = parser.parse_args(arguments)
    if asked.job:
        _be_rank(asked)
        return
    if not (asked.real or asked.memory or asked.hosted):
        asked.real, asked.memory, asked.hosted = True, True, [64]
    for name in [asked.name] if asked.name else FAMILIES:
        _report(scalable(name)[0], asked)


if __name__ == "__main__":
    main()
