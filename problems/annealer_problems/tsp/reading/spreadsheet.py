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
        "name": ["city", "city name", "town", "place", "label", "location", "stop", "site"]
        + ["customer", "address", "node", "id"],
        "x": ["x coord", "x coordinate", "easting"],
        "y": ["y coord", "y coordinate", "northing"],
        "z": ["z coord", "z coordinate"],
        "lat": ["latitude"],
        "lon": ["longitude", "lng", "long"],
    },
    required=[("x", "y"), ("lat", "lon")],
)


def read_spreadsheet(path: Path, encoding: str) -> Instance:
    try:
        table = files.read_table(path, COLUMNS, encoding)
    except files.WrongLayout as no_header:
        try:
            return _from_matrix(_read_matrix(path, encoding))
        except files.WrongLayout as not_square:
            message = f"{no_header.message} Nor is this a distance matrix: {not_square.message}"
            raise InputError(message, file=path, line=no_header.line) from None
    if len(table.header) > 3 and len(table.header) >= len(table):
        with suppress(InputError):  # it may be a matrix with cities called X and Y
            matrix = _read_matrix(path, encoding)
            if not np.nan_to_num(matrix.values.diagonal(), posinf=0).any():
                return _from_matrix(matrix)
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
    names = table.text("name") if "name" in table else table.row_names()
    if names is None or not any(names):
        return range(1, len(table) + 1)
    if "" in names:
        raise table.error(names.index(""), "this city has no name.")
    if len(set(names)) < len(names):
        rows: dict[str, int] = {}
        for row, name in enumerate(names):
            if (earlier := rows.setdefault(name, row)) != row:
                where = f"line {table.lines[earlier]}"
                raise table.error(row, f"{name!r} is also the name on {where}. Tell them apart.")
    return names


def _read_matrix(path: Path, encoding: str) -> files.Matrix:
    """Empty cells are NaN."""
    return files.read_matrix(path, encoding, empty=math.nan, allow_inf=True)


def _from_matrix(matrix: files.Matrix) -> Instance:
    values = np.array(matrix.values, order="C")
    above = ~np.tri(len(values), dtype=bool)
    # Half a table is how road atlases give distances that are the same both ways.
    if np.isnan(values[above]).all() or np.isnan(values[above.T]).all():
        values = np.fmin(values, values.T)
    values[np.isnan(values)] = math.inf
    return from_matrix(matrix.labels or range(1, len(values) + 1), values)
