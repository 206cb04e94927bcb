import itertools
import math

import numba
import numpy as np
import pytest
from scipy.optimize import Bounds, OptimizeResult, rosen

from annealer import InputError
from annealer_problems.potential import landscape, minimize

BOX = [(-5.0, 5.0)] * 3
CENTRE = np.array([1.3, -2.1, 0.4])


def bowl(x):
    return float(np.sum((x - CENTRE) ** 2))


def rastrigin(x):
    return bowl(x) + 10 * float(np.sum(1 - np.cos(2 * np.pi * (x - CENTRE))))


class Recorded:
    def __init__(self, function):
        self.function, self.points, self.values = function, [], []

    def __call__(self, x):
        self.points.append(x)
        self.values.append(self.function(x))
        return self.values[-1]


@pytest.mark.parametrize("maxfun", [1, 2, 3, 19, 20, 21, 100, 1000])
def test_the_budget_is_exact_and_the_lowest_value_is_returned(maxfun):
    function = Recorded(rastrigin)
    result = minimize(function, BOX, maxfun=maxfun, rng=0)
    assert isinstance(result, OptimizeResult)
    assert result.nfev == len(function.values) == maxfun
    assert result.fun == min(function.values) == rastrigin(result.x)


def test_the_polish_fits_within_a_small_budget():
    assert minimize(bowl, BOX, maxfun=100, rng=0).fun < 1e-14


def test_success_is_not_claimed_for_an_unfinished_search():
    assert minimize(bowl, BOX, maxfun=1000, rng=0).success
    walled = minimize(lambda x: math.inf, BOX, maxfun=50, rng=0)
    assert (walled.success, walled.nfev, walled.fun) == (False, 50, math.inf)


@pytest.mark.parametrize(
    ("function", "arguments", "why"),
    [
        (bowl, {"maxfun": 5}, "not settled"),
        (rastrigin, {"maxfun": 100}, "not settled"),  # though a descent has ended
        (bowl, {"target": -1}, "target was not reached"),
        (lambda x: 7, {}, "is 7 at every point"),
        (lambda x: x[0], {"bounds": [(None, 0)]}, "falls without end"),
        (lambda x: x[0] ** 3, {"bounds": [(None, None)]}, "falls without end"),
    ],
)
def test_a_search_that_is_stuck_says_why(function, arguments, why):
    result = minimize(function, **{"bounds": BOX, "maxfun": 3000} | arguments, rng=0)
    assert (result.success, result.status) == (False, 1)
    assert why in result.message[-1]


def test_the_time_limit_holds_while_no_allowed_point_is_found(monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr(landscape, "perf_counter", lambda: next(clock))
    assert minimize(lambda x: math.inf, BOX, time=3.5).nfev == 4


def test_bounds_are_never_crossed_and_a_minimum_on_them_is_exact():
    bounds = np.array([(0.1, 0.3), (-7, -7), (-1e-9, 1e6), (-5, 5)])
    function = Recorded(lambda x: -x[0] + x[1] + x[2] + (x[3] - x[0]) ** 2)
    result = minimize(function, bounds, maxfun=5000, rng=0)
    assert np.all((bounds[:, 0] <= function.points) & (function.points <= bounds[:, 1]))
    assert result.x == pytest.approx([0.3, -7, -1e-9, 0.3], abs=1e-7)


def test_the_arguments_of_dual_annealing():
    function = Recorded(bowl)
    result = minimize(
        lambda x, factor, label: factor * function(x),
        Bounds([-5] * 3, [5] * 3),
        args=(2, "any object"),
        x0=[1, 2, 3],
        maxiter=10,
        rng=np.random.default_rng(0),
    )
    assert function.points[0].tolist() == [1, 2, 3]
    assert (result.nit, result.nfev) == (10, 90)
    assert result.x == pytest.approx(CENTRE)


def test_an_array_of_args_is_unpacked_as_dual_annealing_does():
    result = minimize(lambda x, a, b: (x[0] - a) ** 2 + b, [(0, 5)], np.array([2, 3]), 30, rng=0)
    assert (result.x[0], result.fun) == pytest.approx((2, 3))


def test_a_seed_fixes_the_search():
    first, again, other = (Recorded(rastrigin) for _ in range(3))
    minimize(first, BOX, maxfun=500, rng=5)
    minimize(again, BOX, maxfun=500, seed=5)
    minimize(other, BOX, maxfun=500, rng=6)
    assert first.values == again.values != other.values


def test_the_callback_sees_records_and_stops_the_search_at_once():
    function, seen = Recorded(rastrigin), []

    def callback(x, value, context):
        assert value == rastrigin(x) == min(function.values)
        seen.append((context, len(function.values)))
        return value < 1e-6

    result = minimize(function, BOX, callback=callback, rng=0)
    assert result.fun < 1e-6
    assert result.nfev == seen[-1][1]
    assert {context for context, _ in seen} == {0, 1}
    assert "callback" in result.message[0]


def test_exceptions_pass_through_unchanged():
    error = LookupError("mine")

    def failing(x):
        if bowl(x) < 1e-3:
            raise error
        return bowl(x)

    with pytest.raises(LookupError) as caught:
        minimize(failing, BOX, rng=0)
    assert caught.value is error
    assert caught.traceback[-1].name == "failing"


def test_a_function_may_overwrite_its_argument_and_return_an_array():
    def careless(x):
        x -= CENTRE
        return x[None] @ x

    assert minimize(careless, BOX, maxfun=200, rng=0).x == pytest.approx(CENTRE)


def test_a_noisy_function_is_no_error():
    noise = np.random.default_rng(0)
    result = minimize(lambda x: bowl(x) + 1e-4 * noise.normal(), BOX, maxfun=3000, rng=0)
    assert bowl(result.x) < 1e-2


def test_infinity_forbids_a_region():
    result = minimize(lambda x: bowl(x) if x[0] < -3 else math.inf, BOX, x0=[0, 0, 0], rng=0)
    assert result.x == pytest.approx([-3, -2.1, 0.4], abs=1e-4)


@pytest.mark.parametrize(("factor", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e6), (1, -1e6)])
def test_the_scale_of_the_values_does_not_matter(factor, offset):
    result = minimize(lambda x: factor * rastrigin(x) + offset, BOX, maxfun=4000, rng=1)
    assert result.x == pytest.approx(CENTRE, abs=1e-5)


