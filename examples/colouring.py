"""Colouring graphs."""

import networkx as nx
import numpy as np

from twinbench.suite import Measure, Problem, Workload, expect, inputs, peer


def first_fit(edges, vertices):
    """Colour the vertices with whole numbers from 0, so that the ends of each edge differ.

    No vertex's colour may exceed its degree.
    """
    graph, colours = as_graph(edges, vertices)[0], np.full(vertices, -1)
    for vertex in graph:
        taken = {colours[other] for other in graph[vertex]}
        colours[vertex] = min(set(range(len(taken) + 1)) - taken)
    return colours


def is_proper(colours, edges, vertices):
    """The ends of each edge differ in colour, and each colour lies between 0 and its vertex's degree."""
    colours, degrees = np.asarray(colours), np.bincount(edges.ravel(), minlength=vertices)
    expect(colours.shape == (vertices,) and colours.dtype.kind in "iu", "expected an integer for each vertex")
    expect(np.all(colours[edges[:, 0]] != colours[edges[:, 1]]), "the ends of an edge have one colour")
    expect(np.all((colours >= 0) & (colours <= degrees)), "a colour is negative, or exceeds the degree")


def as_graph(edges, vertices):
    graph = nx.empty_graph(vertices)
    graph.add_edges_from(edges.tolist())
    return (graph,)


def largest_first(graph):
    colours = nx.greedy_color(graph, "largest_first")
    return [colours[vertex] for vertex in graph]


def scale_free(vertices):
    def make(seed):
        edges = np.array(nx.barabasi_albert_graph(vertices, 5, seed).edges)
        return np.random.default_rng(seed).permutation(vertices)[edges], vertices

    return Workload(f"scale-free-{vertices}", make, "Preferential attachment", large=vertices > 1000)


COLOURING = Problem(
    "colouring",
    reference=first_fit,
    inputs=inputs.graphs(edges=2_000, vertices=500),
    check=is_proper,  # Many colourings are right, so agreeing with the reference is not asked for.
    workloads=[scale_free(200), scale_free(5000)],
    peers=[peer("networkx", largest_first, prepare=as_graph, packages=["networkx"])],
    measures=[Measure("colours", lambda colours, *_: len(set(colours)), better="lower")],
)
