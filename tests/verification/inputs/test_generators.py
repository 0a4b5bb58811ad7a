"""What the generators give keeps the contracts, and what the plan draws covers them."""

import math
from dataclasses import replace
from random import Random

import networkx as nx
import numpy as np
import pytest

from twinbench.verification import inputs
from twinbench.verification.bayesnet.inputs import families
from twinbench.verification.catalogue import problem_named, problems
from twinbench.verification.gate.plan import Planner, charge, examples
from twinbench.verification.inputs import Inputs, Recipe
from twinbench.verification.inputs.thresholds import whole_number
from twinbench.verification.outliers.inputs import ANY

GENERATORS = {
    "points": ANY,
    "tables": families(),
    "measurements": inputs.measurements(),
    "dags": inputs.dags(),
    "graphs": inputs.graphs(),
}


def planned(generator, budget, constants=()):
    for each in Planner(generator, "0", constants).rounds(budget):
        spent = 0
        while spent < each.budget and (series := next(each.series, None)):
            spent += sum(charge(generator, recipe) for recipe in series)
            yield series


def same(first, second):
    return all(np.array_equal(a, b) for a, b in zip(first, second, strict=True))


def test_points_keep_the_contract():
    for points, n, k in examples(ANY, 600, 20_000):
        assert (points.dtype, points.flags.c_contiguous) == (np.float64, True)
        assert 1 <= k < len(points) >= n >= 1
        gaps = np.diff(np.sort(points, axis=0), axis=0)
        assert np.all((gaps == 0) | (gaps >= 1e-150))
        assert np.ptp(points, axis=0).max() <= 1e150


def test_tables_keep_the_contract():
    for data, states, child, parents in examples(families(), 600, 20_000):
        assert (data.dtype, states.dtype, data.flags.c_contiguous) == (np.int64, np.int64, True)
        assert len(data)
        assert np.all((data >= 0) & (data < states))
        assert states.max() <= 2**20
        assert math.prod(states.tolist()) < 2**900
        assert len({child, *parents} & set(range(len(states)))) == 1 + len(parents)


def test_dags_have_no_cycle():
    for (dag,) in examples(inputs.dags(), 300, 4_000):
        assert (dag.dtype, dag.flags.c_contiguous) == (bool, True)
        assert nx.is_directed_acyclic_graph(nx.DiGraph(dag))


@pytest.mark.parametrize("most", [None, 7])
def test_graphs_are_simple_and_within_their_bounds(most):
    for edges, vertices in examples(inputs.graphs(most, most), 600, 8_000):
        assert (edges.dtype, edges.shape[1], edges.flags.c_contiguous) == (np.int64, 2, True)
        assert np.all((edges >= 0) & (edges < vertices))
        assert np.all(edges[:, 0] != edges[:, 1])
        assert len(np.unique(np.sort(edges), axis=0)) == len(edges)
        assert not most or max(len(edges), vertices) <= most


def test_bounds_that_cross_are_refused():
    with pytest.raises(ValueError, match="must be in increasing order, and be at least 2"):
        inputs.points(rows=1)


@pytest.mark.parametrize("generator", GENERATORS.values(), ids=GENERATORS)
def test_the_recorded_choices_build_the_same_input_without_the_constants(generator):
    for *_, recipe in planned(generator, 1.5e5, constants=(0.3, 37)):
        case, draw = generator.make(recipe)
        assert same(generator.make(replace(recipe, choices=draw.chosen, constants=()))[0], case)


@pytest.mark.parametrize("generator", GENERATORS.values(), ids=GENERATORS)
def test_an_edit_keeps_the_shapes_and_mostly_changes_the_values(generator):
    changed = []
    for recipe, *_ in planned(generator, 1.5e5):
        before, after = (generator.make(replace(recipe, edit=edit))[0] for edit in (0, 1))
        assert [np.shape(each) for each in before] == [np.shape(each) for each in after]
        changed.append(not same(before, after))
    assert np.mean(changed) > 0.4


