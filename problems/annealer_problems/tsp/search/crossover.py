"""Merging two tours by edge assembly (Nagata and Kobayashi, 2013).

The edges in which they differ form cycles that alternate between them. Each cycle is a possible
graft: the tour gives up its own edges in it, and takes the donor's.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer import kernel
from annealer_problems.tsp.metric import NOBODY, Index, Nodes, native
from annealer_problems.tsp.search.candidates import Graph
from annealer_problems.tsp.search.graft import Graft, empty_graft, try_graft
from annealer_problems.tsp.search.tour import Tour

NODES_PER_GRAFT = 500


class _Difference(NamedTuple):
    """A walk along the edges that only one of the tours has: 0 is the tour, and 1 the donor."""

    unused: Nodes  # by node, tour and side: the other end of such an edge, or NOBODY
    turns: NDArray[np.uint8]  # by node and tour: the side to take where there are two
    path: Nodes  # it leaves its even places by the tour's edges
    place: Nodes  # by node and parity: where it is on the path, or NOBODY


def cross(graph: Graph, tour: Tour, donor: Tour, rng: np.random.Generator) -> float:
    """Improve the tour by some grafts, and return the change in its length."""
    nodes = len(tour.links)
    difference = _Difference(
        np.empty((nodes, 2, 2), np.uint32),
        np.frombuffer(rng.bytes(2 * nodes), np.uint8).reshape(nodes, 2) & np.uint8(1),
        np.empty(2 * nodes + 1, np.uint32),
        np.full((nodes, 2), NOBODY, np.uint32),
    )
    # Tours that took all they could at once would soon be alike, with nothing more to give.
    grafts, first = 1 + nodes // NODES_PER_GRAFT, int(rng.integers(nodes))
    return float(native(_cross)(graph, tour, donor.links, difference, empty_graft(), first, grafts))


@kernel(allocates=False)
def _cross(
    graph: Graph,
    tour: Tour,
    donor: Nodes,
    difference: _Difference,
    graft: Graft,
    first: int,
    grafts: int,
) -> float:
    unused, path, place, nodes = difference.unused, difference.path, difference.place, len(donor)
    for node in range(nodes):
        for side in range(2):
            unused[node, 0, side] = _unless_in(tour.links[node, side], donor, node)
            unused[node, 1, side] = _unless_in(donor[node, side], tour.links, node)
    change = 0.0
    for count in range(first, first + nodes):
        start = np.uint32(count - nodes * (count >= nodes))
        path[0], place[start, 0], end = start, 0, 0
        while end or unused[start, 0, 0] != unused[start, 0, 1]:
            node = path[end + 1] = _take_edge(difference, path[end], end & 1)
            end += 1
            if place[node, end & 1] == NOBODY:
                place[node, end & 1] = end
                continue
            begin: Index = np.int64(place[node, end & 1])  # the path has closed a cycle
            for passed in range(begin + 1, end):
                place[path[passed], passed & 1] = NOBODY
            gain = try_graft(graph, tour, graft, path[begin:end], begin & 1)
            change, grafts, end = change - gain, grafts - (gain > 0), begin
            if not grafts:
                return change
        place[start, 0] = NOBODY
    return change


@kernel(inline=True, allocates=False)
def _unless_in(neighbour: int, links: Nodes, node: int) -> int:
    return NOBODY if (links[node, 0] == neighbour) | (links[node, 1] == neighbour) else neighbour


@kernel(inline=True, allocates=False)
def _take_edge(difference: _Difference, node: int, whose: int) -> Index:
    """Use up an edge of one tour at a node, and return its other end."""
    unused, side = difference.unused, int(difference.turns[node, whose])
    side ^= unused[node, whose, side] == NOBODY
    other = unused[node, whose, side]
    unused[node, whose, side] = unused[other, whose, int(unused[other, whose, 0] != node)] = NOBODY
    return other