def test_badly_scaled_and_correlated_variables():
    units = np.array([1e-6, 1, 1e6, 1e-3, 1e3, 1])
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0]
    stretch = np.geomspace(1, 1e4, 6)

    def cone(x):  # its kink leaves the last digits to the learnt covariance
        return float(np.abs(stretch * (rotation @ (x / units - 0.3))).max())

    assert minimize(cone, np.outer(units, [-1, 1]), maxfun=80_000, target=1e-7, rng=0).success


def test_a_curved_valley_is_descended_in_few_evaluations():
    assert minimize(rosen, [(-5, 5)] * 8, x0=[0] * 8, maxfun=1200, rng=0).fun < 1e-10


def test_a_numba_function_with_arguments():
    @numba.njit("float64(float64[:], float64[:], float64)")
    def griewank(x, shift, floor):
        total, product = 1.0, 1.0
        for i in range(len(x)):
            total += (x[i] - shift[i]) ** 2 / 4000
            product *= math.cos((x[i] - shift[i]) / math.sqrt(i + 1))
        if total - product < floor:
            raise ValueError("below the floor")
        return total - product

    shift, bounds = np.linspace(-200, 300, 10), [(-600, 600)] * 10
    for seed in range(10):
        assert minimize(
            griewank, bounds, (shift, -1.0), maxfun=30_000, target=1e-9, rng=seed
        ).success
    with pytest.raises(ValueError, match="below the floor"):
        minimize(griewank, bounds, (shift, 0.1), rng=0)
    # An int where the function takes a float must be converted, not read as one.
    with pytest.raises(ValueError, match="below the floor"):
        minimize(griewank, bounds, (shift, 1), rng=0)


def test_the_lennard_jones_cluster_of_thirteen():
    square = "sum((x[i:i+3] - x[j:j+3])**2)"
    energy = f"sum(4/{square}**6 - 4/{square}**3 for i in range(0, n, 3) for j in range(0, i, 3))"
    for seed in range(3):
        result = minimize(energy, [(-2, 2)] * 39, target=-44.3268, rng=seed)
        assert result.fun == pytest.approx(-44.326801, abs=1e-5)


@pytest.mark.parametrize(
    ("function", "arguments", "error", "message"),
    [
        (bowl, {"maxfn": 5}, TypeError, "Did you mean 'maxfun'"),
        (bowl, {"visit": 2}, TypeError, "tunes the method of dual_annealing"),
        (None, {}, InputError, "func should be callable"),
        (bowl, {"x0": [0, 0]}, InputError, "bounds is for 3 variables, but `x0` for 2"),
        (bowl, {"target": math.nan}, InputError, "^target must be a finite"),
        (bowl, {"maxfun": 0}, InputError, "maxfun must be at least 1"),
        (bowl, {"x0": [9, 0, 0]}, InputError, "x0.0 is 9.0, outside"),
        (lambda x: x, {}, InputError, "one real number"),
        (lambda x: None, {}, InputError, "one real number"),
        (lambda x: math.nan if x[0] > 1 else bowl(x), {}, InputError, "NaN at x = "),
    ],
)
def test_bad_input_is_refused(function, arguments, error, message):
    with pytest.raises(error, match=message):
        minimize(function, BOX, **arguments)
