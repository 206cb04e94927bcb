"""Distances: from a matrix, or from coordinates by one of the known rules."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from annealer import compiled, kernel

Floats = NDArray[np.float64]
Index = Any  # an int, or a numpy integer that was cast to choose the machine's type
Nodes = NDArray[np.uint32]  # unsigned, which spares each lookup numba's test for a negative index
Function = TypeVar("Function", bound=Callable[..., Any])

EUC, PLANE, CEIL, MATRIX, ATT, MAN, MAX, GEO, GLOBE, XRAY1, XRAY2 = range(11)
EARTH_RADIUS = 6371.0088  # km, the mean
NOBODY = 2**32 - 1


class Metric(NamedTuple):
    """Nodes past the cities are the depot, which is at no distance and closes an open path."""

    rule: int
    points: Floats  # three coordinates a city, or no rows; latitude and longitude are in radians
    matrix: Floats  # or no rows
    cities: int
    partners: Nodes  # the two nodes that each is fixed to, or NOBODY; no rows if nothing is fixed
    doubled: bool = False  # node 2c arrives at city c, and node 2c + 1 leaves it


def metric_of_points(rule: int, points: Floats) -> Metric:
    padded = np.zeros((len(points), 3))
    padded[:, : points.shape[1]] = points
    return Metric(rule, padded, np.empty((0, 0)), len(points), np.empty((0, 2), np.uint32))


def metric_of_matrix(matrix: Floats) -> Metric:
    return Metric(MATRIX, np.empty((0, 3)), matrix, len(matrix), np.empty((0, 2), np.uint32))


def with_fixed_edges(metric: Metric, edges: NDArray[np.int64], nodes: int) -> Metric:
    partners = np.full((nodes if len(edges) else 0, 2), NOBODY, np.uint32)
    for a, b in (*edges.tolist(), *edges[:, ::-1].tolist()):
        partners[a, int(partners[a, 0] != NOBODY)] = b
    return metric._replace(partners=partners)


@cache
def native(function: Function) -> Function:
    """A kernel of this package, compiled. Its source cannot change, so it is looked up once."""
    return compiled(function)


def distances(metric: Metric, starts: NDArray[Any], ends: NDArray[Any]) -> Floats:
    lengths = np.empty(len(starts))
    native(_measure)(metric, starts.astype(np.uint32), ends.astype(np.uint32), lengths)
    return lengths


@kernel(allocates=False)
def _measure(metric: Metric, starts: Nodes, ends: Nodes, lengths: Floats) -> None:
    for edge in range(len(starts)):
        lengths[edge] = distance(metric, starts[edge], ends[edge])


@kernel(inline=True, allocates=False)
def distance(metric: Metric, start: int, end: int) -> float:
    a, b = np.uint32(start), np.uint32(end)
    if metric.doubled:
        if a & 1 == b & 1:
            return math.inf
        leaving, arriving = (a, b) if a & 1 else (b, a)
        a, b = np.uint32(leaving >> 1), np.uint32(arriving >> 1)
    if max(a, b) >= metric.cities:
        return 0.0
    if metric.rule == MATRIX:
        return float(metric.matrix[a, b])
    points = metric.points
    x, y, z = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1], points[a, 2] - points[b, 2]
    if metric.rule > CEIL:
        return _by_rare_rule(metric.rule, abs(x), abs(y), abs(z), points[a, 0] + points[b, 0])
    length = math.sqrt(x * x + y * y + z * z)
    if metric.rule == EUC:
        return float(np.floor(length + 0.5))
    return length if metric.rule == PLANE else float(np.ceil(length))


@kernel(inline=True, allocates=False)
def is_fixed(metric: Metric, a: int, b: int) -> bool:
    partners = metric.partners
    return len(partners) > 0 and (partners[a, 0] == b or partners[a, 1] == b)


@kernel
def _by_rare_rule(rule: int, x: float, y: float, z: float, latitudes: float) -> float:
    """From the differences of the coordinates, and on a globe the sum of the two latitudes."""
    if rule == GLOBE:
        cosines = (math.cos(x) + math.cos(latitudes)) / 2
        haversine = math.sin(x / 2) ** 2 + cosines * math.sin(y / 2) ** 2
        return 2 * EARTH_RADIUS * math.asin(math.sqrt(min(max(haversine, 0.0), 1.0)))
    if rule == ATT:
        return float(np.ceil(math.sqrt((x * x + y * y) / 10)))
    if rule == GEO:
        across = math.cos(y)
        cosine = ((1 + across) * math.cos(x) - (1 - across) * math.cos(latitudes)) / 2
        length = 6378.388 * math.acos(min(max(cosine, -1.0), 1.0)) + 1
    elif rule == MAN:
        length = x + y + z + 0.5
    elif rule == MAX:
        length = max(x, y, z) + 0.5
    elif rule == XRAY1:
        length = 100 * max(min(x, abs(x - 360)), y, z) + 0.5
    else:
        length = 100 * max(min(x, abs(x - 360)) / 1.25, y / 1.5, z / 1.15) + 0.5
    return float(np.floor(length))
