"""The picture of a route."""

import math

import numpy as np
from matplotlib.axes import Axes

from annealer_problems.tsp.metric import MATRIX, Floats
from annealer_problems.tsp.route import Route, Stops

MOST_NAMES, MOST_DOTS, MOST_TO_EMBED = 80, 3000, 2000
PIECE = 10_000  # the renderer cannot take a line of a million points in one go


def draw_route(route: Route, stops: Stops, axes: Axes) -> None:
    instance, cities = route.instance, stops[route.open :]
    places, count = _places(route, cities, axes), len(cities)
    line = places[cities if route.open else np.append(cities, cities[0])]
    width = min(1.5, max(0.1, 60 / math.sqrt(count)))
    for start in range(0, len(line), PIECE):
        axes.plot(*line[start : start + PIECE + 1].T, "C0", lw=width, rasterized=count > PIECE)
    if count <= MOST_DOTS:
        axes.plot(*places.T, "o", color="0.2", ms=2 * width)
    legs = route.legs(stops)[route.open :][: len(line) - 1]
    for gap in np.flatnonzero(legs == instance.missing):
        axes.plot(*line[gap : gap + 2].T, "C3", lw=2 * width)
    if route.open or route.first is not None:
        axes.plot(*line[0], "o", color="C2", ms=8)
    if route.open:
        axes.plot(*line[-1], "s", color="C1", ms=8)
    if count <= MOST_NAMES:
        for label, (x, y) in zip(instance.labels, places, strict=True):
            axes.annotate(f"{label!s:.30}", (x, y), (3, 3), textcoords="offset points", size=7)
        if instance.directed:
            arrow = {"arrowstyle": "-|>", "color": "C0", "lw": 0, "mutation_scale": 14}
            for a, b in zip(line, line[1:], strict=False):
                axes.annotate("", (a + b) / 2, a, arrowprops=arrow)


def _places(route: Route, cities: Stops, axes: Axes) -> Floats:
    """Where each city is drawn. Sets the axes up to suit."""
    instance, metric = route.instance, route.instance.metric
    if instance.on_globe:
        latitude, longitude = np.degrees(metric.points[:, :2]).T
        if np.ptp(longitude % 360) < np.ptp(longitude) / 2:  # the cities straddle the date line
            longitude = longitude % 360
        middle = min(abs(latitude.max() + latitude.min()) / 2, 80)
        axes.set(xlabel="longitude", ylabel="latitude")
        axes.set_aspect(1 / math.cos(math.radians(middle)), adjustable="datalim")
        return np.column_stack([longitude, latitude])
    axes.set_aspect("equal", adjustable="datalim")
    if instance.display is not None:
        return instance.display
    if metric.rule != MATRIX:
        return metric.points[:, :2]
    axes.set_axis_off()
    if 2 < len(cities) <= MOST_TO_EMBED and instance.missing == math.inf:
        return _embedded(metric.matrix)
    angles = 2 * math.pi * np.argsort(cities) / len(cities)
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _embedded(matrix: Floats) -> Floats:
    """Points in the plane whose distances are like the matrix's: classical scaling."""
    squares = ((matrix + matrix.T) / (np.abs(matrix).max() or 1)) ** 2
    centred = squares - squares.mean(0) - squares.mean(1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-centred)
    return np.asarray(vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1])))
