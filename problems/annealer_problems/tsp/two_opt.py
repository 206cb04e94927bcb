"""The textbook move: reverse a stretch of the route that is chosen uniformly."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from annealer import Rng, Survey, kernel, moves
from annealer_problems.tsp.metric import Metric, distance, distances, is_fixed, with_fixed_edges
from annealer_problems.tsp.route import Stops
from annealer_problems.tsp.routing import Routing, typical_choice


class TwoOpt(Routing):
    """The state lists the stops. The first stays put, so each pair of edges is cut equally often."""

    name = "tsp"
    reversible = True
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
        moves.reverse_segment(stops, move[0], move[1])

    @kernel(allocates=False)
    def change(self, stops: Stops, i: int, j: int) -> float:
        """What reversing the stops from i to j adds to the length."""
        metric = self.metric
        a, b, c, d = stops[i - 1], stops[i], stops[j], stops[j + 1 if j + 1 < len(stops) else 0]
        if is_fixed(metric, a, b) or is_fixed(metric, c, d):
            return math.inf
        change = distance(metric, a, c) + distance(metric, b, d)
        change -= distance(metric, a, b) + distance(metric, c, d)
        if self.directed:  # each leg within is now travelled the other way
            for leg in range(i, j):
                start, end = stops[leg], stops[leg + 1]
                if is_fixed(metric, start, end):
                    return math.inf
                change += distance(metric, end, start) - distance(metric, start, end)
        return change

    def suggest_steps(self) -> int:
        size = self.route.size
        return min(2000 * size**2, 10**9 // size if self.directed else 10**8, 10**8)

    def suggest_temperatures(self, survey: Survey) -> tuple[float, float]:
        instance, everyone = self.route.instance, np.arange(len(self.route.instance))
        sample = everyone[:: max(1, len(everyone) // 64, len(everyone) ** 2 // 10**7)]
        near = []
        for city in sample:
            row = np.delete(distances(self.metric, np.full_like(everyone, city), everyone), city)
            near.append(np.sort(row)[:5])
        unit = typical_choice(np.array(near), instance.missing)
        return unit, unit / 50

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
                moves.reverse_segment(moved, i, j)
            yield moved, 1 / len(stretches)
