"""The part of a report that shows scaling. A modelled figure says so wherever it stands."""

import math
from collections.abc import Callable, Iterator, Sequence

from twinbench.benchmarks.scaling.records import Basis, Point, Sweep, Traffic, share_when_busy
from twinbench.reports import curves
from twinbench.reports.document import Block, Chart, Charts, Headline, Section, Table
from twinbench.reports.wording import busy, counted, duration, figure, run_cells

_MEASURED = (
    "Measured times come from real MPI ranks with one thread each. The clock starts when every rank has its "
    "part of the input in memory, and stops when the last rank has the answer. After a warm-up, the sizes "
    "and the numbers of ranks are timed in turn, and every answer is checked. In the figures, a dot is a "
    "median, and a bar runs from the fastest run to the slowest. Speed-up is relative to one rank. Weak "
    "efficiency is the time of one share on one rank, divided by that of P shares on P ranks. It can stay "
    "near 100% only if the work grows in proportion to the size of the input."
)
_OF_OUR_CODE = (
    "Balance is the mean computing time of the ranks divided by that of the slowest, taken step by step "
    "between messages. It is 100% if no rank ever waits for another.",
    "For a modelled time, the same code runs on simulated ranks that take turns in one process. The model "
    "adds up the measured time of the slowest rank in each step, and the time that the messages would take "
    "at the measured latency and bandwidth. It assumes that each rank has its own core and memory. The "
    "counts of messages, bytes and work for the busiest rank are exact.",
)

_PROTOCOL = (
    "the distributed protocol alone. The time of each round is modelled from the measured work of the "
    "slowest node and of the supervisor, and from the messages of the busiest one. The counts are exact."
)
_IF_LINEAR = ". An efficiency of 100% is ideal only if the work is linear in the size."
_SHARES = "Balance", "Compute", "Waiting", "Messages"


def method(sweeps: Sequence[Sweep]) -> tuple[str, ...]:
    """How the figures were obtained. Only our own code has a balance or a model."""
    return (_MEASURED,) * bool(sweeps) + _OF_OUR_CODE * any(sweep.timed for sweep in sweeps)


def sweep_section(sweep: Sweep) -> Section:
    """The curves and tables of one job."""
    blocks: list[Block] = [f"{sweep.title} {sweep.source}", _conditions(sweep), *cautions(sweep)]
    if sweep.contenders:
        blocks.append(Charts([Chart(f"{sweep.benchmark}: {name}", each) for name, each in curves.of(sweep)]))
    return Section(f"Scaling: {sweep.benchmark}", [*blocks, *tables(sweep)])


def headlines(sweep: Sweep) -> Iterator[Headline]:
    """The measured speed-up on all ranks, and the modelled one at its best."""
    for name, view in sweep.contenders.items():
        last, base = view.strong()[-1], "one" if view.fewest == 1 else f"{view.fewest:,}"
        where = f"as fast on {last.ranks:,} ranks{_crowding(sweep, last)} as on {base}"
        yield Headline(f"{name or sweep.benchmark}, measured", f"{figure(view.speed_up(last))}×", where)
    if sweep.timed and (modelled := sweep.strong(Basis.MODELLED)):
        best, end = max(modelled, key=sweep.speed_up), modelled[-1]
        tail = "" if end is best else f", and {figure(sweep.speed_up(end))}× on {end.ranks:,}"
        where = f"at best, on {counted(best.ranks, 'node')}{tail}"
        yield Headline(f"{sweep.benchmark}, modelled", f"{figure(sweep.speed_up(best))}×", where)


def tables(sweep: Sweep) -> list[Table]:
    """Those that have a row."""
    found = [_candidates(sweep, "strong"), _candidates(sweep, "weak")]
    found += [make(sweep) for make in (_strong, _weak, _growth, _modelled, _protocol) if sweep.timed]
    return [table for table in found if table.rows]


def rows(sweep: Sweep) -> Iterator[dict[str, object]]:
    """The medians of each point, for programs."""
    for name, view in sweep.contenders.items():
        for point in (each for each in view.points if each.seconds):
            whole, shares = point.size == view.size, (point.median.balance, *point.median.shares)
            yield {
                "job": view.benchmark,
                "contender": name or "tuned",
                "size": point.size,
                "ranks": point.ranks,
                "basis": point.basis,
                "seconds": point.median.seconds,
                "speed_up": view.speed_up(point) if whole else None,
                "efficiency": view.efficiency(point) if whole else None,
                "weak_efficiency": view.weak_efficiency(point) if point in view.weak else None,
                **{key.lower(): None if name else share for key, share in zip(_SHARES, shares, strict=True)},
                "model_error": view.model_error(point),
                "busiest": point.traffic and point.traffic._asdict(),
            }


def cautions(sweep: Sweep) -> Iterator[str]:
    """How far the times and the model can be trusted."""
    if share := share_when_busy(sweep.on_core):
        yield busy("a rank", share)
    modelled = sweep.strong(Basis.MODELLED)
    errors = {point.ranks: error for point in modelled if (error := sweep.model_error(point)) is not None}
    if errors:
        listed = ", ".join(f"{error:+.0%} on {ranks:,} ranks" for ranks, error in errors.items())
        yield (
            f"The modelled time differs from the measured time by {listed}. The model could not be checked "
            "on more ranks here."
        )
    if sweep.trend_error is not None and sweep.strong(Basis.EXTRAPOLATED):
        yield (
            f"As a check, the trend was extrapolated to {modelled[-1].ranks:,} nodes, where it differs from "
            f"the modelled time by {sweep.trend_error:+.0%}. Extrapolations to more nodes may be further "
            "off, so they are in the table but not in the figures."
        )


