"""What an acceptance rule does in the long run: what it declares, checked against its behaviour."""

import itertools
import math
from functools import cached_property

import numpy as np

from annealer.chains.matrices import Floats
from annealer.convergence.landscape import Changes
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.schedule import Asymptote

FAR = (1e75, 1e150, 1e300)  # ln n doubles from each to the next
_STEPS = (0, 1, 2, 1001, 10**6, 10**15 + 1, FAR[-1])
_TRIED = 200  # changes on which the rule's behaviour is tried
_TOLERANCE = 1e-12
NEGLIGIBLE = 1e-200  # stands for any chance that is smaller, but not 0


class Rule:
    def __init__(self, acceptance: Acceptance, changes: Changes, law: Asymptote | None) -> None:
        self.acceptance, self.changes, self.law = acceptance, changes, law
        count = len(changes.delta)
        spaced = np.linspace(0, count - 1, min(count, _TRIED)).round().astype(int)
        near_ties = np.argsort(np.abs(changes.delta))[:10]
        self.tried = np.union1d(spaced, near_ties)

    @property
    def final_temperature(self) -> float:
        return self.law.constant if self.law and self.law.form == "constant" else 0.0

    @cached_property
    def limit(self) -> Floats | None:
        """The declared limit of a_n for each change, if there is one."""
        declared, temperature = self.acceptance.limiting_probability, self.final_temperature
        pairs = zip(self.changes.delta.tolist(), self.changes.old.tolist(), strict=True)
        with np.errstate(all="ignore"):
            values = [declared(temperature, delta, old) for delta, old in pairs]
        return None if None in values else np.clip(np.array(values, dtype=float), 0, 1)

    @cached_property
    def ignores_step(self) -> bool:
        """Whether a_n depends on n through T alone."""
        size = np.abs(self.changes.delta).max(initial=0) or 1.0
        for temperature in (self.final_temperature or size / 20, size):
            first, *later = (self._chances(n, temperature) for n in _STEPS)
            if not all(np.array_equal(first, chances) for chances in later):
                return False
        return True

    @cached_property
    def is_exponential(self) -> bool:
        """Whether it behaves as min(1, exp(-delta / T)), for large and small n and T."""
        for change, scale, ratio in itertools.product(self.tried, (1, 1e-9), (0.01, 1, 5, 30)):
            delta, old = scale * float(self.changes.delta[change]), float(self.changes.old[change])
            found = self._chance(0, (abs(delta) or scale) / ratio, delta, old)
            if not math.isclose(found, math.exp(-ratio) if delta > 0 else 1, rel_tol=1e-9):
                return False
        return self.ignores_step

    @cached_property
    def limit_in_theory(self) -> Floats:
        """The limit, with the chance exp(-delta / T) of a climb where the code rounds it to 0."""
        assert self.limit is not None
        balanced = self.acceptance.detailed_balance or self.is_exponential
        if not (balanced and self.final_temperature > 0):
            return self.limit
        tail = np.exp(-np.maximum(self.changes.delta, 0) / self.final_temperature)
        return np.where(self.limit > 0, self.limit, np.maximum(tail, NEGLIGIBLE))

    @cached_property
    def doubt(self) -> str | None:
        """How a_n at very large n, along the schedule's law, contradicts the declared limit."""
        assert self.limit is not None
        limit = self.limit[self.tried]
        chances = [self._chances(n, self._temperature_at(n)) for n in FAR]
        first, second, last = (np.abs(values - limit) for values in chances)
        # A slow approach, such as 1 / ln n, is still far off. Aitken's rule tells where it ends.
        with np.errstate(all="ignore"):
            ratio = (second - last) / (first - second)
            left = np.where(ratio < 1, last - (second - last) * ratio / (1 - ratio), 0)
        approaches = (last < second) & (second < first) & (left <= _TOLERANCE + last / 20)
        if (agrees := (last <= _TOLERANCE) | approaches).all():
            return self._oscillation()
        bad = int(agrees.argmin())
        return (
            f"for delta = {self.changes.delta[self.tried[bad]]:g} its declared limit is "
            f"{limit[bad]:g}, but a_n is {chances[-1][bad]:g} at n = {FAR[-1]:g}"
        )

    def _oscillation(self) -> str | None:
        """The far steps are all even, and multiples of much else."""
        start = 10**15
        chances = [self._chances(n, self._temperature_at(start)) for n in range(start, start + 7)]
        if np.ptp(chances, axis=0).max(initial=0) > 1e-9:
            return f"a_n still swings at n = {start:g}, so it has no limit"
        return None

    def _temperature_at(self, n: float) -> float:
        if self.law and self.law.form == "constant":
            return self.law.constant
        if self.law and self.law.form == "logarithmic" and not self.ignores_step:
            return self.law.constant / math.log(n)
        return 1 / n  # as good as 0; and if only T matters, how fast it falls does not

    def _chances(self, n: float, temperature: float) -> Floats:
        deltas, olds = self.changes.delta[self.tried], self.changes.old[self.tried]
        pairs = zip(deltas.tolist(), olds.tolist(), strict=True)
        return np.array([self._chance(n, temperature, delta, old) for delta, old in pairs])

    def _chance(self, n: float, temperature: float, delta: float, old: float) -> float:
        """NaN where the rule cannot be evaluated so far out."""
        try:
            with np.errstate(all="ignore"):
                chance = self.acceptance.probability(n, temperature, delta, old)  # type: ignore[arg-type]
        except (ArithmeticError, ValueError, TypeError):
            return math.nan
        return 1.0 if chance > 1 else 0.0 if chance < 0 else float(chance)
