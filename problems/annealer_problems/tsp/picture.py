"""The picture of a route."""

import math
from collections.abc import Hashable

import numpy as np
from matplotlib.axes import Axes

from annealer_problems.tsp.metric import MATRIX, Floats
from annealer_problems.tsp.route import Route, Stops

MOST_NAMES, MOST_DOTS, MOST_LANDMARKS = 80, 3000, 100
PIECE = 10_000  # the renderer cannot take a line of a million points in one go


def draw_route(route: Route, stops: Stops, axes: Axes) -> None:
    """The start is a green disc, the end an orange square, and a leg with no edge is red."""
    instance, cities = route.instance, route.cities(stops)
    places, count = _places(route, cities, axes)[cities], len(cities)
    line = places if route.open else np.concatenate([places, places[:1]])
    width = min(1.5, max(0.1, 60 / math.sqrt(count)))
    drawn = _cut_at_the_rim(line) if instance.on_globe else line
    for start in range(0, len(drawn), PIECE):
        axes.plot(*drawn[start : start + PIECE + 1].T, "C0", lw=width, rasterized=count > PIECE)
    gaps = np.flatnonzero(route.legs(stops)[route.open :][: len(line) - 1] == instance.missing)
    gap_ends = np.stack([line[gaps], line[gaps + 1]])
    axes.plot(gap_ends[..., 0], gap_ends[..., 1], color="C3", lw=2 * width)
    if count <= MOST_DOTS:
        axes.plot(*places.T, "o", color="0.2", ms=2 * width)
    if route.open or route.first is not None:
        axes.plot(*line[0], "o", color="C2", ms=8)
    if route.open:
        axes.plot(*line[-1], "s", color="C1", ms=8)
    if count <= MOST_NAMES:
        _write_names(route.labels(stops), places, axes)
        if instance.directed:
            arrow = {"arrowstyle": "-|>", "color": "C0", "lw": 0, "mutation_scale": 14}
            for start, middle in zip(line, (line[:-1] + line[1:]) / 2, strict=False):
                axes.annotate("", tuple(middle), tuple(start), arrowprops=arrow)


def _write_names(labels: list[Hashable], places: Floats, axes: Axes) -> None:
    """Each on the outside of its bend, where the route does not cross it."""
    points = places[:, 0] + 1j * float(axes.get_aspect()) * places[:, 1]
    back, onward = (np.angle(np.roll(points, step) - points) for step in (1, -1))
    outside = (back + onward) / 2 + math.pi * (np.abs(back - onward) < math.pi)
    for label, place, x, y in zip(labels, places, np.cos(outside), np.sin(outside), strict=True):
        axes.annotate(
            f"{label!s:.30}",
            tuple(place),
            (5 * x, 5 * y),
            textcoords="offset points",
            ha="left" if x > 0.2 else "right" if x < -0.2 else "center",
            va="bottom" if y > 0.2 else "top" if y < -0.2 else "center",
            size=8,
        )
    room = np.ptp(places, axis=0) * [0.1, 0.03]
    axes.update_datalim([places.min(0) - room, places.max(0) + room])


def _cut_at_the_rim(line: Floats) -> Floats:
    """A leg round the back of the world leaves the map at one side and enters at the other."""
    legs = np.diff(line, axis=0)
    cuts = np.flatnonzero(np.abs(legs[:, 0]) > 180)
    halves = (legs[cuts] - np.sign(legs[cuts]) * [360, 0]) / 2
    detours = np.stack([line[cuts] + halves, halves * math.nan, line[cuts + 1] - halves], axis=1)
    return np.insert(line, np.repeat(cuts + 1, 3), detours.reshape(-1, 2), axis=0)


def _places(route: Route, cities: Stops, axes: Axes) -> Floats:
    """Where each city is drawn. Sets the axes up to suit."""
    instance, metric = route.instance, route.instance.metric
    if instance.on_globe:
        latitude, longitude = np.degrees(metric.points[:, :2]).T
        # Of the two usual ranges, the one that splits the cities less.
        longitude = min((longitude + 180) % 360 - 180, longitude % 360, key=_share_of_the_globe)
        middle = min(abs(latitude.max() + latitude.min()) / 2, 80)
        axes.set(xlabel="longitude", ylabel="latitude")
        is_wide = np.ptp(longitude) > 120  # filling the box would show latitudes past the poles
        axes.set_aspect(1 / math.cos(math.radians(middle)), "box" if is_wide else "datalim")
        return np.column_stack([longitude, latitude])
    axes.set_aspect("equal", adjustable="datalim")
    if instance.display is not None:
        return instance.display
    if metric.rule != MATRIX:
        return metric.points[:, :2]
    axes.set_axis_off()
    if len(cities) > 2 and instance.missing == math.inf:
        return _embedded(metric.matrix)
    angles = 2 * math.pi * np.argsort(cities) / len(cities)
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _share_of_the_globe(longitude: Floats) -> int:
    """In quarters, so that a small gain does not move the map."""
    return math.ceil(np.ptp(longitude) / 90)


def _embedded(matrix: Floats) -> Floats:
    """Points in the plane whose distances are like the matrix's: classical scaling.

    A large matrix is judged by the distances to some landmarks (Brandes and Pich, 2007).
    """
    step = math.ceil(len(matrix) / MOST_LANDMARKS)
    both_ways = matrix[:, ::step] + matrix[::step].T
    squares = (both_ways / (np.abs(both_ways).max() or 1)) ** 2
    centred = squares - squares.mean(0) - squares.mean(1)[:, None] + squares.mean()
    vectors, values, _ = np.linalg.svd(centred, full_matrices=False)
    return np.asarray(vectors[:, :2] * np.sqrt(values[:2]))
