"""Test functions with their minimum off centre, each in numpy and as compiled loops."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numba
import numpy as np

SCHWEFEL_DEPTH = 418.9828872724337
STYBLINSKI_DEPTH = 39.16616570377141
LJ13 = -44.326801
PAIRS = np.triu_indices(13, 1)


def rastrigin(z):
    return 10 * len(z) + np.sum(z * z - 10 * np.cos(2 * np.pi * z))


@numba.njit
def rastrigin_loops(z):
    total = 10.0 * len(z)
    for v in z:
        total += v * v - 10 * math.cos(2 * math.pi * v)
    return total


def ackley(z):
    radius, ripple = np.sqrt(np.sum(z * z) / len(z)), np.sum(np.cos(2 * np.pi * z)) / len(z)
    return 20 + np.e - 20 * np.exp(-0.2 * radius) - np.exp(ripple)


@numba.njit
def ackley_loops(z):
    squares = ripple = 0.0
    for v in z:
        squares += v * v
        ripple += math.cos(2 * math.pi * v)
    return (
        20 + math.e - 20 * math.exp(-0.2 * math.sqrt(squares / len(z))) - math.exp(ripple / len(z))
    )


def schwefel(z):
    return SCHWEFEL_DEPTH * len(z) - np.sum(z * np.sin(np.sqrt(np.abs(z))))


@numba.njit
def schwefel_loops(z):
    total = SCHWEFEL_DEPTH * len(z)
    for v in z:
        total -= v * math.sin(math.sqrt(abs(v)))
    return total


def griewank(z):
    return 1 + np.sum(z * z) / 4000 - np.prod(np.cos(z / np.sqrt(np.arange(1, len(z) + 1))))


@numba.njit
def griewank_loops(z):
    total, product = 1.0, 1.0
    for i, v in enumerate(z):
        total += v * v / 4000
        product *= math.cos(v / math.sqrt(i + 1))
    return total - product


def rosenbrock(z):
    z = z + 1
    return np.sum(100 * (z[1:] - z[:-1] ** 2) ** 2 + (1 - z[:-1]) ** 2)


@numba.njit
def rosenbrock_loops(z):
    total = 0.0
    for i in range(len(z) - 1):
        total += 100 * (z[i + 1] + 1 - (z[i] + 1) ** 2) ** 2 + z[i] ** 2
    return total


def levy(z):
    w = z / 4
    middle = np.sum(w[:-1] ** 2 * (1 + 10 * np.sin(np.pi * w[:-1] + 1) ** 2))
    return np.sin(np.pi * w[0]) ** 2 + middle + w[-1] ** 2 * (1 + np.sin(2 * np.pi * w[-1]) ** 2)


def salomon(z):
    radius = np.sqrt(np.sum(z * z))
    return 1 - np.cos(2 * np.pi * radius) + 0.1 * radius


def styblinski(z):
    return np.sum(z**4 - 16 * z**2 + 5 * z) / 2 + STYBLINSKI_DEPTH * len(z)


def dixon_price(z):
    return (z[0] - 1) ** 2 + np.sum(np.arange(2, len(z) + 1) * (2 * z[1:] ** 2 - z[:-1]) ** 2)


def lennard_jones(z):
    atoms = z.reshape(-1, 3)
    sixth = np.sum((atoms[PAIRS[0]] - atoms[PAIRS[1]]) ** 2, axis=1) ** -3
    return 4 * np.sum(sixth * sixth - sixth) - LJ13


@numba.njit(error_model="numpy")
def lennard_jones_loops(z):
    total = -LJ13
    for i in range(0, len(z), 3):
        for j in range(0, i, 3):
            square = (z[i] - z[j]) ** 2 + (z[i + 1] - z[j + 1]) ** 2 + (z[i + 2] - z[j + 2]) ** 2
            sixth = 1 / square**3
            total += 4 * sixth * (sixth - 1)
    return total


class Family(NamedTuple):
    """A function of z = rotation (x - shift) whose least value is 0, for x in +-half_width."""

    plain: Callable
    loops: Callable
    half_width: float
    moves_bounds: bool = False  # with the shift, where the function is lower outside them


FAMILIES = {
    "rastrigin": Family(rastrigin, rastrigin_loops, 5.12),
    "ackley": Family(ackley, ackley_loops, 32.768),
    "schwefel": Family(schwefel, schwefel_loops, 500, moves_bounds=True),
    "griewank": Family(griewank, griewank_loops, 600),
    "rosenbrock": Family(rosenbrock, rosenbrock_loops, 5),
    "levy": Family(levy, numba.njit(levy), 10),
    "salomon": Family(salomon, numba.njit(salomon), 100),
    "styblinski": Family(styblinski, numba.njit(styblinski), 5, moves_bounds=True),
    "dixon-price": Family(dixon_price, numba.njit(dixon_price), 10, moves_bounds=True),
    "lj13": Family(lennard_jones, lennard_jones_loops, 2, moves_bounds=True),
}

TOLERANCE = 1e-6


class Reached(Exception):
    """Raised by the function itself, so that both sides stop at their first good value."""


@cache
def objective(name: str, compiled: bool, rotated: bool) -> Callable:
    """f(x, shift, rotation, calls), which counts its calls and raises at a value within 1e-6."""
    function = FAMILIES[name].loops if compiled else FAMILIES[name].plain

    def watched(x, shift, rotation, calls):
        calls[0] += 1
        value = function(rotation @ (x - shift) if rotated else x - shift)
        if value <= TOLERANCE:
            raise Reached
        return value

    return numba.njit(watched) if compiled else watched


def instance(name: str, size: int, seed: int) -> tuple[list, tuple]:
    """The bounds and the `args` of one run. Each seed has its own shift and rotation."""
    family, rng = FAMILIES[name], np.random.default_rng([seed, size])
    shift = family.half_width * rng.uniform(-0.5, 0.5, size)
    centre = shift * family.moves_bounds
    bounds = list(zip(centre - family.half_width, centre + family.half_width, strict=True))
    rotation = np.ascontiguousarray(np.linalg.qr(rng.normal(size=(size, size)))[0])
    return bounds, (shift, rotation, np.zeros(1, np.int64))
