"""Default temperatures, from what flips cost at a local minimum. They depend on the model alone."""

import math

import numpy as np

from annealer import compiled
from annealer_problems.ising.bonds import Bonds, Floats, Lattice

_DESCENT = 4  # sweeps
_HOT = 0.29  # of the typical cost: a little below where spin glasses of any degree freeze
_STRAYS = 1.5  # spins that are out of their minimum at the cold end


def temperatures(bonds: Bonds) -> tuple[float, float] | None:
    """The first and the last, unless no flip changes the energy."""
    if isinstance(bonds, Lattice):
        coupling, field = abs(bonds.coupling), abs(bonds.uniform_field)
        hot = 0.8 * (len(bonds.steps) * coupling + field)  # just above the transition
        return (hot, 2 * max(coupling, field) / math.log(100 * bonds.size)) if hot else None
    costs = _costs_at_a_minimum(bonds)
    if not len(costs):
        return None
    hot = _HOT * costs[-1] * math.sqrt(np.mean((costs / costs[-1]) ** 2))
    return hot, min(_cold(costs), hot / 4)


def _costs_at_a_minimum(bonds: Bonds) -> Floats:
    """In rising order, and without those that are 0 but for rounding."""
    costs = np.empty(bonds.size)
    compiled(bonds.descend)(bonds.start(np.random.default_rng(0), False), _DESCENT, costs)
    return np.sort(costs[costs > 1e-12 * costs.max()])


def _cold(costs: Floats) -> float:
    """The highest T at which, for every k, the k cheapest flips leave few spins astray."""
    costs = np.maximum(costs, costs[len(costs) // 500])  # nearly free flips hardly matter
    odds = np.arange(1, len(costs) + 1) / min(_STRAYS, len(costs) / 100)
    return float(np.min(costs[odds > 1] / np.log(odds[odds > 1])))
