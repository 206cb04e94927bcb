"""A route as files."""

import math
import re
from pathlib import Path

import numpy as np

from annealer import files
from annealer_problems.tsp.metric import Floats
from annealer_problems.tsp.route import Route, Stops

_ID = re.compile(r"[1-9][0-9]*")


def write_tour(route: Route, stops: Stops, path: Path) -> None:
    """In TSPLIB's format, which numbers the cities from 1: by their own ids, or else in order."""
    ids = list(map(str, route.labels(stops)))
    kind = "An open path" if route.open else "A tour"
    comment = f"{kind} of length {route.legs(stops).sum():.15g}"
    if not all(map(_ID.fullmatch, ids)):
        ids = list(map(str, (route.cities(stops) + 1).tolist()))
        comment += ", with the cities numbered from 1 in the order of the input"
    header = (
        f"NAME : {route.instance.name}.tour\nCOMMENT : {comment}\n"
        f"TYPE : TOUR\nDIMENSION : {len(ids)}\nTOUR_SECTION\n"
    )
    files.write_atomic(path, header + "\n".join(ids) + "\n-1\nEOF\n")


def write_legs(route: Route, stops: Stops, path: Path) -> None:
    """A row for each leg. One that has no edge is infinitely long."""
    labels, legs = list(map(str, route.labels(stops))), route.legs(stops)
    legs[legs == route.instance.missing] = math.inf
    legs = legs[1:-1] if route.open else legs
    columns = labels, labels[1:] + labels[:1], _plain(legs), _plain(np.cumsum(legs))
    rows = zip(range(1, len(legs) + 1), *columns, strict=False)
    files.write_csv(path, ["leg", "from", "to", "distance", "total"], rows)


def _plain(lengths: Floats) -> list[float]:
    return [int(length) if length.is_integer() else length for length in lengths.tolist()]
