"""The cities and their distances, wherever they came from."""

import difflib
import math
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer import InputError, files
from annealer_problems.tsp.metric import (
    GEO,
    GLOBE,
    Floats,
    Metric,
    metric_of_matrix,
    metric_of_points,
)

LARGEST = 1e150  # the squares of larger numbers overflow


@dataclass
class Instance:
    labels: Sequence[Hashable]
    metric: Metric
    directed: bool = False
    missing: float = math.inf  # what the matrix charges where there is no edge
    fixed: NDArray[np.int64] = field(default_factory=lambda: np.empty((0, 2), np.int64))
    display: Floats | None = None  # where to draw the cities of a matrix
    name: str = "route"

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def on_globe(self) -> bool:
        return self.metric.rule in (GEO, GLOBE)

    def city(self, label: Any) -> int:
        """The city with this label, or else with one that is written the same: 7 finds "7"."""
        try:
            return self.labels.index(as_label(label))
        except ValueError:
            return self._city_like(label)

    def cities(self, labels: Collection[Any]) -> NDArray[np.int64]:
        exact = {label: city for city, label in enumerate(self.labels)}

        def city(label: Any) -> int:
            try:
                return exact[label]
            except (KeyError, TypeError):
                return self._city_like(label)

        return np.fromiter(map(city, labels), np.int64, len(labels))

    def _city_like(self, label: Any) -> int:
        text = _as_text(label)
        if text not in self._cities_by_text:
            near = difflib.get_close_matches(text, list(self._cities_by_text)[:10_000], n=1)
            hint = f"Did you mean {near[0]!r}?" if near else f"The first is {self.labels[0]!r}."
            raise InputError(f"there is no city {label!r:.60}. {hint}")
        return self._cities_by_text[text]

    @cached_property
    def _cities_by_text(self) -> dict[str, int]:
        return {_as_text(label): city for city, label in enumerate(self.labels)}


def as_label(label: Any) -> Any:
    """In Python's own types. JSON and YAML give a tuple back as a list."""
    if isinstance(label, np.generic | np.ndarray):
        label = label.tolist()
    return tuple(map(as_label, label)) if isinstance(label, list | tuple) else label


def _as_text(label: Any) -> str:
    return files.label_key(str(as_label(label)))


def from_points(labels: Sequence[Hashable], rule: int, points: Floats) -> Instance:
    if not np.abs(points).max() < LARGEST:
        raise InputError(f"a coordinate is infinite, or over the limit of {LARGEST:g}.")
    return Instance(labels, metric_of_points(rule, points))


def from_matrix(labels: Sequence[Hashable], matrix: Floats) -> Instance:
    """Takes the matrix over. Infinity marks a missing edge, and the diagonal is ignored."""
    np.fill_diagonal(matrix, 0.0)
    absent = matrix >= _no_edge(matrix)
    matrix[absent] = 0.0
    lowest, highest = float(matrix.min()), float(matrix.max())
    if not max(-lowest, highest) < LARGEST:
        raise InputError(f"a distance is -inf, or over the limit of {LARGEST:g}.")
    missing = math.inf
    if absent.any():  # dearer than all that a route could save by using one
        missing = matrix[absent] = (len(matrix) + 1) * (highest - lowest or 1.0)
    directed = not np.array_equal(matrix, matrix.T)
    return Instance(labels, metric_of_matrix(matrix), directed, missing)


def _no_edge(matrix: Floats) -> float:
    """Infinity, or a stand-in for it such as 1e18, beside which the distances would round away."""
    highest = float(matrix.max(where=matrix < math.inf, initial=0))
    if highest < 1e12:
        return math.inf
    others = np.abs(matrix).max(where=matrix < highest, initial=0)
    return highest if 0 < others < highest / 1e6 else math.inf


def require_matrix_memory(cities: int) -> None:
    files.require_memory(24 * cities**2, f"a matrix of {cities:,} cities")
