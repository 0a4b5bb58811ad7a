"""Turns stored results into a document: the verdict first, then each suite, then how it was measured."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from twinbench.benchmarks.results import Answers, Comparison, Results, Timing
from twinbench.benchmarks.scaling.records import Sweep
from twinbench.reports import figures, scaling
from twinbench.reports.changes import changes_table
from twinbench.reports.document import Block, Chart, Charts, Document, Listing, Section, Table
from twinbench.reports.gate import gate_blocks
from twinbench.reports.history import history_section, latest_changes
from twinbench.reports.quality import qualities
from twinbench.reports.speed import benchmark_section
from twinbench.reports.summary import cautions, headlines, verdict
from twinbench.reports.wording import counted, duration, when
from twinbench.verification.problem import Role
from twinbench.verification.verdict import Verdict

_EARLIER_RUNS_WITH_FIGURES = 3
"""Older runs keep all their tables. A figure takes a tenth of a second, and a history may have thousands."""
_FIGURES_LEFT_OUT = "To see the figures of this run, pass it to `twinbench report` on its own."
_METHOD = (
    "A contender is any implementation that is timed. It is a candidate (the user's own function), a peer "
    "(another library), the reference (a plain implementation of the definition), or the tuned "
    "implementation that comes with the problem. The gate is twinbench's search for wrong answers.",
    "Each contender runs in its own process on the same cores, and is paused while the others run. It first "
    "solves a small input, so that importing and compiling are not timed. Then the contenders take turns in "
    "a rotating order, and each gets a fresh copy of the input. Every timed answer is checked, and no time "
    "is reported for a wrong answer.",
    "A speed-up is the median time of the fastest correct peer, divided by the contender's median time. Its "
    "range runs from the smallest to the largest ratio between any two of their runs. If no peer ran, a "
    "candidate is compared with the reference. If no peer finished, the time limit is used as the peer's "
    "time, and the speed-up is marked “over”.",
    "In the figures, a dot is a median and each tick is one run. A hollow dot is a peer that does only part "
    "of the job, and it is not used in any speed-up.",
)


def compose(runs: Sequence[Results], draw_answers: Callable[[Answers], Block] | None = None) -> Document:
    """The report of one run. Of several, it is the newest one's, with their history and the others folded."""
    *earlier, newest = runs = sorted(runs, key=lambda run: run.started)
    blocks, judged = list(_run_blocks(newest, draw_answers)), newest
    if earlier:
        changes = [] if newest.changes else latest_changes(runs)
        judged = replace(newest, changes=changes) if changes else newest
        blocks.insert(0, history_section([*earlier, judged], changes))
        for age, run in enumerate(reversed(earlier)):
            own = [verdict(run).text, *_run_blocks(run, draw_answers)]
            shown = own if age < _EARLIER_RUNS_WITH_FIGURES else [*_without_figures(own), _FIGURES_LEFT_OUT]
            blocks.append(Section(f"Run of {when(run)}", shown, folded=True))
    return Document("twinbench report", verdict(judged), about(newest), headlines(newest), blocks)


def _without_figures(blocks: Sequence[Block]) -> list[Block]:
    return [
        replace(each, blocks=_without_figures(each.blocks)) if isinstance(each, Section) else each
        for each in blocks
        if not isinstance(each, Charts)
    ]


def comment(results: Results) -> Document:
    """What a run of ``twinbench compare`` has found, for a pull request."""
    failures = [Listing(check.explanation) for each in results.verdicts for check in each.failed]
    blocks: list[Block] = [*cautions(results), changes_table(results.changes), *failures]
    return Document("twinbench compare", verdict(results), about(results), blocks=blocks)


def about(results: Results) -> str:
    cores = max([results.threads, *(sweep.cores for sweep in results.sweeps)])
    return f"{when(results)} · {counted(cores, 'core')} of {results.machine.processor}"


