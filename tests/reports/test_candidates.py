"""Reports of runs that have a user's candidate."""

from dataclasses import replace

from tests.runs import run
from twinbench.benchmarks.history.changes import Goal
from twinbench.benchmarks.results import Status, Timing
from twinbench.reports import formats
from twinbench.reports.compose import compose
from twinbench.reports.document import Charts, Table
from twinbench.reports.latex import latex
from twinbench.reports.summary import cautions, headlines
from twinbench.verification.problem import Role


def with_candidate(seconds, day=1, name="Mine", **options):
    results = run(started=f"2027-01-0{day}T00:00:00+00:00")
    times = [seconds, 1.01 * seconds, 0.99 * seconds]
    results.comparisons[0].timings.append(Timing(name, Role.CANDIDATE, seconds=times, **options))
    return replace(results, project_commit=f"{day}" * 40)


def table(document, words):
    return next(each for each in document.walk() if isinstance(each, Table) and words in each.caption)


def test_the_candidate_leads_under_its_own_name():
    document = compose([with_candidate(0.11)])
    assert [each[:2] for each in document.headlines] == [
        ("Mine on adding", "2×"),
        ("Our tuned implementation on adding", "20×"),
    ]
    assert [row[1].text for row in table(document, "speed-ups over").cells] == ["Mine", "ours", "peer"]
    assert (
        next(each for each in document.walk() if isinstance(each, Charts))
        .charts[0]
        .caption.startswith("Mine")
    )


def test_the_tuned_twin_can_be_left_out():
    document = compose([with_candidate(0.11).without_tuned()])
    assert [each.subject for each in document.headlines] == ["Mine on adding"]
    assert "& 11 ms" not in latex(document)


def test_without_a_peer_the_candidate_is_set_against_the_reference():
    results = with_candidate(0.11)
    results.comparisons[0].timings[1].role = Role.REFERENCE
    assert headlines(results)[0][1:] == ("2×", "as fast as the reference on ours")


def test_a_speed_up_does_not_hide_a_worse_or_wrong_answer():
    results = with_candidate(0.11, quality={"ours": 46.0})
    results.comparisons[0].goals = {"ours": Goal("lower", 0.1)}
    document = compose([results])
    mine, tuned = document.headlines
    assert mine[1:] == ("worse ours", "(ours 46 against 2), at 2× the speed of the fastest peer on ours")
    assert tuned[1:] == ("20×", "as fast as the fastest peer on ours, with ours 1 against 2")
    speed_ups = [row[3].text for row in table(document, "speed-ups over").cells]
    assert speed_ups == ["2×, ours 46 against 2", "20×, ours 1 against 2", "1×, ours 2"]
    assert "ours 46 against 2" in next(iter(formats.figures(document).values()))
    assert headlines(with_candidate(0.11, status=Status.FAILED))[0].figure == "wrong"


def test_a_better_first_measure_is_not_called_worse_for_another():
    results = with_candidate(0.11, quality={"ours": 1.0, "fit": 1.0})
    results.comparisons[0].timings[1].quality["fit"] = 5.0
    results.comparisons[0].goals = {"ours": Goal("lower", 0.1), "fit": Goal("higher", 0.1)}
    assert headlines(results)[0].figure == "2×"
    assert headlines(results)[0].meaning.endswith("with ours 1 against 2, fit 1 against 5")
    results.comparisons[0].timings[-1].quality["ours"] = 2.0
    assert headlines(results)[0].figure == "worse fit"


def test_the_main_table_has_every_peer():
    results = with_candidate(0.11)
    results.comparisons[0].timings += [
        Timing("late", Role.PEER, status=Status.OUT_OF_TIME, note="5 s"),
        Timing("slow", Role.PEER, seconds=[0.88]),
    ]
    rows = [[cell.text for cell in row[1:4]] for row in table(compose([results]), "speed-ups over").cells]
    assert rows[-2:] == [["slow", "880 ms", "0.25×"], ["late", "out of time: 5 s", ""]]


def test_three_seeds_of_one_workload_are_one_workload():
    results = with_candidate(0.11)
    results.comparisons = [replace(results.comparisons[0], seed=seed) for seed in range(3)]
    assert "on 1 large workload at 3 seeds (geometric mean" in headlines(results)[0].meaning


def test_a_history_has_the_candidates_time_in_every_run_and_names_a_regression():
    runs = [with_candidate(0.1, 1, "v1/a.py:f"), with_candidate(0.2, 2), with_candidate(0.8, 3)]
    document = compose(runs)
    rows = [[cell.text for cell in row[2:]] for row in table(document, "in each run").cells]
    assert rows == [["1: 1111111", "100 ms"], ["2: 2222222", "200 ms"], ["3: 3333333", "800 ms"]]
    (chart,) = next(each for each in document.walk() if isinstance(each, Charts)).charts
    assert list(chart.figure.axes[0].lines[0].get_ydata()) == [0.1, 0.2, 0.8]
    assert document.verdict.text.startswith("Failed: Mine is slower on ours (4 times as long)")


def test_a_history_of_our_twins_stands_under_our_commits():
    runs = [replace(run(), project_commit="1" * 40), run(started="2027-02-01T00:00:00+00:00")]
    assert [row[0].text for row in table(compose(runs), "The runs").cells] == ["1: c0ffee", "2: c0ffee"]


def test_a_busy_machine_is_named_and_one_disturbance_is_not():
    results = run()
    results.comparisons[0].on_core = [1.0, 0.3, 0.99]
    assert not cautions(results)
    results.comparisons[0].on_core = [0.5, 0.4, 1.0]
    assert "The machine was busy" in formats.markdown(compose([results]))
    assert latex(compose([results])).count("The machine was busy") >= 2  # The speed-ups, and all the times.


def test_a_peers_caveat_stands_beside_every_ratio():
    results = with_candidate(0.11)
    results.comparisons[0].timings[1].caveat = "has no limit"
    document = compose([results])
    assert [each.meaning.endswith("; peer has no limit") for each in document.headlines] == [True, True]
    assert table(document, "speed-ups over").cells[-1][1].text == "peer (has no limit)"


def test_a_long_history_keeps_every_table_but_draws_no_more_figures(monkeypatch):
    def parts(runs):
        document = compose([run(started=f"2027-01-{day + 1:02}T00:00:00+00:00") for day in range(runs)])
        blocks = list(document.walk())
        charts = sum(len(each.charts) for each in blocks if isinstance(each, Charts))
        return (
            document,
            charts,
            sum(isinstance(each, Table) and "speed-ups" in each.caption for each in blocks),
        )

    monkeypatch.setattr("twinbench.reports.style.canvas", None)  # Markdown must draw nothing.
    (_, few, _), (document, many, tables) = parts(5), parts(30)
    assert (many, tables) == (few, 30)
    assert "2027-01-01" in formats.markdown(document)
