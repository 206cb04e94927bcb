"""Numbers and lists as people read them."""

import math

NONE = "-"


def number(value: float, digits: int = 7) -> str:
    if math.isnan(value):
        return NONE
    if 10**digits <= abs(value) < 1e13:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"  # adding 0 turns -0 into 0


def percent(share: float | None) -> str:
    if share is None:
        return NONE
    return f"{100 * share:.3g}%" if share == 1 or share < 0.9995 else ">99.9%"


def count(value: float) -> str:
    return NONE if math.isnan(value) else f"{value:,.0f}"


def duration(seconds: float | None) -> str:
    if seconds is None or not math.isfinite(seconds):
        return NONE
    if seconds < 0.9995:
        return f"{1000 * seconds:.3g} ms"
    return f"{seconds:.3g} s" if seconds < 999 else f"{seconds:,.0f} s"


def sentence_list(items: list[str], most: int = 4) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
