"""From the settings to a route: choosing the source, and reading arrays and graphs."""

import math
import numbers
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer import InputError, files
from annealer_problems.tsp.instance import (
    Instance,
    as_label,
    from_matrix,
    from_points,
    require_matrix_memory,
)
from annealer_problems.tsp.metric import GLOBE, PLANE
from annealer_problems.tsp.reading.spreadsheet import off_the_globe, read_spreadsheet
from annealer_problems.tsp.reading.tsplib import looks_like_tsplib, read_tsplib
from annealer_problems.tsp.route import Route
from annealer_problems.tsp.settings import Tsp


def read_route(settings: Tsp) -> Route:
    instance = _read_instance(settings)
    with _blaming(key="first"):
        first = None if settings.first is None else instance.city(settings.first)
    with _blaming(key="last"):
        last = None if settings.last is None else instance.city(settings.last)
        if last is not None and last == first and len(instance) > 1:
            raise InputError("is also the first city. For a round trip, give `first` alone.")
    with _blaming(key="fixed") if settings.fixed else _blaming(file=settings.file):
        edges = instance.fixed.tolist()
        if ends := [label for edge in settings.fixed for label in edge]:
            edges += instance.cities(ends).reshape(-1, 2).tolist()
        instance.fixed = _distinct_edges(instance, edges)
        return Route(instance, bool(settings.open) or last is not None, first, last)


@contextmanager
def _blaming(*, file: Path | None = None, key: str | tuple[()] = ()) -> Iterator[None]:
    """Say where an error lies, unless it does so itself."""
    try:
        yield
    except InputError as error:
        if error.file or error.key:
            raise
        raise InputError(error.message, file=file, line=error.line, key=key) from None


def _read_instance(settings: Tsp) -> Instance:
    if settings.file is not None:
        with _blaming(file=settings.file):
            return _read_file(settings.file, settings.encoding)
    if settings.points is not None:
        with _blaming(key="points"):
            return _read_points(settings.points, settings.labels, settings.geographic)
    if settings.matrix is not None:
        with _blaming(key="matrix"):
            return _read_matrix(settings.matrix, settings.labels)
    with _blaming(key="graph"):
        return _read_graph(settings.graph, settings.weight)


def _read_file(path: Path, encoding: str) -> Instance:
    if files.suffix(path) not in (".csv", ".tsv"):
        text = files.read_text(path, encoding)
        if files.suffix(path) in (".tsp", ".atsp") or looks_like_tsplib(text):
            return read_tsplib(text, path)
    return read_spreadsheet(path, encoding)


def _read_points(points: NDArray[Any], labels: list[Any] | None, geographic: bool) -> Instance:
    if points.shape[1:] not in ([(2,)] if geographic else [(2,), (3,)]) or not len(points):
        row = "a latitude and a longitude" if geographic else "2 or 3 coordinates"
        raise InputError(f"should have a row of {row} for each city, not the shape {points.shape}.")
    names, points = _labels(labels, len(points)), points.astype(np.float64)
    if not geographic:
        return from_points(names, PLANE, points)
    if fault := off_the_globe(points):
        raise InputError(f"in row {fault[0]}, {fault[1]}")
    return from_points(names, GLOBE, np.radians(points))


def _read_matrix(matrix: NDArray[Any], labels: list[Any] | None) -> Instance:
    if matrix.shape != (len(matrix), len(matrix)) or not len(matrix):
        raise InputError(f"should be square, not of the shape {matrix.shape}.")
    require_matrix_memory(len(matrix))
    return from_matrix(_labels(labels, len(matrix)), np.array(matrix, np.float64, order="C"))


def _read_graph(graph: Any, weight: str) -> Instance:
    if not len(graph):
        raise InputError("has no nodes.")
    require_matrix_memory(len(graph))
    cities = {node: city for city, node in enumerate(graph)}
    matrix = np.full((len(cities), len(cities)), math.inf)
    for start, end, attributes in graph.edges(data=True):
        if start == end:
            continue
        length = attributes.get(weight)
        if not isinstance(length, numbers.Real) or math.isnan(length):
            raise InputError(
                f"the edge from {start!r} to {end!r} has no number as its {weight!r}, only "
                f"{attributes!r:.80}. Set `weight` to the attribute that holds the lengths."
            )
        a, b = cities[start], cities[end]
        matrix[a, b] = min(matrix[a, b], float(length))  # a multigraph has several
    return from_matrix(
        list(cities), matrix if graph.is_directed() else np.minimum(matrix, matrix.T)
    )


def _labels(labels: list[Any] | None, count: int) -> Sequence[Hashable]:
    if labels is None:
        return range(count)
    if len(labels) != count:
        raise InputError(f"has {len(labels)} labels for {count} cities.", key="labels")
    labels = [as_label(label) for label in labels]
    try:
        label, times = Counter(labels).most_common(1)[0]
    except TypeError:
        raise InputError("should be names or numbers.", key="labels") from None
    if times > 1:
        raise InputError(f"has {label!r} {times} times.", key="labels")
    return labels


def _distinct_edges(instance: Instance, edges: list[Any]) -> NDArray[np.int64]:
    for a, b in edges:
        if a == b:
            raise InputError(f"a fixed edge joins {instance.labels[a]!r} to itself.")
    distinct = {tuple(edge if instance.directed else sorted(edge)) for edge in edges}
    return np.array(sorted(distinct), np.int64).reshape(-1, 2)
