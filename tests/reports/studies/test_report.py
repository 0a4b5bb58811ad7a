import csv
from dataclasses import replace

import numpy as np

from tests.studies import ERROR, results_of, study
from twinbench.benchmarks.studies.records import Quantity
from twinbench.benchmarks.studies.significance import ranking
from twinbench.reports import formats
from twinbench.reports.document import Table
from twinbench.reports.studies.compose import compose_study
from twinbench.reports.studies.figures import critical_differences, pareto_front


def opening(errors, **options):
    return compose_study(results_of(study(errors, **options))).verdict.text


def test_the_report_opens_with_where_the_candidate_is_better_and_worse():
    errors = {"Mine": [5, 5] * 10, "weak": [9, 9] * 10, "strong": [1, 6] * 10, "alike": [5, 5] * 10}
    errors["best"] = [0, 4] * 10
    text = opening(errors, truths=2)
    assert text.startswith(
        "Over 20 cells (2 truths × 10 seeds), Mine is, in error, significantly better than weak; "
        "significantly worse than best; and not significantly better or worse than strong and alike"
    )
    assert (
        "Against strong, the best of the others, its mean is better on truth 1, and worse on truth 0."
        in opening({name: errors[name] for name in ("Mine", "strong")}, truths=2)
    )


def test_too_few_cells_make_no_claim():
    text = opening({"Mine": [1] * 5, "other": [2] * 5})
    assert "ahead of other; no difference can be significant, since the tests need 6" in text
    assert "significantly" not in text


def test_the_opening_gives_a_coverage_although_it_is_not_ranked():
    made = study({"Mine": [1] * 20, "other": [1] * 20})
    made.measures.append(Quantity("coverage", target=0.95, average="share"))
    for at, cell in enumerate(made.cells):
        cell.runs["Mine"].measures["coverage"] = float(at < 2)
    text = compose_study(results_of(made)).verdict.text
    assert "Its coverage is 0.10 (0.03 to 0.30), and the ideal is 0.95." in text  # Wilson's, for 2 of 20.


def test_a_failure_shows_in_the_opening_the_tables_and_the_figures():
    document = compose_study(results_of(study({"Mine": [1] * 8, "quitter": [0] + [None] * 7})))
    cells = [
        cell.text for each in document.walk() if isinstance(each, Table) for row in each.cells for cell in row
    ]
    assert "quitter did not finish 7 cells, and is ranked last there." in document.verdict.text
    assert {"7 of 8 unfinished", "failed: it raised"} <= set(cells)
    figures = formats.figures(document)
    assert "quitter*" in figures["quality-against-time.svg"]
    assert "quitter (1 of 8 cells)" in figures["error-box-plot.svg"]


def test_a_study_in_which_nobody_finishes_or_that_was_interrupted_is_drawn():
    made = study({"Mine": [None] * 6, "a": [None] * 6, "b": [None] * 6})
    assert "Mine did not finish 6 cells" in formats.html(compose_study(results_of(made)))
    assert compose_study(results_of(replace(made, cells=[]))).verdict.text.startswith("Unfinished")


def test_the_pareto_front_has_what_nothing_faster_equals():
    points = [(1, 0.5), (2, 0.4), (3, 0.9), (3, 0.8), (4, 0.9), (5, 1.0)]
    assert pareto_front(points, lower_is_better=False) == [(1, 0.5), (3, 0.9), (5, 1.0)]
    assert pareto_front(points, lower_is_better=True) == [(1, 0.5), (2, 0.4)]


def test_a_bar_joins_only_the_contenders_within_the_critical_difference():
    made = study({"a": [0, 1] * 10, "b": [1, 0] * 10, "c": [5] * 20})
    lines = critical_differences(ranking(made, ERROR)).axes[0].lines
    assert np.array([each.get_xdata() for each in lines if each.get_linewidth() > 2]).tolist() == [[1.5, 1.5]]


def test_the_opening_says_when_the_mean_contradicts_the_ranks():
    text = opening({"Mine": [1] * 19 + [181], "steady": [2] * 20})
    assert "significantly better than steady" in text
    assert "its mean over all cells, 10, is worse than that of steady (2)." in text
    assert "based on ranks" not in opening({"Mine": [1] * 20, "steady": [2] * 20})


def test_the_opening_says_where_along_an_axis_the_lead_changes_sides():
    made = study({"Mine": [1, 1, 1, 3] * 5, "other": [2] * 20})
    for cell in made.cells[3::4]:
        cell.point = {"rows": 5000}
    assert "better at rows = 100, and worse at rows = 5000." in compose_study(results_of(made)).verdict.text


def test_the_opening_calls_no_failure_slow_and_tells_what_was_not_measured():
    seconds = {"Mine": [1] * 8, "broken": [1] * 8, "empty": [9] * 8}
    text = opening({"Mine": [1] * 8, "broken": [None] * 8, "empty": [np.nan] * 8}, seconds=seconds)
    assert "It is significantly faster than empty." in text
    assert text.endswith("empty has no error in 8 cells, which counts as the worst. The gate was skipped.")


def test_an_axis_or_a_measure_that_is_named_like_a_column_overwrites_none():
    made = study({"Mine": [1, 3]}, measure=replace(ERROR, name="seed"))
    for cell in made.cells:
        cell.point = {"n": 10}
    runs, means = (next(csv.DictReader(each.splitlines())) for each in formats.study_sheets(made).values())
    assert (means["axis n"], means["n"]) == ("10", "2")
    assert (runs["axis n"], runs["seed"], runs["measure seed"]) == ("10", "0", "1")


def means_shown(errors):
    document = compose_study(results_of(study(errors, truths=2)))
    table = next(each for each in document.walk() if isinstance(each, Table) and " ± " in each.caption)
    return [[" ".join(cell.text.split()) for cell in row[1:]] for row in table.cells[:2]]


def test_a_table_has_one_number_of_decimals():
    assert means_shown({"Mine": [4, 10, 6, 30], "same": [17] * 4, "none": [0] * 4}) == [
        ["5.0 ± 1.4", "17.0 ± 0.0", "0.0 ± 0.0"],
        ["20.0 ± 14.1", "17.0 ± 0.0", "0.0 ± 0.0"],
    ]


def test_a_small_mean_is_not_rounded_to_zero():
    shown = means_shown({"Mine": [2e-4] * 4, "one": [40, 40, 60, 60], "two": [30, 30, 70, 70]})
    assert shown[0] == ["0.0002 ± 0", "50 ± 14", "50 ± 28"]
