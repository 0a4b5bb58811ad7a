"""Mutants of right candidates, made by Cosmic Ray's operators."""

import shutil
import subprocess
import sys
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from tests.verification.kept import Kept

LINES_IN_USE = """
import sys, types
from twinbench.verification.candidate import Named
from twinbench.verification.gate.constants import reachable

for code in reachable(Named(sys.argv[1]).function):
    if isinstance(code, types.CodeType):
        print(*{f"{line} {code.co_filename}" for *_, line in code.co_lines() if line}, sep="\\n")
"""


def lines_in_use(right):
    """The files and lines of the functions that a candidate can reach. Other candidates share its file."""
    printed = subprocess.run(
        [sys.executable, "-c", LINES_IN_USE, right.name], capture_output=True, check=True
    )
    pairs = (line.split(" ", 1) for line in printed.stdout.decode().splitlines() if line)
    return {(Path(file), int(line)) for line, file in pairs if Path(file).parent == right.file.parent}


def mutant_of(right, random, folder):
    """One mutant in a copy of its set under `folder`, and the line that changed, or None if it has none.

    Each place in the code is as likely as any other, however many operators apply to it.
    """
    lines, by_place = lines_in_use(right), {}
    operators = [kind() for kind in map(get_operator, sorted(operator_names())) if not kind.arguments()]
    for file in sorted({file for file, _ in lines}):
        nodes = list(ast_nodes(get_ast(file.read_text())))
        for operator in operators:
            starts = (start for node in nodes for start, _ in operator.mutation_positions(node))
            for occurrence, start in enumerate(starts):
                if (file, start[0]) in lines:
                    by_place.setdefault((file, start), []).append((operator, occurrence))
    if not by_place:
        return None
    file, (line, _) = place = random.choice(sorted(by_place))
    mutated = mutate_code(file.read_text(), *random.choice(by_place[place]))
    shutil.copytree(right.file.parent, folder)
    (folder / file.name).write_text(mutated)
    return Kept(folder / right.file.name, right.function), mutated.splitlines()[line - 1].strip()
