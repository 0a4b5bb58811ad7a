from dataclasses import replace

from pandas import DataFrame

from twinbench.core.outliers.generators import normal
from twinbench.reference import outliers as reference
from twinbench.reports.papers.experiment import Request
from twinbench.reports.papers.outliers import seeds, sets


def test_a_seed_draws_the_points_and_the_first_candidates(monkeypatch):
    small = replace(sets.G2D, shape=(1500, 2))
    monkeypatch.setattr(seeds, "G2D", small)
    monkeypatch.setattr(sets, "chosen", lambda request: [small])
    steps = [step for step in seeds.EXPERIMENT.steps(Request()) if step.name.endswith(" 1 node")][:2]
    rows = DataFrame([row for step in steps for row in step.measure()])
    wanted = [
        len(reference.top(normal(1500, seed=seed), method="lazy", seed=seed).solving_set) for seed in (0, 1)
    ]
    (table,) = seeds.EXPERIMENT.exhibits(rows)
    assert table.rows == [["1", "2,391", *(f"{size:,.0f}" for size in (sum(wanted) / 2, *wanted))]]
