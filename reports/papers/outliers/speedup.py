"""The speed-up on more nodes than there are cores. Its times are modelled."""

import logging
from collections.abc import Iterator
from functools import partial
from time import perf_counter, process_time
from typing import Any

from pandas import DataFrame

from twinbench import outliers
from twinbench.benchmarks.outliers.protocol import protocol_time
from twinbench.benchmarks.outliers.workloads import NODES
from twinbench.benchmarks.scaling.starting import local_link
from twinbench.core.cores import at_most
from twinbench.reports.document import Block, Chart, Charts
from twinbench.reports.papers.claims import Check, claim
from twinbench.reports.papers.curves import Axis, by, curves, percent
from twinbench.reports.papers.experiment import Experiment, Request, Row, Step
from twinbench.reports.papers.outliers import sets
from twinbench.reports.papers.outliers.sets import USUAL, DataSet
from twinbench.reports.wording import counted, duration, figure

_FALL = 0.1
"""More than the noise of a modelled time, which sums the work of many nodes."""
_QUIET = 0.95
"""The least share of its time for which a search must have had a core. A pause makes a node the slowest."""
_QUICK_NODES = 1, 5, 15, 63, 127, 255, 511, NODES[-1]


def _modelled(data: DataSet, request: Request) -> Iterator[Row]:
    try:
        link = local_link()
    except OSError as error:
        logging.getLogger("twinbench").warning(f"no speed-up can be modelled: {error}")
        return
    points, settings = data.points(request), dict[str, Any](USUAL)
    with at_most(1):
        outliers.top(points, method="lazy", nodes=2, **settings)  # Warms the kernels and the memory.
        for nodes in NODES if request.full else _QUICK_NODES:
            start, used = perf_counter(), process_time()
            stats = outliers.top(points, method="lazy", nodes=nodes, **settings).stats
            had_core = (process_time() - used) / (perf_counter() - start)
            parts = dict(zip(("on_nodes", "supervisor", "messages"), protocol_time(stats, link), strict=True))
            yield {"set": data.name, "nodes": nodes, "had_core": had_core, **parts, **vars(link)}


def _steps(request: Request) -> Iterator[Step]:
    for data in sets.QUICK if request.full else sets.QUICK[:1]:
        yield Step(f"{data.name} on 1 to {NODES[-1]:,} nodes", partial(_modelled, data, request))


def _with_shares(rows: DataFrame) -> DataFrame:
    seconds = rows.on_nodes + rows.supervisor + rows.messages
    alone = seconds.groupby(rows.set).transform("first")
    return rows.assign(speed_up=alone / seconds, overhead=1 - rows.on_nodes / seconds)


def _if_quiet(rows: DataFrame, name: str, found: str, met: bool) -> Check:
    if (share := rows[rows.set == name].had_core.min()) < _QUIET:
        return Check(
            f"{name}: the machine was busy, and a search had a core for only {share:.0%} of its time"
        )
    return Check(f"{name}, modelled: {found}", met)


@claim(
    "The speed-up peaks and then falls.",
    f"The modelled speed-up on {NODES[-1]:,} nodes is at least {_FALL:.0%} below its peak.",
)
def the_speed_up_peaks(rows: DataFrame) -> Iterator[Check]:
    for name, speed_up in by(_with_shares(rows), "set", "nodes", "speed_up").items():
        peak, last = speed_up.max(), speed_up.iloc[-1]
        found = f"{figure(peak)}× on {counted(speed_up.idxmax(), 'node')}, {figure(last)}× at the end"
        yield _if_quiet(rows, name, found, last <= (1 - _FALL) * peak)


@claim(
    "On many nodes, the supervisor and the messages take more time than the nodes.",
    f"On {NODES[-1]:,} nodes they are over half of the modelled time.",
)
def the_supervisor_and_messages_take_over(rows: DataFrame) -> Iterator[Check]:
    for name, overhead in by(_with_shares(rows), "set", "nodes", "overhead").items():
        yield _if_quiet(rows, name, f"{overhead.iloc[-1]:.0%}", overhead.iloc[-1] > 0.5)


def _exhibits(rows: DataFrame) -> Iterator[Block]:
    nodes, against = Axis("nodes", log=True), partial(by, _with_shares(rows), "set", "nodes")
    speed_up = curves(against("speed_up"), nodes, Axis("times as fast as one node"))
    overhead = curves(against("overhead"), nodes, Axis("share of the time", words=percent))
    yield Charts(
        [Chart("Speed-up, modelled", speed_up), Chart("Supervisor and messages, modelled", overhead)]
    )
    latency, bandwidth = rows.latency.median(), rows.bandwidth.median()
    yield (
        f"A message took {duration(latency)}, and then went at {figure(bandwidth / 1e9)} GB a second. Each "
        f"search had a core for at least {rows.had_core.min():.0%} of its time; a verdict needs {_QUIET:.0%}."
    )


EXPERIMENT = Experiment(
    "Speed-up",
    "These times are modelled. One thread does each node's work in turn, and an iteration takes as long as "
    "its slowest node, the supervisor and the supervisor's messages together. Messages are priced as "
    "measured between two ranks of this machine, which is cheaper than a network. The thesis measured on a "
    "Blue Gene/Q, so only the shape of the curves can agree.",
    _steps,
    (the_speed_up_peaks, the_supervisor_and_messages_take_over),
    _exhibits,
    packages=("mpi4py",),
)
