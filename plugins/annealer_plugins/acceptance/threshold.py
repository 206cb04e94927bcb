from annealer import Acceptance, kernel


class Threshold(Acceptance):
    """Threshold accepting: take every move with delta <= T, and no other.

    G. Dueck and T. Scheuer, 1990.
    """

    @kernel
    def probability(self, n: int, temperature: float, delta: float, old: float) -> float:
        return 1.0 if delta <= temperature else 0.0

    @kernel
    def threshold(self, n: int, temperature: float, u: float) -> float:
        return temperature

    def limiting_probability(self, temperature: float, delta: float, old: float) -> float:
        return self.probability(0, temperature, delta, old)
