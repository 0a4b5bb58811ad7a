"""The experiments' steps on small inputs, against values that come by other routes."""

import math
from dataclasses import replace
from importlib.util import find_spec
from itertools import product

import numpy as np
import pytest
from pandas import DataFrame

from twinbench.core.outliers.generators import normal, poker
from twinbench.reference import outliers as reference
from twinbench.reports.document import Table
from twinbench.reports.papers import bayesnet
from twinbench.reports.papers.experiment import Request
from twinbench.reports.papers.graphs import bias, queries, recovery, samples
from twinbench.reports.papers.outliers import sets, settings, speedup, squared
from twinbench.reports.papers.outliers.searches import search

SMALL = replace(sets.G2D, make=lambda: normal(1200), sweep_nodes=3)


def measured(experiment, *names):
    """The rows of the steps so named, or of all steps. Their tables must be whole."""
    steps = [step for step in experiment.steps(Request()) if not names or step.name in names]
    rows = DataFrame([row for step in steps for row in step.measure()])
    for block in experiment.exhibits(rows):
        assert not isinstance(block, Table) or {len(row) for row in block.rows} <= {len(block.header)}
    return rows


def test_a_search_reports_the_reference_s_solving_set():
    (row,) = search(SMALL, Request(), 3, n=4, k=5)
    wanted = reference.top(normal(1200), 4, 5, method="lazy", nodes=3)
    assert row["outliers"].split() == list(map(str, wanted.rows))
    assert (row["solving_set"], row["iterations"]) == (len(wanted.solving_set), wanted.stats.iterations)
    assert row["pairs"] == row["distances"] / math.comb(1200, 2)


def test_the_sweeps_change_one_setting_at_a_time(monkeypatch):
    monkeypatch.setattr(sets, "QUICK", (SMALL,))
    monkeypatch.setattr(sets, "SETS", {"G2d": SMALL})
    assert set(measured(settings.EXPERIMENT)[["n", "k", "m"]].itertuples(index=False, name=None)) == {
        *((n, 50, 100) for n in (10, 50, 100)),
        *((10, k, 100) for k in (25, 75)),
        *((10, 50, m) for m in (50, 200)),
    }


def test_the_rounds_for_squared_distances_are_the_reference_s_at_the_first_power():
    points = poker(600)
    wanted = len(reference.top(points, 3, 5, method="solving-set", m=10).solving_set)
    assert squared.solving_set_size(points, 1, n=3, k=5, m=10) == wanted


def test_the_modelled_messages_grow_with_the_nodes(monkeypatch):
    monkeypatch.setattr(sets, "QUICK", (SMALL,))
    monkeypatch.setattr(speedup, "_QUICK_NODES", (1, 4, 16))
    rows = measured(speedup.EXPERIMENT)
    assert rows.nodes.tolist() == [1, 4, 16]
    assert (rows.messages.diff().dropna() > 0).all()


def test_without_mpi_no_time_is_modelled(monkeypatch):
    def refuse():
        raise OSError("no launcher")

    monkeypatch.setattr(speedup, "local_link", refuse)
    assert [list(step.measure()) for step in speedup.EXPERIMENT.steps(Request())] == [[]]


def test_the_bounds_are_their_definitions():
    """Each is summed over every set of gadgets that a union can lack."""
    gadgets, vanishes = 6, 0.7
    information = divergence = 0.0
    for lacking in filter(any, product((0, 1), repeat=gadgets)):
        count = sum(lacking)
        if_first = vanishes ** (count - 1) * (1 - vanishes) ** (gadgets - count)
        if_some, if_none = count / gadgets * if_first, vanishes * if_first
        information += if_some * math.log(if_first / if_some)
        divergence += if_some * math.log(if_some / if_none)
    assert recovery.fano(gadgets, vanishes) == pytest.approx((information + math.log(2)) / math.log(gadgets))
    assert recovery.le_cam(gadgets, vanishes) == pytest.approx((1 + math.sqrt(divergence / 2)) / 2)


@pytest.mark.parametrize(("gadget", "size"), [("edge", 2), ("triangle", 3)])
def test_the_chances_of_recovery_match_their_closed_forms(monkeypatch, gadget, size):
    monkeypatch.setattr(recovery, "_SHOWN", 16)
    monkeypatch.setattr(recovery, "_SAMPLES", range(1, 4))
    rows = measured(recovery.EXPERIMENT, f"16 {gadget}s")
    p = 0.5**rows.samples
    whole, vanishes = 1 - p**2 if gadget == "edge" else (1 - p) ** 2 * (1 + 2 * p), p**size
    noise = 2.5 / np.sqrt(rows.trials[0])
    np.testing.assert_allclose(rows.recovered, whole**15, atol=noise)
    np.testing.assert_allclose(rows["told which"], (1 - (1 - vanishes) ** 16) / (16 * vanishes), atol=noise)
    # From three samples on, any lacking gadget is the sign that the truth lacks one.
    assert rows["told whether"].iloc[-1] == pytest.approx((1 + (1 - vanishes.iloc[-1]) ** 16) / 2, abs=noise)


def test_the_error_on_a_star_is_that_of_its_hub():
    rows = measured(samples.EXPERIMENT, "star, edges")[:3]
    p = 0.5**rows.samples
    np.testing.assert_allclose(rows.error, np.sqrt(p**3 * (1 - p)) / (1 - p**2), rtol=0.05)


def test_one_query_counts_a_star():
    assert measured(queries.ERROR, "star, edges").error.max() < 1e-12
    assert measured(queries.NEEDED, "star of 1,000 vertices").queries.tolist() == [1]


def test_the_exact_mean_of_the_plain_estimator_is_the_count():
    assert measured(bias.MEANS, "edges, no queries")["mean"].tolist() == pytest.approx([7])


def test_the_shortcut_undercounts_a_regular_graph(monkeypatch):
    monkeypatch.setattr(bias, "BUDGETS", [64])
    (row,) = measured(bias.SHORTCUT, "regular, edges").itertuples()
    assert row.bias < -2 * row.stderr


@pytest.mark.skipif(not find_spec("pgmpy"), reason="the networks come with pgmpy")
def test_alarm_has_the_paper_s_size_and_can_be_learned():
    assert measured(bayesnet.NETWORKS, "Alarm").ours.tolist() == [37, 46, 509]
    rows = measured(bayesnet.LEARNERS, "Alarm, 5,000 rows")
    assert rows.method.tolist() == ["blanket-lm", "mmhc", "grow-shrink", "pc"]
    assert rows.shd.min() < rows.arcs.min() == 46
