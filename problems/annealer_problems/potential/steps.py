"""The two symmetric moves, with which the walk at a fixed T samples exp(-V / T).

A step across a bound is rejected where it stands. Clipping it would pile samples on the bound,
and drawing it again would thin them out next to it.
"""

import math
from typing import ClassVar

from annealer import Rng, kernel
from annealer_problems.potential.box import holds, jump
from annealer_problems.potential.landscape import Landscape, Point

REFUSED = math.inf, math.inf


class Symmetric(Landscape):
    reversible: ClassVar[bool] = True
    uses_scale = True

    @kernel
    def place(self, state: Point, index: int, coordinate: float) -> bool:
        """Set one coordinate of the trial, and tell whether it is within its bounds."""
        state.trial[index] = state.scratch[index] = coordinate
        return holds(self.box, index, coordinate)

    @kernel
    def judge(self, state: Point) -> tuple[float, float]:
        value = self.function.checked(state.trial, state.scratch)
        return value - state.value[0], value

    def suggest_steps(self) -> int:
        return max(100_000, 20_000_000 // len(self.box.low))


class UniformStep(Symmetric):
    """Every coordinate moves by a uniform amount within +-step times the schedule's scale."""

    name = "potential"
    preflight = False

    step: float

    @kernel
    def propose(self, state: Point, rng: Rng, scale: float) -> tuple[float, float]:
        reach = self.step * scale
        for index in range(len(state.x)):
            # The bounds of a fixed variable would refuse every step.
            step = rng.uniform(-reach, reach) if self.box.width[index] else 0.0
            if not self.place(state, index, state.x[index] + step):
                return REFUSED
        return self.judge(state)


class LineStep(UniformStep):
    """The same for one variable, where the loops over coordinates would be much of a step."""

    name = "potential"
    preflight = False

    @kernel
    def propose(self, state: Point, rng: Rng, scale: float) -> tuple[float, float]:
        step = rng.uniform(-self.step * scale, self.step * scale)
        return self.judge(state) if self.place(state, 0, state.x[0] + step) else REFUSED

    @kernel
    def commit(self, state: Point, value: float) -> None:
        state.x[0], state.value[0] = state.trial[0], value


class Jump(Symmetric):
    """One coordinate moves by a step of any size, so that some suit the temperature."""

    name = "potential"
    preflight = False

    @kernel
    def propose(self, state: Point, rng: Rng, scale: float) -> tuple[float, float]:
        for index in range(len(state.x)):
            self.place(state, index, state.x[index])
        chosen = rng.integers(len(state.x))
        step = self.box.width[chosen] * scale * jump(rng.random())
        return self.judge(state) if self.place(state, chosen, state.x[chosen] + step) else REFUSED
