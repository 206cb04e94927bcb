from math import exp, log

from annealer import Acceptance, kernel

HOPELESS = 40.0  # exp(-40) is finer than the random numbers, so the exponential can be skipped


class Exponential(Acceptance):
    """The Metropolis rule, min(1, exp(-delta / T))."""

    detailed_balance = True

    @kernel
    def probability(self, n: int, temperature: float, delta: float, old: float) -> float:
        if delta <= 0.0:
            return 1.0
        return exp(-delta / temperature) if delta < HOPELESS * temperature else 0.0

    @kernel
    def threshold(self, n: int, temperature: float, u: float) -> float:
        return -temperature * log(u)

    def limiting_probability(self, temperature: float, delta: float, old: float) -> float:
        return self.probability(0, temperature, delta, old)
