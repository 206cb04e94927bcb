"""What is known in closed form: rings, free chains, and the square lattice without a field."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from annealer_problems.ising.bonds import Lattice


def known_values(lattice: Lattice, temperature: float) -> dict[str, float]:
    sides, coupling, field = lattice.sides.tolist(), lattice.coupling, lattice.uniform_field
    if temperature < 0.01 * (abs(coupling) + abs(field)):  # where the exponentials overflow
        return {}
    if len(sides) == 1:
        chain = partial(_chain, sides[0], lattice.periodic, coupling)
        beta, step = 1 / temperature, 1e-4 * temperature / math.sqrt(sides[0])
        slope = (chain(field + step, beta) - chain(field - step, beta)) / (2 * step)
        return _thermal(partial(chain, field), beta) | {"magnetization": slope * temperature}
    is_frustrated = coupling < 0 and any(side % 2 for side in sides)
    if len(sides) > 2 or field or not lattice.periodic or not coupling or is_frustrated:
        return {}
    values = _thermal(partial(_torus, sides[0], sides[1], abs(coupling)), 1 / temperature)
    # C. N. Yang, 1952, for the infinite lattice. A finite one agrees once it is ordered throughout.
    k = coupling / temperature
    if k > 0 and min(sides) * _wall_tension(k) > 8:
        values["abs_magnetization"] = (1 - math.sinh(2 * k) ** -4) ** 0.125
    return values


def _thermal(log_z: Callable[[float], float], beta: float) -> dict[str, float]:
    """From ln Z per spin as a function of 1 / T, by central differences."""
    step = 3e-5 * beta
    below, at, above = (log_z(beta + shift) for shift in (-step, 0, step))
    return {
        "energy_per_spin": (below - above) / (2 * step),
        "specific_heat": max(0.0, (beta / step) ** 2 * (below - 2 * at + above)),
    }


def _chain(length: int, periodic: bool, coupling: float, field: float, beta: float) -> float:
    """ln Z per spin, from the transfer matrix."""
    spins = np.array([1.0, -1.0])
    transfer = np.exp(
        beta * (coupling * np.outer(spins, spins) + field * np.add.outer(spins, spins) / 2)
    )
    values, vectors = np.linalg.eigh(transfer)
    ratios = values / values[-1]
    if periodic:
        rest = np.sum(ratios**length)
    else:
        rest = (
            (np.exp(beta * field * spins / 2) @ vectors) ** 2 @ ratios ** (length - 1) / values[-1]
        )
    return float(np.log(values[-1]) + np.log(rest) / length)


def _torus(rows: int, columns: int, coupling: float, beta: float) -> float:
    """ln Z per spin of the finite periodic lattice (B. Kaufman, 1949)."""
    k = beta * coupling
    angles = np.pi * np.arange(2 * columns) / columns
    gaps = np.arccosh(np.maximum(1, math.cosh(2 * k) / math.tanh(2 * k) - np.cos(angles)))
    gaps[0] = _wall_tension(k)  # the only one that changes sign
    # Z has a product of cosh and one of sinh over the even gaps, and the same over the odd.
    halves = (rows * gaps / 2).reshape(columns, 2)
    with np.errstate(divide="ignore"):  # far from the transition, one pair cancels
        terms = np.logaddexp(halves, -halves).sum(axis=0) + np.log1p(np.tanh(halves).prod(axis=0))
    rest = np.logaddexp(*terms) - math.log(2)
    return float(math.log(2 * math.sinh(2 * k)) / 2 + rest / (rows * columns))


def _wall_tension(k: float) -> float:
    """The free energy of a unit of domain wall over T, for k = J / T: 0 at the transition."""
    return 2 * k + math.log(math.tanh(k))
