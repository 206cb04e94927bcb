from pydantic import Field

from annealer import Problem, Purpose


class Potential(Problem):
    """A function of real variables. With no settings, the quartic V(x)."""

    uses_scale = True

    start: list[float] = Field([0.0], description="The first point.")
    step: float = Field(0.1, gt=0, description="Selects the plain move, uniform within +-step.")

    def build(self, purpose: Purpose) -> Problem:
        from annealer_problems.potential.plain import PlainStep

        return PlainStep(start=self.start[0], step=self.step)
