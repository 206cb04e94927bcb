"""The large-step move (Martin, Otto and Felten, 1991): a kick, then a descent."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from annealer import Rng, Survey, kernel
from annealer_problems.tsp.metric import MATRIX, Floats, Metric, with_fixed_edges
from annealer_problems.tsp.route import Stops
from annealer_problems.tsp.routing import Routing
from annealer_problems.tsp.search.candidates import Graph, build_graph
from annealer_problems.tsp.search.crossover import cross
from annealer_problems.tsp.search.descent import descend
from annealer_problems.tsp.search.greedy import greedy_order
from annealer_problems.tsp.search.kick import kick
from annealer_problems.tsp.search.neighbours import curve_order, in_space
from annealer_problems.tsp.search.ranking import order_of
from annealer_problems.tsp.search.tour import Tour, enqueue, take_back, tour_of

SWEEP = 8  # nodes that each step of the first descent searches from
# What a replica needs, and how many of them fit into a checkpoint
SECONDS_PER_CITY, LEAST_SECONDS, LEAST_STEPS = 2e-5, 0.01, 500
MOST_REPLICAS, MOST_CITIES = 256, 2_000_000


class LargeStep(Routing):
    """The search runs on nodes: the stops, renumbered so that near ones are near in memory.

    With one-way distances each stop is two nodes, fixed together, at which the route arrives and
    leaves (Jonker and Volgenant, 1983). Every exchange then keeps the direction of travel.
    """

    name = "tsp"
    preflight = False
    reversible: ClassVar[bool] = False
    plain_move = "move: two-opt"

    @cached_property
    def numbering(self) -> Stops:
        """The stop that has each number."""
        metric, stops = self.route.instance.metric, np.arange(self.route.size)
        if metric.rule != MATRIX:
            stops[: metric.cities] = curve_order(in_space(metric))
        return stops

    @cached_property
    def numbers(self) -> Stops:
        numbers = np.empty_like(self.numbering)
        numbers[self.numbering] = np.arange(len(numbers))
        return numbers

    @cached_property
    def node_metric(self) -> Metric:
        instance, size = self.route.instance, self.route.size
        metric, fixed = instance.metric, self.numbers[self.route.fixed]
        if instance.directed:
            fixed = np.concatenate([np.arange(2 * size).reshape(-1, 2), 2 * fixed + [1, 0]])
            return with_fixed_edges(metric._replace(doubled=True), fixed, 2 * size)
        points = metric.points[self.numbering[: len(metric.points)]]
        return with_fixed_edges(metric._replace(points=points), fixed, size)

    @cached_property
    def places(self) -> Floats:
        return in_space(self.node_metric)

    @cached_property
    def graph(self) -> Graph:
        nodes = self.route.size << self.node_metric.doubled
        return build_graph(self.node_metric, self.places, nodes, self.route.instance.missing)

    def initial(self, rng: np.random.Generator) -> Tour:
        tour = tour_of(self.node_metric, greedy_order(self.graph, self.places, rng))
        tour.counts["origin"] = rng.integers(len(tour.links))
        return tour

    def state_of(self, stops: Stops) -> Tour:
        order = self.numbers[stops]
        if self.node_metric.doubled:
            order = np.column_stack([2 * order, 2 * order + 1]).ravel()
        return tour_of(self.node_metric, order)

    def stops_of(self, tour: Tour) -> Stops:
        order = order_of(tour.ranking)
        if self.node_metric.doubled:
            if order[(order.argmin() + 1) % len(order)] != 1:
                order = order[::-1]
            order = order[order % 2 == 0] // 2
        return self.numbering[order]

    @kernel(allocates=False)
    def propose(self, tour: Tour, rng: Rng, scale: float) -> tuple[float, int]:
        counts, change = tour.counts[0], 0.0
        counts["flips"] = counts["settled"] = counts["head"] = counts["tail"] = 0
        if counts["swept"] < len(tour.links):  # the first steps descend without a kick
            for count in range(counts["swept"], counts["swept"] + SWEEP):
                node = (counts["origin"] + count) % len(tour.links)
                for side in range(2):
                    enqueue(tour, np.uint32(node), tour.links[node, side])
            counts["swept"] += SWEEP
        else:
            change = kick(self.graph, tour, rng)
        return descend(self.graph, tour, change), 0

    @kernel(allocates=False)
    def rollback(self, tour: Tour, move: Any) -> None:
        take_back(tour, np.int64(0))

    def merge(self, tour: Tour, donor: Tour, rng: np.random.Generator) -> float:
        return cross(self.graph, tour, donor, rng)

    def suggest_replicas(self, seconds: float | None) -> int:
        """Many short walks that merge beat one long one, so each gets little beyond a descent."""
        size = self.route.size
        if seconds is None:
            affordable = self.suggest_steps() / (size / 4 + LEAST_STEPS)
        else:
            affordable = seconds / (size * SECONDS_PER_CITY + LEAST_SECONDS)
        return max(1, int(min(affordable, MOST_REPLICAS, MOST_CITIES / size)))

    def suggest_steps(self) -> int:
        size = self.route.size
        return min(5 * size**2, 60_000) + size // 2

    def suggest_temperatures(self, survey: Survey) -> tuple[float, float]:
        return 0.4 * self.graph.unit, 0.04 * self.graph.unit
