"""Axes for the charts of a study."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, NullLocator

from annealer.study.formats import number
from annealer.study.statistics import Values

_WIDE = 30  # the ratio of largest to smallest from which an axis is logarithmic
_TICKS = 6


def plain_or_log(axes: Axes, which: str, values: Any, wide: float = _WIDE) -> bool:
    """Make the axis logarithmic, and say so, if the values above 0 span a wide range."""
    values, axis = np.asarray(values, float), getattr(axes, f"{which}axis")
    positive = values[(values > 0) & np.isfinite(values)]
    logarithmic = len(positive) > 0 and bool(positive.max() > wide * positive.min())
    if logarithmic:
        getattr(axes, f"set_{which}scale")("log")
        axis.set_minor_formatter(NullFormatter())
    else:
        axis.set_major_locator(MaxNLocator(_TICKS, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(_short))
    return logarithmic


def focus_on_the_best(axes: Axes, which: str, values: Values, results: Values, sign: float) -> None:
    """An axis for `values` that is stretched near the best, if the results would crowd there.

    A run from a random start falls a hundred times as far as its rivals end apart.
    """
    axis = getattr(axes, f"{which}axis")
    in_full = FuncFormatter(lambda value, _: number(value, 10))
    axis.set_major_formatter(in_full)
    axis.set_major_locator(MaxNLocator(_TICKS - 1, steps=[1, 2, 5, 10]))
    costs, results = (sign * each[np.isfinite(each)] for each in (values, results))
    if not len(costs) or not len(results):
        return
    best, span = costs.min(), np.ptp(costs)
    gaps = results[results - best > span * 1e-9] - best
    near = max(float(np.median(gaps)) / 2, span / 1000) if len(gaps) else span / 100
    if not span > max(20 * near, 1e-9 * abs(best)):
        return

    def forward(value: Any) -> Any:
        return np.arcsinh((value - sign * best) / near)

    def inverse(place: Any) -> Any:
        return sign * best + near * np.sinh(place)

    getattr(axes, f"set_{which}scale")("function", functions=(forward, inverse))
    reach = math.asinh(span / near)
    getattr(axes, f"set_{which}lim")(sorted(inverse(sign * reach * np.array([-0.05, 1.04]))))
    places = sign * np.linspace(0, reach, _TICKS if which == "y" else _TICKS - 2)
    ticks = [  # each rounded as far as the room around it allows
        round(float(inverse(place)), -math.floor(math.log10(near * math.cosh(place) * reach / 10)))
        for place in places
    ]
    low, high = axis.get_view_interval()
    axis.set_ticks([tick for tick in ticks if low <= tick <= high])
    axis.set_major_formatter(in_full)
    axis.set_minor_locator(NullLocator())


def _short(value: float, _: object) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1000 * size:
            return f"{value / size:.6g}{letter}"
    return f"{value:.6g}"
