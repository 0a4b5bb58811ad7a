"""Check our own implementations, time them against other libraries, and write a report.

This takes a few minutes, and writes results.json and report.html. With --suite, it runs your own problems
instead of ours. To check or time a function of your own, use `twinbench verify` or `twinbench bench`.
"""

import argparse

from twinbench.cli import suites, timing
from twinbench.cli.terminal import Outcome

_QUICK_LARGE_SECONDS = 1.5
"""Enough for our twins on a large input. Waiting longer for slow peers would lengthen the run."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    timing.add_arguments(parser)
    suites.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks.catalogue import benchmarks, benchmarks_on
    from twinbench.benchmarks.timing import schedule
    from twinbench.verification.catalogue import problems
    from twinbench.verification.gate import QUICK_EFFORT, Terms
    from twinbench.verification.problem import Role

    own = suites.own_problems(arguments)
    timed = [each for problem in own for each in benchmarks_on(problem)] if own else benchmarks()
    selections = schedule.choose([each for each in timed if each.main or arguments.full], arguments.full)
    twins = [(problem, twin) for problem in own or problems() for twin in problem.twins]
    peers = [(problem, each) for problem, each in schedule.entries(selections) if each.role is Role.PEER]
    terms = Terms() if arguments.full else Terms(large_seconds=_QUICK_LARGE_SECONDS, effort=QUICK_EFFORT)
    return timing.verify_and_time(arguments, selections, twins + peers, terms, draw_answers=not own)
