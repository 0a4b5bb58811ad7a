"""A run in a sentence and a few figures."""

from twinbench.benchmarks.results import Results, mean_ratio
from twinbench.core.families import FAMILIES
from twinbench.reports import scaling
from twinbench.reports.document import Cell, Headline, Tone
from twinbench.reports.wording import counted, figure, times
from twinbench.verification.problem import Role


def verdict(results: Results) -> Cell:
    """Whether our twins and the user's candidates were right."""
    if not results.passed:
        faults = [
            f"{each.contender} fails the gate on {each.problem}" for each in results.verdicts if each.blocks
        ]
        faults += [
            f"{timing.contender} failed on {comparison.label}" for comparison, timing in results.wrong_timings
        ]
        faults += [f"{sweep.benchmark} gave a {sweep.failure}" for sweep in results.sweeps if sweep.failure]
        return Cell(f"Failed: {'; '.join(faults)}.", Tone.BAD)
    if not results.finished:
        return Cell("Unfinished: the run was interrupted. Nothing had failed until then.", Tone.PLAIN)
    ours = [each for each in results.verdicts if each.role is not Role.PEER]
    checks = [(each.problem, check) for each in ours for check in each.checks]
    held = {(problem, check.name) for problem, check in checks if check.status == "passed"}
    candidates = sum(each.role is Role.CANDIDATE for each in ours)
    properties = counted(len(held), "property", "properties")
    problems = counted(len({each.problem for each in ours}), "problem")
    trials = sum(check.tried for _, check in checks)
    facts = {
        f"The twins agree and their theorems hold: {properties} of {problems}, in {trials:,} trials.": ours,
        f"{counted(candidates, 'candidate')} passed the gate.": candidates,
        "Some failures were waived.": any(check.status == "waived" for _, check in checks),
        "Every timed answer was checked.": results.comparisons or results.sweeps,
    }
    return Cell(" ".join(["Passed.", *(fact for fact, applies in facts.items() if applies)]), Tone.GOOD)


def headlines(results: Results) -> list[Headline]:
    """The speed-up on each family's main job, or on each benchmark if the run has no main one."""
    benchmarks = [comparisons for comparisons in results.benchmarks.values() if comparisons[0].main] or list(
        results.benchmarks.values()
    )
    found = [headline for sweep in results.sweeps for headline in scaling.headlines(sweep)]
    for comparisons in benchmarks:
        counting = [
            comparison for comparison in comparisons if comparison.large and comparison.ratio()
        ] or comparisons
        subject = FAMILIES[comparisons[0].family] if comparisons[0].main else comparisons[0].benchmark
        if mean := mean_ratio(counting):
            values = [ratio.value for comparison in counting if (ratio := comparison.ratio())]
            where = f"on {counting[0].label}"
            if len(counting) > 1:
                kind = "large workload" if counting[0].large else "workload"
                where = (
                    f"on {counted(len(values), kind)} (geometric mean; the least is {figure(min(values))}×)"
                )
            lacking = any(
                each.competes and each.absent for comparison in counting for each in comparison.timings
            )
            peer = "installed peer" if lacking else "peer"
            found.append(Headline(subject, times(mean), f"as fast as the fastest {peer} {where}"))
        else:
            found.append(
                Headline(subject, "no ratio", "(no peer finished beside us; is the extra “peers” installed?)")
            )
    return found
