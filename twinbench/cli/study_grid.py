"""The options that lay out a study's grid: truths, axes, seeds, and contenders with their parameters."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from twinbench.cli import candidates

if TYPE_CHECKING:
    from twinbench.benchmarks.benchmark import Benchmark
    from twinbench.benchmarks.studies.declaring import Study
    from twinbench.benchmarks.studies.grid import Entry, Place, Truth
    from twinbench.verification.problem import Problem

_USUAL_AXES = {
    "rows": ("N", "The numbers of rows in the samples."),
    "p": ("P", "For graph estimators, the probabilities that a vertex is hidden."),
    "budget": ("B", "For graph estimators, the numbers of queries that are allowed."),
}
_MOST_SEEDS = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "what to compare, and on which inputs",
        "Each of these options takes several values, and has a default. If the problem\n"
        "has other settings (axes), each is an option too, such as --k for outliers.\n"
        "In a study, --grid also applies to our methods and to other libraries. Write\n"
        "--grid CONTENDER:NAME=A,B to vary an argument of just one contender.",
    )

    def add(flag: str, metavar: str, text: str, **settings: Any) -> None:
        group.add_argument(
            flag, nargs="+", action="extend", default=[], metavar=metavar, help=text, **settings
        )

    add(
        "--truth",
        "T",
        "What to draw the inputs from: a bundled network or graph, a file, a generator such as random:50, "
        "or a workload.",
    )
    add(
        "--data",
        "FILE",
        "Files of real data. For a structure learner, give each file's known graph with --truth, in the "
        "same order.",
        type=Path,
    )
    for name, (metavar, text) in _USUAL_AXES.items():
        add(f"--{name}", metavar, text)
    add("--seeds", "S", "The random seeds, as numbers or as ranges such as 0..99.")
    add(
        "--contender",
        "NAME",
        "Compare with these of our methods or other libraries, instead of the default ones. `twinbench "
        "list` shows their names.",
    )


def _seeds(text: str) -> range:
    match = re.fullmatch(r"(\d+)(?:\.\.(\d+))?", text)
    if not match or not 0 <= (last := int(match[2] or match[1])) - int(match[1]) < _MOST_SEEDS:
        raise ValueError(
            f"--seeds takes whole numbers from 0 up, or ranges such as 0..9 of at most {_MOST_SEEDS:,} "
            f"seeds, not {text}"
        )
    return range(int(match[1]), last + 1)


def places(arguments: argparse.Namespace, study: "Study", problem: "Problem") -> "list[Place]":
    """The cells that the options ask for."""
    from twinbench.benchmarks.studies import grid

    words = {name: getattr(arguments, name) for name in _USUAL_AXES if getattr(arguments, name)}
    values: list[str] | None = None
    for word in arguments.further:
        if word.startswith("--"):
            name, _, value = word.removeprefix("--").partition("=")
            (values := words.setdefault(name.replace("-", "_"), [])).extend(filter(None, [value]))
        elif values is None:
            raise ValueError(f"unrecognized argument: {word}")
        else:
            values.append(word)
    axes = {each.name: each for each in study.axes}
    for name, given in words.items():
        if name not in axes:
            known = f"its axes are --{', --'.join(axes)}" if axes else "it has no axes"
            raise ValueError(
                f"--{name} is neither an option of this command nor an axis of {problem.name}: {known}"
            )
        if not given:
            raise ValueError(f"--{name} needs a value")
    for name in axes.keys() & vars(arguments).keys() - _USUAL_AXES.keys():
        raise ValueError(f"the axis {name} has the name of one of the command's options: rename the axis")
    seeds = [seed for text in arguments.seeds for seed in _seeds(text)] or range(study.seeds)
    read = {name: [*map(axes[name].read, given)] for name, given in words.items()}
    return grid.places(study, _truths(arguments, study, problem), read, seeds)


def _truths(arguments: argparse.Namespace, study: "Study", problem: "Problem") -> "list[Truth]":
    from twinbench.benchmarks.studies.grid import Truth
    from twinbench.cli.own_data import read_to_time
    from twinbench.core.arguments import choice

    files, texts = list(arguments.data), list(arguments.truth or (() if arguments.data else study.truths))
    known: list[dict[str, str | None]] = []
    if study.pairs_files_with_truths:
        known = [{"truth": texts.pop(0) if texts else None} for _ in files]
    elif study.from_data:
        files += [Path(text) for text in texts if Path(text).is_file()]
        texts = [text for text in texts if not Path(text).is_file()]
    if files and not study.from_data:
        raise ValueError(f"{problem.name} cannot be studied on a file")
    texts = list(dict.fromkeys(texts))
    sources = [study.load(text) if study.load else choice("a truth", text, study.truths) for text in texts]
    for file, truth in zip(files, known or [{}] * len(files), strict=True):
        assert study.from_data
        sources.append(study.from_data(read_to_time(problem, file, arguments)[0], **truth))
    given = [*texts, *map(str, files)]
    if len(set(given)) < len(given):
        raise ValueError(f"{next(each for each in given if given.count(each) > 1)} is given twice")
    short = [Path(each).name if Path(each).exists() else each for each in given]
    names = [name if short.count(name) == 1 else whole for name, whole in zip(short, given, strict=True)]
    return [
        Truth(name, source, at >= len(texts))
        for at, (name, source) in enumerate(zip(names, sources, strict=True))
    ]


def entries(
    arguments: argparse.Namespace, study: "Study", benchmark: "Benchmark", problem: "Problem"
) -> "tuple[list[Entry], list[str]]":
    """Each contender at each setting of its parameters, and a sentence for each that is not installed."""
    from twinbench.benchmarks.results import NOT_INSTALLED
    from twinbench.benchmarks.studies import grid
    from twinbench.core.arguments import choice

    known = {each.name: each for each in benchmark.contenders}
    always = [study.baseline.name] if study.baseline else []
    named = [name for name in dict.fromkeys(arguments.contender or study.defaults) if name not in always]
    others = [known[choice("a contender", name, known)] for name in named]
    found = _candidates(arguments, problem)
    for contender in others:
        values: dict[str, list[Any]] = {}
        for key, text in _grid_for(contender.name, arguments):
            if key in grid.keywords(study, contender):
                values.setdefault(key, []).extend(candidates.grid_values(text))
        found += grid.swept(contender, values)
    taken = {
        name
        for each in found
        for key in each.entrant.options
        for name in (key, f"{each.entrant.method}:{key}")
    }
    for key, _ in (each for each in arguments.grid if each[0] not in taken):
        raise ValueError(f"--grid has the unexpected keyword argument {key!r}, which no contender takes")
    if study.baseline:
        found.append(grid.entry(study.baseline, study.baseline.name, {}, baseline=True))
    names = [each.contender.name for each in found]
    for name in filter(lambda name: names.count(name) > 1, names):
        raise ValueError(f"two contenders are named {name}: give the candidate a name of its own")
    absent = [
        f"{each.name} did not run: {NOT_INSTALLED.format(each.missing)}." for each in others if each.missing
    ]
    present = [each for each in found if not each.contender.missing]
    if all(each.entrant.baseline for each in present):
        raise ValueError(" ".join(["There is no contender to study.", *absent]))
    return present, absent


def _candidates(arguments: argparse.Namespace, problem: "Problem") -> "list[Entry]":
    from twinbench.benchmarks.studies import grid
    from twinbench.verification.candidate import split_label

    def narrowed(texts: list[str], axes: list[tuple[str, str]]) -> list[Any]:
        own = argparse.Namespace(**vars(arguments) | {"candidate": texts, "grid": axes})
        return candidates.chosen(own, [problem], load=True, spare_axes=True)

    if not arguments.candidate:
        return narrowed([], [])  # It refuses the options that need a candidate.
    found = []
    for text in dict.fromkeys(arguments.candidate):
        label, place = split_label(text)
        for each in narrowed([text], _grid_for(label or place, arguments)):
            found.append(grid.entry(each, label or place, each.solve.options))
    return found


def _grid_for(contender: str, arguments: argparse.Namespace) -> list[tuple[str, str]]:
    """The axes of ``--grid`` that are for all contenders, or for this one."""
    split = ((*key.rpartition(":")[::2], text) for key, text in arguments.grid)
    return [(key, text) for whose, key, text in split if whose in ("", contender)]
