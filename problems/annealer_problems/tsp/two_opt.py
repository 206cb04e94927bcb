"""The textbook move: reverse a stretch of the route that is chosen uniformly."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import numpy as np

from annealer import Rng, Survey, kernel, moves
from annealer_problems.tsp.metric import Metric, distance, distances, is_fixed, with_fixed_edges
from annealer_problems.tsp.route import Stops
from annealer_problems.tsp.routing import Routing, typical_choice


class TwoOpt(Routing):
    """The state lists the stops. The first stays put, so any two edges are cut equally often.

    With one-way distances a chain of fixed edges moves as one stop does, and keeps its direction.
    """

    name = "tsp"
    reversible: ClassVar[bool] = True
    preflight = False

    @cached_property
    def metric(self) -> Metric:
        return with_fixed_edges(self.route.instance.metric, self.route.fixed, self.route.size)

    @property
    def directed(self) -> bool:
        return self.route.instance.directed

    def initial(self, rng: np.random.Generator) -> Stops:
        return self.state_of(self.route.through(rng.permutation(self.route.size)))

    def stops_of(self, state: Stops) -> Stops:
        return state

    def state_of(self, stops: Stops) -> Stops:
        return self.route.canonical(stops)

    @kernel(allocates=False)
    def propose(self, stops: Stops, rng: Rng, scale: float) -> tuple[float, tuple[int, int]]:
        if len(stops) < 3:
            return 0.0, (0, 0)
        i, j = moves.pair(len(stops) - 1, rng)
        return self.change(stops, i + 1, j + 1), (i + 1, j + 1)

    @kernel(allocates=False)
    def commit(self, stops: Stops, move: tuple[int, int]) -> None:
        head, end = move
        moves.reverse_segment(stops, head, end)
        if self.directed:
            for at in range(head, end + 1):
                if at == end or not is_fixed(self.metric, stops[at], stops[at + 1]):
                    moves.reverse_segment(stops, head, at)
                    head = at + 1

    @kernel(allocates=False)
    def change(self, stops: Stops, i: int, j: int) -> float:
        """What reversing the stops from i to j adds to the length."""
        metric = self.metric
        a, b, c, d = stops[i - 1], stops[i], stops[j], stops[j + 1 if j + 1 < len(stops) else 0]
        if is_fixed(metric, a, b) or is_fixed(metric, c, d):
            return math.inf
        if not self.directed:
            added = distance(metric, a, c) + distance(metric, b, d)
            return added - (distance(metric, a, b) + distance(metric, c, d))
        # Each chain or lone stop now leads to the head of the one that came before it.
        change, head, onward = -distance(metric, a, b), b, d
        for at in range(i, j + 1):
            stop, after = stops[at], stops[at + 1] if at < j else d
            if not is_fixed(metric, stop, after):
                change += distance(metric, stop, onward) - distance(metric, stop, after)
                head, onward = after, head
        return change + distance(metric, a, onward)

    def suggest_steps(self) -> int:
        size = self.route.size
        # A reversal takes time in proportion to the size. With one-way distances any proposal does.
        return min(2000 * size**2, 10**8, (10**9 if self.directed else 10**12) // size)

    def suggest_temperatures(self, survey: Survey) -> tuple[float, float]:
        instance, everyone = self.route.instance, np.arange(len(self.route.instance))
        sample = everyone[:: max(1, len(everyone) // 64, len(everyone) ** 2 // 10**7)]
        near = []
        for city in sample:
            row = np.delete(distances(self.metric, np.full_like(everyone, city), everyone), city)
            near.append(np.sort(row)[:5])
        unit = typical_choice(np.array(near), instance.missing)
        # The way from one route to another may lead over a missing edge.
        return unit if instance.missing == math.inf else instance.missing / 3, unit / 50

    def list_states(self) -> Iterator[Stops]:
        route = self.route
        others = [stop for stop in range(route.size) if stop != route.anchor]
        for order in itertools.permutations(others):
            stops = np.array([route.anchor, *order])
            if route.keeps_fixed_edges(stops) and np.array_equal(stops, route.canonical(stops)):
                yield stops

    def list_moves(self, stops: Stops) -> Iterator[tuple[Stops, float]]:
        stretches = list(itertools.combinations(range(1, len(stops)), 2)) or [(0, 0)]
        for i, j in stretches:
            moved = stops.copy()
            if i < j and self.change(stops, i, j) < math.inf:
                self.commit(moved, (i, j))
            yield moved, 1 / len(stretches)
