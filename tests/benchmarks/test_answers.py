from dataclasses import replace

import numpy as np
import pytest

from tests.runs import run
from twinbench.benchmarks import store
from twinbench.benchmarks.answers import answers
from twinbench.cli.documents import document_of
from twinbench.reference import outliers
from twinbench.reports import formats


@pytest.fixture(scope="module")
def found():
    return answers()


def test_the_stored_numbers_are_right_answers(found):
    assert found.outliers == outliers.top(np.column_stack([found.x, found.y]), 5, 5).rows.tolist()
    assert set(found.outliers) < set(found.solving_set)
    for quantiles in found.estimates.values():
        assert np.mean(quantiles) == pytest.approx(found.triangles, rel=0.1)


def test_stored_answers_are_drawn(found, tmp_path):
    store.save(replace(run(), comparisons=[], answers=found), tmp_path)
    points, network, spread = formats.figures(document_of([store.load(tmp_path)])).values()
    assert f"solving set ({len(found.solving_set)})" in points
    assert all(f">{name}<" in network for name in found.variables)
    assert f"the truth: {found.triangles:,}" in spread
