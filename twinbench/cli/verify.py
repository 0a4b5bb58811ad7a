"""Check that your function is correct, by searching for an input on which it is wrong.

This check is called the gate. It calls your function on thousands of generated inputs, small and large, and
tests each property that a correct answer must have. If one fails, it prints a small failing input and a
script that repeats the failure, and the exit status is 1. Without --candidate, it checks our own
implementations.

Example:

  twinbench verify triangle-count --candidate mine.py:count
"""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

from twinbench.cli import candidates, launch, suites
from twinbench.cli.bounds import at_least
from twinbench.cli.reading import add_reading_arguments
from twinbench.cli.terminal import Outcome, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "problem",
        nargs="?",
        help="The problem or suite to check. By default, the problems in --suite are checked, or else all "
        "problems.",
    )
    candidates.add_arguments(parser)
    parser.add_argument(
        "--seed",
        type=at_least(0),
        default=0,
        metavar="N",
        help="The random seed of the search. Another seed tries other inputs (default: 0).",
    )
    parser.add_argument(
        "--data", type=Path, metavar="FILE", help="Also try the data in this file, and random parts of it."
    )
    explanation = (
        "Build a C or C++ candidate with AddressSanitizer and UBSan, to find memory errors and undefined "
        "behaviour."
    )
    parser.add_argument("--sanitize", action="store_true", help=explanation)
    parser.add_argument(
        "--peers",
        action="store_true",
        help="Also check the other libraries that solve this problem. Their failures do not change the "
        "exit status.",
    )
    parser.add_argument(
        "--wrong",
        action="store_true",
        help="Check our deliberately wrong implementations instead, to see how the gate reports faults.",
    )
    parser.add_argument(
        "--junit",
        type=Path,
        metavar="FILE",
        help="Also write the verdicts to this file as JUnit XML, which CI services can display.",
    )
    suites.add_arguments(parser)
    add_reading_arguments(parser, ("outliers", "bayesnet", "graphs"))


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks.catalogue import peers
    from twinbench.cli.verdicts import failures, show_verdicts
    from twinbench.core.ranks import Ranks
    from twinbench.core.writing import write_text
    from twinbench.reports.junit import junit
    from twinbench.verification.catalogue import problems
    from twinbench.verification.gate.parallel import in_order, verdicts_of
    from twinbench.verification.problem import Role

    chosen = suites.own_problems(arguments) or problems(arguments.problem)
    theirs = candidates.chosen(arguments, chosen)
    terms = replace(candidates.terms(arguments), seed=arguments.seed)
    if arguments.data:
        from twinbench.cli.own_data import read_for

        terms = replace(terms, data=read_for(chosen, arguments))
    entries = []
    for problem in chosen:
        wrong = [each for each in problem.contenders if each.role is Role.WRONG]
        contenders = [*(theirs or (wrong if arguments.wrong else problem.twins))]
        entries += [(problem, each) for each in contenders + (peers(problem) if arguments.peers else [])]
    ranks = Ranks(launch.world())
    with progress() as tell, ranks.checking():
        try:
            mine = list(verdicts_of(entries[ranks.rank :: ranks.size], terms, tell))
        except (ValueError, TypeError):
            launch.wait_for_all()
            raise
        launch.wait_for_all()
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
