"""A first tour: take the cheapest edges that keep the pieces paths, then join what is left."""

from typing import NamedTuple

import numpy as np

from annealer import kernel, time_left
from annealer_problems.tsp.metric import NOBODY, Floats, Nodes, distances, native
from annealer_problems.tsp.search.candidates import Graph
from annealer_problems.tsp.search.neighbours import near_edges

NOISE = 0.3  # in units of temperature; merging needs tours that differ


class _Paths(NamedTuple):
    links: Nodes  # NOBODY where a node has room
    other_end: Nodes  # for the ends of the paths


def greedy_order(graph: Graph, points: Floats, rng: np.random.Generator) -> Nodes:
    """The nodes in the order of the tour. A little noise makes each call's differ."""
    metric, nodes = graph.metric, len(graph.candidates)
    cities, everyone = metric.cities << metric.doubled, np.arange(nodes, dtype=np.uint32)
    paths = _Paths(np.full((nodes, 2), NOBODY, np.uint32), everyone.copy())
    native(_join)(paths, _edges(metric.partners, nodes))
    ends = _edges(graph.candidates[:cities], cities)
    while len(ends):
        costs = distances(metric, *ends.T) + graph.penalties[ends].sum(1)
        costs += NOISE * graph.unit * rng.random(len(ends))
        if not native(_join)(paths, ends[np.argsort(costs)]) or time_left() <= 0:
            break
        loose = everyone[:cities][paths.links[:cities, 1] == NOBODY]
        ends = near_edges(metric, points, loose, 5, 0) if len(loose) > 1 else ends[:0]
    order = np.empty(nodes, np.uint32)
    native(_string_together)(paths, order, 1 + metric.doubled)
    return order


def _edges(table: Nodes, nodes: int) -> Nodes:
    """The edges from each row to its entries, among the first so many nodes."""
    node, place = np.nonzero(table < nodes)
    return np.column_stack([node.astype(np.uint32), table[node, place]])


@kernel(allocates=False)
def _join(paths: _Paths, ends: Nodes) -> int:
    """Add each edge in turn that joins two paths, and return how many did."""
    links, other_end, joined = paths.links, paths.other_end, 0
    for edge in range(len(ends)):
        a, b = ends[edge, 0], ends[edge, 1]
        if links[a, 1] == NOBODY and links[b, 1] == NOBODY and b != a and b != other_end[a]:
            links[a, int(links[a, 0] != NOBODY)], links[b, int(links[b, 0] != NOBODY)] = b, a
            far_a, far_b = other_end[a], other_end[b]
            other_end[far_a], other_end[far_b] = far_b, far_a
            joined += 1
    return joined


@kernel(allocates=False)
def _string_together(paths: _Paths, order: Nodes, stride: int) -> None:
    """List path after path. A stride of 2 starts each at a node that arrives at its city."""
    links, count = paths.links, 0
    for head in range(0, len(order), stride):
        if links[head, 1] == NOBODY and (stride == 2 or head <= paths.other_end[head]):
            behind, node = np.uint32(NOBODY), np.uint32(head)
            while node != NOBODY:
                order[count], count = node, count + 1
                behind, node = node, links[node, int(links[node, 0] == behind)]
