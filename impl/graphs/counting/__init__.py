"""Exact counts of patterns, made without listing the copies. Start at `dispatch`.

In the order in which a count of triangles uses them:

dispatch       Chooses the path for each pattern, and shares the work among threads and ranks.
thresholds     Every constant that chooses between two paths, with its reason.
edge_list      Finds the range of the labels, and renumbers them if they are sparse.
bit_matrix     Counts the triangles of a small or dense graph by AND and popcount. Such a graph stops here.
degree_order   Renumbers the vertices by falling degree, if the graph has hubs.
orientation    Builds adjacency lists that hold each edge once, without loops and repeats.
hub_matrix     Copies the edges among the hubs into a bit matrix.
short_lists    Counts the triangles at vertices with short lists, by SIMD set intersection.
long_lists     Counts those at the other vertices, with the hub matrix and a table of marks.

The other patterns start from the lists of `orientation`:

wedges         Counts wedges from the degrees.
squares        Counts 4-cycles by Chiba and Nishizeki's method.
cliques        Counts 4-cliques as the triangles within each list.
"""
