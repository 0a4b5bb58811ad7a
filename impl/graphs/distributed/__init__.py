"""Counts and estimates on a graph that is partitioned among ranks.

A count on more than two ranks starts at `counts`. A rank holds its share and a few blocks of the same size.

counts       Chooses the partition for each pattern, and counts wedges.
numbering    Numbers the vertices alike on all ranks, with the hubs first.
vertex_set   A bitmap that gives each member's place, instead of a table with an entry for each vertex.
blocks       Cuts the adjacency matrix into blocks, builds each on one rank, and sends them to others.
triangles    Counts triangles in a square grid of blocks, three blocks at a time.
squares      Counts squares with one block of rows on each rank, which pass around a ring.
cliques      Counts 4-cliques on such a ring.

The estimators are the same code on ranks as in one process. They work on a `Graph` whose edges are
partitioned and whose arrays about vertices are whole. Only two of their steps need another rank's edges:

subgraphs    Lends each rank subgraphs, such that every copy of a pattern is listed in just one.
close_pairs  Finds the pairs of vertices with most common neighbours.
tasks        Delivers the edges for both of those.
"""
