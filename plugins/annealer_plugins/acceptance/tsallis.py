import math

from pydantic import Field

from annealer import Acceptance, kernel


class Tsallis(Acceptance):
    """The q-exponential rule, min(1, (1 - (1 - q) delta / T) ** (1 / (1 - q))).

    Above q = 1 its tail is heavy; below, it is 0 from delta = T / (1 - q) on; at 1 it is the
    exponential rule. C. Tsallis and D. Stariolo, "Generalized simulated annealing", 1996.
    """

    q: float = Field(0.5, allow_inf_nan=False, description="The shape; 1 is the exponential rule.")

    @kernel
    def probability(self, n: int, temperature: float, delta: float, old: float) -> float:
        if delta <= 0:
            return 1.0
        if temperature == 0 or (1.0 - self.q) * delta >= temperature:
            return 0.0
        if self.q == 1:
            return math.exp(-delta / temperature)
        return math.exp(math.log1p(-(1.0 - self.q) * delta / temperature) / (1.0 - self.q))

    @kernel
    def threshold(self, n: int, temperature: float, u: float) -> float:
        if self.q == 1:
            return -temperature * math.log(u)
        return -temperature * math.expm1((1.0 - self.q) * math.log(u)) / (1.0 - self.q)

    def limiting_probability(self, temperature: float, delta: float, old: float) -> float:
        return self.probability(0, temperature, delta, old)
