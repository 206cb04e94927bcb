import math
import random

import pytest

import annealer
from annealer import kernel


class Falling(annealer.Schedule):
    def next_stage(self, last):
        return max(1, last.budget // 10), 1.0 - last.used, 1.0


class BelowZero(Falling):
    def next_stage(self, last):
        return 10, 1.0 - last.number / 100, 1.0


class EmptyStage(Falling):
    def next_stage(self, last):
        return last.budget // 100, 1.0, 1.0


class OnlyTemperature(Falling):
    def next_stage(self, last):
        return 1.0


class Remembers(Falling):
    seen: list[int] = []

    def next_stage(self, last):
        self.seen.append(last.step)
        return 10, 1.0 / len(self.seen), 1.0


class DividesByStep(Falling):
    def next_stage(self, last):
        return 10, 1.0 / last.step, 1.0


class WrongTotal(Falling):
    def next_stage(self, last):
        return 10 if last.number < 5 else 0, 1.0, 1.0

    def total_steps(self):
        return 500


class PastTheTable(Falling):
    table: annealer.Array

    @kernel
    def next_stage(self, last):
        return 1, self.table[last.number], 1.0


class Metropolis(annealer.Acceptance):
    detailed_balance = True

    def probability(self, n, temperature, delta, old):
        return 1.0 if delta <= 0 else math.exp(-delta / temperature) if temperature else 0.0

    def threshold(self, n, temperature, u):
        return -temperature * math.log(u)


class AboveOne(annealer.Acceptance):
    def probability(self, n, temperature, delta, old):
        return 2.0


class Naive(annealer.Acceptance):
    def probability(self, n, temperature, delta, old):
        return min(1.0, math.exp(-delta / temperature))


class Backwards(annealer.Acceptance):
    def probability(self, n, temperature, delta, old):
        return Metropolis().probability(n, temperature, -delta, old)


class Unbalanced(Metropolis):
    detailed_balance = True

    def probability(self, n, temperature, delta, old):
        return super().probability(n, 2 * temperature, delta, old)


class OtherThreshold(Metropolis):
    def threshold(self, n, temperature, u):
        return temperature * (1 - u)


class Draws(annealer.Acceptance):
    def probability(self, n, temperature, delta, old):
        return random.random()


@pytest.mark.parametrize(
    ("rule", "method", "words"),
    [
        (BelowZero(), "next_stage", "negative or NaN"),
        (EmptyStage(), "next_stage", "before its first step"),
        (OnlyTemperature(), "next_stage", "must return (length"),
        (Remembers(), "next_stage", "remember"),
        (DividesByStep(), "next_stage", "ZeroDivisionError"),
        (WrongTotal(), "total_steps", "ends the run at step 50"),
        (PastTheTable(table=[3.0, 2.0]), "next_stage", "out of bounds"),
        (annealer.Schedule(), "next_stage", "missing"),
        (AboveOne(), "probability", "not between 0 and 1"),
        (Naive(), "probability", "OverflowError"),
        (Backwards(), "probability", "sign"),
        (Unbalanced(), "probability", "detailed balance"),
        (OtherThreshold(), "threshold", "not the same rule"),
        (Draws(), "probability", "must not draw"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_faulty_rule_is_named(rule, method, words):
    (failure,) = annealer.check(rule).failures
    assert failure.method == f"{type(rule).__name__}.{method}"
    assert words in failure.message


@pytest.mark.parametrize("rule", [Falling(), Metropolis()])
def test_a_correct_rule_passes(rule):
    assert [finding.status for finding in annealer.check(rule).findings] == ["ok"]


def test_a_rule_that_never_climbs_gets_a_warning():
    class Greedy(annealer.Acceptance):
        def probability(self, n, temperature, delta, old):
            return float(delta <= 0)

    assert [finding.status for finding in annealer.assert_valid(Greedy()).findings] == ["warning"]
