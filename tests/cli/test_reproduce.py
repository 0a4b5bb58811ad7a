import json

import numpy as np
import pytest

from twinbench.cli.main import main
from twinbench.reports.papers import catalogue
from twinbench.reports.papers.claims import Check, Claim
from twinbench.reports.papers.experiment import Experiment, Paper, Step
from twinbench.reports.papers.outliers import sets


class Toy:
    """A paper whose steps measure 1, 2 and 3."""

    def __init__(self):
        self.taken, self.stops_at = [], None

    def steps(self, request):
        return [Step(f"step {value}", lambda value=value: self.measure(value)) for value in (1, 2, 3)]

    def measure(self, value):
        if value == self.stops_at:
            raise KeyboardInterrupt
        self.taken.append(value)
        return [{"value": value}]

    def paper(self):
        def below(limit):
            return Claim(
                f"All are <{limit}>",
                "each is",
                lambda rows: [Check(f"got {each}", each < limit) for each in rows.value],
            )

        return Paper(
            "A toy.",
            [
                Experiment("Counting", "", self.steps, [below(4), below(3)], lambda rows: []),
                Experiment(
                    "Lacking", "", self.steps, [below(9)], lambda rows: [], packages=["no_such_package"]
                ),
            ],
        )


@pytest.fixture
def toy(monkeypatch):
    toy = Toy()
    monkeypatch.setitem(catalogue.PAPERS, "graphs", toy.paper())
    return toy


def test_each_claim_gets_a_verdict_from_the_stored_measurements(toy, ask, tmp_path):
    answer = ask("reproduce", "graphs", "--out", tmp_path)
    assert [(each["verdict"], each["evidence"]) for each in answer["claims"]] == [
        ("holds", "got 1; got 2; got 3"),
        ("does not hold", "got 3"),
        ("cannot be tested", "it needs no_such_package"),
    ]
    stored = json.loads((tmp_path / "results.json").read_text())
    assert stored["readings"]["Counting: step 2"] == [{"value": 2}]
    assert stored["versions"]["numpy"] == np.__version__
    page = (tmp_path / "report.html").read_text()
    assert "1 claim holds, 1 does not, and 1 cannot be tested." in page
    assert "All are &lt;3&gt;" in page


def test_people_get_progress_and_a_table(toy, tmp_path, capsys):
    assert main(["reproduce", "graphs", "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr()
    assert "[1/3] Counting: step 2" in printed.err
    assert "All are <3> does not hold each is got 3" in " ".join(printed.out.split())


def test_report_draws_a_stored_run_in_other_formats(toy, ask, tmp_path):
    ask("reproduce", "graphs", "--out", tmp_path)
    ask("report", tmp_path, "--format", "markdown", "latex", "--out", tmp_path)
    assert "| **does not hold** | each is | got 3 |" in (tmp_path / "report.md").read_text()
    assert r"& does not hold & each is & got 3 \\" in (tmp_path / "tables.tex").read_text()


def test_a_new_run_keeps_the_earlier_files(toy, ask, tmp_path):
    ask("reproduce", "graphs", "--out", tmp_path)
    before = {name: (tmp_path / name).read_bytes() for name in ("results.json", "report.html")}
    ask("reproduce", "graphs", "--full", "--out", tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.glob("earlier/*/*")} == before


def test_an_interrupted_run_resumes_where_it_stopped(toy, ask, tmp_path):
    toy.stops_at = 3
    assert main(["reproduce", "graphs", "--out", str(tmp_path)]) == 130
    toy.stops_at = None
    assert ask("reproduce", "graphs", "--resume", "--out", tmp_path)["claims"][1]["evidence"] == "got 3"
    assert toy.taken == [1, 2, 3]


def test_a_user_s_file_is_searched_but_not_held_to_the_figures_of_other_data(monkeypatch, ask, tmp_path):
    monkeypatch.setattr(sets, "QUICK", ())
    monkeypatch.setattr(sets.DataSet, "nodes", lambda self, request: [1, 127])
    points, file = np.random.default_rng(0).standard_t(2, (1100, 4)), tmp_path / "sky.npy"
    np.save(file, points)
    command = "reproduce", "outliers", "--2mass", file, "--out", tmp_path
    claims = {each["claim"].split(" has ")[0]: each for each in ask(*command)["claims"]}
    assert "1,623,376 rows" in claims["2Mass"]["evidence"]
    assert claims["Covtype"]["evidence"] == "it needs --covtype FILE"
    assert claims["2Mass"]["verdict"] == claims["Covtype"]["verdict"] == "cannot be tested"
    assert "1,100 × 3" in (tmp_path / "report.html").read_text()

    np.save(file, 2 * points)
    assert "cannot resume" in ask(*command, "--resume", status=2)["error"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["trees"], "outliers, bayesnet, graphs"),
        (["graphs", "--covtype", "few.npy"], "is for the family outliers"),
        (["--covtype", "absent.csv"], "absent.csv"),
        (["--covtype", "few.npy"], "Covtype needs 10 columns"),
        (["--2mass", "few.npy"], "has 20 rows"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(monkeypatch, ask, tmp_path, words, cause):
    monkeypatch.chdir(tmp_path)
    np.save("few.npy", np.random.default_rng(0).random((20, 3)))
    assert cause in ask("reproduce", *words, "--out", "out", status=2)["error"]
    assert not (tmp_path / "out").exists()
