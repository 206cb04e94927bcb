"""Settings, budgets, the shape of the result, and faults in plugins."""

import math
import re

import numpy as np
import pytest

import annealer
from annealer import InputError, PluginError
from annealer.run import pace
from annealer.sampling import turns
from annealer.sampling.sampler import Sampler
from sampled import CommitRing, PlainRing, same_samples
from toys import PlainSpins, spins

SCAN = {"temperatures": [0.5, 1, 2], "steps": 900, "draws": 64, "seed": 3, "keep_states": True}


@pytest.mark.parametrize("exchange", [False, True])
def test_the_result_depends_on_the_seed_and_settings_alone(exchange, monkeypatch):
    def run(**changes):
        return annealer.sample(CommitRing(), **SCAN | {"exchange": exchange, "thin": 3} | changes)

    first = run(workers=1)
    assert same_samples(first, run(workers=3))
    assert same_samples(first, run(interpret=True))
    assert same_samples(first, annealer.sample(first.config | {"problem": CommitRing()}))
    assert not same_samples(first, run(seed=4))
    assert len({chain.tobytes() for chain in first.draws["energy"]}) == 4
    monkeypatch.setattr(pace, "SLICE", 0)  # a pause after every step
    monkeypatch.setattr(turns, "_MOST_BYTES_UNDER_WAY", 0)  # and one chain after another
    assert same_samples(first, run(workers=1, keep_states=True))


def test_plain_python_runs_in_processes_with_the_same_result():
    class Local(PlainRing):
        pass

    assert same_samples(*(annealer.sample(Local(), workers=n, **SCAN) for n in (1, 2)))


def test_nothing_but_a_problem_and_a_temperature_is_needed():
    class Quick(CommitRing):
        def suggest_steps(self):
            return 2_000_000

    samples = annealer.sample(Quick(), 1, interpret=True)
    assert samples.reliable
    assert samples.config["seed"] == samples.seed
    energy = samples.observables["energy"]
    assert abs(energy.mean - Quick().exact(1)["energy"]) < 6 * energy.error < 0.1


class Counter(annealer.Problem):
    """Every move is accepted, so the state counts the steps. A sweep is five of them."""

    reversible = True

    def initial(self, rng):
        return [0] * 5

    def energy(self, state):
        return 0.0

    def move(self, state, rng, scale):
        state[0] += 1

    def observable_names(self):
        return ("step",)

    def observe(self, state, values):
        values[0] = state[0]


def counted(**settings):
    return annealer.sample(Counter(), 1, chains=1, **settings)


def test_burn_in_and_thinning_count_sweeps():
    samples = counted(sweeps=20, burn_in=12, thin=2)
    assert samples.draws["step"].tolist() == [[70, 80, 89, 100]]
    assert (samples.steps, samples.stop_reason) == (100, "steps")
    assert np.allclose(counted(sweeps=10).draws["step"], range(15, 51, 5), rtol=0, atol=1)
    assert counted(steps=3, thin=0.2, burn_in=0).draws["step"].tolist() == [[1, 2, 3]]
    assert counted(steps=7).steps == 7


def test_a_long_run_keeps_few_draws_but_averages_every_measurement():
    point = counted(sweeps=1000, burn_in=40, draws=20, keep_states=True).points[0]
    assert point.sweeps_per_draw == 64
    assert np.allclose(point.draws["step"], range(200 + 320, 5001, 320), rtol=0, atol=1)
    mean = np.mean(range(205, 5001, 5)) - 0.5  # half of the rounds end a step early
    assert point.observables["step"].mean == pytest.approx(mean, abs=0.01)
    assert point.states[..., 0].tolist() == point.draws["step"].tolist()
    assert point.final_state[0] == 5000


def test_states_belong_to_their_draws_under_exchange():
    samples = annealer.sample(CommitRing(), exchange=True, **SCAN)
    assert samples.draws["site"].shape == (4, 45, 3)
    assert set(samples.draws) == {"energy", "site"}
    for point in samples.points:
        assert np.array_equal(point.states[..., 0], point.draws["site"])
        assert np.array_equal(
            CommitRing().costs[point.states[..., 0]], point.draws["energy"].round(9)
        )


