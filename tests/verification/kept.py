"""The candidates that test the gate: written from the contracts alone, and named for their verdicts."""

import re
from pathlib import Path
from typing import NamedTuple

from twinbench.verification.catalogue import problem_named

FOLDER = Path(__file__).with_name("candidates")

KNOWN_MISSES = (
    "third/edge_estimator:wrong_winsorised_degrees",
    "third/structure_learner:wrong_mutual_candidates",
    "third/triangle_count:wrong_stamp_wraps",
    "fourth/4_clique_count:wrong_nearly_complete_shortcut",
    "fifth/triangle_estimator:wrong_colours_from_low_bits",
    "sixth/structure_learner:wrong_mutual_shortlists",
    "sixth/triangle_estimator:wrong_recycled_coins",
)
"""Wrong candidates that pass at the default effort. They count in the miss rate in docs/performance.md."""


class Kept(NamedTuple):
    file: Path
    function: str

    @property
    def problem(self):
        return problem_named(self.file.stem.replace("_", "-"))

    @property
    def name(self):
        return f"{self.file}:{self.function}"

    @property
    def is_right(self):
        return self.function.startswith("right_")

    def __str__(self):
        return f"{self.file.parent.name}/{self.file.stem}:{self.function}"


def kept(folder=FOLDER):
    """Each file that is named for a problem holds functions named ``right_...`` and ``wrong_...``."""
    return [
        Kept(file, function)
        for file in sorted(folder.rglob("[!_]*.py"))
        for function in re.findall(r"^def ((?:right|wrong)_\w+)", file.read_text(), re.MULTILINE)
    ]
