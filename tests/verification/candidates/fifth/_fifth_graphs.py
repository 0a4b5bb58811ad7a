"""Shared code for the counts and the estimators on graphs."""

import numpy as np
from scipy.sparse import csr_array


def as_edges(edges):
    return np.asarray(edges, dtype=np.int64).reshape(-1, 2)


def relabel(edges):
    """Number the vertices that have an edge by rising degree, and put the lower end first."""
    _, inverse, degrees = np.unique(as_edges(edges).ravel(), return_inverse=True, return_counts=True)
    rank = np.empty(len(degrees), dtype=np.int64)
    rank[np.argsort(degrees, kind="stable")] = np.arange(len(degrees))
    return np.sort(rank[inverse].reshape(-1, 2), axis=1), len(degrees)


def upward(pairs, size, dtype=np.int64):
    matrix = csr_array((np.ones(len(pairs), dtype=dtype), (pairs[:, 0], pairs[:, 1])), shape=(size, size))
    matrix.sort_indices()
    return matrix


def dense(pairs, size, dtype=np.float64):
    matrix = np.zeros((size, size), dtype=dtype)
    matrix[pairs[:, 0], pairs[:, 1]] = 1
    return matrix


def blocks(work, limit=2**22):
    """Cut the rows into runs of about so much work, with at least one row in each."""
    ends = np.cumsum(work)
    start = 0
    while start < len(work):
        stop = max(start + 1, int(np.searchsorted(ends, ends[start] - work[start] + limit, side="right")))
        yield start, stop
        start = stop


def triangles(edges, dtype=np.int64):
    pairs, size = relabel(edges)
    if size <= 128:
        up = dense(pairs, size)
        return int((up @ up * up).sum())
    up = upward(pairs, size, dtype)
    work = up @ np.diff(up.indptr).astype(np.int64)
    return sum(int((up[a:b] @ up).multiply(up[a:b]).sum()) for a, b in blocks(work))


def wedge_counts(edges):
    """Yield the numbers of paths v - u - w for pairs (v, w), where v outranks both u and w."""
    pairs, size = relabel(edges)
    if not size:
        return
    up = upward(pairs, size)
    down = up.T.tocsr()
    both = up + down
    for start, stop in blocks(down @ np.diff(both.indptr).astype(np.int64)):
        paths = (down[start:stop] @ both).tocoo()
        yield paths.data[paths.col < paths.row + start]


def squares(edges):
    return sum(int((counts * (counts - 1) // 2).sum()) for counts in wedge_counts(edges))


def neighbourhoods(edges, least=3):
    """Yield batches of vertices, their higher neighbours, and the upper triangle of the edges among those."""
    pairs, size = relabel(edges)
    if not size:
        return
    up = upward(pairs, size)
    keys = np.sort(pairs[:, 0] * size + pairs[:, 1])
    table = dense(pairs, size, bool) if size <= 4096 else None
    degrees = np.diff(up.indptr)
    for degree in np.unique(degrees[degrees >= least]).tolist():
        owners = np.flatnonzero(degrees == degree)
        step = max(1, 2**21 // degree**2)
        for start in range(0, len(owners), step):
            batch = owners[start : start + step]
            near = up.indices[up.indptr[batch, None] + np.arange(degree)].astype(np.int64)
            wanted = near[:, :, None] * size + near[:, None, :]
            if table is None:
                yield batch, near, keys[np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)] == wanted
            else:
                yield batch, near, table.ravel()[wanted]


def batch_triangles(links):
    links = links.astype(np.float32)
    return int((links @ links * links).sum(dtype=np.float64))


def edge_chance(p):
    return (1 - float(p)) * (1 + float(p))


def triangle_chance(p):
    return (1 - float(p)) ** 2 * (1 + 2 * float(p))


def hubs(edges, budget):
    ids, degrees = np.unique(as_edges(edges), return_counts=True)
    return ids[np.argsort(-degrees, kind="stable")[:budget]]


def ask(query, chosen):
    """Return each true edge that touches a chosen vertex, once."""
    lists = [np.asarray(query(int(v)), dtype=np.int64) for v in chosen]
    if not lists:
        return as_edges([])
    owners, others = np.repeat(chosen, [len(near) for near in lists]), np.concatenate(lists)
    return np.column_stack([owners, others])[(owners < others) | ~np.isin(others, chosen)]


def away_from(edges, chosen):
    edges = as_edges(edges)
    return edges[~np.isin(edges, chosen).any(axis=1)]


def mixed_triangles(known, rest, p):
    """Weigh each triangle by the chance of seeing those of its edges that no query gave."""
    sure, unsure = triangles(known), triangles(rest)
    one_edge = triangles(np.vstack([known, rest])) - sure - unsure
    return sure + one_edge / edge_chance(p) + unsure / triangle_chance(p)


def simulate(edges, p, trials, draw):
    """Return the scaled count of each trial, where draw(trials, vertices) says which vertices hide."""
    pairs, size = relabel(edges)
    total = triangles(pairs)
    counts = np.zeros(trials)
    if total > 2**21:
        for trial in range(trials):
            counts[trial] = triangles(pairs[~draw(1, size)[0][pairs].all(axis=1)])
    elif total:
        corners = []
        for batch, near, links in neighbourhoods(edges, least=2):
            row, left, right = np.nonzero(links)
            corners.append(np.stack([batch[row], near[row, left], near[row, right]]))
        a, b, c = np.hstack(corners)
        step = max(1, 2**22 // max(total, size))
        for start in range(0, trials, step):
            hidden = draw(min(step, trials - start), size).astype(np.uint8)
            counts[start : start + step] = (hidden[:, a] + hidden[:, b] + hidden[:, c] < 2).sum(axis=1)
    return counts / triangle_chance(p)
