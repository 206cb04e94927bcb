"""Which edges are likely to be in a shortest tour, judged by spanning trees (Held and Karp, 1971).

A penalty on each node changes all tours alike, but changes which spanning tree is least. An ascent
finds penalties under which that tree is nearly a path. An edge's alpha is then what forcing it into
the tree would cost (Helsgaun, 2000).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer import kernel, time_left
from annealer_problems.tsp.metric import NOBODY, Floats, Nodes, native


class Edges(NamedTuple):
    ends: Nodes  # two to a row
    lengths: Floats  # -inf for a fixed edge


class _Forest(NamedTuple):
    """The working arrays of Boruvka's algorithm."""

    tree: Nodes  # the edges that were chosen
    degrees: Floats
    root: Nodes
    cheapest: Nodes  # for each component, the place in `live` of its least edge
    least: Floats  # and that edge's cost
    live: Nodes  # the edges between components: their two components, and their index
    costs: Floats  # of the live edges


def ascend(edges: Edges, strides: Floats, rounds: int, seconds: float, knobs) -> Floats:
    """The penalties, which move by a falling share of each node's stride."""
    forest, penalties = _forest(edges, len(strides)), np.zeros(len(strides))
    drift, began, done = np.zeros(len(strides)), time_left(), 0
    batch = max(1, 20_000 // max(len(edges.ends), 1))
    while True:
        by_time = (began - time_left()) / seconds if seconds < math.inf else 0.0
        if done >= rounds or (progress := max(done / rounds, by_time)) >= 1:
            return penalties
        share = knobs[0] * (knobs[1] / knobs[0]) ** progress
        for _ in range(1):
            native(_span)(edges, penalties, forest)
            drift = (1 - knobs[2]) * (forest.degrees - 2) + knobs[2] * drift
            penalties += share * strides * drift
            done += 1


def alphas(edges: Edges, penalties: Floats) -> Floats:
    forest = _forest(edges, len(penalties))
    count = native(_span)(edges, penalties, forest)
    costs = edges.lengths + penalties[edges.ends[:, 0]] + penalties[edges.ends[:, 1]]
    tree = forest.tree[:count]
    sizes = np.ones(len(penalties), np.uint32)
    native(_subtract_bottlenecks)(
        edges.ends, costs, tree[np.argsort(costs[tree])], forest.root, forest.least, sizes
    )
    return costs


def _forest(edges: Edges, nodes: int) -> _Forest:
    tree, root, cheapest = (np.empty(nodes, np.uint32) for _ in range(3))
    live, costs = np.empty((len(edges.ends), 3), np.uint32), np.empty(len(edges.ends))
    return _Forest(tree, np.empty(nodes), root, cheapest, np.empty(nodes), live, costs)


@kernel(allocates=False)
def _span(edges: Edges, penalties: Floats, forest: _Forest) -> int:
    """Find the least spanning forest and its degrees. Returns the number of its edges."""
    live, costs, root, cheapest, least = (
        forest.live,
        forest.costs,
        forest.root,
        forest.cheapest,
        forest.least,
    )
    count, chosen = len(edges.ends), 0
    for node in range(len(root)):
        root[node], forest.degrees[node], least[node] = node, 0, math.inf
    for edge in range(count):
        a, b = edges.ends[edge, 0], edges.ends[edge, 1]
        live[edge, 0], live[edge, 1], live[edge, 2] = a, b, edge
        costs[edge] = edges.lengths[edge] + penalties[a] + penalties[b]
    while count:
        for place in range(count):
            for end in range(2):
                part = live[place, end]
                cheapest[part] = place if costs[place] < least[part] else cheapest[part]
                least[part] = min(least[part], costs[place])
        for part in range(len(root)):
            if least[part] < math.inf:
                place = cheapest[part]
                a, b = _find(root, live[place, 0]), _find(root, live[place, 1])
                if a != b:
                    root[max(a, b)], edge = min(a, b), live[place, 2]
                    forest.tree[chosen], chosen = edge, chosen + 1
                    forest.degrees[edges.ends[edge, 0]] += 1
                    forest.degrees[edges.ends[edge, 1]] += 1
        for part in range(len(root)):  # a root comes before the rest of its component
            root[part], least[part] = root[root[part]], math.inf
        kept = np.uint32(0)
        for place in range(count):
            a, b = root[live[place, 0]], root[live[place, 1]]
            live[kept, 0], live[kept, 1], live[kept, 2], costs[kept] = (
                a,
                b,
                live[place, 2],
                costs[place],
            )
            kept = np.uint32(kept + (a != b))
        count = int(kept)
    return chosen


@kernel(inline=True, allocates=False)
def _find(root: Nodes, node: int) -> int:
    while root[node] != node:
        root[node] = root[root[node]]
        node = root[node]
    return node


@kernel(allocates=False)
def _subtract_bottlenecks(
    ends: Nodes, costs: Floats, tree: Nodes, parent: Nodes, joined: Floats, sizes: Nodes
) -> None:
    """Take from each cost that of the dearest edge on the tree's path between the same ends.

    The tree's edges come cheapest first, and are joined without compressing paths. The way up
    from any node is then short, and the costs rise along it.
    """
    for node in range(len(parent)):
        parent[node], joined[node] = node, math.inf
    for edge in tree:
        a, b = ends[edge, 0], ends[edge, 1]
        while parent[a] != a:
            a = parent[a]
        while parent[b] != b:
            b = parent[b]
        a, b = (a, b) if sizes[a] < sizes[b] else (b, a)
        parent[a], joined[a], sizes[b] = b, costs[edge], sizes[a] + sizes[b]
    for edge in range(len(ends)):
        a, b, dearest = ends[edge, 0], ends[edge, 1], -math.inf
        while a != b:
            a, b = (a, b) if joined[a] <= joined[b] else (b, a)
            a, dearest = parent[a], joined[a]
        costs[edge] = costs[edge] - dearest if dearest > -math.inf else math.inf