def test_a_time_limit_ends_the_burn_in_and_then_the_run(monkeypatch):
    now, advance = [0.0], Sampler.advance

    def tick(self, chain, seconds):
        now[0] += 1
        return advance(self, chain, 0)  # a single step

    monkeypatch.setattr(Sampler, "advance", tick)
    monkeypatch.setattr(turns.clock, "now", lambda: now[0])
    samples = annealer.sample(Counter(), 1, time=100, thin=0.2, chains=2, workers=1)
    assert (samples.stop_reason, samples.steps) == ("time", 100)
    assert samples.draws["step"][:, [0, -1]].tolist() == [[13, 50], [12, 49]]


def test_a_scan_and_its_accessors():
    scan = {"start": 0.1, "end": 10, "count": 3, "spacing": "geometric"}
    samples = annealer.sample(PlainRing(), scan, steps=50, workers=1)
    assert samples.temperatures.tolist() == [0.1, 1, 10]
    assert samples.curve("site")[0][1] == samples.at(1).observables["site"].mean
    with pytest.raises(InputError, match="was not sampled"):
        samples.at(2)
    with pytest.raises(InputError, match="use `at` or `curve`"):
        samples.observables  # noqa: B018


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"temperatures": None}, "temperatures is required"),
        ({"temperatures": []}, "temperatures must hold"),
        ({"temperatures": [1, 0]}, "temperatures.1 should be greater than 0"),
        ({"temperatures": math.inf}, "finite"),
        ({"temperatures": [1, 1]}, "twice"),
        ({"temperatures": {"start": 1, "end": 2, "cont": 3}}, "Did you mean 'count'"),
        ({"burnin": 5}, "Did you mean 'burn_in'"),
        ({"burn_in": 10}, "burn_in must leave some of the budget"),
        ({"acceptance": "threshold"}, "does not declare detailed balance"),
        ({"exchange": True}, "exchange needs 2"),
        ({"target": 0}, "stop.target: would bias"),
        ({"steps": 0}, "stop.steps must be above 0"),
        ({"draws": 10**13, "steps": 10**14}, "of memory"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        annealer.sample(PlainRing(), **{"temperatures": 1, "steps": 10} | settings)


def test_a_move_must_be_declared_reversible():
    with pytest.raises(InputError, match="set `reversible = True` in PlainSpins"):
        annealer.sample(spins(PlainSpins), 1)


def late_nan(self, state):
    return math.nan if state[0] > 50 else 0.0


def drifting(self, state, rng, scale):
    return -1.0 * (rng.random() < 0.01), None


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"observable_names": lambda self: ("step", "other")}, "a number for 'other'"),
        ({"observable_names": lambda self: ("energy",)}, "distinct names"),
        ({"observe": lambda self, state, values: values.put(1, 0)}, "Faulty.observe, with room"),
        ({"derive": lambda self, means, t: {"root": math.sqrt(means["step"])}}, "gets arrays"),
        ({"derive": lambda self, means, t: {"typo": means["stpe"]}}, "KeyError"),
        ({"energy": late_nan, "preflight": False}, "Faulty.energy gave NaN at step 50"),
        ({"propose": drifting, "commit": lambda *_: None, "preflight": False}, "running energy"),
    ],
)
def test_faults_in_a_plugin_name_the_method(methods, message):
    faulty = type("Faulty", (Counter,), methods | {"__module__": __name__})
    with pytest.raises(PluginError, match=message):
        annealer.sample(faulty(), 1, steps=1000, workers=1, seed=0)


def test_a_walk_that_stays_among_forbidden_states_is_marked_and_raises_no_warning(recwarn):
    lost = type("Lost", (Counter,), {"energy": lambda self, state: math.inf})
    samples = annealer.sample(lost(), 1, sweeps=100, draws=16, workers=1)
    assert samples.observables["energy"].doubt == "not finite"
    assert not recwarn.list


def test_labels_stay_text():
    label = "<b>$\\x$\x1b"

    class Labelled(Counter):
        def observable_names(self):
            return (label,)

    samples = annealer.sample(Labelled(), 1, steps=100, workers=1)
    assert "\x1b" not in repr(samples)
    assert "&lt;b&gt;" in samples._repr_html_()
    assert "<b>" not in samples._repr_html_()
