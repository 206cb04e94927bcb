"""Means with errors that allow for autocorrelation, and whether to believe them.

The effective sample size and R-hat are those of split chains, as in Gelman and others, Bayesian
Data Analysis (3rd edition), with Geyer's initial monotone sequence (1992) to end the sum.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from annealer.sampling.blocks import DRAW, MEAN, SCATTER, Floats

MAX_RHAT = 1.05
MIN_INDEPENDENT = 100  # fewer leave the error itself too uncertain
MIN_EXCURSIONS = 5
MIN_BLOCKS = 4

DISAGREEMENT = "the chains disagree"


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float
    """The standard error of the mean."""
    tau: float
    """The integrated autocorrelation time, 1 + 2 sum(rho), in sweeps."""
    ess: float
    """How many independent draws would give the same error."""
    rhat: float
    doubt: str | None
    """Why the estimate is unreliable, if it is."""

    @property
    def reliable(self) -> bool:
        return self.doubt is None


def estimate(mean: float, blocks: Floats, variance: float, size: int, thin: float) -> Estimate:
    """From the means of blocks of `size` measurements, as (chain, block).

    `variance` is that of one measurement, and `thin` the sweeps between two.
    """
    if blocks.shape[1] < MIN_BLOCKS:
        return Estimate(mean, math.nan, math.nan, math.nan, math.nan, "too few draws")
    if not np.isfinite(blocks).all():
        return Estimate(mean, math.nan, math.nan, math.nan, math.nan, "not finite")
    measurements = blocks.size * size
    if blocks.min() == blocks.max():
        return Estimate(mean, 0.0, thin, measurements, math.nan, "it never changed")

    spread = float(np.abs(blocks - blocks.mean()).max())
    scaled = (blocks - blocks.mean()) / spread  # whose fourth powers neither overflow nor vanish
    independent, rhat = mixing(scaled)
    error = spread * math.sqrt(scaled.var(ddof=1) / independent)
    ess = max((math.sqrt(variance) / error) ** 2, independent)
    doubt = None
    if not rhat <= MAX_RHAT:
        doubt = DISAGREEMENT
    elif independent < MIN_INDEPENDENT:
        doubt = "too few independent draws"
    elif np.sum(scaled**2) ** 2 < MIN_EXCURSIONS * np.sum(scaled**4):
        doubt = "it rests on a few rare events"
    return Estimate(mean, error, thin * measurements / ess, ess, rhat, doubt)


def mixing(draws: Floats) -> tuple[float, float]:
    """The effective sample size and R-hat of (chain, draw), each chain split in two."""
    length = draws.shape[1] // 2
    halves = np.concatenate([draws[:, :length], draws[:, -length:]])
    means = halves.mean(axis=1, keepdims=True)
    spectrum = np.fft.rfft(halves - means, 2 ** (2 * length).bit_length())
    covariance = np.fft.irfft((np.abs(spectrum) ** 2).mean(axis=0))[:length] / length
    within = covariance[0] * length / (length - 1)
    total = covariance[0] + means.var(ddof=1)

    # Chains that differ raise `total` above `within`, which reads as correlation at every lag.
    correlation = np.append(1.0, 1 - (within - covariance[1:]) / total)
    pairs = correlation[:-1:2] + correlation[1::2]
    tau = 2 * np.maximum(np.minimum.accumulate(pairs), 0).sum() - 1
    tau = max(tau, 1 / math.log10(draws.size))  # draws that alternate do not give an exact mean
    return float(draws.size / tau), math.sqrt(total / within) if within else math.inf


def estimates(
    rows: Floats,
    size: int,
    thin: float,
    names: tuple[str, ...],
    derive: Callable[[Mapping[str, Any]], Mapping[str, Any]],
) -> dict[str, Estimate]:
    """Of each observable and each function of their means, from (chain, block, ...)."""
    if not rows.size:
        rows = np.full((1, 1, *rows.shape[2:]), math.nan)
    found, blocks, draws = {}, {}, {}
    for column, name in enumerate(names):
        blocks[name], draws[name] = rows[:, :, MEAN, column], rows[:, :, DRAW, column]
        mean = float(blocks[name].mean())
        squares = rows[:, :, SCATTER, column] / size + (blocks[name] - mean) ** 2
        if column == 0:
            blocks["energy_variance"], draws["energy_variance"] = squares, (draws[name] - mean) ** 2
        if not name.startswith("_"):
            found[name] = estimate(mean, blocks[name], float(squares.mean()), size, thin)

    means = {name: series.mean() for name, series in blocks.items()}
    of_blocks, of_draws = _jackknife(derive, means, blocks), _jackknife(derive, means, draws)
    for name, value in derive(means).items():
        variance = float(of_draws[name].var())
        found[name] = estimate(float(value), of_blocks[name], variance, size, thin)
    return found


def _jackknife(
    derive: Callable[[Mapping[str, Any]], Mapping[str, Any]],
    means: Mapping[str, Any],
    series: Mapping[str, Floats],
) -> dict[str, Floats]:
    """What each term of the series adds to each function: its pseudo-value, less a constant.

    These form a series of their own, whose autocorrelation then enters the error.
    """
    shape = series["energy"].shape
    others = max(1, math.prod(shape) - 1)
    without = {name: mean - (series[name] - mean) / others for name, mean in means.items()}
    whole = derive(means)
    return {
        name: np.broadcast_to(others * (whole[name] - values), shape)
        for name, values in derive(without).items()
    }