def _conditions(sweep: Sweep) -> str:
    place = f"{counted(sweep.cores, 'core')} of {counted(sweep.hosts, 'host')}"
    return (
        f"The job had {counted(sweep.ranks, 'rank')} on {place}. A message from the first to the last takes "
        f"{duration(sweep.link.latency)}, and the bandwidth is {figure(sweep.link.bandwidth / 1e9)} GB/s."
    )


def _strong(sweep: Sweep) -> Table:
    return Table(
        f"{sweep.benchmark}: strong scaling of {sweep.size:,} {sweep.unit}, measured{_against(sweep)}",
        ["Ranks", "Median", "Fastest to slowest", "Runs", "Speed-up", "Efficiency", *_SHARES],
        [[_ranks(sweep, p), *run_cells(p.seconds), *_gain(sweep, p), *_shares(p)] for p in sweep.strong()],
    )


def _weak(sweep: Sweep) -> Table:
    return Table(
        f"{sweep.benchmark}: weak scaling, with {sweep.weak_size(1):,} {sweep.unit} for each rank, measured",
        ["Ranks", sweep.unit.title(), "Median", "Fastest to slowest", "Runs", "Efficiency", *_SHARES],
        [
            [
                _ranks(sweep, p),
                f"{p.size:,}",
                *run_cells(p.seconds),
                f"{sweep.weak_efficiency(p):.0%}",
                *_shares(p),
            ]
            for p in sweep.weak
        ],
    )


def _growth(sweep: Sweep) -> Table:
    def exponent(before: Point, after: Point) -> str:
        slower = after.median.seconds / before.median.seconds
        return f"{math.log(slower, after.size / before.size):.2f}" if after is not before else ""

    points = sweep.growth
    return Table(
        f"{sweep.benchmark}: growth with size on one rank, measured. An exponent of 1 is linear growth.",
        [sweep.unit.title(), "Median", "Fastest to slowest", "Runs", "Exponent"],
        [
            [f"{point.size:,}", *run_cells(point.seconds), exponent(before, point)]
            for before, point in zip([*points[:1], *points], points, strict=False)
        ],
    )


def _modelled(sweep: Sweep) -> Table:
    modelled, extrapolated = sweep.strong(Basis.MODELLED), sweep.strong(Basis.EXTRAPOLATED)
    counts: dict[str, Callable[..., str]] = {
        f"Busiest rank's {name}": lambda point, name=name: f"{getattr(point.traffic, name):,}"
        for name in Traffic._fields
    }
    return _model_table(
        f"{sweep.benchmark}: strong scaling of {sweep.size:,} {sweep.unit}, modelled",
        sweep,
        [*modelled, *extrapolated],
        (counts if modelled and all(point.traffic for point in modelled) else {})
        | ({"Basis": lambda point: point.basis} if extrapolated else {}),
    )


def _protocol(sweep: Sweep) -> Table:
    points = sweep.strong(Basis.PROTOCOL)
    measures = points[0].quality if points else {}
    columns = {name.capitalize(): lambda point, name=name: figure(point.quality[name]) for name in measures}
    return _model_table(f"{sweep.benchmark}: {_PROTOCOL}", sweep, points, columns)


def _model_table(
    caption: str, sweep: Sweep, points: Sequence[Point], more: dict[str, Callable[..., str]]
) -> Table:
    return Table(
        caption,
        ["Nodes", "Modelled time", "Speed-up", "Efficiency", *_SHARES, "Error", *more],
        [
            [
                f"{point.ranks:,}",
                duration(point.median.seconds),
                *_gain(sweep, point),
                *_shares(point),
                "" if (error := sweep.model_error(point)) is None else f"{error:+.0%}",
                *(column(point) for column in more.values()),
            ]
            for point in points
        ],
    )


def _candidates(sweep: Sweep, kind: str) -> Table:
    """Strong or weak scaling, with each candidate beside our tuned twin."""
    strong, found = kind == "strong", sweep.contenders
    ours = {(point.size, point.ranks): point for point in sweep.points if point.basis is Basis.MEASURED}
    return Table(
        f"{sweep.benchmark}: {kind} scaling of the candidates, measured{_IF_LINEAR * (not strong)}",
        ["Candidate", "Ranks", sweep.unit.title(), "Median", "Fastest to slowest", "Runs"]
        + ["Speed-up"] * strong
        + ["Efficiency"]
        + ["Time / our tuned time"] * sweep.timed,
        [
            [name, _ranks(sweep, p), f"{p.size:,}", *run_cells(p.seconds)]
            + (_gain(view, p) if strong else [_percent(view.weak_efficiency(p))])
            + ([f"{figure(p.median.seconds / ours[p.size, p.ranks].median.seconds)}×"] if sweep.timed else [])
            for name, view in found.items()
            for p in (view.strong() if strong else view.weak)
            if name
        ],
    )


def _against(sweep: Sweep) -> str:
    return f", against {sweep.fewest:,} ranks" * (sweep.fewest > 1)


def _crowding(sweep: Sweep, point: Point) -> str:
    return f" (sharing {counted(sweep.cores, 'core')})" if point.ranks > sweep.cores else ""


def _ranks(sweep: Sweep, point: Point) -> str:
    return f"{point.ranks:,}{_crowding(sweep, point)}"


def _gain(sweep: Sweep, point: Point) -> list[str]:
    return [f"{figure(sweep.speed_up(point))}×", _percent(sweep.efficiency(point))]


def _shares(point: Point) -> list[str]:
    return [_percent(share) for share in (point.median.balance, *point.median.shares)]


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"
