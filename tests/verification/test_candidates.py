"""A quick part of ``make measure-gate``, which takes every kept candidate through the gate at effort 1."""

from collections import defaultdict

import pytest

from tests.verification.kept import kept
from twinbench.verification.candidate import candidate
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, verify

RIGHT = [each for each in kept() if each.is_right]
BY_NAME = {str(each): each for each in kept()}
QUICKLY_CAUGHT = (
    "fifth/bds:wrong_parents_stop_early",
    "fifth/cpdag:wrong_rule_three_tries_neighbours_only",
    "fifth/distributed_solving_set:wrong_nodes_send_a_quota",
    "fifth/edge_estimator:wrong_small_p_is_ignored",
    "fifth/edge_query_estimator:wrong_equal_samples_are_trusted",
    "fifth/equivalent_score:wrong_sparse_path_counts_seen",
    "fifth/g2_test:wrong_margins_in_32_bits",
    "fifth/k2:wrong_sixteen_bit_child",
    "fifth/solving_set:wrong_slack_in_pruning",
    "fifth/structure_learner:wrong_long_tables_are_thinned",
    "fifth/structure_learner:wrong_wide_tables_are_screened",
    "fifth/top_outliers:wrong_gram_matrix_for_wide_rows",
    "fifth/triangle_simulation:wrong_byte_draws_on_large_graphs",
    "sixth/4_clique_count:wrong_byte_support_pruning",
    "sixth/bdeu:wrong_wrapping_keys",
    "sixth/square_count:wrong_forest_shortcut",
    "sixth/triangle_count:wrong_narrow_edge_keys",
    "sixth/triangle_estimator:wrong_complete_sample_shortcut",
    "sixth/triangle_query_estimator:wrong_whole_batches_of_queries",
    "seventh/gaussian_bic:wrong_screens_parents",
    "seventh/gaussian_structure_learner:wrong_near_copies",
    "eighth/fisher_z_test:wrong_cuts_small_eigenvalues",
)


@pytest.fixture(scope="module")
def children():
    """One for each set of candidates, since the sets have modules of the same names."""
    children = defaultdict(Child)
    yield children
    for child in children.values():
        child.end()


def verdict_on(written, children, **terms):
    terms = Terms(explain=False, **terms)
    return verify(written.problem, candidate(written.name), terms, children[written.file.parent])


@pytest.mark.parametrize("written", RIGHT[::5], ids=str)
def test_a_right_candidate_passes(written, children):
    verdict = verdict_on(written, children, effort=0.01, large_seconds=0.5)
    assert verdict.passed, [check.explanation for check in verdict.failed]


@pytest.mark.parametrize("written", [BY_NAME[name] for name in QUICKLY_CAUGHT], ids=str)
def test_a_wrong_candidate_fails(written, children):
    assert verdict_on(written, children, large_seconds=10).failed
