"""The whole report of some runs: its generic parts, and those that only our families have."""

from collections.abc import Sequence

from twinbench.benchmarks.results import Results
from twinbench.reports.answers import answers_section
from twinbench.reports.compose import compose
from twinbench.reports.document import Document


def document_of(runs: Sequence[Results]) -> Document:
    document = compose(runs, answers_section)
    *_, newest = sorted(runs, key=lambda run: run.started)
    if newest.request.get("command") != "reproduce":
        return document
    from twinbench.reports.papers.compose import reproduction  # It loads all three families.

    return reproduction(document, newest)
