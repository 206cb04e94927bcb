"""The search as rounds: explore in one of three ways, descend, and offer the minimum to the walk.

- SCAN: jumps of one coordinate of the best point, for variables that are nearly independent.
- HOP: one jump of several coordinates from where the walk stands, for minima that lie close.
- EVOLVE: a population with a learnt covariance, for a trend beneath ripples and for kinks.

The ways take turns by what each has spent in vain. One earns more turns by finding records.
"""

import math
from typing import NamedTuple

import numpy as np

from annealer import kernel
from annealer_problems.potential.box import Box, jump, mirrored
from annealer_problems.potential.linking import Vector
from annealer_problems.potential.search import descent, evolution
from annealer_problems.potential.search.evolution import Evolution
from annealer_problems.potential.search.tools import (
    Draws,
    Notes,
    assign,
    notes_type,
    uniform,
)

SCAN, EVOLVE, HOP, DESCEND, OFFER = range(5)  # phases; the first three are the ways

SCAN_LENGTH = 40  # evaluations for each variable, before the descent
EVOLVE_LENGTH = 80
FIRST_HOP = 0.3  # of the width
MAX_FAVOUR = 4  # times the evaluations of a way that never won

_NOTES = notes_type(
    ("debts", "f8", 3),  # the evaluations that each way has spent in vain, discounted for its wins
    ("wins", "f8", 3),
    ("descent", descent.NOTES),
    ("evolution", evolution.NOTES),
    floats="value lowest record record_before first_record hop_length",
    integers="phase way spent drawn",
)


class State(NamedTuple):
    """A `Point`, and the search's memory in a few arrays, which keeps the driver's loop small."""

    x: Vector
    value: Vector
    trial: Vector
    scratch: Vector
    notes: Notes  # an array of one record
    supply: Vector
    rows: Vector  # every vector that the search keeps


class Memory(NamedTuple):
    notes: Notes  # `value` is that of `trial`; `lowest` that of `anchor`; `record` that of `best`
    draws: Draws
    anchor: Vector  # the best point of this round
    best: Vector


def new_state(x: Vector, value: float) -> State:
    """As if a hop had just led to x, so that the search begins with a descent."""
    notes, supply = np.zeros(1, _NOTES), np.zeros(2 * len(x) + 8)
    notes["value"], notes["drawn"] = value, len(supply)
    notes["hop_length"] = FIRST_HOP
    notes["wins"][0, HOP] = MAX_FAVOUR  # a hop is cheap, and needs many tries to win
    notes["phase"] = notes["way"] = HOP
    for name in ("lowest", "record", "record_before", "first_record"):
        notes[name] = math.inf
    if len(x) > evolution.MAX_SIZE:
        notes["debts"][0, EVOLVE] = math.inf
    rows = np.zeros((2 + descent.ROWS + evolution.rows_for(len(x)), len(x)))
    return State(x, np.array([value]), x.copy(), x.copy(), notes, supply, rows)


@kernel
def advance(state: State, box: Box) -> float:
    """Learn from the value of `trial`, and write the next point into it."""
    _advance(state, box)
    return 0.0  # calls by address return a float


@kernel(allocates=False, inline=True)
def _advance(state: State, box: Box) -> None:
    notes, rows, trial = state.notes[0], state.rows, state.trial
    memory = Memory(notes, Draws(state.supply, notes), rows[0], rows[1])
    polish = descent.Descent(notes.descent, *descent.arrays_in(rows[2:]))
    population = Evolution(notes.evolution, *evolution.arrays_in(rows[2 + descent.ROWS :]))
    notes.drawn = 0
    notes.spent += 1
    if notes.value < notes.lowest:
        notes.lowest = notes.value
        assign(memory.anchor, trial)
    if notes.value < notes.record:
        notes.record = notes.value
        assign(memory.best, trial)

    if notes.phase == DESCEND:
        if not descent.take(polish, box, notes.value, trial):
            notes.phase = OFFER
            if notes.way == HOP:
                _tune_hops(memory, box, state, polish.notes.summit)
            assign(trial, memory.anchor)
    elif notes.phase == OFFER or not _explore(memory, population, box, trial):
        in_vain = notes.lowest == (notes.record_before if notes.way == SCAN else math.inf)
        if notes.phase == OFFER or in_vain:
            _settle(memory)
            _begin_round(memory, population, box, state.x, trial)
        else:
            notes.phase = DESCEND
            bar = notes.record_before - _rounding(memory)
            descent.begin(polish, box, memory.anchor, notes.lowest, bar, trial)


