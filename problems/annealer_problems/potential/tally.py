"""The default move with the accounts that `minimize` keeps, of every evaluation in one run."""

import math
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import InstanceOf

from annealer import kernel
from annealer_problems.potential.box import unit_at
from annealer_problems.potential.hopping import Hopping
from annealer_problems.potential.landscape import ENDLESS
from annealer_problems.potential.linking import Vector, call_python
from annealer_problems.potential.search.rounds import DESCEND, EVOLVE_LENGTH, SCAN_LENGTH, State
from annealer_problems.potential.search.tools import assign

CALLS, LOWEST, HIGHEST, REPORTED, MOVED_AT = range(5)  # the places in the tally
SAME_PLACE = 1e-4  # of a variable's unit


class Tallied(Hopping):
    """It counts the evaluations, keeps the lowest, and reports new records."""

    name = "potential"
    preflight = False
    trace_observables: ClassVar[bool] = False

    tally: InstanceOf[np.ndarray]
    lowest: InstanceOf[np.ndarray]
    landmark: InstanceOf[np.ndarray]  # where the lowest point was at the call MOVED_AT
    callback_handle: int

    @classmethod
    def of(cls, parts: dict[str, Any], callback_handle: int) -> Self:
        corner = parts["box"].corner
        return cls(
            **parts | {"recomputes": False},  # which would cost the budget
            tally=np.array([0.0, math.inf, -math.inf, math.inf, 0.0]),
            lowest=corner.copy(),
            landmark=corner.copy(),
            callback_handle=callback_handle,
        )

    def initial(self, rng: np.random.Generator) -> State:
        return self.new_state(self.lowest.copy(), self.tally[LOWEST])

    def value_at(self, x: Vector) -> float:
        return self.counted(x, np.empty_like(x))

    @kernel
    def counted(self, x: Vector, scratch: Vector) -> float:
        value = self.function.value(x, scratch)
        self.tally[CALLS] += 1
        self.tally[HIGHEST] = max(self.tally[HIGHEST], value)
        if value < self.tally[LOWEST]:
            self.tally[LOWEST] = value
            assign(self.lowest, x)
            for axis in range(len(x)):
                if abs(x[axis] - self.landmark[axis]) > SAME_PLACE * unit_at(self.box, axis, x):
                    self.tally[MOVED_AT] = self.tally[CALLS]
                    assign(self.landmark, x)
        return value

    @kernel
    def evaluate(self, state: State) -> float:
        value = self.counted(state.trial, state.scratch)
        if self.callback_handle and self.tally[LOWEST] < self.tally[REPORTED]:
            descending = state.notes[0]["phase"] == DESCEND
            # The probes of a gradient set tiny records by the dozen.
            if not descending or state.notes[0]["descent"]["on_line"]:
                self.tally[REPORTED] = self.tally[LOWEST]
                call_python(
                    self.callback_handle, self.lowest, (self.tally[LOWEST], 1.0 * descending)
                )
        return value

    def doubt(self) -> str | None:
        """Why the lowest point should not be taken for a minimum, if there is a reason."""
        if self.tally[LOWEST] == self.tally[HIGHEST]:
            return f"The function is {self.tally[LOWEST]:g} at every point that was tried."
        if self.box.is_escaped_by(self.lowest, self.tally[LOWEST]):
            return f"{ENDLESS.capitalize()}."
        stayed_for = self.tally[CALLS] - self.tally[MOVED_AT]
        if stayed_for < (SCAN_LENGTH + EVOLVE_LENGTH) * len(self.lowest):
            return "The best point had not settled yet."
        return None
