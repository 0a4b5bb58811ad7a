"""The main job: verify every twin, time each family against its peers, and write a report."""

import argparse

from twinbench.cli import racing
from twinbench.cli.terminal import Outcome

_QUICK_LARGE_SECONDS = 1.5
"""Enough for our twins on a large input. Waiting longer for slow peers would lengthen the run."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    racing.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks import schedule
    from twinbench.benchmarks.catalogue import races
    from twinbench.verification.catalogue import problems
    from twinbench.verification.gate import Terms
    from twinbench.verification.problem import Role

    fixtures = schedule.choose([race for race in races() if race.main or arguments.full], arguments.full)
    twins = [(problem, twin) for problem in problems() for twin in problem.twins]
    peers = [(problem, each) for problem, each in schedule.entries(fixtures) if each.role is Role.PEER]
    terms = Terms() if arguments.full else Terms(large_seconds=_QUICK_LARGE_SECONDS)
    return racing.race(arguments, fixtures, twins + peers, terms)
