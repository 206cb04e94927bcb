"""Swapping in a cycle of another tour's edges, if that makes the tour shorter.

The swap cuts the tour into stretches and joins them anew, perhaps into several loops. The smallest
loop is then patched to another by the cheapest 2-opt move, until there is one.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer import kernel
from annealer_problems.tsp.metric import Index, Nodes, distance
from annealer_problems.tsp.search.candidates import Graph
from annealer_problems.tsp.search.ranking import node_at, rank, reverse
from annealer_problems.tsp.search.tour import Tour, are_linked, relink, side_of

MOST_CUTS = 512
PATCH_SCAN = 100  # nodes of a loop at which a patch is looked for

# A stretch ends at the rank `last`. Each loop is known by one of its stretches, which has its size.
STRETCH = np.dtype([(name, np.int64) for name in ("last", "loop", "size")])
RELINK = np.dtype([*((end, np.uint32) for end in ("node", "old", "new")), ("saving", np.float64)])
COUNTS = np.dtype([("stretches", np.int64), ("relinks", np.int64)])


class Graft(NamedTuple):
    """A graft on trial. The links have changed, but the ranking has not."""

    stretches: NDArray[Any]  # by rank; the first wraps around
    relinks: NDArray[Any]
    counts: NDArray[Any]  # one record


def empty_graft() -> Graft:
    return Graft(np.empty(MOST_CUTS, STRETCH), np.empty(6 * MOST_CUTS, RELINK), np.empty(1, COUNTS))


@kernel(allocates=False)
def try_graft(graph: Graph, tour: Tour, graft: Graft, cycle: Nodes, own: Index) -> float:
    """The gain, or 0 if nothing changed. The tour's edges leave the places of parity `own`."""
    # A patch mostly costs, so a swap that loses much is not worth one.
    counts, hopeless = graft.counts[0], -graph.unit
    gain = _gain_of_swap(graph, tour, cycle, own)
    if gain <= hopeless or len(cycle) > 2 * MOST_CUTS:
        return 0.0
    counts["stretches"] = counts["relinks"] = 0
    for place in range(own, len(cycle), 2):
        before, a, b, after = _around(cycle, place)
        _cut(tour, graft, a, b)
        _relink(graph, tour, graft, a, b, before)
        _relink(graph, tour, graft, b, a, after)
    for _ in range(_find_loops(tour, graft, cycle, own) - 1):
        gain = gain - _patch(graph, tour, graft) if gain > hopeless else -math.inf
    if gain > graph.noise:
        _mend_ranking(tour, graft)
        return gain
    for index in range(counts["relinks"] - 1, -1, -1):
        made = graft.relinks[index]
        relink(tour, made["node"], made["new"], made["old"], made["saving"])
    return 0.0


@kernel(inline=True, allocates=False)
def _around(cycle: Nodes, place: int) -> tuple[int, int, int, int]:
    """The ends of the edge that leaves a place, between the nodes before and after them."""
    ahead = place - len(cycle)  # negative indices wrap around
    return cycle[place - 1], cycle[place], cycle[ahead + 1], cycle[ahead + 2]


@kernel(inline=True, allocates=False)
def _gain_of_swap(graph: Graph, tour: Tour, cycle: Nodes, own: int) -> float:
    gain = 0.0
    for place in range(own, len(cycle), 2):
        _, a, b, after = _around(cycle, place)
        if not are_linked(tour, a, b) or are_linked(tour, b, after):  # a patch has been here
            return -math.inf
        gain += tour.savings[a, side_of(tour, a, b)] - distance(graph.metric, b, after)
    return gain


@kernel(allocates=False)
def _relink(graph: Graph, tour: Tour, graft: Graft, node: int, old: int, new: int) -> None:
    made = graft.relinks[graft.counts[0]["relinks"]]
    graft.counts[0]["relinks"] += 1
    made["node"], made["old"], made["new"] = node, old, new
    made["saving"] = relink(tour, node, old, new, distance(graph.metric, node, new))


@kernel(inline=True, allocates=False)
def _cut(tour: Tour, graft: Graft, a: int, b: int) -> None:
    i, j, stretches = rank(tour.ranking, a), rank(tour.ranking, b), graft.stretches
    last, at = min(i, j) if abs(i - j) == 1 else max(i, j), graft.counts[0]["stretches"]
    graft.counts[0]["stretches"] += 1
    while at and stretches[at - 1]["last"] > last:
        stretches[at]["last"], at = stretches[at - 1]["last"], at - 1
    stretches[at]["last"] = last


