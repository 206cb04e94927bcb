import math

from annealer import Acceptance, kernel
from annealer_plugins.acceptance.exponential import HOPELESS


class Barker(Acceptance):
    """The heat-bath rule, 1 / (1 + exp(delta / T)), which takes a tie half the time."""

    detailed_balance = True

    @kernel
    def probability(self, n: int, temperature: float, delta: float, old: float) -> float:
        if delta == 0:
            return 0.5
        if abs(delta) >= HOPELESS * temperature:
            return 1.0 if delta < 0 else 0.0
        return 1.0 / (1.0 + math.exp(delta / temperature))

    @kernel
    def threshold(self, n: int, temperature: float, u: float) -> float:
        # The floor keeps the sign at T = 0, where it alone decides the ties.
        return max(temperature, 1e-300) * math.log((1.0 - u) / u)

    def limiting_probability(self, temperature: float, delta: float, old: float) -> float:
        return self.probability(0, temperature, delta, old)
