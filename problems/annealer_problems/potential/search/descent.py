"""The polish: L-BFGS on finite differences, projected on the bounds.

Gradients and steps are measured in widths of the box, which evens out the variables' scales.
"""

import math
from typing import NamedTuple

from annealer import kernel
from annealer_problems.potential.box import Box, clipped, moved_within, unit_at
from annealer_problems.potential.linking import Vector
from annealer_problems.potential.search.tools import (
    Notes,
    add,
    assign,
    dot,
    multiply,
    notes_type,
)

PAIRS = 32  # of steps and changes of the gradient, from which the curvature is estimated
FIRST_STEP = 0.02  # of the width
FORWARD, CENTRAL = 1e-8, 1e-5  # the relative lengths of the two kinds of difference
HOPELESS = 3e-3  # a gain that is this share of the way down to the bar is not worth more work
MAX_TRIES = 12  # along one line

ROWS = 3 + 2 * PAIRS
NOTES = notes_type(
    ("curvatures", "f8", PAIRS),  # step . change, for each pair
    ("weights", "f8", PAIRS),
    floats="value bar summit slope length best_length best_value probe_value probe_at",
    integers="axis on_line central second_probe tries pairs iterations slow plunging",
)


class Descent(NamedTuple):
    notes: Notes
    x: Vector
    gradient: Vector
    direction: Vector
    steps: Vector  # a ring of PAIRS rows
    changes: Vector


@kernel(inline=True, allocates=False)
def arrays_in(rows: Vector) -> tuple[Vector, Vector, Vector, Vector, Vector]:
    return rows[0], rows[1], rows[2], rows[3 : 3 + PAIRS], rows[3 + PAIRS : ROWS]


@kernel(allocates=False)
def begin(descent: Descent, box: Box, x: Vector, value: float, bar: float, trial: Vector) -> None:
    """Descend from x. Only what gets below `bar` is polished to the last digit."""
    notes = descent.notes
    notes.value, notes.summit, notes.bar, notes.plunging = value, value, bar, 1
    notes.central = notes.pairs = notes.iterations = notes.slow = 0
    notes.best_length = 0.0
    assign(descent.x, x)
    _begin_gradient(descent, box, trial)


@kernel(allocates=False)
def take(descent: Descent, box: Box, value: float, trial: Vector) -> bool:
    notes = descent.notes
    if notes.on_line:
        return _try_line_again(descent, box, value, trial) or _end_line(descent, box, trial)
    if _probe_again(descent, box, value, trial):
        return True
    _remember_pair(descent)
    return _begin_line(descent, box, trial) or _refine(descent, box, trial)


@kernel(allocates=False)
def _begin_gradient(descent: Descent, box: Box, trial: Vector) -> None:
    notes = descent.notes
    notes.on_line = notes.axis = notes.second_probe = 0
    assign(trial, descent.x)
    _place_probe(descent, box, trial)


@kernel(allocates=False)
def _place_probe(descent: Descent, box: Box, trial: Vector) -> None:
    notes = descent.notes
    axis, x = notes.axis, descent.x[notes.axis]
    unit = unit_at(box, axis, descent.x)
    length = (CENTRAL if notes.central else FORWARD) * unit + 1e-15 * abs(x)
    backwards = notes.second_probe if notes.central else x + length > box.high[axis]
    trial[axis] = clipped(box, axis, x - length if backwards else x + length)


@kernel(allocates=False)
def _probe_again(descent: Descent, box: Box, value: float, trial: Vector) -> bool:
    """Take in one probe of the gradient, and place the next if there is one."""
    notes = descent.notes
    axis, at = notes.axis, trial[notes.axis]
    if value == math.inf:  # a wall: the point itself stands in for the probe
        value, at = notes.value, descent.x[axis]
    if notes.central and not notes.second_probe:
        notes.probe_value, notes.probe_at, notes.second_probe = value, at, 1
    else:
        if not notes.central:
            notes.probe_value, notes.probe_at = notes.value, descent.x[axis]
        run = at - notes.probe_at
        slope = (value - notes.probe_value) * (box.width[axis] / run) if run else 0.0
        if descent.x[axis] == (box.low[axis] if slope > 0 else box.high[axis]):
            slope = 0.0  # pressed against a bound
        descent.changes[notes.pairs % PAIRS, axis] = slope - descent.gradient[axis]
        descent.gradient[axis], trial[axis] = slope, descent.x[axis]
        notes.axis, notes.second_probe = axis + 1, 0
        if notes.axis == len(trial):
            return False
    _place_probe(descent, box, trial)
    return True


@kernel(allocates=False)
def _remember_pair(descent: Descent) -> None:
    notes = descent.notes
    if not notes.best_length:  # no step led here
        return
    row = notes.pairs % PAIRS
    step, change = descent.steps[row], descent.changes[row]
    for axis in range(len(step)):
        if not step[axis] and not descent.gradient[axis]:  # held by a bound
            change[axis] = 0.0
    notes.curvatures[row] = dot(step, change)
    if notes.curvatures[row] > 1e-12 * math.sqrt(dot(step, step)) * math.sqrt(dot(change, change)):
        notes.pairs += 1


