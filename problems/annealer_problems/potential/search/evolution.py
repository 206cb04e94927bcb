"""Steps shaped by a learnt covariance: the matrix adaptation evolution strategy (MA-ES).

It is Beyer and Sendhoff's form of CMA-ES, which updates a square root of the covariance and so
needs no decomposition. Each restart doubles the population, which smooths over more local minima.
Lengths are in widths of the box.
"""

import math
from typing import NamedTuple

from annealer import kernel
from annealer_problems.potential.box import Box, mirrored
from annealer_problems.potential.linking import Vector
from annealer_problems.potential.search.tools import (
    Draws,
    Notes,
    add,
    assign,
    clear,
    dot,
    fill_normal,
    multiply,
    notes_type,
    uniform,
)

MAX_SIZE = 100  # variables; beyond, learning a covariance takes longer than any run
MAX_POPULATION = 512
FIRST_SPREAD = 0.25

NOTES = notes_type(
    ("values", "f8", MAX_POPULATION),
    ("ranking", "i8", MAX_POPULATION),
    floats="spread",
    integers="population member generations alive",
)


class Evolution(NamedTuple):
    notes: Notes
    mean: Vector
    path: Vector  # the recent moves of the mean, in terms of the noise
    work: Vector
    shape: Vector  # a member is mean + spread * shape @ noise
    update: Vector
    noise: Vector  # a row for each member


def rows_for(size: int) -> int:
    return 3 + 2 * size + min(MAX_POPULATION, 64 * size) if size <= MAX_SIZE else 3


@kernel(inline=True, allocates=False)
def arrays_in(rows: Vector) -> tuple[Vector, Vector, Vector, Vector, Vector, Vector]:
    size, rest = rows.shape[1], rows[3:]
    return rows[0], rows[1], rows[2], rest[:size], rest[size : 2 * size], rest[2 * size :]


@kernel(allocates=False)
def begin(evolution: Evolution, box: Box, draws: Draws, trial: Vector) -> None:
    """Go on with the population that was interrupted, or else start a new one."""
    notes = evolution.notes
    if not notes.alive:
        smallest = 2 * (4 + int(3 * math.log(len(trial))))
        doubled = 2 * notes.population
        notes.population = doubled if 0 < doubled <= len(evolution.noise) else smallest
        notes.spread, notes.alive, notes.member, notes.generations = FIRST_SPREAD, 1, 0, 0
        clear(evolution.path)
        for axis in range(len(trial)):
            evolution.mean[axis] = box.corner[axis] + box.width[axis] * (0.1 + 0.8 * uniform(draws))
            clear(evolution.shape[axis])
            evolution.shape[axis, axis] = 1.0
    breed(evolution, box, draws, trial)


@kernel(allocates=False)
def take(evolution: Evolution, box: Box, value: float, record: float) -> bool:
    """Take in a member's value. False once the population has nothing left to find."""
    notes = evolution.notes
    place = notes.member
    while place and notes.values[notes.ranking[place - 1]] > value:
        notes.ranking[place] = notes.ranking[place - 1]
        place -= 1
    notes.ranking[place], notes.values[notes.member] = notes.member, value
    notes.member += 1
    if notes.member == notes.population:
        _adapt(evolution, box)
        notes.member, notes.generations = 0, notes.generations + 1
        notes.alive = _has_prospects(evolution, record)
    return bool(notes.alive)


@kernel(allocates=False)
def breed(evolution: Evolution, box: Box, draws: Draws, trial: Vector) -> None:
    notes = evolution.notes
    noise = evolution.noise[notes.member]
    fill_normal(draws, noise)
    for axis in range(len(trial)):
        step = notes.spread * dot(evolution.shape[axis], noise) * box.width[axis]
        trial[axis] = mirrored(box, axis, evolution.mean[axis] + step)


@kernel(allocates=False)
def _adapt(evolution: Evolution, box: Box) -> None:
    """Move the mean towards the better half, and stretch the steps along their noise."""
    notes, size = evolution.notes, len(evolution.mean)
    mass = _select(evolution)
    for axis in range(size):
        step = notes.spread * dot(evolution.shape[axis], evolution.work)
        evolution.mean[axis] += step * box.width[axis]

    path_rate = (mass + 2) / (size + mass + 5)
    multiply(evolution.path, 1 - path_rate)
    add(evolution.path, math.sqrt(mass * path_rate * (2 - path_rate)), evolution.work)
    # A path longer than a random walk's shows that the steps are too short.
    growth = path_rate / 2 * (dot(evolution.path, evolution.path) / size - 1)
    notes.spread *= math.exp(min(growth, 1.0))

    by_path = 2 / ((size + 1.3) ** 2 + mass)
    by_members = min(1 - by_path, 2 * (mass - 2 + 1 / mass) / ((size + 2) ** 2 + mass))
    for axis in range(size):
        multiply(evolution.update[axis], by_members / 2)
        add(evolution.update[axis], by_path / 2 * evolution.path[axis], evolution.path)
        evolution.update[axis, axis] += 1 - (by_path + by_members) / 2
    for axis in range(size):  # shape @= update, which is symmetric
        for column in range(size):
            evolution.work[column] = dot(evolution.shape[axis], evolution.update[column])
        assign(evolution.shape[axis], evolution.work)


@kernel(allocates=False)
def _select(evolution: Evolution) -> float:
    """The better half's mean noise into `work`, and its second moments into `update`.

    Returns the number of members that their weights are worth.
    """
    notes = evolution.notes
    parents = notes.population // 2
    total = parents * math.log(parents + 0.5) - math.lgamma(parents + 1.0)
    clear(evolution.work)
    for axis in range(len(evolution.work)):
        clear(evolution.update[axis])
    squares = 0.0
    for rank in range(parents):
        weight = math.log((parents + 0.5) / (rank + 1)) / total
        noise = evolution.noise[notes.ranking[rank]]
        squares += weight * weight
        add(evolution.work, weight, noise)
        for axis in range(len(noise)):
            add(evolution.update[axis], weight * noise[axis], noise)
    return 1 / squares


@kernel(allocates=False)
def _has_prospects(evolution: Evolution, record: float) -> bool:
    notes, size = evolution.notes, len(evolution.mean)
    best = notes.values[notes.ranking[0]]
    median = notes.values[notes.ranking[notes.population // 2]]
    longest = 0.0
    for axis in range(size):
        longest = max(longest, dot(evolution.shape[axis], evolution.shape[axis]))
    reach = notes.spread * math.sqrt(longest)
    # At a kink the descent stalls, and it falls to the population to find the last digits.
    finest = 1e-14 if best - record < 10 * (median - best) else 1e-6
    return bool(
        finest < reach < 1e3
        and not median - best <= 1e-3 * (best - record) + 1e-15 * abs(best) < math.inf
        and notes.generations < 300 + 300 * size * size // notes.population
    )
