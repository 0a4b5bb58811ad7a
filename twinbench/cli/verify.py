"""Hold our twins, or your own function, to a problem's properties."""

import argparse
from dataclasses import asdict
from pathlib import Path

from twinbench.cli import candidates, launch, suites
from twinbench.cli.terminal import Outcome, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("problem", nargs="?", help="a problem or a family (default: all)")
    candidates.add_arguments(parser)
    parser.add_argument("--peers", action="store_true", help="try the peer libraries too")
    parser.add_argument("--wrong", action="store_true", help="try the known-wrong contenders instead")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the verdicts as JUnit XML")
    suites.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks.catalogue import peers
    from twinbench.cli.verdicts import failures, show_verdicts
    from twinbench.core.ranks import Ranks
    from twinbench.core.writing import write_text
    from twinbench.reports.junit import junit
    from twinbench.verification.catalogue import problems
    from twinbench.verification.panel import in_order, verdicts_of
    from twinbench.verification.problem import Role

    chosen = problems(arguments.problem)
    theirs = candidates.chosen(arguments, chosen)
    entries = []
    for problem in chosen:
        wrong = [each for each in problem.contenders if each.role is Role.WRONG]
        contenders = [*(theirs or (wrong if arguments.wrong else problem.twins))]
        entries += [(problem, each) for each in contenders + (peers(problem) if arguments.peers else [])]
    ranks = Ranks(launch.world())
    with progress() as tell, ranks.checking():
        mine = list(verdicts_of(entries[ranks.rank :: ranks.size], candidates.terms(arguments), tell))
    verdicts = in_order([verdict for share in ranks.allgather(mine) for verdict in share], entries)
    if arguments.junit and launch.speaks():
        write_text(arguments.junit, junit(verdicts))
    passed = not any(verdict.blocks for verdict in verdicts)
    data = {
        "passed": passed,
        "failures": failures(verdicts),
        "verdicts": [asdict(each) | {"passed": each.passed, "summary": each.summary} for each in verdicts],
    }
    return Outcome(data, lambda console: show_verdicts(console, verdicts), 0 if passed else 1)
