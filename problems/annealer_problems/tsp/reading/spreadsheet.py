"""CSV files: a table of coordinates, or a matrix of distances."""

import math
from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from annealer import InputError, files
from annealer_problems.tsp.instance import Instance, from_matrix, from_points
from annealer_problems.tsp.metric import GLOBE, PLANE, Floats

COLUMNS = files.Columns(
    {
        "name": ["city", "city name", "town", "place", "label", "location", "stop", "node", "id"],
        "x": ["x coord", "x coordinate", "easting"],
        "y": ["y coord", "y coordinate", "northing"],
        "z": ["z coord", "z coordinate"],
        "lat": ["latitude"],
        "lon": ["longitude", "lng", "long"],
    },
    required=[("x", "y"), ("lat", "lon")],
)
_NO_HEADER = "expected a header"


def read_spreadsheet(path: Path, encoding: str) -> Instance:
    try:
        table = files.read_table(path, COLUMNS, encoding)
    except InputError as error:
        if not error.message.startswith(_NO_HEADER):
            raise
        return _read_as_matrix(path, encoding, error)
    if 2 < len(table) <= 100 and "x" in table:  # it may be a matrix with cities called X and Y
        with suppress(InputError):
            matrix = files.read_matrix(path, encoding, empty=math.inf, allow_inf=True)
            if np.isin(matrix.values.diagonal(), (0, math.inf)).all():
                return _from_labelled(matrix)
    return _from_table(table)


def off_the_globe(degrees: Floats) -> tuple[int, str] | None:
    """The first row whose latitude or longitude is impossible, and why."""
    for column, name, limit in ((0, "latitude", 90), (1, "longitude", 360)):
        if (rows := np.flatnonzero(np.abs(degrees[:, column]) > limit)).size:
            value = degrees[rows[0], column]
            return int(rows[0]), f"the {name} {value:g} is not within {limit} degrees of 0."
    return None


def _from_table(table: files.Table) -> Instance:
    if "x" in table:
        points = np.column_stack([table.numbers(axis) for axis in "xyz" if axis in table])
        return from_points(_names(table), PLANE, points)
    degrees = np.column_stack([table.numbers("lat"), table.numbers("lon")])
    if fault := off_the_globe(degrees):
        raise table.error(*fault)
    return from_points(_names(table), GLOBE, np.radians(degrees))


def _names(table: files.Table) -> Sequence[Hashable]:
    if "name" not in table:
        return range(1, len(table) + 1)
    names = table.text("name")
    if "" in names:
        raise table.error(names.index(""), "this city has no name.")
    if len(set(names)) < len(names):
        rows: dict[str, int] = {}
        for row, name in enumerate(names):
            if (earlier := rows.setdefault(name, row)) != row:
                where = f"line {table.lines[earlier]}"
                raise table.error(row, f"{name!r} is also the name on {where}. Tell them apart.")
    return names


def _read_as_matrix(path: Path, encoding: str, no_header: InputError) -> Instance:
    try:
        return _from_labelled(files.read_matrix(path, encoding, empty=math.inf, allow_inf=True))
    except InputError as error:
        message = f"as a matrix of distances, {error.message} As coordinates, {no_header.message}"
        raise InputError(message, file=path, line=error.line) from None


def _from_labelled(matrix: files.Matrix) -> Instance:
    values = np.array(matrix.values, order="C")
    above = np.triu(np.ones(values.shape, bool), 1)
    # Half a table is how road atlases give distances that are the same both ways.
    if np.isinf(values[above]).all() or np.isinf(values[above.T]).all():
        values = np.minimum(values, values.T)
    return from_matrix(matrix.labels or range(1, len(values) + 1), values)
