"""Two candidates for the problem in ``colouring.py``."""


def by_degree(edges, vertices):
    """Give each vertex the least colour that its neighbours lack, from the highest degree down."""
    neighbours = [[] for _ in range(vertices)]
    for one, other in edges.tolist():
        neighbours[one].append(other)
        neighbours[other].append(one)
    return _in_order(neighbours)


def one_sided(edges, vertices):
    """The same, but wrong: only the first end of each edge knows of it."""
    neighbours = [[] for _ in range(vertices)]
    for one, other in edges.tolist():
        neighbours[one].append(other)
    return _in_order(neighbours)


def _in_order(neighbours):
    colours = [-1] * len(neighbours)
    for vertex in sorted(range(len(neighbours)), key=lambda each: -len(neighbours[each])):
        taken = {colours[other] for other in neighbours[vertex]}
        colours[vertex] = next(colour for colour in range(len(taken) + 1) if colour not in taken)
    return colours
