"""The kick: a double bridge among nearby edges, which no sequential exchange undoes."""

import numpy as np

from annealer import Rng, kernel
from annealer_problems.tsp.metric import distance
from annealer_problems.tsp.search.candidates import Graph
from annealer_problems.tsp.search.tour import LOCKED, Tour, locate, settle, try_flip

ATTEMPTS = 50


@kernel(allocates=False)
def kick(graph: Graph, tour: Tour, rng: Rng) -> float:
    """Returns the change in length: 0 if it finds no four edges that it may cut."""
    cuts, found, change = tour.levels, 0, 0.0
    centre = np.uint32(rng.integers(len(tour.links)))
    node = centre
    steps = graph.knobs[1] * graph.knobs[4] ** rng.random()
    for _ in range(ATTEMPTS):
        side = rng.integers(2)
        side ^= tour.savings[node, side] == LOCKED
        saving, other = tour.savings[node, side], tour.links[node, side]
        place, forwards = locate(tour, node, other)
        at = 0
        while at < found and cuts[at]["offset"] < place:
            at += 1
        if saving != LOCKED and (at == found or cuts[at]["offset"] != place):
            for later in range(found, at, -1):
                cuts[later]["near"], cuts[later]["far"], cuts[later]["offset"] = (
                    cuts[later - 1]["near"],
                    cuts[later - 1]["far"],
                    cuts[later - 1]["offset"],
                )
            cuts[at]["near"], cuts[at]["far"] = (node, other) if forwards else (other, node)
            cuts[at]["offset"] = place
            found, change = found + 1, change - saving
            if found == 4:
                break
        if graph.knobs[2]:
            node = centre
        if rng.random() < graph.knobs[3]:
            behind = other
            for _ in range(1 + rng.integers(int(graph.knobs[5]))):
                node, behind = tour.links[node, np.uint32(tour.links[node, 0] == behind)], node
        else:
            for _ in range(1 + int(steps + rng.random())):
                node = graph.candidates[
                    node, np.uint32(rng.integers(graph.candidates.shape[1] - 1))
                ]
    if found < 4:
        return 0.0
    a, b, c, d = cuts[0]["near"], cuts[0]["far"], cuts[1]["near"], cuts[1]["far"]
    e, f, g, h = cuts[2]["near"], cuts[2]["far"], cuts[3]["near"], cuts[3]["far"]
    # a b..c d..e f..g h becomes a f..g d..e b..c h.
    for w, x, y, z in ((a, b, g, h), (a, g, f, e), (g, e, d, c), (e, c, b, h)):
        try_flip(tour, w, x, y, z)
    for w, x in ((a, f), (g, d), (e, b), (c, h)):
        change += distance(graph.metric, w, x)
    settle(tour, graph.metric)
    return change
