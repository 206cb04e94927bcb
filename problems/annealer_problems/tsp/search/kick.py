"""The kick: a double bridge among nearby edges, which no sequential exchange undoes."""

import numpy as np

from annealer import Rng, kernel
from annealer_problems.tsp.metric import Index, distance
from annealer_problems.tsp.search.candidates import Graph
from annealer_problems.tsp.search.tour import LOCKED, Tour, locate, settle, try_flip

WANDER = 50  # steps along candidate edges from one cut to the next
ATTEMPTS = 50


@kernel(allocates=False)
def kick(graph: Graph, tour: Tour, rng: Rng) -> float:
    """Returns the change in length: 0 if it finds no four edges that it may cut."""
    node, found, change = np.uint32(rng.integers(len(tour.links))), 0, 0.0
    cities = graph.metric.cities << graph.metric.doubled
    for _ in range(ATTEMPTS):
        side = rng.integers(2)
        side ^= tour.savings[node, side] == LOCKED
        saving = tour.savings[node, side]
        if saving != LOCKED and _add_cut(tour, found, node, tour.links[node, side]):
            found, change = found + 1, change - saving
        if found == 4:
            return change + _bridge(graph, tour)
        for _ in range(WANDER):
            near = graph.candidates[node, np.uint32(rng.integers(graph.candidates.shape[1] - 1))]
            node = near if near < cities else node  # the depot is near all, and leads far away
    return 0.0


@kernel(inline=True, allocates=False)
def _add_cut(tour: Tour, found: int, a: Index, b: Index) -> bool:
    """Keep the cuts in the tour's levels, in the order of the ranks. False if it is there."""
    cuts, at = tour.levels, found
    place, forwards = locate(tour, a, b)
    for cut in cuts[:found]:
        if cut["offset"] == place:
            return False
    while at and cuts[at - 1]["offset"] > place:
        cuts[at], at = cuts[at - 1], at - 1
    cuts[at]["near"], cuts[at]["far"] = (a, b) if forwards else (b, a)
    cuts[at]["offset"] = place
    return True


@kernel(inline=True, allocates=False)
def _bridge(graph: Graph, tour: Tour) -> float:
    """Turn a b..c d..e f..g h into a f..g d..e b..c h, and return the length of the new edges."""
    cuts, added = tour.levels, 0.0
    a, b, c, d = cuts[0]["near"], cuts[0]["far"], cuts[1]["near"], cuts[1]["far"]
    e, f, g, h = cuts[2]["near"], cuts[2]["far"], cuts[3]["near"], cuts[3]["far"]
    for w, x, y, z in ((a, b, g, h), (a, g, f, e), (g, e, d, c), (e, c, b, h)):
        try_flip(tour, w, x, y, z)
    for w, x in ((a, f), (g, d), (e, b), (c, h)):
        added += distance(graph.metric, w, x)
    settle(tour, graph.metric)
    return added
