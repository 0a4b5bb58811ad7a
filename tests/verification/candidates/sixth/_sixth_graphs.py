"""Shared code for the counts and the estimators."""

import numpy as np
from scipy.sparse import csr_array


def as_edges(edges):
    return np.asarray(edges, dtype=np.int64).reshape(-1, 2)


def ranked(edges):
    """Renumber the vertices that occur by rising degree; return lower ends, higher ends and old ids."""
    ids, ends, degree = np.unique(as_edges(edges).ravel(), return_inverse=True, return_counts=True)
    order = np.argsort(degree, kind="stable")
    ends = np.argsort(order)[ends].reshape(-1, 2)
    return ends.min(axis=1), ends.max(axis=1), ids[order]


def upward(low, high, size):
    up = csr_array((np.ones(len(low), dtype=np.int64), (low, high)), shape=(size, size))
    up.sort_indices()
    return up


def blocks(work, limit=2**22):
    """Cut rows into runs of about `limit` work."""
    if not len(work):
        return []
    cuts = [0, *(np.flatnonzero(np.diff(np.cumsum(work) // limit)) + 1).tolist(), len(work)]
    return [slice(cuts[i], cuts[i + 1]) for i in range(len(cuts) - 1)]


def count_triangles(edges, dense_sum=np.float64):
    if len(edges) < 3:
        return 0
    low, high, ids = ranked(edges)
    size = len(ids)
    if size <= 4096 and size**2 <= 64 * len(low) + 4096:
        up = np.zeros((size, size), dtype=np.float32)
        up[low, high] = 1
        return int((up @ up * up).sum(dtype=dense_sum))
    up = upward(low, high, size)
    return sum(int((up[run] @ up).multiply(up[run]).sum()) for run in blocks(up @ np.diff(up.indptr)))


def sorted_arcs(edges):
    low, high, ids = ranked(edges)
    order = np.lexsort((high, low))
    return low[order], high[order], ids


def wedges(low):
    """Yield in blocks the pairs of sorted arcs that leave the same vertex."""
    later = np.searchsorted(low, low, side="right") - np.arange(len(low)) - 1
    for run in blocks(later):
        count = later[run]
        one = np.repeat(np.arange(run.start, run.stop), count)
        yield one, one + 1 + np.arange(len(one)) - np.repeat(count.cumsum() - count, count)


def look_up(keys, wanted):
    place = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return place, keys[place] == wanted


def triangle_arcs(low, high, size):
    """Yield in blocks each triangle's three places among the sorted arcs."""
    keys = low * size + high
    for one, two in wedges(low):
        three, closed = look_up(keys, high[one] * size + high[two])
        yield np.column_stack([one, two, three])[closed]


def common_neighbours(edges, most_rows=None):
    """Yield (first row, paths), where paths counts two-step paths from a vertex through lower ones."""
    low, high, ids = ranked(edges)
    if not len(ids):
        return
    down = upward(high, low, len(ids))
    both = (down + down.T).tocsr()
    if most_rows is None:
        runs = blocks(down @ np.diff(both.indptr))
    else:
        runs = [slice(start, min(start + most_rows, len(ids))) for start in range(0, len(ids), most_rows)]
    for run in runs:
        yield run.start, (down[run] @ both).tocoo()


def count_squares(edges, count_type=np.int64):
    total = 0
    for start, paths in common_neighbours(edges):
        shared = paths.data[paths.col < paths.row + start].astype(count_type)
        total += int((shared * (shared - 1) // 2).sum(dtype=np.int64))
    return total


def count_cliques(edges, most_neighbours=None):
    """Count the triangles among each vertex's higher neighbours, in batches of equal out-degree."""
    if len(edges) < 6:
        return 0
    low, high, ids = sorted_arcs(edges)
    size = len(ids)
    up, keys = upward(low, high, size), low * size + high
    degree = np.diff(up.indptr)
    total = 0
    for width in np.unique(degree[degree >= 3]).tolist():
        near = high[up.indptr[:-1][degree == width, None] + np.arange(width)][:, :most_neighbours]
        step = 1 if width > 48 else 2**20 // width**2
        for start in range(0, len(near), step):
            part = near[start : start + step]
            if width > 48:
                local = up[part[0]][:, part[0]].toarray().astype(np.float32)
            else:
                local = look_up(keys, part[:, :, None] * size + part[:, None, :])[1].astype(np.float32)
            total += int((local @ local * local).sum(dtype=np.float64))
    return total


def edge_chance(p):
    return (1 - float(p)) * (1 + float(p))


def triangle_chance(p):
    return (1 - float(p)) ** 2 * (1 + 2 * float(p))


def busiest(edges, budget, rng=None):
    """Return up to `budget` vertices of the highest degrees, with ties by id or at random."""
    ids, degree = np.unique(as_edges(edges), return_counts=True)
    ties = ids if rng is None else rng.random(len(ids))
    return ids[np.lexsort((ties, -degree))[:budget]]


def away_from(edges, hubs):
    edges = as_edges(edges)
    return edges[~np.isin(edges, hubs).any(axis=1)]


def ask(query, hubs):
    """Return every true edge at a hub, once."""
    lists = [np.asarray(query(int(hub)), dtype=np.int64) for hub in hubs]
    if not lists:
        return as_edges([])
    own, other = np.repeat(hubs, [len(near) for near in lists]), np.concatenate(lists)
    return np.column_stack([own, other])[(own < other) | ~np.isin(other, hubs)]


def triangles_by_hubs(known, rest, p):
    """Weigh triangles with two or more hubs, one hub and no hub by their own chances of being seen."""
    sure, far = count_triangles(known), count_triangles(rest)
    mixed = count_triangles(np.vstack([known, rest])) - sure - far
    return sure + mixed / edge_chance(p) + far / triangle_chance(p)


def visible_counter(edges):
    """Return the number of vertices that occur, and a counter of visible triangles for rows of hidings."""
    low, high, ids = sorted_arcs(edges)
    pairs = np.column_stack([low, high])
    if count_triangles(pairs) > 10 * len(pairs):
        return len(ids), lambda hidden: [count_triangles(pairs[~(row[low] & row[high])]) for row in hidden]
    arcs = np.vstack([np.empty((0, 3), dtype=np.int64), *triangle_arcs(low, high, len(ids))])
    a, b, c = low[arcs[:, 0]], high[arcs[:, 0]], high[arcs[:, 1]]

    def count(hidden):
        x, y, z = hidden[:, a], hidden[:, b], hidden[:, c]
        return len(a) - ((x & y) | (x & z) | (y & z)).sum(axis=1)

    return len(ids), count


def simulate(edges, p, trials, draw):
    """Run trials in batches, where draw(shape) says which vertices hide."""
    size, count = visible_counter(edges)
    step = max(1, 2**20 // max(len(edges), 1))
    seen = np.zeros(trials)
    for start in range(0, trials, step):
        seen[start : start + step] = count(draw((min(step, trials - start), size)))
    return seen / triangle_chance(p)
