"""Check whether new code is slower than old code, or gives worse answers.

You can compare one function in two git commits, two functions, or two stored runs. Commits and functions are
timed alternately on this machine. The exit status is 1 if there is a regression.

Examples:

  twinbench compare --problem bdeu --candidate lib:score --commits main HEAD
  twinbench compare --problem bdeu old.py:score new.py:score
  twinbench compare old-results new-results
"""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import candidates, launch, suites, timing
from twinbench.cli.bounds import positive
from twinbench.cli.terminal import SILENCE, Outcome, progress

if TYPE_CHECKING:
    from rich.console import Console

    from twinbench.benchmarks.history.changes import Change
    from twinbench.benchmarks.results import Results
    from twinbench.verification.problem import Contender, Problem

_FORMS = (
    "compare takes one of three forms: OLD NEW for two stored runs, --problem P OLD NEW for two functions, "
    "or --problem P --candidate C --commits BASE HEAD for two commits"
)
_AGES = "old", "new"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, either_way = parser.add_argument, argparse.BooleanOptionalAction
    add(
        "old",
        nargs="?",
        metavar="OLD",
        help="The old run, as a results.json file or its folder. With --problem, it is the old function, "
        "written as for --candidate.",
    )
    add("new", nargs="?", metavar="NEW", help="The new run, or with --problem the new function.")
    add("--problem", help="Time the two functions or commits on this problem or benchmark.")
    add(
        "--commits",
        nargs=2,
        metavar=("BASE", "HEAD"),
        help="Compare --candidate as it is in these two git commits. Uncommitted changes are not used.",
    )
    add(
        "--build",
        action=either_way,
        help="Build each commit with pip before timing it. By default, a commit is built only if it has "
        "code to compile or takes its version from git.",
    )
    add(
        "--gate",
        action=either_way,
        help="Also run the gate (the search for wrong answers) on the new code. By default, this is done "
        "only with --commits.",
    )
    add(
        "--margin",
        type=positive,
        default=10.0,
        metavar="PERCENT",
        help="Report a regression only if the new code is slower by more than this percentage (default: 10).",
    )
    add(
        "--workload",
        action="append",
        default=[],
        metavar="NAME",
        help="With --problem, time only this workload. Repeat the option for several.",
    )
    add(
        "--format",
        choices=("text", "markdown"),
        default="text",
        help="Print plain text (the default), or Markdown to post as a comment on a pull request.",
    )
    suites.add_arguments(parser)
    timing.add_arguments(parser)
    candidates.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.cli.tables import show_table
    from twinbench.cli.verdicts import failures, show_verdicts
    from twinbench.reports import formats, summary
    from twinbench.reports.changes import changes_table
    from twinbench.reports.compose import comment

    by_commits = (
        arguments.problem and arguments.commits and len(arguments.candidate) == 1 and not arguments.old
    )
    if not by_commits and (arguments.commits or arguments.candidate or not arguments.new):
        raise ValueError(_FORMS)
    if not launch.speaks():
        return SILENCE
    results = (_in_turns if arguments.problem else _stored)(arguments, 1 + arguments.margin / 100)
    changes = results.changes
    if results.passed:
        _expect_a_finding(changes)
    cautions = summary.cautions(results)
    if by_commits and _has_edits(arguments.commits[1]):
        cautions.append("Your uncommitted changes were not compared. To include them, commit them first.")
    data = {
        "passed": results.passed,
        "changes": [{"race": change.benchmark} | asdict(change) for change in changes],
        "failures": failures(results.verdicts),
        "cautions": cautions,
    }
    if arguments.format == "markdown":
        data["markdown"] = formats.markdown(comment(results))

    def show(console: "Console") -> None:
        if "markdown" in data:
            console.out(data["markdown"], end="")
            return
        show_verdicts(console, [each for each in results.verdicts if each.blocks])
        show_table(console, changes_table(changes))
        console.print(*cautions, summary.verdict(results).text, sep="\n", soft_wrap=True)

    return Outcome(data, show, 0 if results.passed else 1)


def _has_edits(commit: str) -> bool:
    """Whether the working copy is at `commit`, with uncommitted changes to the files that git tracks."""
    from twinbench.benchmarks.history.checkouts import commit_named, git

    return commit == commit_named("HEAD") and bool(git("status", "--porcelain", "--untracked-files=no"))


def _expect_a_finding(changes: "list[Change]") -> None:
    from twinbench.benchmarks.history.changes import Finding

    if all(change.finding is Finding.NOT_COMPARABLE for change in changes):
        reasons = "; ".join(dict.fromkeys(change.note for change in changes)) or "the runs contain no times"
        raise ValueError(f"the two are not comparable: {reasons}")


