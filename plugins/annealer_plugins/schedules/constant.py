import math
from collections.abc import Callable
from typing import Self

from pydantic import Field

from annealer import AUTO, Asymptote, Schedule, Stage, Temperature, kernel


class Constant(Schedule):
    """One temperature throughout. At 0 it is greedy descent."""

    temperature: Temperature = Field(AUTO, description="`auto`: midway from hot to cold, in log.")

    @kernel
    def next_stage(self, last: Stage) -> tuple[int, float, float]:
        return max(last.budget, 1), self.temperature, 1.0

    def calibrate(self, temperatures: Callable[[], tuple[float, float]]) -> Self:
        if not math.isnan(self.temperature):
            return self
        hot, cold = temperatures()
        return self.replace(temperature=math.sqrt(hot) * math.sqrt(cold))

    def asymptote(self) -> Asymptote:
        return Asymptote("constant", self.temperature)
