"""Every sampling kernel against enumeration and against Onsager, and the error bars."""

import math

import numpy as np
import pytest
from scipy import special, stats

import annealer
from annealer_problems.ising import Ising

CRITICAL = 2 / math.log(1 + math.sqrt(2))
MOVES = ["auto", "sweep", "wolff", "single"]

LATTICES = {
    "square": ({"lattice": [4, 4]}, 2.5),
    "odd sides": ({"lattice": [3, 5]}, 2.5),
    "frustrated": ({"lattice": [3, 3], "coupling": -1}, 1.0),
    "open, in a field": ({"lattice": [3, 4], "periodic": False, "field": 0.3}, 2.0),
    "against a field": ({"lattice": [4, 3], "coupling": -0.7, "field": 1.1}, 1.5),
    "cube": ({"lattice": [2, 3, 2], "field": -0.2}, 5.0),
    "ring": ({"lattice": [8]}, 1.0),
    "odd ring": ({"lattice": [7, 1], "coupling": -1}, 1.0),
    "no couplings": ({"lattice": [2, 2], "coupling": 0}, 1.0),
    "very hot": ({"lattice": [6]}, 1e9),
    "one spin": ({"lattice": [1], "field": 0.5}, 1.0),
}


def sampled(problem, temperature, **settings):
    settings = {"sweeps": 20_000, "seed": 1, "workers": 1} | settings
    return annealer.sample(problem, temperatures=[temperature], **settings).points[0]


def misfit(point, expected):
    """The largest distance from the truth, in error bars."""
    found = point.observables
    return max(
        abs(found[name].mean - value) / (found[name].error + 1e-9 * abs(value) + 1e-12)
        for name, value in expected.items()
    )


def glass(size, seed=0):
    rng = np.random.default_rng(seed)
    couplings = np.triu(rng.normal(size=(size, size)) * (rng.random((size, size)) < 0.6), 1)
    return couplings, rng.normal(size=size) / 2


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("name", LATTICES)
def test_lattices_agree_with_enumeration(truth, name, move):
    settings, temperature = LATTICES[name]
    point = sampled(Ising(move=move, **settings), temperature)
    assert misfit(point, truth.of_lattice(**settings).observables(temperature)) < 4.5
    assert point.observables["energy_per_spin"].error < 0.01


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize(
    ("couplings", "fields"),
    [glass(9), (glass(8)[0], 0.0), (np.zeros((4, 4)), 0.0), (np.eye(6, k=1) + np.eye(6, k=5), 0.0)],
    ids=["glass in fields", "glass", "no couplings", "ring"],
)
def test_graphs_agree_with_enumeration(truth, couplings, fields, move):
    point = sampled(Ising(graph=couplings, field=fields, move=move), 1.2)
    assert misfit(point, truth(couplings, fields).observables(1.2)) < 4.5
    assert point.observables["energy_per_spin"].error < 0.01


def test_a_dense_model_agrees_with_the_sum_over_its_magnetizations():
    size, temperature, field = 128, 0.9, 0.01
    ups = np.arange(size + 1)
    m = 2 * ups / size - 1
    e = (1 / size - m**2) / 2 - field * m
    law = special.softmax(stats.binom.logpmf(ups, size, 0.5) - size * e / temperature)
    problem = Ising(graph=np.triu(np.ones((size, size)), 1), coupling=1 / size, field=field)
    point = sampled(problem, temperature, sweeps=5000)
    assert misfit(point, {"energy_per_spin": law @ e, "magnetization": law @ m}) < 4.5
    assert point.observables["energy_per_spin"].error < 0.003


def test_single_flips_do_not_start_against_a_field():
    point = sampled(Ising(lattice=[16, 16], field=-0.1, move="single"), 1.0, sweeps=50, chains=8)
    assert point.observables["magnetization"].mean < -0.99


def test_flips_rarer_than_one_digit_of_chance_are_made():
    """At a chance of 0.0009 the first random byte can only tie."""
    point = sampled(Ising(lattice=[40, 40], coupling=0, field=3.5, move="sweep"), 1.0, sweeps=2000)
    assert misfit(point, {"magnetization": math.tanh(3.5)}) < 4.5
    assert point.observables["magnetization"].error < 3e-5


def test_a_temperature_that_is_slightly_off_would_be_noticed(truth):
    point = sampled(Ising(lattice=[4, 4]), 2.55)
    assert misfit(point, truth.of_lattice([4, 4]).observables(2.5)) > 4.5


