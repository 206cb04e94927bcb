from typing import ClassVar, Self

from pydantic import Field, model_validator

from annealer import InputError, Stage, kernel
from annealer_plugins.schedules.geometric import Geometric

SCALE_LIMIT = 1e15  # where the rate ignores the step, the scale would otherwise reach 0 or inf


class Adaptive(Geometric):
    """Geometric cooling that also steers the move's step size by the acceptance rate."""

    steers_scale = True
    asymptote: ClassVar = Geometric.asymptote  # its temperatures are the same

    below: float = Field(
        0.2, ge=0, le=1, description="A stage's rate under which the step shrinks."
    )
    shrink: float = Field(0.5, gt=0, le=1, description="The factor that shrinks it.")
    above: float = Field(1.0, ge=0, le=1, description="A stage's rate over which the step grows.")
    grow: float = Field(2.0, ge=1, description="The factor that grows it.")

    @model_validator(mode="after")
    def _has_a_band(self) -> Self:
        if self.above < self.below:
            raise InputError(f"must be at least `below`, {self.below:g}.", key="above")
        return self

    @kernel
    def next_stage(self, last: Stage) -> tuple[int, float, float]:
        length, temperature = self.cool(last)
        scale = last.scale
        if last.number and last.acceptance_rate < self.below:
            scale = max(scale * self.shrink, 1 / SCALE_LIMIT)
        elif last.number and last.acceptance_rate > self.above:
            scale = min(scale * self.grow, SCALE_LIMIT)
        return length, temperature, scale
