from types import SimpleNamespace

import pytest

from twinbench.benchmarks import crossovers
from twinbench.benchmarks.crossovers import Crossover, Path, Timing
from twinbench.core.cores import thread_cap
from twinbench.impl.jit import partition
from twinbench.impl.jit.thresholds import overridden


def test_every_declared_path_can_be_forced_and_differs_from_its_alternative():
    for crossover in (each for listed in crossovers.declared().values() for each in listed):
        assert hasattr(crossover.module, crossover.threshold)
        assert list(crossover.values) == sorted(set(crossover.values))
        forced = []
        for path in crossover.below, crossover.above:
            with overridden(crossover.module, **path.constants):
                forced.append(dict(vars(crossover.module)))
        assert forced[0] != forced[1], crossover.threshold


@pytest.fixture
def modelled(monkeypatch):
    """One path takes as many milliseconds as the value, and the other always 8, on a clock of our own."""
    now = [0.0]
    monkeypatch.setattr(crossovers, "time", SimpleNamespace(process_time=lambda: now[0]))

    def prepare(value):
        def call():
            assert thread_cap.get() == 1
            now[0] += (value if partition.GRAIN == 1 else 8) / 1000

        return call

    def declare(*values):
        paths = {"below": Path("linear", GRAIN=1), "above": Path("flat", GRAIN=2)}
        crossover = Crossover(
            partition, "GRAIN", quantity="rows", values=values, prepare=prepare, at=6, **paths
        )
        monkeypatch.setattr(crossovers, "declared", lambda: {"toy": [crossover]})

    return declare


@pytest.mark.parametrize(
    ("values", "outcome"),
    [((1, 4, 64), "cross at 8"), ((1, 4), "do not cross: linear wins"), ((9, 64), "do not cross: flat wins")],
)
def test_the_crossing_is_printed_beside_the_threshold(modelled, capsys, values, outcome):
    modelled(*values)
    crossovers.main(["toy", "GRAIN"])
    assert f"The threshold is at 6. The paths {outcome}." in capsys.readouterr().out


def test_an_unknown_threshold_is_refused_with_the_known_ones(modelled, capsys):
    modelled(1)
    with pytest.raises(SystemExit):
        crossovers.main(["toy", "WHEAT"])
    assert "GRAIN" in capsys.readouterr().err


def test_every_crossing_is_found_also_from_zero():
    timings = [Timing(0, 1, 2), Timing(2, 2, 1), Timing(8, 1, 2)]
    assert crossovers.crossings(timings) == pytest.approx([1, 4])
