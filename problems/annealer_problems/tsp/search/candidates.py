"""The few edges at each node that the descent tries to add."""

import math
import os
from typing import NamedTuple

import numpy as np

from annealer import kernel, time_left
from annealer_problems.tsp.metric import Floats, Metric, Nodes, distances, native
from annealer_problems.tsp.routing import typical_choice
from annealer_problems.tsp.search.alpha import Edges, alphas, ascend
from annealer_problems.tsp.search.neighbours import near_edges

K = dict(
    nearest=6,
    around=2,
    width=5,
    cuts=3,
    depth=10,
    promise=1,
    walk=5,
    star=0,
    along=0,
    spread=1,
    seg=30,
    rounds=200,
    share=0.1,
    s0=0.1,
    s1=0.003,
    mom=0.3,
    hot=0.15,
    cold=0.02,
    local=1,
    pi=1,
    far=0,
    noise=0.01,
)


class Graph(NamedTuple):
    metric: Metric
    candidates: Nodes  # a row for each node, by rising reach, and filled up with the node itself
    lengths: Floats
    reach: Floats  # the length plus the candidate's penalty; each row ends in infinity
    penalties: Floats
    unit: float  # of temperature
    noise: float  # a gain this small may be a rounding error
    cuts: int
    depth: int
    knobs: tuple


def build_graph(metric: Metric, points: Floats, nodes: int, missing: float) -> Graph:
    cities = metric.cities << metric.doubled  # the nodes that are not the depot
    seconds = K["share"] * max(time_left(), 1e-9)
    ends = near_edges(metric, points, np.arange(cities, dtype=np.uint32), K["nearest"], K["around"])
    if len(metric.partners):
        ends = ends[(metric.partners[ends[:, 0]] != ends[:, 1:]).all(1)]
    lengths = distances(metric, *ends.T)
    near = np.append(lengths, math.inf)[_best_edges(ends, lengths, lengths, cities, 5)]
    unit = typical_choice(near, missing)
    spreads = near.max(1, where=near < missing, initial=-math.inf) - near[:, 0]
    strides = np.clip(np.nan_to_num(spreads, nan=0, neginf=0), unit / 10, unit * 100) ** K[
        "local"
    ] * unit ** (1 - K["local"])

    fixed = _fixed_edges(metric, cities)
    edges = Edges(np.concatenate([ends, fixed]), np.append(lengths, np.full(len(fixed), -math.inf)))
    penalties = ascend(edges, strides, K["rounds"], seconds, (K["s0"], K["s1"], K["mom"]))
    alpha = alphas(edges, penalties)[: len(ends)]
    chosen = _best_edges(ends, alpha, lengths, cities, K["width"])

    itself = np.arange(nodes, dtype=np.uint32)[:, None]
    candidates = itself.repeat(K["width"] + 1 + (nodes > cities), 1)
    both_ends = np.append(ends[:, 0] ^ ends[:, 1], np.uint32(0))
    candidates[:cities, : K["width"]] ^= both_ends[chosen]
    if nodes > cities:  # any city may become an end of an open path
        depots = np.full(cities, cities) + (1 - np.arange(cities) % 2) * metric.doubled
        has_room = not len(metric.partners) or metric.partners[depots, 1] == 2**32 - 1
        candidates[:cities, -2] = np.where(has_room, depots, np.arange(cities))
    penalties = np.append(penalties, np.zeros(nodes - cities)) * K["pi"]
    spans = distances(metric, itself.repeat(candidates.shape[1]), candidates.ravel()).reshape(
        nodes, -1
    )
    reach = np.where(candidates == itself, math.inf, spans + penalties[candidates])
    order = np.argsort(reach, axis=1, kind="stable")
    candidates, spans, reach = (
        np.take_along_axis(table, order, 1) for table in (candidates, spans, reach)
    )
    noise = 1e-12 * max(np.abs(lengths).max(initial=0), missing if missing < math.inf else 0)
    knobs = tuple(float(K[k]) for k in ("promise", "walk", "star", "along", "spread", "seg"))
    return Graph(
        metric,
        candidates,
        spans,
        reach,
        penalties,
        unit,
        float(noise),
        K["cuts"],
        K["depth"],
        knobs,
    )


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
