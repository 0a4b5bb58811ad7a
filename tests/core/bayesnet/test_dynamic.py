import math
import pickle

import numpy as np
import pandas as pd
import pytest

from twinbench import bayesnet
from twinbench.core.bayesnet.settings import METHODS
from twinbench.reference import bayesnet as reference
from twinbench.verification import inputs
from twinbench.verification.gate.plan import examples

TRANSITION = np.zeros((4, 4), bool)
TRANSITION[0, 2] = TRANSITION[2, 3] = True
GRAPHS = np.zeros((2, 2), bool), TRANSITION


def sticky(twin):
    """The first variable tends to stay as it is, and the second to follow it."""
    first = np.arange(60) // 6 % 2
    return twin.dynamic.fit([pd.DataFrame({"a": first, "b": first ^ (np.arange(60) % 5 == 4)})], GRAPHS)


@pytest.mark.parametrize("method", METHODS)
def test_each_learner_recovers_a_transition(twin, method):
    truth = sticky(twin)
    learned = twin.dynamic.learn(truth.sample(100, 20), method=method, alpha=0.001)
    assert learned[1].arcs == [("a@t-1", "a"), ("a", "b")]
    assert twin.dynamic.shd(learned, (learned[0], truth.transition)) == 0


def test_a_transition_never_spans_two_sequences(twin):
    network = twin.dynamic.fit([[[0], [0]], [[1], [1], [1]], [[0]]], ([[0]], [[0, 1], [0, 0]]), ess=0)
    assert network.initial.model.tables[0] == pytest.approx(np.array([[2 / 3, 1 / 3]]))
    assert network.transition.model.tables[1].tolist() == [[1, 0], [0, 1]]


def test_every_form_of_sequences_scores_the_same(twin):
    frame = sticky(twin).sample(8, 5)
    forms = (
        frame.sample(frac=1, random_state=0),
        [part for _, part in frame.groupby(level=0)],
        frame.to_numpy(int).reshape(8, 5, 2),
    )
    wanted = twin.dynamic.score(frame, GRAPHS)
    assert [twin.dynamic.score(form, GRAPHS) for form in forms] == pytest.approx([wanted] * 3)


def test_kl_adds_up_over_the_steps(twin):
    def coin(*flips):
        return twin.dynamic.fit([[[0], [flip]] for flip in flips], ([[0]], np.zeros((2, 2))), ess=0)

    one_step = math.log(2 / 3) / 2 + math.log(2) / 2
    assert twin.dynamic.kl(coin(0, 1), coin(0, 1, 1, 1), steps=6) == pytest.approx(5 * one_step)


def test_time_directs_arcs_that_data_could_not(twin):
    turned = TRANSITION.copy()
    turned[2, 3], turned[3, 2] = False, True
    assert twin.dynamic.shd(GRAPHS, (GRAPHS[0], turned)) == 1
    assert twin.shd(TRANSITION, turned) == 2


def random_cases():
    """Yield sequences of uneven lengths, and two dynamic graphs whose slices are one of the gate's DAGs."""
    for seed, (dag,) in enumerate(examples(inputs.dags(4), 16, 1_000)):
        random, empty = np.random.default_rng(seed), np.zeros_like(dag)
        sequences = [random.integers(2, size=(steps, len(dag))) for steps in (3, 1, 9, 1, 1, 5)]
        across = random.random(dag.shape) < 0.3
        yield sequences, *((each, np.block([[empty, across], [empty, each]])) for each in (dag, dag.T))


def test_the_twins_agree_on_random_dynamic_networks():
    for sequences, graphs, others in random_cases():
        found = []
        for twin in bayesnet, reference:
            p, q = (twin.dynamic.fit(sequences, each) for each in (graphs, others))
            numbers = twin.dynamic.score(sequences, graphs), twin.dynamic.kl(p, q, 3)
            found.append([*numbers, twin.dynamic.shd(graphs, others), *p.sample(2, 3).to_numpy().flat])
        assert found[0] == pytest.approx(found[1], abs=1e-12)


def test_the_log_likelihood_is_that_of_each_sequence_in_the_unrolled_network(twin):
    for sequences, graphs, _ in random_cases():
        network, total = twin.dynamic.fit(sequences, graphs, ess=0), 0.0
        for sequence in sequences:
            model, row = network.unroll(len(sequence)).model, sequence.ravel()
            for child, parents in enumerate(model.parents):
                total += math.log(model.factor(child)[*row[[*parents, child]]])
        assert twin.dynamic.score(sequences, graphs, kind="loglik") == pytest.approx(total)