def _run_blocks(results: Results, draw_answers: Callable[[Answers], Block] | None) -> Iterator[Block]:
    benchmarks = results.benchmarks.values()
    yield from cautions(results)
    if results.changes:
        yield Section(f"Changes since {results.old_contender}", [changes_table(results.changes)])
    leading = [each for each in benchmarks if each[0].main or len(benchmarks) == 1]
    yield Charts([chart for each in leading for chart in _ratio_charts(results, each)])
    if results.answers and draw_answers:
        yield draw_answers(results.answers)
    parts: list[Comparison | Sweep | Verdict] = [*results.comparisons, *results.sweeps, *results.verdicts]
    for suite in dict.fromkeys(part.family for part in parts):
        blocks: list[Block] = [
            benchmark_section(results, each) for each in benchmarks if each[0].family == suite
        ]
        blocks += [scaling.sweep_section(sweep) for sweep in results.sweeps if sweep.family == suite]
        if verdicts := [each for each in results.verdicts if each.family == suite]:
            verdicts.sort(key=lambda each: each.role is not Role.CANDIDATE)
            blocks.append(Section("Properties", list(gate_blocks(verdicts))))
        yield Section(results.title(suite), blocks)
    method = *(_METHOD if results.comparisons else ()), *scaling.method(results.sweeps)
    yield Section("How this was measured", [*method, provenance(results)])


def _ratio_charts(results: Results, comparisons: Sequence[Comparison]) -> Iterator[Chart]:
    """For each candidate, or else for the tuned twin."""
    candidates = results.candidates
    for name in candidates or [comparisons[0].tuned]:
        if ratios := {each.label: ratio for each in comparisons if (ratio := each.ratio(name))}:
            subject = name if candidates else results.title(comparisons[0].family)
            peers = any(timing.competes for each in comparisons for timing in each.baselines(name))
            against = "the fastest peer" if peers else next(iter(ratios.values())).peer
            notes = {
                each.label: "\n".join(str(found) for found in qualities([each], name) if found.differs)
                for each in comparisons
            }
            yield Chart(
                f"{subject}: the speed-up on each workload",
                partial(figures.ratios_figure, ratios, against, notes),
            )


def provenance(results: Results) -> Table:
    machine = results.machine
    compiling = defaultdict[str, float](float)
    for each in results.verdicts:
        compiling[each.family] += each.compile_seconds
    for comparison in results.comparisons:
        compiling[comparison.family] += sum(each.compile_seconds for each in comparison.timings)
    facts = {
        "Started": when(results),
        "Command and options": "; ".join(
            f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
            for name, value in results.request.items()
        ),
        "Commit of twinbench": results.commit or "unknown: not installed from git",
        "Commit of the project": results.project_commit if results.project_commit != results.commit else "",
        "Machine": f"{machine.processor}, {counted(machine.cores, 'core')}, {machine.gigabytes} GB",
        "System": f"{machine.system}; BLAS: {machine.blas}",
        f"Cores for each {'rank' if results.sweeps else 'contender'}": str(results.threads),
        "Time limit for one call": ", ".join(
            {duration(comparison.limit) for comparison in results.comparisons}
        ),
        "Time spent compiling (not included above)": ", ".join(
            f"{family} {duration(seconds)}" for family, seconds in compiling.items() if seconds
        ),
        "Versions": ", ".join(f"{name} {version}" for name, version in results.versions.items()),
    }
    timings = [timing for comparison in results.comparisons for timing in comparison.timings]
    parts: list[Verdict | Timing] = [*results.verdicts, *timings]
    traits = [(each.contender, each.traits) for each in parts]
    facts |= {
        f"Tools of {contender}": ", ".join(f"{name} {tool}" for name, tool in each.tools.items())
        for contender, each in (*traits, *(results.study.traits.items() if results.study else ()))
        if each.tools
    }
    return Table("The run", ["", ""], [[name, fact] for name, fact in facts.items() if fact])
