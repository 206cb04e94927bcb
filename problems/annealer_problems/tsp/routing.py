"""What the two moves share: the answer in the user's terms."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from annealer import Problem
from annealer_problems.tsp import export
from annealer_problems.tsp.metric import Floats
from annealer_problems.tsp.route import Route, Stops

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Routing(Problem):
    objective_name = "length"

    route: Route

    def stops_of(self, state: Any) -> Stops:
        raise NotImplementedError

    def state_of(self, stops: Stops) -> Any:
        raise NotImplementedError

    def energy(self, state: Any) -> float:
        # Summed in one order, so that equal routes have exactly equal lengths.
        return float(self.route.legs(self.route.canonical(self.stops_of(state))).sum())

    def sweep_length(self, state: Any) -> int:
        return len(self.route.instance)

    def decode(self, state: Any) -> Any:
        return self.route.labels(self.stops_of(state))

    def encode(self, solution: Any) -> Any:
        return self.state_of(self.route.stops(solution))

    def violation(self, state: Any) -> str | None:
        return self.route.violation(self.stops_of(state))

    def export(self, state: Any, folder: Path) -> None:
        stops = self.route.canonical(self.stops_of(state))
        export.write_tour(self.route, stops, folder / "route.tour")
        export.write_legs(self.route, stops, folder / "route.csv")

    def draw(self, state: Any, axes: Axes) -> None:
        from annealer_problems.tsp.picture import draw_route

        draw_route(self.route, self.route.canonical(self.stops_of(state)), axes)


def typical_choice(near: Floats, missing: float) -> float:
    """What it usually costs a city to take another of its near neighbours, given in a row.

    This is the unit of temperature. Unlike an edge's length, it ignores a constant toll.
    """
    usable = np.abs(near) < missing / 2
    spreads = near.max(1, where=usable, initial=-math.inf) - near.min(1, initial=math.inf)
    spreads = spreads[spreads > 0]
    if not len(spreads):
        return 1.0 if missing == math.inf else missing / len(near)
    return float(np.minimum(spreads, np.quantile(spreads, 0.95)).mean())  # without remote cities
