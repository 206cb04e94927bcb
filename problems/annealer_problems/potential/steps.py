"""The two symmetric moves, with which the walk at a fixed T samples exp(-V / T).

A step across a bound is rejected where it stands. Clipping it would pile samples on the bound,
and drawing it again would thin them out next to it.
"""

import math

from annealer import Rng, kernel
from annealer_problems.potential.box import holds, jump
from annealer_problems.potential.landscape import Landscape, Point

REFUSED = math.inf, math.inf


class Symmetric(Landscape):
    reversible = True
    uses_scale = True

    @kernel
    def judge(self, state: Point) -> tuple[float, float]:
        for index in range(len(state.x)):
            if not holds(self.box, index, state.trial[index]):
                return REFUSED
        value = self.function.value(state.trial, state.scratch)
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
        for index in range(len(state.x)):
            state.trial[index] = state.x[index] + self.step * scale * (2.0 * rng.random() - 1.0)
        return self.judge(state)


class Jump(Symmetric):
    """One coordinate moves by a step of any size, so that some suit the temperature."""

    name = "potential"
    preflight = False

    @kernel
    def propose(self, state: Point, rng: Rng, scale: float) -> tuple[float, float]:
        for index in range(len(state.x)):
            state.trial[index] = state.x[index]
        chosen = rng.integers(len(state.x))
        state.trial[chosen] += self.box.width[chosen] * scale * jump(rng.random())
        return self.judge(state)
