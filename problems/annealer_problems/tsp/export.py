"""A route as files."""

import math
from pathlib import Path

import numpy as np

from annealer import files
from annealer_problems.tsp.route import Route, Stops


def write_tour(route: Route, stops: Stops, path: Path) -> None:
    """In TSPLIB's format, which numbers the cities: by their own ids, or else from 1."""
    instance, cities = route.instance, stops[route.open :]
    has_ids = all(type(label) is int and label > 0 for label in instance.labels)
    ids = route.labels(stops) if has_ids else (cities + 1).tolist()
    kind = "An open path" if route.open else "A tour"
    header = (
        f"NAME : {instance.name}.tour\nCOMMENT : {kind} of length {route.legs(stops).sum():.15g}\n"
        f"TYPE : TOUR\nDIMENSION : {len(cities)}\nTOUR_SECTION\n"
    )
    files.write_atomic(path, header + "\n".join(map(str, ids)) + "\n-1\nEOF\n")


def write_legs(route: Route, stops: Stops, path: Path) -> None:
    """A row for each leg. One that has no edge is infinitely long."""
    labels, legs = route.labels(stops), route.legs(stops)
    legs[legs == route.instance.missing] = math.inf
    legs = legs[1:-1] if route.open else legs
    lengths = ([_plain(length) for length in row.tolist()] for row in (legs, np.cumsum(legs)))
    rows = zip(range(1, len(legs) + 1), labels, labels[1:] + labels[:1], *lengths, strict=False)
    files.write_csv(path, ["leg", "from", "to", "distance", "total"], rows)


def _plain(length: float) -> float:
    return int(length) if length.is_integer() else length
