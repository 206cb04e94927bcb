"""What the schedules that go from a start to an end over the budget share."""

import math
from collections.abc import Callable
from typing import Self

from pydantic import Field, model_validator

from annealer import AUTO, InputError, Schedule, Stage, Temperature, kernel

STAGES = 1000  # fine enough to pass for a smooth curve


class Spanning(Schedule):
    start: Temperature = Field(AUTO, description="The first temperature.")
    end: Temperature = Field(AUTO, description="The last temperature.")
    stage: int = Field(0, ge=0, description="Steps at each temperature; 0 chooses by the budget.")

    @model_validator(mode="after")
    def _falls(self) -> Self:
        if self.end > self.start:
            raise InputError(
                f"is above the start, {self.start:g}. `piecewise` can heat.", key="end"
            )
        return self

    def calibrate(self, temperatures: Callable[[], tuple[float, float]]) -> Self:
        filled = super().calibrate(temperatures)
        if filled.end <= filled.start:
            return filled
        # The user's end of the range lies beyond the other, automatic one, which gives way.
        if math.isnan(self.end):
            return filled.replace(end=filled.start / 100)
        return filled.replace(start=filled.end * 100)


@kernel
def stage_length(stage: int, last: Stage) -> int:
    return max(stage or last.budget // STAGES, last.grain)


@kernel
def progress(length: int, last: Stage) -> float:
    """From 0 in the first stage to 1 in the last, which begins one stage short of the budget."""
    if length >= last.budget:
        return 1.0 if last.number else 0.0
    return min(1.0, last.used / (1.0 - length / last.budget))
