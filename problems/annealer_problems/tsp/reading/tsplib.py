"""TSPLIB files (Reinelt, 1991), of the types TSP and ATSP."""

import re
from collections.abc import Collection, Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer import InputError, files
from annealer_problems.tsp import metric
from annealer_problems.tsp.instance import (
    Instance,
    from_matrix,
    from_points,
    require_matrix_memory,
)
from annealer_problems.tsp.metric import Floats

RULES = {  # with the number of coordinates
    "EUC_2D": (metric.EUC, 2),
    "EUC_3D": (metric.EUC, 3),
    "CEIL_2D": (metric.CEIL, 2),
    "MAN_2D": (metric.MAN, 2),
    "MAN_3D": (metric.MAN, 3),
    "MAX_2D": (metric.MAX, 2),
    "MAX_3D": (metric.MAX, 3),
    "ATT": (metric.ATT, 2),
    "GEO": (metric.GEO, 2),
    "XRAY1": (metric.XRAY1, 3),
    "XRAY2": (metric.XRAY2, 3),
}
LAYOUTS = (
    "FULL_MATRIX",
    *(
        f"{half}{diagonal}_{by}"
        for half in ("UPPER", "LOWER")
        for diagonal in ("", "_DIAG")
        for by in ("ROW", "COL")
    ),
)
SECTIONS = tuple(
    f"{name}_SECTION"
    for name in ("NODE_COORD", "EDGE_WEIGHT", "DISPLAY_DATA", "FIXED_EDGES", "EDGE_DATA", "TOUR")
)
KEYWORDS = (
    *("NAME", "TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "EDGE_DATA_FORMAT"),
    *SECTIONS,
)

# A line that starts with a word. Lines of data start with a number, which may be nan or inf.
_KEYWORD = re.compile(r"\n[ \t]*(?!(?i:nan|inf)\b)([A-Za-z]\w*)[ \t]*:?(.*)")
_NUMBERS = re.compile(r"\n[ \t]*[-+.\d]+[ \t]+[-+.\d]")


class _Entry(NamedTuple):
    """A keyword's line number, and all that follows it up to the next keyword."""

    line: int
    text: str


def looks_like_tsplib(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*(DIMENSION[ \t]*:|NODE_COORD_SECTION)", text[:10_000]))


def read_tsplib(text: str, path: Path) -> Instance:
    return _Reader(text, path).instance()


class _Reader:
    def __init__(self, text: str, path: Path) -> None:
        self.path = path
        self.entries: dict[str, _Entry] = {}
        text, line, counted = "\n" + text, 0, 0
        marks = list(_KEYWORD.finditer(text))
        for mark, following in zip(marks, [*marks[1:], None], strict=False):
            line, counted = line + text.count("\n", counted, mark.end(1)), mark.end(1)
            if (key := mark[1].upper()) == "EOF":
                break
            end = following.start() if following else len(text)
            entry = _Entry(line, text[mark.start(2) : end])
            if key in self.entries and key in KEYWORDS:
                raise self.error(line, f"{key} was already given on line {self.entries[key].line}.")
            # Any other word is a remark, unless there are data under it that would be lost.
            if key in KEYWORDS or (key != "COMMENT" and _NUMBERS.search(entry.text)):
                self.entries[key] = entry

    def error(self, line: int, message: str) -> InputError:
        return InputError(message, file=self.path, line=int(line))

    def instance(self) -> Instance:
        kind = self.choice("TYPE", ("TSP", "ATSP")) if "TYPE" in self.entries else "TSP"
        size = self.dimension()
        rule = self.choice("EDGE_WEIGHT_TYPE", (*RULES, "EXPLICIT"))
        if unknown := next((key for key in self.entries if key not in KEYWORDS), None):
            message = f"{unknown!r:.40} is neither a number nor one of: {', '.join(SECTIONS)}."
            raise self.error(self.entries[unknown].line, message)
        instance = self.explicit(size) if rule == "EXPLICIT" else self.coordinates(size, rule)
        if "EDGE_DATA_SECTION" in self.entries:
            instance = self.restricted(instance, both_ways=kind == "TSP")
        if "FIXED_EDGES_SECTION" in self.entries:
            instance.fixed = self.edge_list("FIXED_EDGES_SECTION", instance)
            instance.directed |= kind == "ATSP" and instance.metric.rule == metric.MATRIX
        instance.name = ("NAME" in self.entries and self.word("NAME")) or instance.name
        return instance

    def entry(self, key: str) -> _Entry:
        if key not in self.entries:
            last = max((entry.line for entry in self.entries.values()), default=1)
            raise self.error(last, f"there is no {key}. Is this a whole TSPLIB file?")
        return self.entries[key]

    def word(self, key: str) -> str:
        return next(iter(self.entry(key).text[:1000].split()), "")

    def choice(self, key: str, known: Collection[str]) -> str:
        if (value := self.word(key).upper()) not in known:
            message = f"{key} is {self.word(key)!r:.40}, which is not one of: {', '.join(known)}."
            raise self.error(self.entry(key).line, message)
        return value

    def dimension(self) -> int:
        if not re.fullmatch(r"0*[1-9][0-9]{0,8}", word := self.word("DIMENSION")):
            message = (
                f"DIMENSION should be a number of cities from 1 to 999999999, not {word!r:.40}."
            )
            raise self.error(self.entry("DIMENSION").line, message)
        return int(word)

    def coordinates(self, size: int, rule_name: str) -> Instance:
        rule, axes = RULES[rule_name]
        labels, points = self.nodes("NODE_COORD_SECTION", size, axes)
        if rule == metric.GEO:  # degrees and minutes, as DDD.MM, with the format's own pi
            degrees = np.trunc(points)
            points = 3.141592 * (degrees + 5 * (points - degrees) / 3) / 180
        return from_points(labels, rule, points)

    def nodes(self, key: str, size: int, axes: int | None) -> tuple[Sequence[Hashable], Floats]:
        """The ids and coordinates in a section, in the order of the ids."""
        line, text = self.entry(key)
        rows = files.read_rows(text, axes and axes + 1, file=self.path, first_line=line, count=size)
        order = np.argsort(rows.values[:, 0], kind="stable")
        ids, lines = rows.values[order, 0], rows.lines[order]
        if (odd := np.flatnonzero((ids % 1 != 0) | (ids < 0) | (ids > 1e15))).size:
            raise self.error(lines[odd[0]], f"{ids[odd[0]]:g} is not an id: a whole number from 0.")
        if (again := np.flatnonzero(np.diff(ids) == 0)).size:
            raise self.error(lines[again[0] + 1], f"the id {ids[again[0]]:.0f} is used twice.")
        counting = range(int(ids[0]), int(ids[-1]) + 1)
        labels = counting if len(counting) == size else ids.astype(int).tolist()
        return labels, rows.values[order, 1:]

    def explicit(self, size: int) -> Instance:
        layout = self.choice("EDGE_WEIGHT_FORMAT", LAYOUTS)
        require_matrix_memory(size)
        line, text = self.entry("EDGE_WEIGHT_SECTION")
        diagonal = "DIAG" in layout
        count = size**2 if layout == "FULL_MATRIX" else size * (size - 1) // 2 + size * diagonal
        values = files.read_numbers(
            text, file=self.path, first_line=line, count=count, allow_inf=True
        )
        if layout == "FULL_MATRIX":
            matrix = values.reshape(size, size)
        else:
            matrix, half = np.zeros((size, size)), np.tri(size, k=diagonal - 1, dtype=bool)
            # One triangle by columns is the other by rows.
            half = half if layout.startswith("LOWER") == layout.endswith("ROW") else half.T
            matrix[half] = matrix.T[half] = values
        instance = from_matrix(range(1, size + 1), matrix)
        for key in ("NODE_COORD_SECTION", "DISPLAY_DATA_SECTION"):
            if key in self.entries and (points := self.nodes(key, size, None)[1]).shape[1] > 1:
                instance.display = points[:, :2]
        return instance

    def cities(self, key: str, instance: Instance) -> list[int]:
        """The cities that a section lists, with its terminators as -1."""
        line, text = self.entry(key)
        ids = files.read_numbers(text, file=self.path, first_line=line).tolist()
        cities = {label: city for city, label in enumerate(instance.labels)}
        cities[-1] = -1
        if (unknown := next((id for id in ids if id not in cities), None)) is not None:
            raise self.error(line, f"{key} names the city {unknown:g}, but there is none.")
        if ids[-1:] != [-1]:
            raise self.error(line, f"{key} should end with -1. Is the file truncated?")
        return [cities[id] for id in ids[:-1]]

    def edge_list(self, key: str, instance: Instance) -> NDArray[np.int64]:
        ends = self.cities(key, instance)
        if len(ends) % 2 or -1 in ends:
            raise self.error(self.entry(key).line, f"{key} should list pairs of cities, then -1.")
        return np.array(ends, np.int64).reshape(-1, 2)

    def restricted(self, instance: Instance, both_ways: bool) -> Instance:
        """The instance with only the edges that its EDGE_DATA_SECTION lists."""
        if self.choice("EDGE_DATA_FORMAT", ("EDGE_LIST", "ADJ_LIST")) == "EDGE_LIST":
            edges = self.edge_list("EDGE_DATA_SECTION", instance)
        else:
            pairs, start = [], -1
            for city in self.cities("EDGE_DATA_SECTION", instance):
                if -1 in (start, city):
                    start = city
                else:
                    pairs.append((start, city))
            edges = np.array(pairs, np.int64).reshape(-1, 2)
        starts, ends = (np.concatenate([edges, edges[:, ::-1]]) if both_ways else edges).T
        require_matrix_memory(len(instance))
        matrix = np.full((len(instance), len(instance)), np.inf)
        matrix[starts, ends] = metric.distances(instance.metric, starts, ends)
        matrix[matrix == instance.missing] = np.inf
        sparse, points = from_matrix(instance.labels, matrix), instance.metric.points
        sparse.display = points[:, :2] if len(points) else instance.display
        return sparse
