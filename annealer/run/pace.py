"""How many steps to take before Python looks at the clock again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from annealer.compile import clock

SLICE = 0.01  # seconds


@dataclass
class Pace:
    steps_per_second: float = 0.0
    last_steps: int = 0

    def steps_in(self, seconds: float) -> int:
        """About a slice's worth, or less. It grows gradually, as a short slice may mislead."""
        return max(1, min(16 * self.last_steps, int(self.steps_per_second * min(seconds, SLICE))))

    def note(self, steps: int, seconds: float) -> None:
        # The clock stands still while another thread compiles, and then tells nothing.
        if seconds > 0:
            self.steps_per_second, self.last_steps = steps / seconds, steps

    @contextmanager
    def timing(self, steps: int) -> Iterator[None]:
        began = clock.now()
        yield
        self.note(steps, clock.now() - began)
