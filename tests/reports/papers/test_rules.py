"""Every rule comes out both ways, on measurements that are made up to meet it or to break it."""

import pytest
from pandas import DataFrame

from twinbench.reports.papers import bayesnet
from twinbench.reports.papers.catalogue import PAPERS
from twinbench.reports.papers.claims import Check, Claim, Finding, Verdict
from twinbench.reports.papers.graphs import bias, queries, recovery, samples
from twinbench.reports.papers.outliers import nodes, seeds, sets, settings, speedup


def searches(data, **changed):
    """The thesis's own figures on one node and on more. The last search has the `changed` ones."""
    sizes = dict(zip(sets.TABLED_NODES, data.solving_sets, strict=True))
    rows = [
        {"set": data.name, "rows": data.shape[0], "columns": data.shape[1], "nodes": count, "outliers": "7 3"}
        | {"solving_set": sizes.get(count, sizes[1]), "iterations": data.iterations["n"][0]}
        | {"distances": 1e9, "pairs": 0.008, "unevenness": 0.005, "requests": 2.0}
        for count in (*sorted({1, 127, 1023, data.sweep_nodes}), 31)
    ]
    return DataFrame([*rows[:-1], rows[-1] | changed])


def sweeps(n=(19, 35, 48), m=(23, 19, 13)):
    """By default, the thesis's iterations on G2d."""
    figures = {"n": n, "k": (21, n[0], 19), "m": m}
    rows = [
        {"set": "G2d", "rows": 1_000_000, "columns": 2} | sets.USUAL | {name: value, "iterations": count}
        for name, values in sets.SWEEPS.items()
        for value, count in zip(values, figures[name], strict=True)
    ]
    return DataFrame(rows).drop_duplicates(["n", "k", "m"])


def times(on_nodes, supervisor):
    rows = {"nodes": [1, 127, 1023], "on_nodes": [100, 1, on_nodes], "supervisor": [0, 0.1, supervisor]}
    return DataFrame(rows | {"set": "G2d", "messages": 0.0, "had_core": 1.0})


def chances(**changed):
    row = {"gadget": "edge", "trials": 10_000, "guarantee": 0.5, "recovered": 0.49}
    return DataFrame([row | {"told which": 0.61, "Fano": 0.6, "told whether": 0.71, "Le Cam": 0.7} | changed])


def recoveries(*needed):
    return DataFrame(
        {"gadget": "edge", "gadgets": [16, 256, 4096, 65_536], "samples": needed, "recovered": 0.7}
    )


def errors(factor):
    return DataFrame({"subject": "star", "samples": [1, 2, 3], "error": [1, factor, factor**2]})


def budgets(pattern, last):
    found = [0.9, last]
    return DataFrame(
        {"subject": "star", "pattern": pattern, "budget": [1, 100], "error": found, "bounded error": found}
    )


def needs(epsilon, *found):
    return DataFrame(
        {"graph": "star", "epsilon": epsilon, "vertices": [10, 40], "samples": [2, 4], "queries": found}
    )


def means(estimator, mean):
    return DataFrame([{"estimator": estimator, "truth": 3, "mean": mean}])


def shortcut(off):
    return DataFrame([{"subject": "regular, edges", "budget": 4, "bias": off, "stderr": 0.01}])


def shds(network, mmhc):
    methods = ["blanket-lm", "mmhc", "grow-shrink", "pc"]
    return DataFrame({"network": network, "method": methods, "shd": [10, mmhc, 40, 30]})


def sizes(ours):
    return DataFrame([{"network": "Mildew", "part": "variables", "ours": ours, "published": 34}])


G3D = searches(sets.G3D)
AS_PRINTED = "triangles, one query, as printed"

