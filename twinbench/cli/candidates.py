"""The options that name candidates, and the terms on which the gate tries them."""

import argparse
import ast
import itertools
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from twinbench.cli.bounds import at_least, positive

if TYPE_CHECKING:
    from twinbench.verification.gate import Terms
    from twinbench.verification.problem import Contender, Problem


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("your own functions (candidates)")
    add_naming_arguments(group)
    add_gate_arguments(group)
    group.add_argument(
        "--ranks",
        type=at_least(1),
        nargs="+",
        action="extend",
        metavar="N",
        help="The numbers of MPI ranks for a candidate that has a `comm` parameter. The gate tries each "
        "number, and timing uses the largest. By default, the gate tries 1, 2 and 3 ranks, and timing uses "
        "one rank for each core.",
    )


def add_gate_arguments(group: "argparse._ActionsContainer") -> None:
    """The options that `terms` reads."""
    add = group.add_argument
    add(
        "--waive",
        action="append",
        default=[],
        type=_assignment,
        metavar="PROPERTY=REASON",
        help="Allow this property to fail. The failure is still reported, with your reason.",
    )
    add(
        "--effort",
        type=positive,
        default=1.0,
        metavar="X",
        help="Make the gate search X times as many inputs for a wrong answer (default: 1).",
    )
    add(
        "--small-limit",
        type=positive,
        default=10.0,
        metavar="S",
        help="The gate fails a candidate if one call on a small input takes more than S seconds (default: "
        "10).",
    )
    add(
        "--large-limit",
        type=positive,
        default=3.0,
        metavar="S",
        help="The gate stops a call on a large input after S seconds, and reports that input as unchecked "
        "(default: 3).",
    )
    add(
        "--memory",
        type=positive,
        default=4.0,
        metavar="GB",
        help="The gate stops a call that uses more than this many gigabytes of memory (default: 4).",
    )


def add_naming_arguments(group: "argparse._ActionsContainer") -> None:
    """The options that say which candidates there are."""
    add = group.add_argument
    add(
        "--candidate",
        action="append",
        default=[],
        metavar="C",
        help="Your function. Write module:function, or FILE:function for a .py, .c, .cpp, .so or .R file, "
        "or exec:COMMAND for any other program. Put NAME= in front to choose its name in reports. Repeat "
        "the option for several candidates.",
    )
    add(
        "--grid",
        action="append",
        default=[],
        type=_assignment,
        metavar="NAME=A,B",
        help="Try each of these values for the keyword argument NAME, in every candidate that has that "
        "argument.",
    )
    add_mode(group)


def add_mode(parser: "argparse._ActionsContainer") -> None:
    modes = "exact", "single-precision", "approximate"
    parser.add_argument(
        "--mode",
        choices=modes,
        default="exact",
        help="How accurate the answers must be. exact (the default) allows a relative error of 1e-9, and "
        "single-precision allows 1e-4. approximate is for methods that trade accuracy for speed, on "
        "problems that support it.",
    )


def chosen(
    arguments: argparse.Namespace, problems: "list[Problem]", load: bool = False, spare_axes: bool = False
) -> "list[Contender]":
    """One contender for each candidate and each point of the grid.

    They are tried for loading before any work is done, but for a lone one without `load`. With `spare_axes`,
    the grid may have axes that no candidate takes, and none need take ``--ranks``.
    """
    from twinbench.verification.problem import Mode

    sanitize = getattr(arguments, "sanitize", False)
    if not arguments.candidate:
        if arguments.grid or arguments.waive or arguments.mode != Mode.EXACT or arguments.ranks or sanitize:
            raise ValueError(
                "--grid, --waive, --mode, --ranks and --sanitize apply to candidates only, so they need "
                "--candidate"
            )
        return []
    if len(problems) != 1:
        raise ValueError(
            f"name the candidate's problem, which must be one of {', '.join(each.name for each in problems)}"
        )
    named = [
        one(text, arguments, problems[0], sanitize=sanitize) for text in dict.fromkeys(arguments.candidate)
    ]
    if sanitize and not any(getattr(each.solve, "sanitize", False) for each in named):
        raise ValueError("--sanitize needs a candidate in a .c or .cpp file")
    names = [each.name for each in named]
    for name in filter(lambda name: names.count(name) > 1, names):
        raise ValueError(f"two candidates are named {name}")
    if load or arguments.grid or arguments.ranks or len(named) > 1:
        return on_grid(named, arguments, problems[0], spare_axes)
    return named


