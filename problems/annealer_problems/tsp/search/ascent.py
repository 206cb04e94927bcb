"""Penalties under which the least spanning tree is nearly a tour (Held and Karp, 1971).

A penalty on each node changes all tours alike, but changes which tree is least. Each round raises
the penalties of the nodes with more than two edges in that tree, and lowers those of its leaves.
"""

import math
from collections.abc import Iterator

import numpy as np

from annealer import time_left
from annealer_problems.tsp.metric import Floats, Nodes
from annealer_problems.tsp.search.spanning import Edges, Forest, components, empty_forest, span

ROUNDS = 200
WORK = 4_000_000  # nodes times rounds, where no time limit decides
FIRST_STEP, LAST_STEP = 0.4, 0.005  # in units of temperature
MOMENTUM = 0.9
CLUSTER_STEP = 0.2  # of the gap around a cluster


def ascend(edges: Edges, nodes: int, unit: float, seconds: float) -> Floats:
    # Node 0 stays out of the tree, and closes it by its two cheapest edges.
    closing = (edges.ends == 0).any(1)
    neighbours, closing_lengths = edges.ends[closing].max(1), edges.lengths[closing]
    edges = Edges(edges.ends[~closing], edges.lengths[~closing])
    forest, penalties, drift = empty_forest(edges, nodes), np.zeros(nodes), np.zeros(nodes)
    rounds = min(ROUNDS, nodes // 5, ROUNDS if seconds < math.inf else WORK // nodes)
    if not rounds or seconds <= 0:
        return penalties
    began, clusters = time_left(), list(_clusters(edges, forest))
    for done in range(rounds):
        by_time = (began - time_left()) / seconds if seconds < math.inf else 0.0
        if (progress := max(done / rounds, by_time)) >= 1:
            break
        span(edges, penalties, forest)
        closers = neighbours[np.argsort(closing_lengths + penalties[neighbours])[:2]]
        forest.degrees[0] = 2
        forest.degrees[closers] += 1
        drift += (1 - MOMENTUM) * (forest.degrees - 2 - drift)
        step = unit * drift
        for cluster, strides in clusters:
            step += (np.bincount(cluster, drift) * strides)[cluster]
        penalties += FIRST_STEP * (LAST_STEP / FIRST_STEP) ** progress * step
        penalties[0] = penalties[closers].sum() / 2
    return penalties


def _clusters(edges: Edges, forest: Forest) -> Iterator[tuple[Nodes, Floats]]:
    """At ever larger scales: the cluster of each node, and a stride for each cluster.

    A tour enters a cluster twice, and the tree often once. Only penalties as large as the gap
    around the cluster mend that, so its nodes also move together, by a share of the gap.
    """
    nodes = len(forest.degrees)
    tree = span(edges, np.zeros(nodes), forest)
    tree = tree[np.argsort(edges.lengths[tree], kind="stable")]
    ends, lengths = edges.ends[tree], edges.lengths[tree]
    shortest = lengths.min(where=lengths > -math.inf, initial=math.inf)
    heights, joined = np.maximum(lengths - shortest, 0), 0
    while True:
        # The next scale has longer edges, and fewer clusters, both by a margin.
        fewer = joined + int(0.3 * (len(tree) - joined))
        if fewer >= len(tree) - 1:
            return
        height = max(heights[fewer], 1.4 * heights[max(joined - 1, 0)])
        joined = int(np.searchsorted(heights, height, "right"))
        cluster = components(ends[:joined], nodes)
        sizes = np.bincount(cluster)
        gaps = np.full(len(sizes), math.inf)
        np.minimum.at(gaps, cluster[ends[joined:]], heights[joined:, None])
        moves = (sizes > 1) & (sizes < nodes / 2) & (gaps < math.inf)
        yield cluster, np.where(moves, CLUSTER_STEP * gaps, 0)
