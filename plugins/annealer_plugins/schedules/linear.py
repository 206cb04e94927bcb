from annealer import Stage, kernel
from annealer_plugins.schedules.spanning import Spanning, progress, stage_length


class Linear(Spanning):
    """T falls in equal steps from `start` to `end` over the budget."""

    @kernel
    def next_stage(self, last: Stage) -> tuple[int, float, float]:
        length = stage_length(self.stage, last)
        share = progress(length, last)
        return length, (1.0 - share) * self.start + share * self.end, 1.0
