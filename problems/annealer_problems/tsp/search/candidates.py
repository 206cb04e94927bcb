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

ASCENT = 0.15  # of a time limit
GRACE = 0.1  # seconds: less is not worth saving


class Effort(NamedTuple):
    seconds: float  # for each node, that a time limit must leave for this effort to pay
    nearest: int  # edges to choose among, besides those of the curve
    around: int  # and in each quadrant
    width: int  # candidates of a node


THOROUGH, QUICK, BARE = Effort(2e-5, 6, 2, 8), Effort(3e-6, 5, 0, 5), Effort(-math.inf, 0, 0, 1)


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
    affordable = (max(time_left(), 0) + GRACE) / cities if len(points) else math.inf
    effort = next(effort for effort in (THOROUGH, QUICK, BARE) if effort.seconds <= affordable)
    everyone = np.arange(cities, dtype=np.uint32)
    ends = near_edges(metric, points, everyone, effort.nearest, effort.around)
    if len(metric.partners):
        ends = ends[(metric.partners[ends[:, 0]] != ends[:, 1:]).all(1)]
    lengths = distances(metric, *ends.T)
    few = max(effort.nearest - 1, 2)
    nearest = np.append(lengths, math.inf)[_best_edges(ends, lengths, lengths, cities, few)]
    unit = typical_choice(nearest, missing)
    noise = 1e-12 * max(np.abs(lengths).max(initial=0), missing if missing < math.inf else 0)

    penalties, doubts = np.zeros(cities), lengths
    if effort is THOROUGH:
        edges = _with_fixed_edges(metric, Edges(ends, lengths), cities)
        penalties = ascend(edges, cities, unit, ASCENT * time_left())
        # By alpha alone, the long edges that leave a cluster would lose to the short ones in it.
        doubts = alphas(edges, penalties)[: len(ends)] / np.sqrt(np.abs(lengths) + unit)
    candidates = _table(nodes, ends, _best_edges(ends, doubts, lengths, cities, effort.width))
    for depot in range(cities, nodes):
        _link_depot(metric, candidates, depot, penalties)
    penalties = np.append(penalties, np.zeros(nodes - cities))
    return Graph(metric, *_by_reach(metric, candidates, penalties), penalties, unit, float(noise))


def _table(nodes: int, ends: Nodes, chosen: Nodes) -> Nodes:
    """The far ends of the edges that each city has chosen, with room for a depot."""
    cities, width = chosen.shape
    table = np.arange(nodes, dtype=np.uint32)[:, None].repeat(width + 1 + (nodes > cities), 1)
    table[:cities, :width] ^= np.append(ends[:, 0] ^ ends[:, 1], np.uint32(0))[chosen]
    return table


def _link_depot(metric: Metric, table: Nodes, depot: int, penalties: Floats) -> None:
    """Any city may become an end of an open path. The remote ones, with low penalties, often do."""
    if len(metric.partners) and metric.partners[depot, 1] != NOBODY:
        return
    cities = np.arange(len(penalties))
    if metric.doubled:
        cities = cities[1 - depot % 2 :: 2]
    table[cities, -2] = depot
    remote = cities[np.argsort(penalties[cities], kind="stable")[: table.shape[1] - 1]]
    table[depot, : len(remote)] = remote


def _by_reach(metric: Metric, table: Nodes, penalties: Floats) -> tuple[Nodes, Floats, Floats]:
    itself = np.arange(len(table), dtype=np.uint32)[:, None]
    lengths = distances(metric, itself.repeat(table.shape[1]), table.ravel()).reshape(table.shape)
    reach = np.where(table == itself, math.inf, lengths + penalties[table])
    order = itself, np.argsort(reach, axis=1, kind="stable")
    return table[order], lengths[order], reach[order]


def _with_fixed_edges(metric: Metric, edges: Edges, nodes: int) -> Edges:
    """Adds those among the first so many nodes."""
    partners = metric.partners[:nodes]
    node, side = np.nonzero(partners < np.arange(len(partners))[:, None])
    fixed = np.column_stack([node, partners[node, side]]).astype(np.uint32)
    lengths = np.append(edges.lengths, np.full(len(fixed), -math.inf))
    return Edges(np.concatenate([edges.ends, fixed]), lengths)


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
