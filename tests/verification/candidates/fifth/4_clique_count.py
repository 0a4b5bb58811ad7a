import math

from _fifth_graphs import batch_triangles, neighbourhoods


def right_triangles_in_neighbourhoods(edges, vertices):
    """Counts the triangles among each vertex's higher neighbours, by batched matrix products."""
    return sum(batch_triangles(links) for _, _, links in neighbourhoods(edges))


def wrong_tiles_miss_middle_vertices(edges, vertices):
    """It tiles neighbourhoods by 96, and looks for a triangle's middle vertex only in its ends' tiles."""
    total = 0
    for _, _, links in neighbourhoods(edges):
        tiles = [slice(start, start + 96) for start in range(0, links.shape[1], 96)]
        links = links.astype(float)
        for i, low in enumerate(tiles):
            total += batch_triangles(links[:, low, low])
            for high in tiles[i + 1 :]:
                across = links[:, low, high]
                total += int(((links[:, low, low] @ across + across @ links[:, high, high]) * across).sum())
    return total


def wrong_nearly_complete_shortcut(edges, vertices):
    """It takes a neighbourhood with a density over 0.999 for a clique, though an edge may be missing."""
    total = 0
    for _, _, links in neighbourhoods(edges):
        degree = links.shape[1]
        full = links.sum(axis=(1, 2)) > 0.999 * math.comb(degree, 2)
        total += int(full.sum()) * math.comb(degree, 3) + batch_triangles(links[~full])
    return total
