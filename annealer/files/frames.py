"""Matrices that a user has read already, with pandas."""

from collections.abc import Hashable
from typing import Any


def unframed(source: Any) -> tuple[list[Hashable] | None, Any]:
    """The labels of a DataFrame, and the frame with its rows in their order. Others have none."""
    if not hasattr(source, "columns"):
        return None, source
    across, down = list(source.columns), list(source.index)
    places = {str(label): place for place, label in enumerate(down)}  # read_csv gives 1 and "1"
    if len(places) == len(across) and set(places) == set(map(str, across)):
        return across, source.iloc[[places[str(label)] for label in across]]
    return (down if across == list(range(len(across))) else across), source