def _stored(arguments: argparse.Namespace, margin: float) -> "Results":
    """The new run, with what has changed in the place of its own verdicts."""
    from twinbench.benchmarks import store
    from twinbench.benchmarks.catalogue import benchmarks
    from twinbench.benchmarks.history.regression import between_runs

    old, new = store.load(Path(arguments.old)), store.load(Path(arguments.new))
    for comparison in new.comparisons:
        if not comparison.goals and any(each.quality for each in comparison.timings):  # Before 0.4.0.
            comparison.goals = next(
                (each.goals for each in benchmarks() if each.name == comparison.benchmark), {}
            )
    changes = between_runs(old, new, margin)
    if old.candidates and new.candidates and not any(change.regression for change in changes):
        _expect_a_finding([change for change in changes if change.contender in new.candidates])
    conditions = [replace(each, timings=[]) for each in new.comparisons]
    return replace(new, changes=changes, comparisons=conditions, verdicts=[], sweeps=[], finished=True)


def _in_turns(arguments: argparse.Namespace, margin: float) -> "Results":
    from twinbench.benchmarks.catalogue import leading
    from twinbench.benchmarks.history.regression import within_run
    from twinbench.benchmarks.timing import schedule

    (benchmark,) = leading(arguments.problem, one=True)
    selections = schedule.choose([benchmark], arguments.full, workloads=arguments.workload)
    with (_commits if arguments.commits else _functions)(arguments, benchmark.problem) as both:
        both = [replace(each, name=f"{age}: {each.name}") for age, each in zip(_AGES, both, strict=True)]
        old, new, *more = candidates.on_grid(both, arguments, benchmark.problem)
        if more:
            raise ValueError("compare times two contenders, so --grid takes one value for each name")
        selections = [selection._replace(contenders=[old, new]) for selection in selections]
        gated = bool(arguments.commits) if arguments.gate is None else arguments.gate
        entries = [(benchmark.problem, new)] if gated else []
        with timing.timed(arguments, selections, entries, candidates.terms(arguments)) as results:
            results.old_contender, results.changes = old.name, within_run(results, old.name, new.name, margin)
    return results


@contextmanager
def _functions(arguments: argparse.Namespace, problem: "Problem") -> "Iterator[list[Contender]]":
    """Two files whose paths end alike lie in two checkouts, each of which must import its own code."""
    from twinbench.verification.candidate import Named, split_label

    texts = arguments.old, arguments.new
    both, names = (
        [candidates.one(text, arguments, problem) for text in texts],
        [split_label(t)[1] for t in texts],
    )
    files = [file.resolve() for name in names if (file := Named(name).file) and file.suffix == ".py"]
    if len(set(files)) == 2 and files[0].name == files[1].name:
        folders = zip(files[0].parents, files[1].parents, strict=False)
        trees = next(pair for pair in folders if pair[0].name != pair[1].name)
        both = [
            replace(
                candidates.one(f"{file}:{name.rpartition(':')[2]}", arguments, problem, tree=tree),
                name=each.name,
            )
            for each, name, file, tree in zip(both, names, files, trees, strict=True)
        ]
    yield both


@contextmanager
def _commits(arguments: argparse.Namespace, problem: "Problem") -> "Iterator[list[Contender]]":
    from twinbench.benchmarks.history import checkouts
    from twinbench.verification.candidate import Commit, Named, split_label
    from twinbench.verification.runners.source import COMPILED, Language

    arguments.commits = list(map(checkouts.commit_named, arguments.commits))  # Only these can resume the run.
    base, head = arguments.commits
    if base == head and _has_edits(head):
        raise ValueError(
            f"both commits are {head[:7]}, and compare does not see uncommitted changes. Commit them first"
        )
    text, both = candidates.in_any_checkout(arguments.candidate[0]), []
    if arguments.build is None and Named(split_label(text)[1]).language in (*COMPILED, Language.R):
        arguments.build = False  # Its runner builds all that it needs.
    with ExitStack() as stack:
        with progress() as tell:
            for commit in arguments.commits:
                tell(f"checking out {commit[:7]}")
                tree = stack.enter_context(checkouts.checked_out(commit))
                checkouts.build(tree, arguments.build)
                origin = Commit(Path.cwd(), commit, arguments.build)
                contender = candidates.one(text, arguments, problem, tree=tree, commit=origin)
                both.append(replace(contender, name=f"{contender.name} at {commit[:7]}"))
        yield both
