import numpy as np
import pytest
from scipy import sparse

from twinbench import graphs

TRIANGLE = [(0, 1), (1, 2), (0, 2)]
PATH = [(0, 1), (1, 2)]


def honest(v):
    return [w for w in range(3) if w != v]


@pytest.mark.parametrize("function", [graphs.hide, graphs.variance, graphs.simulate, graphs.estimate])
@pytest.mark.parametrize(
    ("p", "error", "words"),
    [
        (1, ValueError, "p, the chance .* below 1"),
        (-0.1, ValueError, "at least 0"),
        (np.nan, ValueError, "p must be finite, not NaN"),
        (np.inf, ValueError, "p must be finite"),
        ("0.5", TypeError, "p must be a real number"),
        ([0.5, 0.5], ValueError, "p has no value for vertex 2"),
        ({0: 0.5, 2: 0.5}, ValueError, "p has no value for vertex 1"),
        ([0.5, np.nan, 0.5], ValueError, "not nan for vertex 1"),
        (["a", "b", "c"], TypeError, "one real number for each vertex"),
    ],
)
def test_an_impossible_p_is_named(function, p, error, words):
    with pytest.raises(error, match=words):
        function(TRIANGLE, p=p)


@pytest.mark.parametrize(
    ("graph", "error", "words"),
    [
        (np.ones((3, 3), int), ValueError, r"shape \[edges, 2\], not \[3, 3\]"),
        (np.array([[0.0, 1.0]]), TypeError, "integers or names, not float64"),
        ([(0, 1), (1, np.nan)], TypeError, "NaN"),
        ([("a", None)], TypeError, "None"),
        ([(1, 2), (2, 3), (3, 1.0)], TypeError, "not floats"),
        ([(0, 1), (1, 2, 3)], ValueError, "must be a pair"),
        ([(0, [1])], TypeError, "hashable"),
        ("edges.txt", TypeError, "not str"),
        (sparse.csr_array((2, 3)), ValueError, "square"),
        (sparse.csr_array([[0, np.nan], [0, 0]]), ValueError, "NaN"),
    ],
)
def test_what_is_no_graph_is_refused(graph, error, words):
    with pytest.raises(error, match=words):
        graphs.count(graph)


@pytest.mark.parametrize(
    ("samples", "options", "error", "words"),
    [
        ([], {}, TypeError, "at least one sample"),
        ([PATH], {"pattern": "vertex"}, ValueError, "pattern must be one of edge"),
        ([PATH], {"method": "thesis"}, ValueError, "needs two samples"),
        ([PATH], {"level": 95}, ValueError, "level must be above 0 and below 1"),
        ([PATH], {"p": None}, ValueError, "needs hidden, or two samples"),
        ([PATH[:1], PATH[1:]], {"p": None}, ValueError, "no edge in common"),
        ([PATH, PATH], {"budget": -1, "query": honest}, ValueError, "budget must be at least 0"),
        ([PATH, PATH], {"budget": 2}, ValueError, "needs a query"),
        ([PATH, PATH], {"budget": 2, "query": {}}, TypeError, "query must be a function"),
        ([PATH, PATH], {"budget": 2, "query": lambda v: None}, TypeError, r"query\(1\) must list vertices"),
        ([PATH, PATH], {"choose": "random"}, ValueError, "choose must be one of"),
        ([TRIANGLE], {"hidden": [0, 2]}, ValueError, r"edge \(0, 2\) between two hidden vertices"),
        ([PATH], {"hidden": np.array([True, False, True])}, TypeError, "hidden must list vertices"),
        ([PATH], {"hidden": np.array([0.5])}, TypeError, "hidden must hold integers"),
        ([PATH, PATH], {"hidden": [0, 2]}, ValueError, "for each of the 2 samples"),
        ([TRIANGLE, PATH], {"hidden": [[], [0]]}, ValueError, "another sample contradicts sample 2"),
        ([PATH, PATH], {"budget": 2, "query": lambda v: [0]}, ValueError, r"query\(1\) contradicts a sample"),
        (
            [PATH, PATH],
            {"budget": 3, "method": "thesis", "query": {0: [1, 2], 1: [0, 2], 2: [1]}.get},
            ValueError,
            r"query\(2\) contradicts another answer",
        ),
        (
            [PATH, PATH],
            {"budget": 4, "query": honest, "hidden": [[0], [0, 2]]},
            ValueError,
            "query's answer contradicts sample 1",
        ),
        (
            [PATH, PATH],
            {"budget": 4, "query": honest, "p": 0},
            ValueError,
            "contradicts the samples.* never hides",
        ),
    ],
)
def test_estimate_names_what_is_wrong(samples, options, error, words):
    with pytest.raises(error, match=words):
        graphs.estimate(*samples, **{"p": 0.5} | options)


def test_no_query_is_paid_for_before_a_refusal():
    asked = []
    with pytest.raises(ValueError, match="two hidden vertices"):
        graphs.estimate(PATH, TRIANGLE, p=0.5, hidden=[[0, 2], [0, 2]], query=asked.append, budget=2)
    assert not asked


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"trials": 0}, "trials"),
        ({"samples": 0}, "samples"),
        ({"budget": -1}, "budget"),
        ({"hidden": [1]}, "hidden"),
    ],
)
def test_simulate_names_what_is_wrong(options, words):
    with pytest.raises((ValueError, TypeError), match=f"{words} must be"):
        graphs.simulate(TRIANGLE, 0.5, **options)
