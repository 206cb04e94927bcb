import math

import numpy as np
import pytest
from scipy import stats

import annealer
from annealer_plugins.acceptance import Barker, Exponential, Threshold, Tsallis
from toys import Ladder, at

STEPS = 40_000


def general(probability):
    return {"type": "general", "probability": probability}


def accepted(acceptance, rise, temperature, interpret=False):
    result = annealer.solve(
        Ladder(rise=rise),
        acceptance=acceptance,
        schedule=at(temperature),
        steps=STEPS,
        seed=1,
        interpret=interpret,
    )
    return int(result.final_state[0])


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize(
    ("acceptance", "rise", "temperature", "frequency"),
    [
        ("exponential", 3, 2, math.exp(-1.5)),
        ("exponential", 0, 0, 1),
        ("exponential", 1e-9, 0, 0),
        ("barker", 3, 2, 1 / (1 + math.exp(1.5))),
        ("barker", -3, 2, 1 / (1 + math.exp(-1.5))),
        ("barker", 0, 0, 0.5),
        ("threshold", 2, 2, 1),
        ("threshold", 2.001, 2, 0),
        ({"type": "tsallis", "q": 2}, 3, 2, 1 / 2.5),
        ({"type": "tsallis", "q": 0.5}, 3, 2, 0.25**2),
        ({"type": "tsallis", "q": 0.5}, 5, 2, 0),
        ({"type": "tsallis", "q": 1}, 3, 2, math.exp(-1.5)),
        (general("(new - old) / (delta + T)"), 3, 2, 0.6),
        (general(lambda n, T, delta, old, new: (new - old) / (delta + T)), 3, 2, 0.6),
    ],
)
def test_each_rule_accepts_at_its_frequency(acceptance, rise, temperature, frequency, interpret):
    count = accepted(acceptance, rise, temperature, interpret)
    assert stats.binomtest(count, STEPS, frequency).pvalue > 0.001


def test_a_general_rule_sees_the_step_and_both_energies():
    assert accepted(general("1 if n < 70 or new == 71 * delta else 0"), 2, 1, True) == 71


@pytest.mark.parametrize("rule", [Exponential(), Barker(), Threshold(), Tsallis(), Tsallis(q=1.7)])
@pytest.mark.parametrize("temperature", [0, 0.5, 3])
def test_a_threshold_is_the_same_rule(rule, temperature):
    quantiles = (np.arange(2000) + 0.5) / 2000
    thresholds = np.array([rule.threshold(0, temperature, u) for u in quantiles])
    for delta in (-1, 0, 0.4, 2):
        probability = rule.probability(0, temperature, delta, 0)
        assert np.mean(delta <= thresholds) == pytest.approx(probability, abs=0.001)


def test_a_rule_that_replaces_the_probability_inherits_no_claim_about_it():
    class Timid(Exponential):
        def probability(self, n, temperature, delta, old):
            return super().probability(n, temperature / 2, delta, old)

    class Renamed(Exponential):
        pass

    assert not Timid.detailed_balance
    assert not Timid.defines("threshold")
    assert Timid().limiting_probability(1.0, 1.0, 0.0) is None
    assert Renamed.detailed_balance
    assert Renamed.defines("threshold")