def one(text: str, arguments: argparse.Namespace, problem: "Problem", **settings: Any) -> "Contender":
    """The candidate `text`, in the command's mode and on its ranks."""
    from twinbench.verification.candidate import candidate
    from twinbench.verification.problem import Mode

    return candidate(text, Mode(arguments.mode), problem=problem, ranks=arguments.ranks or (), **settings)


def on_grid(
    named: "list[Contender]", arguments: argparse.Namespace, problem: "Problem", spare_axes: bool = False
) -> "list[Contender]":
    """Each candidate at every point of the grid's axes that it has. All of them can be loaded and called."""
    from twinbench.verification.candidate import expect_to_load, keywords_taken, with_options, with_traits
    from twinbench.verification.child import Child

    axes: dict[str, dict[str, Any]] = {}
    for name, values in arguments.grid:
        axes.setdefault(name, {}).update({repr(value): value for value in grid_values(values)})
    found, unused, on_ranks = [], dict(axes), False
    for contender in named:
        with Child() as child:
            try:
                own = keywords_taken(contender, list(axes), child)
            except ValueError as error:  # Of two commits, it must say which.
                raise ValueError(
                    f"{error}{f' ({contender.name})' * (contender.name not in str(error))}"
                ) from None
            for point in itertools.product(*(axes[name].values() for name in own)):
                each = with_options(contender, dict(zip(own, point, strict=True)))
                found.append(with_traits(each, traits := expect_to_load(each, problem.parameters, child)))
                on_ranks |= bool(traits.ranks)
        unused = {name: values for name, values in unused.items() if name not in own}
    if arguments.ranks and not on_ranks and not spare_axes:
        raise ValueError("--ranks needs a candidate that takes `comm`, the parameter for an MPI communicator")
    if unused and not spare_axes:
        raise ValueError(
            f"--grid has the unexpected keyword argument {next(iter(unused))!r}, which no candidate takes"
        )
    return found


def in_any_checkout(text: str) -> str:
    """The candidate `text` of the working folder, so written that any of its commits can be asked for it."""
    from twinbench.verification.candidate import Named, split_label
    from twinbench.verification.importing import dotted_name, package_root
    from twinbench.verification.runners.source import EXEC, Language

    label, name = split_label(text)
    if Named(name).language is Language.EXEC:
        name = EXEC + shlex.join(map(_within_the_project, Named(name).command))
    elif file := Named(name).file:
        file = file.resolve()
        if not file.is_relative_to(Path.cwd()):
            raise ValueError(
                f"{name} lies outside this folder, so it is not part of this repository's commits"
            )
        root = package_root(file)
        place = (
            file.relative_to(Path.cwd())
            if root == file.parent or file.suffix != ".py"
            else dotted_name(file, root)
        )
        name = f"{place}:{name.rpartition(':')[2]}"
    return f"{label}={name}" if label else name


def _within_the_project(word: str) -> str:
    """An absolute path would give every commit the working folder's file, which is right only for Python."""
    path = Path(word)
    if path.is_relative_to(Path.cwd()) and not path.is_relative_to(sys.prefix):
        return f"./{path.relative_to(Path.cwd())}"
    return word


def terms(arguments: argparse.Namespace) -> "Terms":
    from twinbench.verification.child import GIGABYTE
    from twinbench.verification.gate import Terms

    memory = arguments.memory * GIGABYTE
    return Terms(
        arguments.small_limit,
        arguments.large_limit,
        memory,
        dict(arguments.waive),
        effort=arguments.effort,
    )


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{text!r} must have the form NAME=VALUE")
    return name, value


def grid_values(text: str) -> list[Any]:
    """The values after the "=" of a ``--grid``."""
    return list(map(_value, text.split(",")))


def _value(text: str) -> Any:
    """A Python literal, or else the text itself."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError):
        return text.strip()
