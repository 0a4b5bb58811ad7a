"""A run in a sentence and a few figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from twinbench.benchmarks.results import CACHED, Comparison, Results, mean_ratio
from twinbench.reports import changes, scaling
from twinbench.reports.document import Cell, Headline, Tone
from twinbench.reports.quality import qualities, shortfall
from twinbench.reports.ratios import headline_comparisons
from twinbench.reports.wording import busy, counted, figure, times, untimed_work
from twinbench.verification.problem import Role


def verdict(results: Results) -> Cell:
    """Whether the user's candidates and the twins were right, and whether a candidate has regressed."""
    if not results.passed:
        faults = [
            f"{each.contender} fails the gate on {each.problem}" for each in results.verdicts if each.blocks
        ]
        wrong = [f"{timing.contender} failed on {each.label}" for each, timing in results.wrong_timings]
        faults += changes.regressions(results.changes) or wrong
        faults += [f"{sweep.benchmark} gave a {sweep.failure}" for sweep in results.sweeps if sweep.failure]
        tally = (
            f" {changes.tally(results.changes)}" if any(each.regression for each in results.changes) else ""
        )
        return Cell(f"Failed: {'; '.join(faults)}.{tally}", Tone.BAD)
    if not results.finished:
        return Cell("Unfinished: the run was interrupted. Nothing had failed until then.", Tone.PLAIN)
    twins = [each for each in results.verdicts if each.role in (Role.REFERENCE, Role.TUNED)]
    checks = [(each.problem, check) for each in twins for check in each.checks]
    held = {(problem, check.name) for problem, check in checks if check.status == "passed"}
    candidates = sum(each.role is Role.CANDIDATE for each in results.verdicts)
    properties = counted(len(held), "property", "properties")
    problems = counted(len({each.problem for each in twins}), "problem")
    trials = sum(check.tried for _, check in checks)
    agreement = (
        f"The reference and the tuned implementations satisfy {properties} of {problems}, checked on "
        f"{trials:,} inputs."
    )
    effort = min((each.effort or 1 for each in twins), default=1)
    if effort < 1:
        agreement += (
            f" That was a quick search, at effort {effort:g}. `twinbench verify` tries many more inputs."
        )
    cut_short = [each for each in results.verdicts if each.role is Role.CANDIDATE and each.shortfall]
    facts = {
        changes.tally(results.changes): results.changes,
        agreement: not candidates and any(each.role is Role.TUNED for each in twins),
        f"{counted(candidates, 'candidate')} passed the gate.": candidates,
        "The gate was skipped.": not results.verdicts
        and any(timing.role is Role.CANDIDATE for each in results.comparisons for timing in each.timings),
        "Some failures were waived.": any(c.status == "waived" for v in results.verdicts for c in v.checks),
        "Every timed answer was checked.": results.comparisons or results.sweeps,
        "The candidates did not go through the gate. `twinbench verify` would also try them on ranks with "
        "unequal or empty parts of the input.": any(
            sweep.candidates and not candidates for sweep in results.sweeps
        ),
        "This run was not compared with earlier runs, so it says "
        "nothing about regressions.": results.comparisons and not results.changes,
        **{
            f"The search for wrong answers from {each.contender} was cut short: {each.shortfall}.": True
            for each in cut_short
        },
    }
    return Cell(" ".join(["Passed.", *(fact for fact, applies in facts.items() if applies)]), Tone.GOOD)


def cautions(results: Results) -> list[str]:
    """Why the times of a run's workloads may mislead."""
    cached = {
        timing.contender: 0
        for each in results.comparisons
        for timing in each.timings
        if timing.note == CACHED
    }
    found = [f"Times of {name} are left out, since {CACHED}." for name in cached]
    spoilt = {each.workload: share for each in results.comparisons if (share := each.share_when_busy)}
    if not spoilt:
        return found
    workloads = {each.workload for each in results.comparisons}
    where = next(iter(spoilt)) if len(spoilt) == 1 else f"{len(spoilt)} of {len(workloads)} workloads"
    return [*found, busy(f"during {where}, a control job", min(spoilt.values()))]


