"""PageRank: the stationary law of a surfer who follows links, and now and then jumps."""

import math
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import linalg

from annealer.chains.graphs import as_graph, as_law, reciprocals
from annealer.chains.markov import MarkovChain
from annealer.chains.matrices import Floats, Labels, dense
from annealer.errors import InputError

MAX_DAMPING = 0.9999  # the work grows as 1 / (1 - damping)
_TRIAL_STEPS = 6


class Ranking(Mapping[Hashable, float]):
    """A mapping from label to score. `scores` is the array, in the order of `labels`."""

    def __init__(self, labels: Labels, scores: Floats) -> None:
        self.labels, self.scores = labels, scores

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        return {label: place for place, label in enumerate(self.labels)}

    def __getitem__(self, label: Hashable) -> float:
        return float(self.scores[self._places[label if label in self._places else str(label)]])

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def top(self, count: int | None = 10) -> list[tuple[Hashable, float]]:
        """The highest scores, or with None all of them, in order."""
        order = np.argsort(-self.scores, kind="stable")[:count]
        labels = (self.labels[place] for place in order.tolist())
        return list(zip(labels, self.scores[order].tolist(), strict=True))

    def __repr__(self) -> str:
        return f"<Ranking of {len(self):,} nodes, led by {dict(self.top(3))}>"


class _Surfer:
    def __init__(
        self, graph: Any, damping: float, personalization: Any, dangling: Any, **reading: Any
    ) -> None:
        if not 0 <= damping <= MAX_DAMPING:
            raise InputError(f"should be from 0 to {MAX_DAMPING}, not {damping}.", key="damping")
        self.damping = damping
        self.labels, self.links = as_graph(graph, **reading)
        size = len(self.labels)
        self.incoming = self.links.T
        totals = np.asarray(self.links @ np.ones(size))
        self.dead_ends = np.flatnonzero(totals == 0)
        self.per_weight = damping * reciprocals(totals, self.labels)
        self.jump = np.full(size, 1 / size)
        if personalization is not None:
            self.jump = as_law(personalization, self.labels, "personalization")
        self.escape = self.jump if dangling is None else as_law(dangling, self.labels, "dangling")

    def follow(self, scores: Floats) -> Floats:
        """Where the share of the scores that does not jump goes."""
        stranded = self.damping * scores[self.dead_ends].sum()
        return np.asarray(self.incoming @ (scores * self.per_weight) + stranded * self.escape)

    def scores(self, tolerance: float) -> Floats:
        """Power iteration. Each step shrinks the L1 error by the damping, which bounds it."""
        damping, scores, change = self.damping, self.jump, math.inf
        jumps, goal = (1 - damping) * self.jump, tolerance * (1 - damping)
        enough = math.log(tolerance / 2) / math.log(damping) if damping else 0
        for step in range(_TRIAL_STEPS + math.ceil(enough)):
            new = self.follow(scores) + jumps
            before, change, scores = change, np.abs(new - scores).sum(), new
            if change * damping <= goal:
                break
            if step == _TRIAL_STEPS - 1 and change > before / 2:
                scores = self._leap(scores, jumps, goal)
        return np.asarray(scores / scores.sum())

    def _leap(self, scores: Floats, jumps: Floats, goal: float) -> Floats:
        """A Krylov solver's answer, for a graph that mixes slowly. The iteration checks it."""
        size = len(scores)
        system = linalg.LinearOperator((size, size), lambda x: x - self.follow(x), dtype=float)
        near = max(goal / math.sqrt(size), 1e-16 * float(np.linalg.norm(scores)))
        with np.errstate(all="ignore"):
            found = linalg.bicgstab(system, jumps, scores, rtol=0, atol=near, maxiter=300)[0]
        found = np.maximum(found, 0)
        return found / found.sum() if abs(found.sum() - 1) < 1e-3 else scores


def pagerank(
    graph: Any,
    damping: float = 0.85,
    *,
    personalization: Any = None,
    dangling: Any = None,
    weight: str | None = "weight",
    undirected: bool = False,
    encoding: str = "utf-8",
    tolerance: float = 1e-12,
) -> Ranking:
    """The scores of a graph's nodes, which sum to 1 and are within `tolerance` in L1.

    `graph` is an edge list's path, a networkx graph, a tuple of arrays `(sources, targets)` or
    `(sources, targets, weights)`, or an adjacency matrix. `weight` names the edge attribute of a
    networkx graph; None ignores all weights. `personalization` is where the surfer jumps to, as
    weights in order or by label. `dangling` is where it goes from a node with no link; by
    default it jumps.
    """
    if not 0 < tolerance < 1:
        raise InputError(f"should be between 0 and 1, not {tolerance}.", key="tolerance")
    reading = {"weight": weight, "undirected": undirected, "encoding": encoding}
    surfer = _Surfer(graph, damping, personalization, dangling, **reading)
    return Ranking(surfer.labels, surfer.scores(tolerance))


def pagerank_chain(
    graph: Any,
    damping: float = 0.85,
    *,
    personalization: Any = None,
    dangling: Any = None,
    weight: str | None = "weight",
    undirected: bool = False,
    encoding: str = "utf-8",
) -> MarkovChain:
    """The chain whose stationary law `pagerank` gives. The jumps make it dense."""
    reading = {"weight": weight, "undirected": undirected, "encoding": encoding}
    surfer = _Surfer(graph, damping, personalization, dangling, **reading)
    matrix = dense(surfer.links, copies=3) * surfer.per_weight[:, None]
    matrix[surfer.dead_ends] = damping * surfer.escape
    return MarkovChain(matrix + (1 - damping) * surfer.jump, surfer.labels)