@kernel(allocates=False)
def _aim(descent: Descent) -> None:
    """The quasi-Newton step, by the two-loop recursion."""
    notes, direction = descent.notes, descent.direction
    assign(direction, descent.gradient)
    if not notes.pairs:
        # With no curvature to go by, a slope that goes on is followed in ever longer steps.
        last = math.sqrt(dot(descent.steps[0], descent.steps[0])) if notes.best_length else 0.0
        multiply(direction, -max(FIRST_STEP, last) / math.sqrt(dot(direction, direction)))
        return
    oldest = max(0, notes.pairs - PAIRS + 1)  # the spare row collects the next pair
    for pair in range(notes.pairs - 1, oldest - 1, -1):
        row = pair % PAIRS
        notes.weights[row] = dot(descent.steps[row], direction) / notes.curvatures[row]
        add(direction, -notes.weights[row], descent.changes[row])
    row = (notes.pairs - 1) % PAIRS
    multiply(direction, notes.curvatures[row] / dot(descent.changes[row], descent.changes[row]))
    for pair in range(oldest, notes.pairs):
        row = pair % PAIRS
        excess = dot(descent.changes[row], direction) / notes.curvatures[row]
        add(direction, notes.weights[row] - excess, descent.steps[row])
    for axis in range(len(direction)):
        direction[axis] = -direction[axis] if descent.gradient[axis] else 0.0


@kernel(allocates=False)
def _begin_line(descent: Descent, box: Box, trial: Vector) -> bool:
    notes = descent.notes
    _aim(descent)
    notes.slope = dot(descent.gradient, descent.direction)
    notes.on_line, notes.tries = 1, 0
    notes.length, notes.best_length, notes.best_value = 1.0, 0.0, notes.value
    _place_on_line(descent, box, 1.0, trial)
    return bool(-math.inf < notes.slope < -1e-16 * abs(notes.value))


@kernel(allocates=False)
def _place_on_line(descent: Descent, box: Box, length: float, trial: Vector) -> None:
    for axis in range(len(trial)):
        step = length * descent.direction[axis] * box.width[axis]
        trial[axis] = moved_within(box, axis, descent.x[axis], step)


@kernel(allocates=False)
def _try_line_again(descent: Descent, box: Box, value: float, trial: Vector) -> bool:
    """A try costs one evaluation and a gradient many, so each line is searched fairly well."""
    notes = descent.notes
    notes.tries += 1
    if value < notes.best_value:
        notes.best_length, notes.best_value = notes.length, value
    elif notes.best_length:
        return False
    # The bottom of the parabola that has the slope at 0 and this value, in units of the length.
    promised = -notes.slope * notes.length
    bend = value - notes.value + promised
    factor = min(max(promised / (2 * bend), 0.1), 4.0) if bend > 0 else 4.0
    if notes.tries == MAX_TRIES or (notes.best_length and 0.7 < factor < 1.4):
        return False
    notes.length *= factor
    _place_on_line(descent, box, notes.length, trial)
    return True


@kernel(allocates=False)
def _end_line(descent: Descent, box: Box, trial: Vector) -> bool:
    notes = descent.notes
    gain = notes.value - notes.best_value
    if not gain > 0:
        return _refine(descent, box, trial)
    _place_on_line(descent, box, notes.best_length, trial)
    step, longest = descent.steps[notes.pairs % PAIRS], 0.0
    for axis in range(len(trial)):
        moved, width = trial[axis] - descent.x[axis], box.width[axis]
        step[axis] = moved / width if moved else 0.0
        if moved:
            longest = max(longest, abs(moved) / unit_at(box, axis, trial))
    assign(descent.x, trial)
    notes.value = notes.best_value
    notes.iterations += 1
    # The start may be astronomically high, so heights are measured from where the plunge ended.
    notes.plunging = notes.plunging and (
        notes.iterations < 3 or gain > 0.3 * (notes.value - notes.bar)
    )
    if notes.plunging:
        notes.summit = notes.value
    # The second term ends a descent that is only returning to the known minimum.
    small = HOPELESS * (notes.value - notes.bar) + 3e-4 * (notes.summit - notes.bar)
    notes.slow = notes.slow + 1 if notes.value > notes.bar and gain < small else 0
    if notes.slow == 2 or notes.iterations > 200 + 20 * len(trial):
        return False
    if longest < (1e-12 if notes.central else FORWARD) or gain < 1e-15 * abs(notes.value):
        return _refine(descent, box, trial)
    _begin_gradient(descent, box, trial)
    return True


@kernel(allocates=False)
def _refine(descent: Descent, box: Box, trial: Vector) -> bool:
    """Where forward differences lead no further, go on with central ones."""
    notes = descent.notes
    if notes.central or not notes.value < notes.bar:
        return False
    notes.central, notes.best_length = 1, 0.0
    _begin_gradient(descent, box, trial)
    return True