@kernel(inline=True, allocates=False)
def _loop_of(tour: Tour, graft: Graft, node: int) -> int:
    place, total = rank(tour.ranking, node), graft.counts[0]["stretches"]
    found, count = 0, total + 1
    while count > 1:
        half = count >> 1
        found += half * (graft.stretches[np.uint32(found + half - 1)]["last"] < place)
        count -= half
    return int(graft.stretches[np.uint32(found if found < total else 0)]["loop"])


@kernel(inline=True, allocates=False)
def _find_loops(tour: Tour, graft: Graft, cycle: Nodes, own: int) -> int:
    """Returns their number."""
    loops = graft.counts[0]["stretches"]
    previous = graft.stretches[loops - 1]["last"] - len(tour.links)
    for index in range(loops):
        stretch = graft.stretches[index]
        stretch["loop"], stretch["size"] = index, stretch["last"] - previous
        previous = stretch["last"]
    for place in range(own, len(cycle), 2):
        _, _, b, after = _around(cycle, place)
        loops -= _unite(graft, _loop_of(tour, graft, b), _loop_of(tour, graft, after))
    return int(loops)


@kernel(inline=True, allocates=False)
def _unite(graft: Graft, one: int, other: int) -> bool:
    if one != other:
        graft.stretches[other]["size"] += graft.stretches[one]["size"]
        for stretch in graft.stretches[: graft.counts[0]["stretches"]]:
            stretch["loop"] = other if stretch["loop"] == one else stretch["loop"]
    return one != other


@kernel(inline=True, allocates=False)
def _patch(graph: Graph, tour: Tour, graft: Graft) -> float:
    """Join the smallest loop to another. Returns the cost, which is infinite if that fails."""
    stretches, links = graft.stretches, tour.links
    smallest = stretches[0]["loop"]
    for stretch in stretches[: graft.counts[0]["stretches"]]:
        if stretches[stretch["loop"]]["size"] < stretches[smallest]["size"]:
            smallest = stretch["loop"]
    a = node_at(tour.ranking, stretches[smallest]["last"])
    ahead, least, best = links[a, 0], math.inf, (a, a, a, a)
    for _ in range(min(stretches[smallest]["size"], PATCH_SCAN)):
        for choice in range(graph.candidates.shape[1] - 1):
            c = graph.candidates[a, choice]
            if _loop_of(tour, graft, c) == smallest:
                continue
            for sides in range(4):
                b, d = links[a, sides & 1], links[c, sides >> 1]
                cost = graph.lengths[a, choice] + distance(graph.metric, b, d)
                cost -= tour.savings[a, sides & 1] + tour.savings[c, sides >> 1]
                if cost < least:
                    least, best = cost, (a, b, c, d)
        a, ahead = ahead, links[ahead, np.uint32(links[ahead, 0] == a)]
    if least < math.inf:
        a, b, c, d = best
        for node, old, new in ((a, b, c), (b, a, d), (c, d, a), (d, c, b)):
            _relink(graph, tour, graft, node, old, new)
        _unite(graft, smallest, _loop_of(tour, graft, c))
    return least


@kernel(inline=True, allocates=False)
def _mend_ranking(tour: Tour, graft: Graft) -> None:
    """Bring each stretch, the right way round, up behind the one that it now follows."""
    ranking = tour.ranking
    gap = _next_gap(tour, graft, np.int64(0))
    while gap < len(tour.links) - 1:
        node = node_at(ranking, gap)
        follower = max(rank(ranking, tour.links[node, 0]), rank(ranking, tour.links[node, 1]))
        beyond = _next_gap(tour, graft, follower)
        reverse(ranking, follower, beyond)
        reverse(ranking, gap + 1, beyond)
        gap = _next_gap(tour, graft, gap)


@kernel(allocates=False)
def _next_gap(tour: Tour, graft: Graft, start: Index) -> int:
    """The first rank from `start` on whose node is not linked to the next, or else the last."""
    ranking, gap = tour.ranking, len(tour.links) - 1
    for made in graft.relinks[: graft.counts[0]["relinks"]]:
        node = made["node"]
        place = rank(ranking, node)
        if start <= place < gap and not are_linked(tour, node, node_at(ranking, place + 1)):
            gap = place
    return gap
