"""The inputs and measures of our families' studies."""

import numpy as np
import pytest

from twinbench.benchmarks.studies import grid
from twinbench.benchmarks.studies.declaring import study_of
from twinbench.reference import bayesnet, graphs
from twinbench.verification.expect import Mismatch


def test_no_two_cells_share_a_seed_and_the_truth_follows_the_shuffled_columns():
    study, benchmark = study_of("structure-learner")
    network = bayesnet.random_network(8, seed=1)
    places = grid.places(
        study, [grid.Truth("a", network), grid.Truth("b", network)], {"rows": [50, 4000]}, [0, 1, 1]
    )
    assert len({each.cell_seed for each in places}) == len(places) == 8
    task = places[-1].task(study)
    assert (task.case[0].shape, task.held_out.shape) == ((4000, 8), (5000, 8))
    assert (task.truth != network.adjacency).any()
    true, unshuffled = map(benchmark.judge_for(task), (task.truth, network.adjacency))
    assert (true["SHD"], true["skeleton F1"]) == (0, 1)
    assert true["held-out log-likelihood"] > unshuffled["held-out log-likelihood"]
    with pytest.raises(Mismatch, match="cycle"):
        benchmark.judge_for(task)(np.roll(np.eye(8, dtype=bool), 1, axis=0))


def test_the_held_out_rows_of_a_table_are_none_that_a_learner_sees(tmp_path):
    import pandas as pd

    study, _ = study_of("structure-learner")
    (tmp_path / "arcs.csv").write_text("from,to\nid,half\n")
    frame = pd.DataFrame({"id": range(50), "half": [0, 1] * 25}).astype("category")
    table = study.from_data(frame, truth=str(tmp_path / "arcs.csv"))
    places = grid.places(study, [grid.Truth("table", table, from_file=True)], {}, range(4))
    assert len({each.cell(study, str(each.seed)).unit for each in places}) == 1
    for task in (each.task(study) for each in places):
        ids = task.case[1].argmax()
        assert (len(task.case[0]), sorted([*task.case[0][:, ids], *task.held_out[:, ids]])) == (
            40,
            [*range(50)],
        )
        assert task.truth[ids, 1 - ids]
    with pytest.raises(ValueError, match="has 40 beside the held-out"):
        study.make(table, 0, rows=41)


def test_an_estimate_is_measured_against_the_true_count_and_held_to_its_budget():
    study, benchmark = study_of("triangle-query-estimator")
    task, accept = study.make(study.load("windmill-300"), 0, p=0.5, budget=1), benchmark.problem.accept
    judge = benchmark.judge_for(task)
    assert judge(accept(270, *task.case)) == pytest.approx({"relative RMSE": 0.1, "relative bias": -0.1})
    found = [judge(accept((270, 240, high), *task.case)) for high in (299, 300)]
    assert ([each["coverage"] for each in found], found[1]["relative width"]) == ([0, 1], 0.2)
    assert graphs.count(task.case[0]) < 300
    task.case[2](0), task.case[2](1)
    with pytest.raises(Mismatch, match="2 vertices on a budget of 1"):
        accept(270, *task.case)


def test_a_loose_search_loses_recall_and_a_tight_one_none():
    study, benchmark = study_of("top-outliers")
    task, loose = study.make(study.load("normal:8"), 0, rows=400, n=40, k=5), study.contenders[0]
    judge = benchmark.judge_for(task)
    exact, rough = (
        judge(benchmark.problem.accept(loose.solve(*task.case, eps=eps), *task.case)) for eps in (0, 50)
    )
    assert rough["recall"] < exact["recall"] == 1