def test_a_dynamic_network_can_be_pickled(twin):
    network = sticky(twin)
    assert pickle.loads(pickle.dumps(network)).sample(2, 4).equals(network.sample(2, 4))


def test_constraints_hold_in_both_graphs_and_none_runs_back_in_time():
    frame = sticky(bayesnet).sample(30, 5)
    initial, transition = bayesnet.dynamic.learn(frame, required=[("b", "a")], forbidden=[("a@t-1", "a")])
    assert ("b", "a") in set(initial.arcs) & set(transition.arcs)
    assert ("a@t-1", "a") not in transition.arcs
    with pytest.raises(ValueError, match="back in time"):
        bayesnet.dynamic.learn(frame, required=[("a", "b@t-1")])
    with pytest.raises(ValueError, match="back in time"):
        bayesnet.dynamic.score(frame, (GRAPHS[0], TRANSITION.T))
    with pytest.raises(ValueError, match="no sequence has a second row"):
        bayesnet.dynamic.learn([[[0]], [[1]]])


def indexed(steps):
    """Two sequences that count from 0 to 11, with their rows interleaved."""
    index = pd.MultiIndex.from_product([steps, ["u", "v"]]).swaplevel()
    return pd.DataFrame({"count": np.arange(12).repeat(2)}, index)


def transitions(frame):
    network = bayesnet.dynamic.fit(frame, ([[0]], [[0, 1], [0, 0]]), ess=0)
    counts = network.initial.labels[0]
    return [(counts[a], counts[b]) for a, b in np.argwhere(network.transition.model.tables[1] == 1)]


NAMED_STEPS = [f"t{step}" for step in range(1, 13)]
EVEN_STEPS = {
    "integers": range(12),
    "every fifth year": range(1970, 2030, 5),
    "fractions": np.arange(12) / 10,
    "months": pd.date_range("2024-01-01", periods=12, freq="MS"),
    "days around a change of the clocks": pd.date_range("2024-03-25", periods=12, tz="Europe/Rome"),
    "dates": pd.date_range("2024-01-01", periods=12).date,
    "ISO dates as text": pd.date_range("2024-01-25", periods=12).strftime("%Y-%m-%d"),
    "periods": pd.period_range("2024Q1", periods=12, freq="Q"),
    "ordered categories": pd.Categorical(NAMED_STEPS, NAMED_STEPS, ordered=True),
}


@pytest.mark.parametrize(
    "steps",
    [NAMED_STEPS, [f"t{step}" for step in range(-12, 0)], pd.Categorical(NAMED_STEPS), list("qwertyuiopas")],
)
def test_steps_that_are_text_keep_the_order_given(steps):
    assert transitions(indexed(steps)) == [(count, count + 1) for count in range(11)]


@pytest.mark.parametrize("steps", [NAMED_STEPS, list("qwertyuiopas")])
def test_text_steps_that_are_out_of_order_are_refused(steps):
    frame = indexed(steps)
    for rows in frame.sample(frac=1, random_state=0), frame.iloc[[*range(0, 24, 2), *range(23, 0, -2)]]:
        with pytest.raises(ValueError, match=r"has the step .* before .* ordered Categorical"):
            transitions(rows)
    with pytest.raises(ValueError, match="t12 before t11, against their numbers"):
        transitions(indexed(NAMED_STEPS[::-1]))


@pytest.mark.parametrize("steps", EVEN_STEPS)
def test_a_transition_never_spans_a_gap(steps):
    frame = indexed(EVEN_STEPS[steps]).sample(frac=1, random_state=0)
    assert transitions(frame) == [(count, count + 1) for count in range(11)]
    assert transitions(frame[frame["count"] != 4]) == [(n, n + 1) for n in range(11) if n not in (3, 4)]


def test_steps_that_are_a_word_and_a_number_have_gaps():
    steps = [f"wave {step}" for step in range(13) if step != 9]
    assert transitions(indexed(steps)) == [(count, count + 1) for count in range(11) if count != 8]


def test_the_times_of_events_have_no_gaps():
    times = pd.to_datetime(np.arange(12) ** 2, unit="s")
    assert transitions(indexed(times)) == [(count, count + 1) for count in range(11)]


def test_a_step_may_not_be_repeated_or_missing():
    with pytest.raises(ValueError, match="the sequence u has the step 3 twice"):
        transitions(indexed([*range(11), 3]))
    with pytest.raises(ValueError, match="missing value"):
        transitions(indexed([*range(11), None]))
