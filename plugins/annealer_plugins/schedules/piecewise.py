from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from annealer import Array, InputError, Schedule, Stage, kernel
from annealer_plugins.schedules.spanning import progress, stage_length


class Piecewise(Schedule):
    """Your own table of temperatures over the budget, which may reheat."""

    points: Array = Field(description="Rows of [share of the budget from 0 to 1, temperature].")
    between: Literal["linear", "geometric", "hold"] = Field(
        "linear", description="How T goes from one row to the next: linear, geometric or hold."
    )
    stage: int = Field(0, ge=0, description="Steps at each temperature; 0 chooses by the budget.")

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if self.points.shape[1:] != (2,) or not len(self.points):
            raise InputError("should be rows of [share of the budget, temperature].", key="points")
        shares, temperatures = self.points.T
        for rule, broken in {
            "a share of the budget from 0 to 1": (shares < 0) | (shares > 1),
            "a share no lower than the row before": np.diff(shares, prepend=0) < 0,
            "a finite temperature of at least 0": (temperatures < 0) | np.isinf(temperatures),
            "a temperature above 0": (temperatures == 0) & (self.between == "geometric"),
        }.items():
            if broken.any():
                raise InputError(f"needs {rule}.", key=("points", int(broken.argmax())))
        return self

    @property
    def holds(self) -> bool:
        return self.between == "hold"

    @property
    def is_geometric(self) -> bool:
        return self.between == "geometric"

    @kernel
    def next_stage(self, last: Stage) -> tuple[int, float, float]:
        length = stage_length(self.stage, last)
        return length, self.temperature_at(last.used if self.holds else progress(length, last)), 1.0

    @kernel
    def temperature_at(self, share: float) -> float:
        points, row = self.points, 0
        while row + 1 < len(points) and points[row + 1, 0] <= share:
            row += 1
        before = float(points[row, 1])
        if self.holds or row + 1 == len(points) or share <= points[row, 0]:
            return before
        after = float(points[row + 1, 1])
        part = float((share - points[row, 0]) / (points[row + 1, 0] - points[row, 0]))
        if self.is_geometric:
            return float(before * (after / before) ** part)
        return (1.0 - part) * before + part * after
