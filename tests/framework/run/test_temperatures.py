import numpy as np
import pytest

import annealer
from toys import CommitSpins, Ladder, at, ground, spins


def temperatures(problem, **settings):
    schedule = annealer.solve(problem, seed=1, **{"steps": 100_000} | settings).config["schedule"]
    return schedule["start"], schedule["end"]


def test_tiny_fields_are_solved_by_the_defaults():
    fields = np.random.default_rng(0).choice([-0.001, 0.001], 100)
    assert annealer.solve(CommitSpins(fields=fields), seed=1).energy == pytest.approx(-0.1)


@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9), (1, -1e9)])
def test_scale_and_shift_do_not_matter(factor, shift):
    plain = spins(count=100)
    scaled = CommitSpins(fields=plain.fields * factor, shift=shift)
    assert temperatures(scaled) == pytest.approx([t * factor for t in temperatures(plain)])
    result = annealer.solve(scaled, steps=20_000, seed=1)
    assert result.energy == pytest.approx(ground(scaled), rel=1e-12)
    assert result.trace.acceptance_rate[:5].mean() > 0.1 > result.trace.acceptance_rate[-5:].mean()


def test_the_cold_end_is_not_set_by_the_smallest_change():
    fields = np.random.default_rng(0).normal(size=200)
    _, cold = temperatures(CommitSpins(fields=fields))
    fields[:2] = 1e-9
    assert temperatures(CommitSpins(fields=fields))[1] > cold / 30


def test_a_flat_energy_ends_calibration_at_once_and_the_run_keeps_its_budget():
    calls = []
    result = annealer.anneal(
        lambda k: calls.append(k) or 1.0, lambda k, rng: k + 1, 0, steps=50_000
    )
    assert result.steps == 50_000
    assert len(calls) < 51_000  # a full calibration takes 2000
    assert result.config["schedule"]["start"] > result.config["schedule"]["end"] > 0


def test_zero_temperature_is_greedy_descent():
    assert annealer.solve(Ladder(rise=1e-300), schedule=at(0), steps=1000).final_energy == 0
    trace = annealer.solve(spins(), schedule={"start": 0}, steps=500, seed=1).trace
    assert (np.diff(trace.energy) <= 0).all()
    assert trace.energy[-1] == ground(spins())


def test_an_automatic_end_gives_way_to_the_users():
    assert temperatures(spins(), schedule={"start": 1e-6}) == pytest.approx((1e-6, 1e-8))
    assert temperatures(spins(), schedule={"end": 1e6}) == pytest.approx((1e8, 1e6))


def test_a_problem_can_suggest_its_own():
    class Knowing(CommitSpins):
        def suggest_temperatures(self, survey):
            return 3.0, 2.0

    assert temperatures(spins(Knowing), steps=10, interpret=True) == (3, 2)
