"""Turns stored results into a document: the verdict first, then each family, then how it was measured."""

from collections.abc import Iterator, Sequence

from twinbench.benchmarks.results import Comparison, Results, Timing
from twinbench.core.families import FAMILIES
from twinbench.reports import figures, scaling
from twinbench.reports.answers import answers_section
from twinbench.reports.document import Block, Cell, Chart, Charts, Document, Section, Table
from twinbench.reports.gate import gate_blocks
from twinbench.reports.speed import benchmark_section
from twinbench.reports.summary import headlines, verdict
from twinbench.reports.wording import counted, duration

_METHOD = (
    "Each contender runs in a process of its own, held to the same cores, and is frozen while the others "
    "run. It first solves a small input, which imports its libraries and compiles its kernels. Then the "
    "contenders take turns, in an order that rotates, and each gets a fresh copy of the input. Every timed "
    "answer is checked, and a wrong one has no time.",
    "In the figures, a dot is a median and each tick is one run. A speed-up is the fastest right peer's "
    "median over ours. Its range sets the peer's fastest run against our slowest, and the reverse. Where no "
    "peer finished, the time limit stands for its time, and the speed-up says “over”. A hollow dot is a "
    "peer timed on part of the job only, which enters no speed-up.",
)


def compose(runs: Sequence[Results]) -> Document:
    """The report of one run. Of several, it is the newest one's, with their history and the others folded."""
    *earlier, newest = runs = sorted(runs, key=lambda run: run.started)
    blocks = list(_run_blocks(newest))
    if earlier:
        blocks.insert(0, _history(runs))
        blocks += [
            Section(f"Run of {_when(run)}", [verdict(run).text, *_run_blocks(run)], folded=True)
            for run in reversed(earlier)
        ]
    cores = max([newest.threads, *(sweep.cores for sweep in newest.sweeps)])
    about = f"{_when(newest)} · {counted(cores, 'core')} of {newest.machine.processor}"
    document = Document("twinbench report", verdict(newest), about, headlines(newest), blocks)
    if newest.request.get("command") != "reproduce":
        return document
    from twinbench.reports.papers.compose import reproduction  # It loads all three families.

    return reproduction(document, newest)


def _run_blocks(results: Results) -> Iterator[Block]:
    benchmarks = results.benchmarks.values()
    yield Charts(
        [chart for comparisons in benchmarks if comparisons[0].main and (chart := _ratios_chart(comparisons))]
    )
    if results.answers:
        yield answers_section(results.answers)
    for family, title in FAMILIES.items():
        blocks: list[Block] = [
            benchmark_section(results, comparisons)
            for comparisons in benchmarks
            if comparisons[0].family == family
        ]
        blocks += [scaling.sweep_section(sweep) for sweep in results.sweeps if sweep.family == family]
        if verdicts := [each for each in results.verdicts if each.family == family]:
            blocks.append(Section("Properties", list(gate_blocks(verdicts))))
        if blocks:
            yield Section(title, blocks)
    method = *(_METHOD if results.comparisons else ()), *(scaling.METHOD if results.sweeps else ())
    yield Section("How this was measured", [*method, _provenance(results)])


def _ratios_chart(comparisons: Sequence[Comparison]) -> Chart | None:
    ratios = {comparison.label: ratio for comparison in comparisons if (ratio := comparison.ratio())}
    caption = f"{FAMILIES[comparisons[0].family]}: each workload"
    return Chart(caption, figures.ratios_figure(ratios)) if ratios else None


def _provenance(results: Results) -> Table:
    machine = results.machine
    compiling = dict.fromkeys(FAMILIES, 0.0)
    for each in results.verdicts:
        compiling[each.family] += each.compile_seconds
    for comparison in results.comparisons:
        compiling[comparison.family] += sum(each.compile_seconds for each in comparison.timings)
    facts = {
        "Started": _when(results),
        "Request": ", ".join(f"{name}: {value}" for name, value in results.request.items()),
        "Commit of twinbench": results.commit or "unknown: not installed from git",
        "Commit of the project": results.project_commit if results.project_commit != results.commit else "",
        "Machine": f"{machine.processor}, {counted(machine.cores, 'core')}, {machine.gigabytes} GB",
        "System": f"{machine.system}; BLAS: {machine.blas}",
        f"Cores for each {'rank' if results.sweeps else 'contender'}": str(results.threads),
        "Limit for a call": ", ".join({duration(comparison.limit) for comparison in results.comparisons}),
        "Compiling or loading kernels, in no time above": ", ".join(
            f"{family} {duration(seconds)}" for family, seconds in compiling.items() if seconds
        ),
        "Versions": ", ".join(f"{name} {version}" for name, version in results.versions.items()),
    }
    return Table("The run", ["", ""], [[name, fact] for name, fact in facts.items() if fact])


def _history(runs: Sequence[Results]) -> Section:
    names = [f"{number}: {run.project_commit[:7] or run.started[:10]}" for number, run in enumerate(runs, 1)]
    benchmarks: dict[str, dict[str, dict[int, Timing]]] = {}
    for number, run in enumerate(runs):
        for comparison in run.comparisons:
            if (timing := comparison.timing(comparison.tuned)) and timing.timed:
                benchmarks.setdefault(comparison.benchmark, {}).setdefault(comparison.label, {})[number] = (
                    timing
                )
    rows: list[list[Cell | str]] = [
        [name, _when(run), f"{run.threads} of {run.machine.processor}", verdict(run)]
        for name, run in zip(names, runs, strict=True)
    ]
    charts = [
        Chart(f"{benchmark}: our time", figures.history_figure(names, series))
        for benchmark, series in benchmarks.items()
    ]
    blocks: list[Block] = [Table("The runs", ["Run", "Started", "Cores", "Verdict"], rows), Charts(charts)]
    if len({(run.machine, run.threads) for run in runs}) > 1:
        blocks.insert(0, "These runs differ in machine or in cores, so their times are not comparable.")
    return Section("History", blocks)


def _when(results: Results) -> str:
    return f"{results.started[:16].replace('T', ' ')} UTC"
