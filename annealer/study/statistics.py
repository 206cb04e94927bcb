"""The estimates and tests of a study, on plain arrays."""

import math

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Interval = tuple[float, float]

LEVEL = 0.05  # the chance of a false claim, and one minus the coverage of an interval
ROUNDING = 1e-12  # relative: values this close are one solution, summed in another order
_Z = 1.959963984540054  # the normal quantile for LEVEL
_RESAMPLES = 10_000
_EXACT_UP_TO = 60  # pairs


def median_interval(values: Values) -> Interval:
    """The percentile bootstrap interval of the median.

    A resample's middle values are those at the middle order statistics of n uniform numbers, which
    can be drawn directly. So the cost does not grow with n.
    """
    ordered, n, rng = np.sort(values), len(values), np.random.default_rng(0)
    middle = (n + 1) // 2
    lower = upper = rng.beta(middle, n - middle + 1, _RESAMPLES)
    if n % 2 == 0:
        upper = lower + (1 - lower) * rng.beta(1, n - middle, _RESAMPLES)
    low, high = (ordered[np.minimum(share * n, n - 1).astype(int)] for share in (lower, upper))
    ends = np.quantile((low + high) / 2, [LEVEL / 2, 1 - LEVEL / 2], method="nearest")
    return float(ends[0]), float(ends[1])


def wilson_interval(successes: int, n: int) -> Interval:
    centre = (successes + _Z**2 / 2) / (n + _Z**2)
    half = _Z * math.sqrt(successes * (n - successes) / n + _Z**2 / 4) / (n + _Z**2)
    return centre - half if successes else 0.0, centre + half if successes < n else 1.0


def time_to_solution(seconds: float, success_rate: float) -> float:
    """The time in which restarts succeed with probability 0.99: at least that of one run."""
    if success_rate == 0:
        return math.inf
    return seconds if success_rate >= 0.99 else seconds * math.log(0.01) / math.log1p(-success_rate)


def ranks(values: Values) -> Values:
    """From 1 for the least. Values that differ only by rounding share the mean of their ranks."""
    order = np.argsort(values)
    ordered = values[order]
    steps_up = ~np.isclose(ordered[1:], ordered[:-1], rtol=ROUNDING, atol=0)
    group = np.concatenate([[0], np.cumsum(steps_up)])[: len(values)]
    sizes = np.bincount(group)
    result = np.empty(len(values))
    result[order] = (np.cumsum(sizes) - (sizes - 1) / 2)[group]
    return result


def signed_rank_test(differences: Values) -> tuple[float, float]:
    """Wilcoxon's two-sided p-value, and the sign of the shift. It is exact under ties too.

    On differences of 0 and +-1 it is McNemar's test.
    """
    differences = differences[differences != 0]
    weights = ranks(np.abs(differences))
    above, total = weights[differences > 0].sum(), weights.sum()
    sign, smaller = float(np.sign(2 * above - total)), min(above, total - above)
    if len(weights) > _EXACT_UP_TO:
        gap = max(0.0, total / 2 - smaller - weights.min() / 2)  # with a continuity correction
        return math.erfc(gap / math.sqrt((weights**2).sum() / 2)), sign
    # The law of twice the sum of the ranks, when each counts with probability 1/2.
    law = np.zeros(round(2 * total) + 1)
    law[0] = 1.0
    for doubled in np.rint(2 * weights).astype(int):
        law[doubled:] += law[:-doubled].copy()
    return min(1.0, 2 * law[: round(2 * smaller) + 1].sum() / law.sum()), sign


def holm(p_values: Values, comparisons: int) -> Values:
    """Holm's adjusted p-values. Those of the `comparisons` that are not given count as 1."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * (comparisons - np.arange(len(order))))
    return np.minimum(adjusted, 1.0)