@kernel(allocates=False, inline=True)
def _explore(memory: Memory, population: Evolution, box: Box, trial: Vector) -> bool:
    notes = memory.notes
    if notes.phase == SCAN and notes.spent < SCAN_LENGTH * len(trial):
        _scan(memory, box, trial)
        return True
    if notes.phase == EVOLVE:
        alive = evolution.take(population, box, notes.value, notes.record)
        if alive and notes.spent < EVOLVE_LENGTH * len(trial):
            evolution.breed(population, box, memory.draws, trial)
            return True
    return False


@kernel(allocates=False)
def _rounding(memory: Memory) -> float:
    """What must be gained for a record to be a new minimum, and not the old one found again."""
    notes = memory.notes
    if notes.first_record == math.inf:
        return 0.0
    return float(1e-12 * (abs(notes.record) + notes.first_record - notes.record))


@kernel(allocates=False)
def _settle(memory: Memory) -> None:
    notes = memory.notes
    if notes.first_record == math.inf:
        notes.first_record = notes.record
    # Creeping along a kink sets records too, but only a real gain is a win.
    elif notes.record_before - notes.record > 2e-3 * (notes.first_record - notes.record):
        notes.wins[notes.way] += 1
        notes.debts[notes.way] *= 0.5
    else:
        notes.debts[notes.way] += notes.spent / min(1 + notes.wins[notes.way], MAX_FAVOUR)


@kernel(allocates=False)
def _begin_round(memory: Memory, population: Evolution, box: Box, x: Vector, trial: Vector) -> None:
    notes, way = memory.notes, SCAN
    for other in range(len(notes.debts)):
        if notes.debts[other] < notes.debts[way]:
            way = other
    notes.phase = notes.way = way
    notes.spent, notes.lowest, notes.record_before = 0, math.inf, notes.record
    if way == SCAN:
        notes.lowest = notes.record
        assign(memory.anchor, memory.best)
        _scan(memory, box, trial)
    elif way == EVOLVE:
        evolution.begin(population, box, memory.draws, trial)
    else:
        _hop(memory, box, x, trial)


@kernel(allocates=False)
def _scan(memory: Memory, box: Box, trial: Vector) -> None:
    axis, draws = memory.notes.spent % len(trial), memory.draws
    assign(trial, memory.anchor)
    trial[axis] = mirrored(box, axis, trial[axis] + box.width[axis] * jump(uniform(draws)))


@kernel(allocates=False)
def _hop(memory: Memory, box: Box, x: Vector, trial: Vector) -> None:
    """Move a run of neighbouring coordinates. Both its length and the step have any size."""
    size, draws = len(x), memory.draws
    first, count = int(uniform(draws) * size), int((size + 1) ** uniform(draws))
    length = memory.notes.hop_length * 8.0 ** (uniform(draws) - 0.5) / math.sqrt(count)
    assign(trial, x)
    for place in range(first, first + count):
        axis = place % size
        step = length * box.width[axis] * (2 * uniform(draws) - 1)
        trial[axis] = mirrored(box, axis, x[axis] + step)


@kernel(allocates=False)
def _tune_hops(memory: Memory, box: Box, state: State, summit: float) -> None:
    """Lengthen the hops after one that fell back into its own basin, and else shorten them."""
    notes, origin, same_place = memory.notes, state.value[0], True
    for axis in range(len(state.x)):
        same_place &= (
            abs(memory.anchor[axis] - state.x[axis]) <= 1e-3 * notes.hop_length * box.width[axis]
        )
    # Where the function has symmetries, the same minimum may be found in another place.
    same_value = abs(notes.lowest - origin) <= 1e-3 * abs(summit - origin) + 1e-9 * abs(origin)
    factor = 1.5 if same_place or same_value else 0.87  # one hop in four then falls back
    notes.hop_length = min(max(notes.hop_length * factor, 1e-9), 2.0)
