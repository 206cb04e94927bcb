"""The exact law against products written out by hand, and the driver against the exact law."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import annealer
from annealer import InputError, PluginError
from annealer.convergence.store import load_convergence
from annealer.convergence.trials import goodness_of_fit
from annealer_problems.chain import Chain

LOGARITHMIC = {"type": "logarithmic", "c": 2}
GEOMETRIC = {"type": "geometric", "start": 2, "end": 0.01}


def product(costs, proposal, chances):
    laws, deltas = np.eye(len(costs)), costs - costs[:, None]
    for chance in chances:
        step = proposal * np.minimum(1, chance(deltas))
        laws = laws @ (step + np.diag(1 - step.sum(axis=1)))
    return laws


def boltzmann(temperature):
    return lambda deltas: np.exp(-deltas / temperature)


@pytest.mark.parametrize(("size", "density"), [(5, 1), (40, 0.05), (40, 1)])
def test_the_law_from_every_start(size, density):
    rng = np.random.default_rng(size)
    costs = 3 * rng.random(size)
    weights = rng.random((size, size)) * (rng.random((size, size)) < density) + np.eye(size)
    proposal = weights / weights.sum(axis=1, keepdims=True)
    settings = {"schedule": LOGARITHMIC, "steps": 25, "runs": 0}
    found = annealer.converge(Chain(costs=costs, proposal=proposal), **settings)
    laws = product(costs, proposal, (boltzmann(2 / math.log(n + 2)) for n in range(25)))
    assert_allclose(found.laws, laws, atol=1e-14)
    assert found.optimal_mass == pytest.approx(laws[:, costs.argmin()].mean())
    assert found.spread == pytest.approx(abs(laws - laws.mean(axis=0)).sum(axis=1).max() / 2)
    assert found.history.step[[0, -1]].tolist() == [0, 25]
    for starts in {"start": 3}, {"every_start": False}:
        few = annealer.converge(Chain(costs=costs, proposal=proposal), **settings, **starts)
        assert_allclose(few.laws, laws[few.starts], atol=1e-14)
        assert_allclose(few.law, laws[3] if "start" in starts else laws.mean(axis=0), atol=1e-14)


def test_a_schedule_that_sets_its_own_length_runs_to_its_end():
    costs, schedule = np.array([0.0, 1, 2]), GEOMETRIC | {"end": 0.3, "cooling": 0.5, "stage": 2}
    found = annealer.converge(Chain(costs=costs), schedule=schedule, runs=0)
    assert found.steps == 6
    assert_allclose(found.laws, product(costs, 1 / 3, map(boltzmann, [2, 2, 1, 1, 0.5, 0.5])))


def test_the_schedule_that_does_not_converge_wins_the_finite_run(examples):
    settings = {"steps": 10**6, "start": 0, "runs": 0}
    slow = annealer.converge(examples / "converge.yaml", **settings)
    fast = annealer.converge(examples / "converge.yaml", schedule=GEOMETRIC, **settings)
    assert (slow.verdict, round(slow.optimal_mass, 2)) == ("converges", 0.80)
    assert (fast.verdict, round(fast.optimal_mass, 2)) == ("does-not-converge", 0.98)


def test_the_general_rule_and_the_driver(examples):
    found = annealer.converge(examples / "converge-general.yaml", steps=300, runs=600)
    assert (found.verdict, found.fit.passed) == ("converges", True)
    assert_allclose(found.limit, [3 / 4, 1 / 4, 0])
    assert_allclose(found.law, found.limit, atol=0.005)
    assert_allclose(found.simulated_law, found.law, atol=0.06)


class Bits(annealer.Problem):
    """In plain Python, with a forbidden state, and a start that is not uniform."""

    def initial(self, rng):
        return [0, 0, 0]

    def energy(self, bits):
        return math.inf if bits == [0, 1, 0] else (1.0, 2.0, 3.0, 0.0)[sum(bits)]

    def move(self, bits, rng, scale):
        bits[rng.integers(3)] ^= 1

    def list_states(self):
        return ([code >> place & 1 for place in range(3)] for code in range(8))

    def list_moves(self, bits):
        for place in range(3):
            yield [bit ^ (at == place) for at, bit in enumerate(bits)], 1 / 3


class Halving(annealer.Schedule):
    def next_stage(self, last):
        return 5, 4 * 0.5**last.number, 1.0


class Metropolis(annealer.Acceptance):
    def probability(self, n, temperature, delta, old):
        return math.exp(min(0, -delta / temperature))


PLAIN = {"schedule": Halving(), "steps": 12, "runs": 1000, "seed": 1, "workers": 1}


def test_plugins_in_plain_python():
    found = annealer.converge(Bits(), acceptance=Metropolis(), **PLAIN)
    assert (len(found.states), found.depth, found.verdict) == (7, 2, "undecided")
    assert found.fit.p_value > 0.01
    assert found.simulated_optimal_mass == pytest.approx(found.optimal_mass, abs=0.05)


def test_a_driver_with_a_wrong_acceptance_fails_the_test(monkeypatch):
    from annealer.convergence import trials

    class TooCold(Metropolis):
        def probability(self, n, temperature, delta, old):
            return super().probability(n, temperature / 2, delta, old)

    engine = trials.StepEngine
    monkeypatch.setattr(trials, "StepEngine", lambda p, _, *a, **k: engine(p, TooCold(), *a, **k))
    found = annealer.converge(Bits(), acceptance=Metropolis(), **PLAIN)
    assert not found.fit.passed
    assert "FAILED" in repr(found)


def test_a_move_that_is_not_the_listed_one_fails_the_test():
    class Lopsided(Bits):
        def move(self, bits, rng, scale):
            bits[rng.integers(2)] ^= 1

    assert not annealer.converge(Lopsided(), start=[0, 0, 0], **PLAIN).fit.passed


@pytest.mark.parametrize("size", [3, 500])
def test_the_test_is_calibrated_and_has_power(size):
    rng = np.random.default_rng(size)
    energies = np.append(rng.random(size - 1), 30)  # the last state is all but never seen

    def p_value(temperature):
        null, true = (
            np.exp(-energies / t) / np.exp(-energies / t).sum() for t in (0.3, temperature)
        )
        return goodness_of_fit(rng.multinomial(4000, true), null, energies).p_value

    assert 0.2 < np.mean([p_value(0.3) for _ in range(10)]) < 0.8
    assert p_value(0.15) < 1e-4


@pytest.mark.parametrize("watched", ["acceptance_rate", "energy", "best_energy"])
def test_a_schedule_that_watches_the_run_has_no_exact_law(watched):
    class Watching(annealer.Schedule):
        def next_stage(self, last):
            return 5, 1.0 if getattr(last, watched) < 0.5 else 0.5, 1.0

        def asymptote(self):
            return annealer.Asymptote("logarithmic", 100)

    found = annealer.converge(Bits(), **PLAIN | {"schedule": Watching(), "runs": 20})
    assert (found.verdict, found.optimal_mass, found.fit) == ("undecided", None, None)
    assert "depend on the run" in found.reason
    assert json.loads(found.to_json())["simulated_optimal_mass"] >= 0


def test_the_result_does_not_depend_on_the_workers(examples):
    settings = {"steps": 200, "runs": 101}
    one, three = (
        annealer.converge(examples / "converge.yaml", workers=w, **settings) for w in (1, 3)
    )
    assert np.array_equal(one.simulated_law, three.simulated_law)


@pytest.mark.parametrize(
    ("method", "replacement", "error", "message"),
    [
        ("list_states", lambda self: ([n] for n in range(10**12)), InputError, "too large"),
        ("list_states", lambda self: [[0, 0, 0]] * 2, PluginError, "two states"),
        ("list_moves", lambda self, bits: [(bits, 0.5)], PluginError, "sum to 0.5"),
        ("list_moves", lambda self, bits: [([7], 1)], PluginError, "unlisted"),
    ],
)
def test_faulty_lists(monkeypatch, method, replacement, error, message):
    monkeypatch.setattr(Bits, method, replacement)
    with pytest.raises(error, match=message):
        annealer.converge(Bits())


def test_refusals(examples):
    with pytest.raises(InputError, match="hours"):
        annealer.converge(examples / "converge.yaml", steps=10**13)
    rule = {"type": "general", "probability": "sqrt(3 - n)"}
    with pytest.raises(PluginError, match="NaN at step 4"):
        annealer.converge(Bits(), acceptance=rule, interpret=True, **PLAIN)


def test_the_command(cli, examples, tmp_path):
    labels = "problem.labels=['=a', '$x^{', c, d]"
    options = "--set", "runs=200", "--set", "stop.time=1", "--set", labels, "--out", "out"
    found = json.loads(cli("converge", examples / "converge.yaml", "--json", *options).stdout)
    keys = "format", "verdict", "depth", "limit", "forgets_start"
    assert [found[key] for key in keys] == [1, "converges", 2, [0, 0, 1, 0], True]
    assert found["simulated_optimal_mass"] == pytest.approx(found["optimal_mass"], abs=0.1)
    assert "stop.time" in found["notes"][0]
    assert json.loads((tmp_path / "out/convergence.json").read_text()) == found
    assert (tmp_path / "out/laws.csv").read_text().splitlines()[1].startswith("'=a,1.0,")
    assert (tmp_path / "out/plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("proposal", ["uniform", np.eye(2)], ids=["finite depth", "infinite"])
def test_a_saved_test_reads_back(proposal, tmp_path):
    chain = Chain(costs=[0, 1], proposal=proposal)
    found = annealer.converge(chain, steps=5, runs=20, workers=1, interpret=True, out=tmp_path)
    loaded = annealer.load(tmp_path)
    assert (loaded.to_json(), repr(loaded)) == (found.to_json(), repr(found))
    assert len(loaded.plot().axes) == 3


def test_the_first_format_is_still_read(tmp_path):
    saved = Path(__file__).parents[2] / "fixtures/converge-1/convergence.json"
    loaded = load_convergence(saved)
    assert (loaded.verdict, loaded.depth, loaded.steps) == ("converges", 2, 5)
    (tmp_path / "cut.json").write_text(saved.read_text().replace('"energies"', '"gone"'))
    with pytest.raises(InputError, match="damaged"):
        load_convergence(tmp_path / "cut.json")
