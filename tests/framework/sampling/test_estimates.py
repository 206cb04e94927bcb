"""Errors, tau and R-hat against the closed forms of an AR(1) series."""

import math

import numpy as np
import pytest
from scipy.signal import lfilter

from annealer.sampling.blocks import DRAW, MEAN, SCATTER, Series, add_measurement, aligned
from annealer.sampling.estimates import estimates, mixing
from annealer.sampling.summary import with_error


def ar1(rho, length, seed=0, chains=4):
    """Stationary, with mean 0, variance 1 and tau = (1 + rho) / (1 - rho)."""
    noise = np.random.default_rng(seed).standard_normal((chains, length))
    noise[:, 1:] *= math.sqrt(1 - rho**2)
    return lfilter([1], [1, -rho], noise)


def blocks_of(values, size=1):
    grouped = values.reshape(len(values), -1, size)
    return np.stack([grouped[..., -1], grouped.mean(-1), size * grouped.var(-1)], -1)[..., None]


def analyse(values, size=1, thin=1.0):
    def derive(means):
        return {"variance": means["energy_variance"]}

    return estimates(blocks_of(values, size), size, thin, ("energy",), derive)


@pytest.mark.parametrize("rho", [-0.5, 0.0, 0.5, 0.9, 0.98])
@pytest.mark.parametrize("size", [1, 64])
def test_tau_and_errors_match_the_closed_forms(rho, size):
    values = ar1(rho, 2**17)
    found = analyse(values, size, thin=3.0)
    tau, tau_of_squares = (1 + rho) / (1 - rho), (1 + rho**2) / (1 - rho**2)
    assert found["energy"].tau == pytest.approx(3 * tau, rel=0.12)
    assert found["energy"].ess == pytest.approx(values.size / tau, rel=0.12)
    assert found["energy"].error == pytest.approx(math.sqrt(tau / values.size), rel=0.07)
    assert found["variance"].mean == pytest.approx(values.var())
    assert found["variance"].tau == pytest.approx(3 * tau_of_squares, rel=0.2)
    assert found["variance"].error == pytest.approx(
        math.sqrt(2 * tau_of_squares / values.size), rel=0.1
    )
    assert found["energy"].reliable


@pytest.mark.parametrize("size", [1, 16])
def test_error_bars_cover_the_truth_as_often_as_they_claim(size):
    found = [analyse(ar1(0.9, 4096, seed), size) for seed in range(400)]
    for name, truth in ("energy", 0), ("variance", 1):
        sigmas = np.array([abs(one[name].mean - truth) / one[name].error for one in found])
        assert np.mean(sigmas < 1) == pytest.approx(0.683, abs=0.07)
        assert np.mean(sigmas < 2) == pytest.approx(0.954, abs=0.03)


def test_rhat_measures_the_spread_between_chains():
    offsets = np.array([-1.0, -0.5, 0.5, 1.0])
    values = ar1(0.5, 50_000) + offsets[:, None]
    between = np.tile(offsets, 2).var(ddof=1)  # of the eight halves
    assert mixing(values)[1] == pytest.approx(math.sqrt(1 + between), rel=0.01)
    assert mixing(ar1(0.5, 50_000))[1] == pytest.approx(1, abs=0.001)
    assert analyse(values)["energy"].error > 0.2  # the spread, not the noise of each chain


def spike():
    values = np.zeros((4, 1000))
    values[2, 500] = 1
    return values


@pytest.mark.parametrize(
    ("values", "size", "doubt"),
    [
        (ar1(0, 1000) + np.linspace(0, 3, 1000), 1, "disagree"),
        (ar1(0, 1000, chains=1) + np.linspace(0, 3, 1000), 1, "disagree"),
        (ar1(0, 2**16) + np.array([[0], [0], [0], [0.1]]), 256, "disagree"),
        (np.arange(4.0)[:, None] * np.ones(100), 1, "disagree"),
        (ar1(0, 16, seed=1), 1, "too few independent"),
        (ar1(0, 3), 1, "too few draws"),
        (np.ones((4, 0)), 1, "too few draws"),
        (np.ones((4, 100)), 1, "never changed"),
        (spike(), 1, "rare events"),
        (np.where(spike(), np.nan, 0), 1, "not finite"),
    ],
)
def test_what_has_not_mixed_is_unreliable(values, size, doubt):
    rows = blocks_of(values, size) if values.size else np.empty((4, 0, 3, 1))
    found = estimates(rows, size, 1.0, ("energy",), lambda means: {})["energy"]
    assert not found.reliable
    assert doubt in found.doubt


@pytest.mark.parametrize(("factor", "shift"), [(1e-60, 0), (1e60, 0), (1, 1e9)])
def test_scale_and_shift_change_nothing_else(factor, shift):
    values = ar1(0.8, 4096)
    plain, moved = analyse(values, 4)["energy"], analyse(values * factor + shift, 4)["energy"]
    assert moved.error / factor == pytest.approx(plain.error, rel=1e-4)
    assert moved.tau == pytest.approx(plain.tau, rel=1e-4)


def test_blocks_keep_the_moments_of_all_their_measurements():
    values = ar1(0.5, 44, chains=1)[0] + 1e6
    rows = np.empty((11, 3, 1))
    for index, value in enumerate(values):
        add_measurement(rows[index // 4], index % 4 + 1, np.array([value]))
    merged = Series(rows, 4, list(range(11))).coarsened(16)
    groups = values[:32].reshape(2, 16)
    assert merged.rows[:, DRAW, 0].tolist() == groups[:, -1].tolist()
    assert merged.rows[:, MEAN, 0] == pytest.approx(groups.mean(axis=1), abs=1e-8)
    assert merged.rows[:, SCATTER, 0] == pytest.approx(16 * groups.var(axis=1))
    assert merged.solutions == [3, 7]


def test_chains_of_different_lengths_are_aligned_and_stragglers_dropped():
    shapes = (10, 4), (18, 2), (3, 1)
    series = aligned([Series(np.zeros((count, 3, 1)), size, []) for count, size in shapes])
    assert [(len(one.rows), one.size) for one in series] == [(9, 4), (9, 4)]


@pytest.mark.parametrize(
    ("mean", "error", "text"),
    [
        (-1.745612, 0.000312, "-1.74561 +- 0.00031"),
        (12345.6, 31.0, "12346 +- 31"),
        (1.23456e-12, 3.1e-15, "1.2346e-12 +- 3.1e-15"),
        (2.0, 0.0, "2"),
        (math.nan, math.nan, "-"),
    ],
)
def test_means_are_shown_to_the_place_of_their_errors(mean, error, text):
    assert with_error(mean, error) == text
