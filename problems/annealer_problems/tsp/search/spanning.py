"""Least spanning trees of a sparse graph, which tell how likely an edge is to be in a best tour.

An edge's alpha is what forcing it into the tree would cost (Helsgaun, 2000).
"""

import math
from typing import NamedTuple

import numpy as np

from annealer import kernel
from annealer_problems.tsp.metric import Floats, Nodes, native


class Edges(NamedTuple):
    ends: Nodes  # two to a row
    lengths: Floats  # -inf for a fixed edge


class Forest(NamedTuple):
    """The working arrays of Boruvka's algorithm."""

    tree: Nodes  # the edges that were chosen
    degrees: Floats
    root: Nodes
    cheapest: Nodes  # for each component, the place in `live` of its least edge
    least: Floats  # and that edge's cost
    live: Nodes  # the edges between components: their two components, and their index
    costs: Floats  # of the live edges


def span(edges: Edges, penalties: Floats, forest: Forest) -> Nodes:
    """The edges of the least spanning forest. Its degrees are left in `forest`."""
    return forest.tree[: native(_span)(edges, penalties, forest)]


def alphas(edges: Edges, penalties: Floats) -> Floats:
    forest = empty_forest(edges, len(penalties))
    tree, sizes = span(edges, penalties, forest), np.ones(len(penalties), np.uint32)
    costs = edges.lengths + penalties[edges.ends[:, 0]] + penalties[edges.ends[:, 1]]
    tree = tree[np.argsort(costs[tree], kind="stable")]
    native(_subtract_bottlenecks)(edges.ends, costs, tree, forest.root, forest.least, sizes)
    return costs


def components(ends: Nodes, nodes: int) -> Nodes:
    """The component of each node, numbered from 0."""
    root = np.arange(nodes, dtype=np.uint32)
    native(_connect)(ends, root)
    return (np.cumsum(root == np.arange(nodes), dtype=np.uint32) - 1)[root]


def empty_forest(edges: Edges, nodes: int) -> Forest:
    tree, root, cheapest = (np.empty(nodes, np.uint32) for _ in range(3))
    live, costs = np.empty((len(edges.ends), 3), np.uint32), np.empty(len(edges.ends))
    return Forest(tree, np.empty(nodes), root, cheapest, np.empty(nodes), live, costs)


@kernel(allocates=False)
def _span(edges: Edges, penalties: Floats, forest: Forest) -> int:
    """Boruvka's algorithm. Returns the number of edges in the forest."""
    live, root, least = forest.live, forest.root, forest.least
    count, chosen = len(edges.ends), 0
    for node in range(len(root)):
        root[node], forest.degrees[node], least[node] = node, 0, math.inf
    for edge in range(count):
        a, b = edges.ends[edge, 0], edges.ends[edge, 1]
        live[edge, 0], live[edge, 1], live[edge, 2] = a, b, edge
        forest.costs[edge] = edges.lengths[edge] + penalties[a] + penalties[b]
    while count:
        _find_cheapest(forest, count)
        for part in range(len(root)):
            place = forest.cheapest[part]
            if least[part] < math.inf and _join(root, live[place, 0], live[place, 1]):
                forest.tree[chosen] = edge = live[place, 2]
                forest.degrees[edges.ends[edge, 0]] += 1
                forest.degrees[edges.ends[edge, 1]] += 1
                chosen += 1
        for part in range(len(root)):
            root[part], least[part] = root[root[part]], math.inf
        count = _drop_inner_edges(forest, count)
    return chosen


@kernel(inline=True, allocates=False)
def _find_cheapest(forest: Forest, count: int) -> None:
    cheapest, least = forest.cheapest, forest.least
    for place in range(count):
        for end in range(2):
            part, cost = forest.live[place, end], forest.costs[place]
            cheapest[part] = place if cost < least[part] else cheapest[part]
            least[part] = min(least[part], cost)


@kernel(inline=True, allocates=False)
def _drop_inner_edges(forest: Forest, count: int) -> int:
    live, kept = forest.live, np.uint32(0)
    for place in range(count):
        a, b = forest.root[live[place, 0]], forest.root[live[place, 1]]
        live[kept, 0], live[kept, 1], live[kept, 2] = a, b, live[place, 2]
        forest.costs[kept] = forest.costs[place]
        kept = np.uint32(kept + (a != b))
    return int(kept)


@kernel(allocates=False)
def _connect(ends: Nodes, root: Nodes) -> None:
    for edge in range(len(ends)):
        _join(root, ends[edge, 0], ends[edge, 1])
    for node in range(len(root)):
        root[node] = root[root[node]]


@kernel(inline=True, allocates=False)
def _join(root: Nodes, a: int, b: int) -> bool:
    """A root comes before the rest of its component, so one pass in order flattens them all."""
    a, b = _find(root, a), _find(root, b)
    root[max(a, b)] = min(a, b)
    return a != b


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