CASES = {
    **{
        claim: (searches(data), searches(data).assign(solving_set=lambda rows: 1.3 * rows.solving_set))
        for claim, data in zip(nodes.EXPERIMENT.claims, sets.PUBLISHED, strict=False)
    },
    seeds.the_mean_is_as_published: tuple(
        DataFrame({"nodes": 1, "solving_set": sizes}) for sizes in ([1500, 2500], [1000, 2400])
    ),
    nodes.the_solving_set_is_small: (searches(sets.COVTYPE), searches(sets.G3D, solving_set=30_000)),
    nodes.the_answer_ignores_the_nodes: (
        G3D,
        searches(sets.G3D, outliers="7 4"),
        searches(sets.G3D, iterations=50),
    ),
    nodes.few_pairs_are_computed: (G3D, searches(sets.G3D, pairs=0.011)),
    nodes.distances_vary_slowly: (G3D, searches(sets.G3D, distances=2.1e9)),
    nodes.the_load_is_even: (G3D, searches(sets.G3D, unevenness=0.06)),
    nodes.requests_are_few: (G3D, searches(sets.G3D, requests=2.1)),
    settings.the_iterations_are_as_published: (sweeps(), sweeps(m=(30, 19, 13))),
    settings.iterations_rise_with_n_and_fall_with_m: (
        sweeps(),
        sweeps(n=(19, 35, 35)),
        sweeps(m=(23, 19, 20)),
    ),
    settings.iterations_are_proportional_to_n: (sweeps(n=(19, 95, 190)), sweeps()),
    settings.iterations_are_inverse_to_m: (sweeps(m=(38, 19, 10)), sweeps()),
    speedup.the_speed_up_peaks: (times(0.5, 1), times(0.5, 0.65)),
    speedup.the_supervisor_and_messages_take_over: (times(0.5, 1), times(2, 1)),
    bayesnet.the_networks_are_as_stated: (sizes(34), sizes(35)),
    **{
        claim: (shds(name, 29), shds(name, 30))
        for claim, name in zip(bayesnet.LEARNERS.claims, ("Mildew", "Andes", "Link"), strict=False)
    },
    recovery.the_union_recovers_the_graph: (chances(), chances(recovered=0.47)),
    recovery.fanos_bound_holds: (chances(), chances(Fano=0.58)),
    recovery.le_cams_bound_holds: (chances(), chances(**{"told whether": 0.73})),
    recovery.samples_grow_as_the_logarithm: (
        recoveries(2, 4, 6, 8),
        recoveries(3, 3, 3, 3),
        recoveries(1, 3, 7, 19),
    ),
    samples.error_falls_as_p_to_the_n: (errors(0.5), errors(0.6)),
    queries.queries_bound_the_error_of_edges: (budgets("edge", 0.09), budgets("edge", 0.11)),
    queries.queries_bound_the_error_of_triangles: (budgets("triangle", 0.09), budgets("triangle", 0.11)),
    queries.queries_do_not_grow_with_the_graph: (needs(0.05, 8, 16), needs(0.05, 8, 32)),
    queries.queries_fall_with_samples: (needs(0.01, 64, 16), needs(0.01, 64, 32)),
    bias.the_simple_estimators_are_unbiased: (means("edges, one query", 3), means("edges, one query", 3.001)),
    bias.the_printed_estimator_is_unbiased: (means(AS_PRINTED, 3), means(AS_PRINTED, 2.999)),
    bias.the_shortcut_is_biased: (shortcut(-0.06), shortcut(-0.04)),
    bias.the_shortcut_keeps_the_guarantee: (budgets("edge", 0.09), budgets("edge", 0.11)),
}


def verdict(claim, rows):
    return Finding(claim, list(claim.checks(rows))).verdict


@pytest.mark.parametrize("claim", CASES, ids=lambda claim: claim.statement[:50])
def test_a_rule_comes_out_either_way(claim):
    meeting, *breaking = CASES[claim]
    assert verdict(claim, meeting) is Verdict.HOLDS
    assert {verdict(claim, rows) for rows in breaking} == {Verdict.FAILS}


def test_only_the_lost_figure_has_no_rule():
    claims = {claim for paper in PAPERS.values() for each in paper.experiments for claim in each.claims}
    (lost,) = claims - set(CASES)
    assert verdict(lost, shds("Link", 29)) is Verdict.UNTESTED


def test_published_figures_do_not_apply_to_part_of_a_set():
    claim = nodes.EXPERIMENT.claims[sets.PUBLISHED.index(sets.COVTYPE)]
    half = Finding(claim, claim.checks(searches(sets.COVTYPE).assign(rows=286_048)))
    assert half.verdict is Verdict.UNTESTED
    assert "581,012 rows" in half.evidence


def test_the_sets_that_the_thesis_exempts_break_no_rule():
    assert verdict(nodes.few_pairs_are_computed, searches(sets.POKER, pairs=0.05)) is Verdict.UNTESTED
    assert verdict(nodes.requests_are_few, searches(sets.TWO_MASS, requests=3)) is Verdict.UNTESTED


@pytest.mark.parametrize("claim", speedup.EXPERIMENT.claims)
def test_times_from_a_busy_machine_decide_nothing(claim):
    assert verdict(claim, times(0.5, 1).assign(had_core=[1, 0.9, 1])) is Verdict.UNTESTED


def test_the_checks_that_fail_are_the_evidence():
    checks = [Check("a", True), Check("b", False), Check("c"), Check("d", False)]
    finding = Finding(Claim("", "", lambda rows: checks), checks)
    assert (finding.verdict, finding.evidence) == (Verdict.FAILS, "b; d")