@pytest.mark.parametrize("field", [0.2, [0.5, -0.3, 0, 0.1, 0.2]], ids=["lattice", "graph"])
def test_each_state_is_drawn_as_often_as_gibbs_says(truth, field):
    settings = {"lattice": [5], "coupling": -0.6, "field": field}
    point = sampled(Ising(move="wolff", **settings), 1.5, sweeps=5000, draws=600, keep_states=True)
    numbers = (np.reshape(point.states, (-1, 5)) > 0) @ 2 ** np.arange(5)
    expected = len(numbers) * truth.of_lattice(**settings).law(1.5)
    assert stats.chisquare(np.bincount(numbers, minlength=32), expected).pvalue > 1e-3


@pytest.mark.parametrize(
    ("temperature", "expected"),
    [
        (1, {"energy_per_spin": -1.997160, "abs_magnetization": 0.999276}),
        (2, {"energy_per_spin": -1.745565, "abs_magnetization": 0.911319}),
        (3, {"energy_per_spin": -0.817310}),
        (CRITICAL, {"energy_per_spin": -1.419076}),
    ],
)
def test_the_defaults_and_the_exact_curves_give_onsagers_values(temperature, expected):
    point = sampled(Ising(lattice=[128, 128]), temperature, sweeps=5000)
    assert misfit(point, expected) < 4.5
    assert point.observables["energy_per_spin"].error < 0.003
    assert {name: point.exact[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    if temperature == CRITICAL:
        assert point.observables["abs_magnetization"].mean == pytest.approx(0.55, abs=0.03)
        assert "abs_magnetization" not in point.exact


@pytest.mark.parametrize(("move", "melts"), [("auto", True), ("sweep", False)])
def test_clusters_wipe_out_the_stripes_that_single_flips_keep(move, melts):
    stripes = np.repeat([1, -1], 32 * 64).reshape(64, 64)
    point = sampled(Ising(lattice=[64, 64], move=move), 1.0, sweeps=500, start=stripes)
    assert (point.observables["abs_magnetization"].mean > 0.999) == melts


def test_a_cold_lattice_given_as_a_graph_does_not_stay_in_stripes(truth):
    point = sampled(Ising(graph=np.triu(grid(truth, 24))), 1.0, sweeps=500, chains=12)
    assert misfit(point, {"energy_per_spin": -1.997160, "abs_magnetization": 0.999276}) < 4.5
    assert point.observables["abs_magnetization"].error < 1e-3


def grid(truth, side):
    couplings = truth.of_lattice([side, side]).couplings
    return couplings + couplings.T


def test_error_bars_cover_the_truth_as_often_as_they_claim(truth):
    expected = truth.of_lattice([4, 4]).observables(CRITICAL)
    problem = Ising(lattice=[4, 4], move="sweep")
    points = [sampled(problem, CRITICAL, sweeps=2500, draws=100, seed=seed) for seed in range(100)]
    for name, value in expected.items():
        distances = np.array([misfit(point, {name: value}) for point in points])
        assert 0.53 < np.mean(distances < 1) < 0.83, name
        assert np.mean(distances < 2) > 0.87, name


@pytest.mark.parametrize("temperature", [0.3, 2.0, CRITICAL, 9.0])
@pytest.mark.parametrize(
    "settings",
    [
        {"lattice": [4, 4]},
        {"lattice": [3, 5], "coupling": 0.8},
        {"lattice": [2, 4], "coupling": -1},
        {"lattice": [7], "coupling": -1, "field": 0.4},
        {"lattice": [9], "periodic": False, "field": -0.3},
    ],
)
def test_closed_forms_agree_with_enumeration(truth, settings, temperature):
    known = Ising(**settings).build("sample").exact(temperature)
    expected = truth.of_lattice(**settings).observables(temperature)
    assert len(known) >= 2
    assert known == pytest.approx({name: expected[name] for name in known}, abs=2e-5)


@pytest.mark.parametrize(
    "settings",
    [{"lattice": [3, 3], "coupling": -1}, {"lattice": [4, 4], "field": 1}, {"lattice": [4, 4, 4]}],
)
def test_nothing_is_claimed_where_no_closed_form_is_known(settings):
    assert Ising(**settings).build("sample").exact(2.0).keys() <= {"magnetization"}
