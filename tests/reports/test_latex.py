"""The tables, compiled on an article's page."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.studies import results_of, study
from twinbench.benchmarks import store
from twinbench.reports.compose import compose
from twinbench.reports.document import Cell, Document, Table, Tone
from twinbench.reports.latex import latex
from twinbench.reports.studies.compose import compose_study

NAMES = ["W" * 50, r"a_b/c.py:f x=$\frac{^~#%&}", "Müller's λ→漢 \x07", "[x] *", "-1e-300", "M m" * 25]
WIDE = Table(NAMES[0] + NAMES[1], NAMES * 3, [[Cell(name, Tone.STRONG) for name in NAMES] * 3] * 3, keys=3)
LONG = Table(
    "Long", ["Row", "Text"], [[f"row{number}", "some words " * (number % 30)] for number in range(300)]
)


def test_no_cell_is_lost_when_a_table_is_split_or_continued():
    header = [f"column{number}" for number in range(30)]
    text = latex(Document("", Cell(""), "", blocks=[LONG, Table("Wide", header, [header])]))
    assert re.findall(r"row(\d+)", text) == list(map(str, range(300)))
    assert set(re.findall(r"column\d+", text)) == set(header)
    assert text.count("column0 ") == 2 * text.count(r"\caption{Wide") > 2


@pytest.mark.parametrize(("columns", "stacked"), [(3, 0), (7, 14)])
def test_either_every_spread_stands_below_its_mean_or_none_does(columns, stacked):
    rows = [["row", *[f"{value} ±\N{NO-BREAK SPACE}{value}"] * columns] for value in ("1", "100.25")]
    text = latex(Document("", Cell(""), "", blocks=[Table("Means", ["a"] * (1 + columns), rows)]))
    assert text.count(r"\\$\pm$") == stacked


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on the path")
@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_every_table_fits_the_page(tmp_path, size):
    stored = compose([store.load(Path(__file__).parents[1] / "benchmarks/format-1.json")])
    made = compose_study(results_of(study({name: [1234.5, 2, None, 4] for name in NAMES}, truths=2)))
    text = latex(Document("", Cell(""), "", blocks=[*stored.blocks, *made.blocks, WIDE, LONG]))
    source = (
        rf"\documentclass[{size}]{{article}}\usepackage{{booktabs}}\begin{{document}}"
        + f"\n{text}\\end{{document}}"
    )
    (tmp_path / "paper.tex").write_text(source)
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True
    )
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert (
        done.returncode,
        re.findall(r"(?m)^!.*|Overfull.*|Float too large.*|Missing character.*", log),
    ) == (0, [])
