"""A run in a sentence and a few figures."""

from twinbench.benchmarks.results import Results, mean_ratio
from twinbench.reports import scaling
from twinbench.reports.document import Cell, Headline, Tone
from twinbench.reports.wording import counted, figure, times
from twinbench.verification.catalogue import FAMILIES
from twinbench.verification.problem import Role


def verdict(results: Results) -> Cell:
    """Whether our twins and the user's candidates were right."""
    if not results.passed:
        faults = [
            f"{each.contender} fails the gate on {each.problem}" for each in results.verdicts if each.blocks
        ]
        faults += [f"{timing.contender} failed on {heat.label}" for heat, timing in results.wrong_timings]
        faults += [f"{sweep.job} gave a {sweep.failure}" for sweep in results.sweeps if sweep.failure]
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
        "Every timed answer was checked.": results.heats or results.sweeps,
    }
    return Cell(" ".join(["Passed.", *(fact for fact, applies in facts.items() if applies)]), Tone.GOOD)


def headlines(results: Results) -> list[Headline]:
    """The speed-up on each family's main job, or on each race if the run has no main one."""
    races = [heats for heats in results.races.values() if heats[0].main] or list(results.races.values())
    found = [headline for sweep in results.sweeps for headline in scaling.headlines(sweep)]
    for heats in races:
        counting = [heat for heat in heats if heat.large and heat.ratio()] or heats
        subject = FAMILIES[heats[0].family] if heats[0].main else heats[0].race
        if mean := mean_ratio(counting):
            values = [ratio.value for heat in counting if (ratio := heat.ratio())]
            where = f"on {counting[0].label}"
            if len(counting) > 1:
                kind = "large workload" if counting[0].large else "workload"
                where = (
                    f"on {counted(len(values), kind)} (geometric mean; the least is {figure(min(values))}×)"
                )
            lacking = any(each.competes and each.absent for heat in counting for each in heat.timings)
            peer = "installed peer" if lacking else "peer"
            found.append(Headline(subject, times(mean), f"as fast as the fastest {peer} {where}"))
        else:
            found.append(
                Headline(subject, "no ratio", "(no peer finished beside us; is the extra “peers” installed?)")
            )
    return found
