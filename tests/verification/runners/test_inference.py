from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from twinbench.suite import Problem, inputs
from twinbench.verification.candidate import contract_of
from twinbench.verification.runners import c_signature
from twinbench.verification.runners.forms import Kind, Slot, TooLarge, Unfit

LISTS = st.tuples(st.lists(st.integers(0, 9)))


def contract(reference, generator=LISTS):
    return contract_of(next(Problem("own", reference=reference, inputs=generator).parts("suite")))


@pytest.mark.parametrize(
    ("reference", "generator", "prototype"),
    [
        (
            lambda edges, vertices: np.zeros(vertices, np.int32),
            inputs.graphs(),
            "const int64_t *edges, int64_t edges_rows, int64_t edges_columns, int64_t vertices, "
            "int64_t *(*new_answer)(int64_t length)",
        ),
        (
            lambda values: (sum(each / 2 for each in values), not values),
            LISTS,
            "const int64_t *values, int64_t values_length, double *answer_0, bool *answer_1",
        ),
        (
            lambda word, f: f(len(word)),
            st.tuples(st.text(), st.just(lambda x: x / 2)),
            "const char *word, int64_t word_length, double (*f)(int64_t x), double *answer",
        ),
    ],
)
def test_a_signature_follows_from_small_inputs_and_the_references_answers(reference, generator, prototype):
    found = contract(reference, generator)
    parameters = [*c_signature.inputs(found), *c_signature.outputs(found)]
    assert c_signature.prototype("f", parameters) == f"int f({prototype})"


@pytest.mark.parametrize(
    "reference",
    [
        lambda values: set(values),
        lambda values: set(enumerate(values)),
        lambda values: {value: value / 2 for value in values},
        lambda values: {"most": max(values, default=0), "all of them": tuple(values)},
        lambda values: [list(range(value)) for value in values],
        lambda values: [set(range(value)) for value in values],
        lambda values: {value: list(range(value)) for value in values},
        lambda values: "é" * len(values),
    ],
)
def test_an_answer_comes_back_from_its_slots_as_it_was(reference):
    outputs = contract(reference).outputs
    for values in [], [3, 0, 2]:
        assert outputs.values(outputs.arrays(reference(values))) == [reference(values)]


@pytest.mark.parametrize(
    "reference", [lambda values: values or None, lambda values: Path(), lambda values: 1j]
)
def test_other_answers_are_refused_for_other_languages(reference):
    with pytest.raises(ValueError, match="in Python only, because the answer"):
        contract(reference)


def test_no_number_is_rounded_to_fit_and_no_set_hides_a_repeat():
    whole = Slot("count", Kind.INT, 0)
    assert whole.fitted(np.array([2.0**52 + 1])) == 2**52 + 1
    for value in 2**63, 2**70, 2.0**53, np.inf:
        with pytest.raises(TooLarge):
            whole.fitted(value)
    for value in 0.5, np.nan, "1":
        with pytest.raises(Unfit):
            whole.fitted(value)
    with pytest.raises(Unfit, match="twice"):
        contract(lambda values: set(values)).outputs.values([np.array([1, 1])])
