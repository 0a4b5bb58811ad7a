"""Chooses the contenders and the input of ``twinbench scale``."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from twinbench.cli import candidates

if TYPE_CHECKING:
    from twinbench.benchmarks.benchmark import Benchmark
    from twinbench.benchmarks.scaling.inputs import Input
    from twinbench.benchmarks.scaling.sweep import Job
    from twinbench.benchmarks.scaling.workers import Workers
    from twinbench.verification.problem import Contender, Problem

FULL_SIZE = 4


def chosen(arguments: argparse.Namespace, workers: "Workers") -> "list[Job]":
    """Our jobs of that name, or else the one on which the user's functions are timed."""
    from twinbench.benchmarks.catalogue import declared_on, scalable
    from twinbench.benchmarks.scaling.sweep import Job
    from twinbench.verification.catalogue import problems

    try:
        scaled = scalable(arguments.problem, arguments.full)
        problem = scaled[0].problem
    except ValueError:
        if not (named := [each for each in problems() if each.name == arguments.problem]):
            raise
        scaled, problem = [], named[0]
    hosted = [each for each in scaled if each.scaling and each.scaling.hosted]
    if hosted and not arguments.candidate:
        if arguments.workload or arguments.grid or arguments.waive or arguments.mode != "exact":
            raise ValueError(
                "--workload, --grid, --waive and --mode apply to candidates only, so they need --candidate"
            )
        return [Job(each, _input(each, arguments, workers), each.tuned) for each in hosted]

    if arguments.candidate and arguments.problem != problem.name:
        raise ValueError(f"a candidate needs the name of its problem, such as {problem.name}")
    open_job = next((each for each in scaled if each.scaling and each.scaling.candidate_judge), None)
    if open_job and not arguments.workload and arguments.mode == "exact":
        benchmark = open_job
    elif timed := [each for each in declared_on(problem) if each.workloads or each.from_data]:
        benchmark = replace(next(filter(lambda each: each.workloads, timed), timed[0]), scaling=None)
    else:
        raise ValueError(f"{problem.name} has no workloads to time")
    ours = open_job.tuned if open_job and open_job in hosted else None
    theirs = _candidates(problem, None if ours else benchmark.tuned, arguments)
    return [Job(benchmark, _input(benchmark, arguments, workers), ours, theirs)]


def _candidates(
    problem: "Problem", tuned: "Contender | None", arguments: argparse.Namespace
) -> "list[Contender]":
    """The user's, after a suite's own `tuned` solution if that takes ``comm``."""
    from twinbench.core.families import FAMILIES
    from twinbench.verification.candidate import candidate, rank_counts
    from twinbench.verification.runners.python import signature_of

    settings = argparse.Namespace(**vars(arguments) | {"ranks": None})
    found = candidates.chosen(settings, [problem], load=True)
    for each in found:
        if not rank_counts(each):
            raise ValueError(
                f"the candidate {each.name} takes no `comm`, so it cannot run on ranks. Give it a last "
                "parameter `comm`, which in C or C++ is `MPI_Comm comm`"
            )
        if each.name == "tuned":
            raise ValueError("tuned is the name of another contender: give the candidate a different name")
    if tuned and problem.family not in FAMILIES and "comm" in signature_of(tuned.solve).parameters:
        found.insert(0, replace(candidate(tuned.solve, problem=problem), name="tuned"))
    if not found:
        raise ValueError(
            f"{problem.name} has no implementation that runs on MPI ranks: give a --candidate that takes "
            "`comm`"
        )
    return found


def _input(benchmark: "Benchmark", arguments: argparse.Namespace, workers: "Workers") -> "Input":
    from twinbench.benchmarks.scaling import inputs
    from twinbench.cli.own_data import read_to_time
    from twinbench.core.arguments import choice

    if arguments.data:
        data, notes = read_to_time(benchmark.problem, arguments.data, arguments)
        source = " ".join([f"Your file {arguments.data.name}.", *notes])
        return inputs.from_file(benchmark, workers, source, data)
    if benchmark.scaling:
        size = arguments.size or benchmark.scaling.size * (FULL_SIZE if arguments.full else 1)
        return inputs.Generated(benchmark, size, workers)
    if arguments.size or not benchmark.workloads:
        raise ValueError(
            f"{benchmark.name} is timed on one of its workloads or on a file, and takes no --size. Give "
            "--workload NAME or --data FILE. For another size, add a Workload to your suite"
        )
    by_name = {each.name: each for each in benchmark.workloads}
    usual = [each for each in benchmark.workloads if each.quick or arguments.full] or benchmark.workloads
    workload = by_name[choice("--workload", arguments.workload or usual[-1].name, by_name)]
    source = f"The workload {workload.name}{f': {workload.source}' * bool(workload.source)}."
    return inputs.from_task(benchmark, workers, source, workload.build())
