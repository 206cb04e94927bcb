import math

from pydantic import Field

from annealer import AUTO, Asymptote, Schedule, Stage, Temperature, kernel


class Logarithmic(Schedule):
    """T = c / ln(n + 2) at step n: slow enough to converge if c is at least the depth d*.

    B. Hajek, "Cooling schedules for optimal annealing", 1988.
    """

    c: Temperature = Field(AUTO, description="`auto`: the problem's hot temperature.")
    stage: int = Field(1, ge=1, description="Steps between updates of T.")

    @kernel
    def next_stage(self, last: Stage) -> tuple[int, float, float]:
        return self.stage, self.c / math.log(last.step + 2.0), 1.0

    def asymptote(self) -> Asymptote:
        return Asymptote("logarithmic", self.c)