def test_another_question_keeps_the_table():
    recipes = [
        Recipe(7, {"rows": 30, "columns": 9, "states": 4, "parents": 2}, question=q) for q in range(12)
    ]
    cases = [families().make(recipe)[0] for recipe in recipes]
    assert all(same(case[:2], cases[0][:2]) for case in cases)
    assert len({case[2:] for case in cases}) > 3


def test_sizes_fall_at_and_just_past_a_constant_and_a_power_of_two():
    random = Random(0)
    drawn = {whole_number(random, 1, 10**6, (777,)) for _ in range(3_000)}
    assert drawn >= {1, 776, 777, 778, 2**16, 2**16 + 1, 10**6}


@pytest.mark.parametrize(
    ("problem", "reach"),
    [
        ("top-outliers", {"rows": 10**6, "columns": 2_000, "n": 5_000, "k": 1_025}),
        ("bdeu", {"rows": 10**6, "columns": 257, "states": 2**17, "parents": 129}),
        ("gaussian-bic", {"rows": 10**6, "columns": 513, "parents": 257}),
        ("cpdag", {"variables": 1_025}),
        ("triangle-count", {"edges": 10**6, "degree": 257, "vertices": 2**24}),
    ],
)
def test_the_default_effort_reaches_far_in_every_dimension(problem, reach):
    main = max(
        (each for each in problem_named(problem).properties if each.inputs), key=lambda each: each.budget
    )
    sizes = [series[0].sizes for series in planned(main.inputs, main.budget)]
    assert len(sizes) > 1_500
    assert {name: min(most, max(each[name] for each in sizes)) for name, most in reach.items()} == reach


@pytest.mark.parametrize("problem", problems(), ids=lambda problem: problem.name)
def test_every_generator_of_a_problem_builds_its_inputs(problem):
    for claimed in filter(lambda each: isinstance(each.inputs, Inputs), problem.properties):
        assert len(list(examples(claimed.inputs, 10, 5_000, seed=1))) == 10


@pytest.mark.parametrize(
    ("generator", "least"),
    [
        (inputs.points(rows=(5, 9), columns=(3, 3)), (5, 3)),
        (inputs.measurements(rows=(5, 9), columns=(3, 3)), (5, 3)),
        (inputs.tables(rows=(5, 9), columns=(3, 3)), (5, 3)),
        (inputs.dags(variables=(4, 9)), (4, 4)),
    ],
)
def test_shrinking_cannot_cut_an_input_below_its_lower_bounds(generator, least):
    sizes = {name: min(size.high, 9) for name, size in generator.sizes.items()}
    cuts = tuple((name, 0, 1) for name in sizes for _ in range(9))
    (array, *_), _ = generator.make(Recipe(0, sizes, cuts=cuts))
    assert array.shape == least


@pytest.mark.parametrize(("magnitude", "least", "most"), [((1e-3, 50), 1e-3, 50), (1, 1e-150, 1)])
def test_points_keep_within_a_magnitude_and_stay_varied(magnitude, least, most):
    drawn = [points for (points,) in examples(inputs.points(magnitude=magnitude), 300, 2_000)]
    for points in drawn:
        gaps = np.diff(np.sort(points, axis=0), axis=0)
        assert np.abs(points).max() <= most
        assert np.all((gaps == 0) | (gaps >= least))
    assert np.mean([np.ptp(points, axis=0).any() for points in drawn]) > 0.6


@pytest.mark.parametrize("magnitude", [0, -1, math.inf, math.nan, (1, 1), (0, 1), (10, 1)])
def test_an_impossible_magnitude_is_refused(magnitude):
    with pytest.raises(ValueError, match="the magnitude"):
        inputs.points(magnitude=magnitude)


def test_a_real_number_is_a_float_even_at_a_bound_that_was_written_as_an_integer():
    assert type(inputs.Draw(Recipe(0, {}, choices={})).real("width", 0.5, 1)) is float
