import math
from typing import Self

from pydantic import Field, model_validator

from annealer import Asymptote, InputError, Stage, kernel
from annealer_plugins.schedules.spanning import STAGES, Spanning, progress, stage_length

DEFAULT_STAGE = 100  # with `cooling`


class Geometric(Spanning):
    """T falls by the same factor from each stage to the next.

    With `cooling`, T becomes T (1 - cooling) until it is at most `end`. Without, the factor is
    the one that takes it from `start` to `end` over the budget.
    """

    cooling: float = Field(0.0, ge=0, lt=1, description="T's fall per stage; sets the length.")

    @model_validator(mode="after")
    def _stays_above_zero(self) -> Self:
        if self.end == 0 and self.start != 0:
            raise InputError("must be above 0, which a geometric fall never reaches.", key="end")
        return self

    @kernel
    def next_stage(self, last: Stage) -> tuple[int, float, float]:
        length, temperature = self.cool(last)
        return length, temperature, 1.0

    @kernel
    def cool(self, last: Stage) -> tuple[int, float]:
        if self.cooling:
            temperature = last.temperature * (1.0 - self.cooling) if last.number else self.start
            finished = last.number > 0 and temperature <= self.end
            return 0 if finished else self.stage or DEFAULT_STAGE, temperature
        length = stage_length(self.stage, last)
        if self.start == 0:
            return length, 0.0
        return length, self.start * (self.end / self.start) ** progress(length, last)

    def total_steps(self) -> int | None:
        if not self.cooling:
            return None
        fall = math.log(self.end / self.start) if self.start else 0.0
        return max(1, math.ceil(fall / math.log1p(-self.cooling))) * (self.stage or DEFAULT_STAGE)

    def asymptote(self) -> Asymptote:
        if self.start == 0 or (self.start == self.end and not self.cooling):
            return Asymptote("constant", self.start)
        ratio = 1 - self.cooling if self.cooling else (self.end / self.start) ** (1 / STAGES)
        return Asymptote("geometric", ratio)