def headlines(results: Results) -> list[Headline]:
    """The speed-up of each candidate, then of the tuned twin: on the main benchmarks, or else on all."""
    found = [headline for sweep in results.sweeps for headline in scaling.headlines(sweep)]
    timed = [] if results.old_contender else list(results.benchmarks.values())
    for comparisons in [each for each in timed if each[0].main] or timed:
        first = comparisons[0]
        subject = results.title(first.family) if first.main else first.benchmark
        found += [
            _headline(results, f"{name} on {first.benchmark}", comparisons, name)
            for name in results.candidates
        ]
        found += _against_our_other_methods(results, comparisons)
        if first.tuned:
            ours = f"Our tuned implementation on {first.benchmark}" if results.candidates else subject
            found.append(_headline(results, ours, comparisons, first.tuned))
    return found


def _against_our_other_methods(results: Results, comparisons: Sequence[Comparison]) -> Iterator[Headline]:
    """Where only tuned code ran beside a candidate, as with ``--contender pc``, each method is a baseline."""
    timings = [timing for each in comparisons for timing in each.timings if timing.ran and timing.whole_job]
    if all(each.role in (Role.CANDIDATE, Role.TUNED) for each in timings):
        others = {each.contender: 0 for each in timings if each.role is Role.TUNED}
        for method in (each for each in others if each != comparisons[0].tuned):
            against = [replace(each, tuned=method) for each in comparisons]
            for name in results.candidates:
                yield _headline(results, f"{name} against {method}", against, name, method)


def _headline(
    results: Results,
    subject: str,
    comparisons: Sequence[Comparison],
    name: str,
    twin: str = "our tuned implementation",
) -> Headline:
    gate, is_candidate = results.verdict(comparisons[0].problem, name), name in results.candidates
    if (gate and gate.blocks) or any(timing.contender == name for _, timing in results.wrong_timings):
        return Headline(subject, "wrong", "(so it has no speed-up)")
    if any((own := each.timing(name)) and own.note == CACHED for each in comparisons):
        return Headline(subject, "no ratio", "(it keeps results from earlier calls)")
    counting = headline_comparisons(comparisons, name)
    ratios = [ratio for each in counting if (ratio := each.ratio(name))]
    if not (mean := mean_ratio(counting, name)):
        finished = any((own := each.timing(name)) and own.timed for each in comparisons)
        absent = any(timing.absent for each in comparisons for timing in each.timings)
        reason = "no peer finished beside it" + "; is the extra “peers” installed?" * absent
        return Headline(subject, "no ratio", f"({reason if finished else 'it finished no workload'})")
    where = counting[0].label
    if len(counting) > 1:
        least = figure(min(each.value for each in ratios))
        where = f"{_workloads_in_words(counting)} (geometric mean; the smallest speed-up is {least}×)"
    lacking = any(timing.competes and timing.absent for each in counting for timing in each.timings)
    other = f"the fastest {'installed peer' if lacking else 'peer'}"
    if not any(timing.competes for each in counting for timing in each.baselines(name)):
        other = "the reference" if ratios[0].peer != counting[0].tuned else twin
    found = qualities(counting, name)
    differing = [each for each in found if each.differs]
    means = ", ".join(map(str, differing)) + " on average" * (len(counting) > 1)
    but = "".join(f"; {each}" for each in _shortfalls(comparisons, name) if is_candidate)
    caveats = {f"; {t.contender} {t.caveat}" for each in counting for t in each.baselines(name) if t.caveat}
    but += "".join(sorted(caveats))
    traits = (own.traits for each in counting if is_candidate and (own := each.timing(name)))
    but += "".join(f"; it {remark}" for remark in untimed_work(*traits))
    if worse := shortfall(found):
        speed = f"at {times(mean)} the speed of {other} on {where}"
        return Headline(subject, f"worse {worse.measure}", f"({means}), {speed}{but}")
    return Headline(
        subject, times(mean), f"as fast as {other} on {where}{f', with {means}' * bool(differing)}{but}"
    )


def _workloads_in_words(comparisons: Sequence[Comparison]) -> str:
    """A workload counts once, however many seeds it was made with."""
    names, seeds = len({each.workload for each in comparisons}), len({each.seed for each in comparisons})
    words = counted(names, "large workload" if comparisons[0].large else "workload")
    return words + f" at {seeds} seeds" * (len(comparisons) > names)


def _shortfalls(comparisons: Sequence[Comparison], name: str) -> Iterator[str]:
    """What a speed-up alone would hide: workloads that have no time, and worse answers."""
    if unfinished := {each.workload for each in comparisons if (own := each.timing(name)) and not own.timed}:
        yield f"it did not finish {counted(len(unfinished), 'workload')}"
    for each in reversed(comparisons) if len(comparisons) > 1 else ():
        if worse := shortfall(qualities([each], name)):
            yield f"on {each.label} it is worse, with {worse}"
            return
