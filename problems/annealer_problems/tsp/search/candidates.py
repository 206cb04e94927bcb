"""The few edges at each node that the search tries to add."""

import math
from typing import NamedTuple

import numpy as np

from annealer import kernel, time_left
from annealer_problems.tsp.metric import NOBODY, Floats, Metric, Nodes, distances, native
from annealer_problems.tsp.routing import typical_choice
from annealer_problems.tsp.search.ascent import ascend
from annealer_problems.tsp.search.neighbours import near_edges
from annealer_problems.tsp.search.spanning import Edges, alphas

NEAREST, AROUND = 6, 2  # the edges to choose among: in all, and in each quadrant
WIDTH = 8  # candidates of a node
ASCENT = 0.15  # of a time limit


class Graph(NamedTuple):
    metric: Metric
    candidates: Nodes  # a row for each node, by rising reach, and filled up with the node itself
    lengths: Floats
    reach: Floats  # the length plus the candidate's penalty; each row ends in infinity
    penalties: Floats
    unit: float  # of temperature
    noise: float  # a gain this small may be a rounding error


def build_graph(metric: Metric, points: Floats, nodes: int, missing: float) -> Graph:
    cities = metric.cities << metric.doubled  # the nodes that are not the depot
    seconds = ASCENT * time_left()
    ends = near_edges(metric, points, np.arange(cities, dtype=np.uint32), NEAREST, AROUND)
    if len(metric.partners):
        ends = ends[(metric.partners[ends[:, 0]] != ends[:, 1:]).all(1)]
    lengths = distances(metric, *ends.T)
    nearest = np.append(lengths, math.inf)[_best_edges(ends, lengths, lengths, cities, 5)]
    unit = typical_choice(nearest, missing)
    noise = 1e-12 * max(np.abs(lengths).max(initial=0), missing if missing < math.inf else 0)

    fixed = _fixed_edges(metric, cities)
    edges = Edges(np.concatenate([ends, fixed]), np.append(lengths, np.full(len(fixed), -math.inf)))
    penalties = ascend(edges, cities, unit, seconds)
    # By alpha alone, the long edges that leave a cluster would lose to the short ones within it.
    doubts = alphas(edges, penalties)[: len(ends)] / np.sqrt(np.abs(lengths) + unit)
    candidates = _table(metric, nodes, ends, _best_edges(ends, doubts, lengths, cities, WIDTH))
    penalties = np.append(penalties, np.zeros(nodes - cities))
    return Graph(metric, *_by_reach(metric, candidates, penalties), penalties, unit, float(noise))


def _table(metric: Metric, nodes: int, ends: Nodes, chosen: Nodes) -> Nodes:
    """The far ends of the edges that each city has chosen, and the depot if there is one."""
    cities = len(chosen)
    table = np.arange(nodes, dtype=np.uint32)[:, None].repeat(WIDTH + 1 + (nodes > cities), 1)
    table[:cities, :WIDTH] ^= np.append(ends[:, 0] ^ ends[:, 1], np.uint32(0))[chosen]
    if nodes > cities:  # any city may become an end of an open path
        depots = np.full(cities, cities) + (1 - np.arange(cities) % 2) * metric.doubled
        has_room = not len(metric.partners) or metric.partners[depots, 1] == NOBODY
        table[:cities, -2] = np.where(has_room, depots, np.arange(cities))
    return table


def _by_reach(metric: Metric, table: Nodes, penalties: Floats) -> tuple[Nodes, Floats, Floats]:
    itself = np.arange(len(table), dtype=np.uint32)[:, None]
    lengths = distances(metric, itself.repeat(table.shape[1]), table.ravel()).reshape(table.shape)
    reach = np.where(table == itself, math.inf, lengths + penalties[table])
    order = itself, np.argsort(reach, axis=1, kind="stable")
    return table[order], lengths[order], reach[order]


def _fixed_edges(metric: Metric, nodes: int) -> Nodes:
    """Those among the first so many nodes."""
    partners = metric.partners[:nodes]
    node, side = np.nonzero(partners < np.arange(len(partners))[:, None])
    return np.column_stack([node, partners[node, side]]).astype(np.uint32)


def _best_edges(ends: Nodes, keys: Floats, ties: Floats, nodes: int, width: int) -> Nodes:
    """The edges with the least keys at each node, filled up with the index past the last edge."""
    best = np.full((nodes, width), len(ends), np.uint32)
    native(_insert_edges)(ends, np.append(keys, math.inf), np.append(ties, math.inf), best)
    return best


@kernel(allocates=False)
def _insert_edges(ends: Nodes, keys: Floats, ties: Floats, best: Nodes) -> None:
    for edge in range(len(ends)):
        for end in range(2):
            node, held = ends[edge, end], np.uint32(edge)
            for place in range(best.shape[1]):
                rival = best[node, place]
                if keys[held] < keys[rival] or (
                    keys[held] == keys[rival] and ties[held] < ties[rival]
                ):
                    best[node, place], held = held, rival
