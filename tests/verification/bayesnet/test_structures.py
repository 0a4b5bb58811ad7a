from collections import defaultdict

import numpy as np

from twinbench.reference import bayesnet as reference
from twinbench.verification.bayesnet.learner_inputs import INDEPENDENT_GROUPS, THREE_VARIABLES
from twinbench.verification.bayesnet.structures import all_dags, by_labelling, has_member, pattern
from twinbench.verification.gate.plan import examples
from twinbench.verification.inputs import dags


def test_chickerings_labelling_gives_what_meeks_rules_give():
    for (dag,) in examples(dags(30), 300, 5_000):
        assert np.array_equal(by_labelling(dag), reference.cpdag(dag))


def test_the_groups_of_exact_counts_are_exactly_independent():
    for counts, groups in examples(INDEPENDENT_GROUPS, 60, 30_000):
        first, rest = (
            counts.sum(tuple(np.flatnonzero(side)), keepdims=True) for side in (groups > 0, groups == 0)
        )
        assert np.array_equal(counts * counts.sum(), first * rest)


def test_the_ends_of_a_chain_are_independent_given_its_middle_but_for_a_few_rows():
    for counts, _ in examples(THREE_VARIABLES, 60, 30_000):
        due = counts.sum(0, keepdims=True) * counts.sum(2, keepdims=True) / counts.sum((0, 2), keepdims=True)
        assert ((counts - due) ** 2 / due).mean() < 0.1


def test_a_class_has_an_allowed_member_if_one_of_its_dags_is_allowed():
    classes, rng, answers = defaultdict(list), np.random.default_rng(0), set()
    for dag in all_dags(4):
        classes[pattern(dag)].append(dag)
    for members in list(classes.values()) * 3:
        allowed = rng.random((4, 16)) < 0.7

        def is_allowed(child, parents, allowed=allowed):
            return allowed[child, (2**parents).sum()]

        wanted = any(all(is_allowed(v, np.flatnonzero(dag[:, v])) for v in range(4)) for dag in members)
        assert has_member(np.any(members, axis=0), is_allowed) == wanted
        answers.add(wanted)
    assert answers == {True, False}
