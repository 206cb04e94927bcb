"""The problem through `solve`, `sample` and `converge`, against the theory of V(x)."""

import json
import math
import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import integrate, stats

import annealer
from annealer_problems.potential import Potential

RASTRIGIN = "10*n + sum((x - 1.3)**2 - 10*cos(2*pi*(x - 1.3)))"


def quartic(x):
    return x**4 / 4 + 7 * x**3 / 15 - 4 * x**2 / 5 - 4 * x / 5 + 2


def cooled(cooling, runs):
    schedule = {"type": "adaptive", "start": 2, "end": 1e-4, "cooling": cooling, "stage": 100}
    result = annealer.solve(Potential(step=0.1, start=[0]), schedule=schedule, runs=runs, seed=1)
    return np.array([run.final_state.x[0] for run in result.runs])


@pytest.mark.parametrize(
    ("cooling", "rate", "runs_behind_it"),
    [
        (0.9, 0.257, 20000),
        (0.5, 0.314, 20000),
        (0.25, 0.361, 20000),
        (0.1, 0.461, 10000),
        (0.05, 0.557, 5000),
        (0.02, 0.674, 3000),
        (0.01, 0.73, 2000),
        (0.0025, 0.83, 1000),
    ],
)
def test_the_cooling_rate_table(cooling, rate, runs_behind_it):
    runs = 600 if cooling >= 0.02 else 120
    ends = cooled(cooling, runs)
    succeeded = abs(ends + 2) <= 0.02
    error = math.sqrt(rate * (1 - rate) * (1 / runs + 1 / runs_behind_it))
    assert abs(succeeded.mean() - rate) < 3.5 * error
    assert np.mean(abs(ends[~succeeded] - 1) <= 0.02) > 0.9


def test_the_defaults_find_the_global_minimum_from_every_seed():
    for seed in range(20):
        result = annealer.solve("potential", seed=seed)
        assert result.solution == pytest.approx([-2], abs=1e-6)
        assert result.energy == pytest.approx(2 / 3, abs=1e-12)


@pytest.mark.parametrize("settings", [{}, {"step": 1.5}])
def test_samples_follow_the_gibbs_law(settings):
    samples = annealer.sample(Potential(**settings), 0.7, steps=200_000, thin=100, seed=1)
    grid = np.linspace(-6, 5, 4001)

    def p_value(temperature):
        law = integrate.cumulative_trapezoid(np.exp(-quartic(grid) / temperature), grid, initial=0)
        draws = samples.draws["x"].ravel()
        return stats.kstest(draws, lambda x: np.interp(x, grid, law / law[-1])).pvalue

    assert p_value(0.7) > 0.01
    assert p_value(0.85) < 1e-4


@pytest.mark.parametrize("settings", [{}, {"step": 0.7}])
def test_samples_are_right_next_to_a_bound(settings):
    problem = Potential(expression="x[0] + 0*x[1]", bounds=[[0, None], [2, 3]], **settings)
    draws = annealer.sample(problem, 0.5, steps=200_000, thin=50, seed=2).draws
    assert stats.kstest(draws["x[0]"].ravel(), stats.expon(scale=0.5).cdf).pvalue > 0.01
    assert stats.kstest(draws["x[1]"].ravel(), stats.uniform(2, 1).cdf).pvalue > 0.01


def test_the_grid_has_the_depth_of_the_quartic():
    def verdict(c):
        schedule = {"type": "logarithmic", "c": c}
        return annealer.converge("potential", schedule=schedule, steps=10, runs=0)

    assert verdict(1.06).depth == pytest.approx(4066 / 1875 - 67 / 60)
    assert verdict(1.06).verdict == "converges"
    assert verdict(1.04).verdict == "does-not-converge"


def test_the_grid_lists_the_moves_that_it_proposes():
    walled = "inf if x[0] + x[1] > 1.6 else x[0] - x[1]"
    grid = Potential(expression=walled, bounds=[[0, 1], [0, 1]], grid=5, step=0.5).build("converge")
    assert len(list(grid.list_states())) == 22
    state, rng = grid.encode([0.75, 0.5]), np.random.default_rng(0)
    listed = {tuple(cell): chance for cell, chance in grid.list_moves(state)}
    counts = dict.fromkeys(listed, 0)
    for _ in range(2000):
        moved = state.copy()
        change, move = grid.propose(moved, rng, 1.0)
        grid.commit(moved, move)
        assert change == pytest.approx(grid.energy(moved) - grid.energy(state))
        counts[tuple(moved)] += 1
    assert listed[3, 2] == 0.25  # one move leaves the grid, and one hits the wall
    assert stats.chisquare([*counts.values()], [2000 * p for p in listed.values()]).pvalue > 0.01


def test_a_formula_in_many_variables():
    problem = Potential(expression=RASTRIGIN, bounds=[[-5.12, 5.12]], dimensions=12)
    result = annealer.solve(problem, steps=40_000, seed=0)
    assert result.engine == "compiled"
    assert result.solution == pytest.approx([1.3] * 12, abs=1e-6)


def test_without_bounds_a_far_minimum_is_found():
    result = annealer.solve(Potential(expression="(x[0] - 3e4)**2 + abs(x[1] + 50)"), seed=0)
    assert result.solution == pytest.approx([3e4, -50], abs=1e-5)


def test_interpreted_and_compiled_runs_agree():
    first, second = (
        annealer.solve("potential", steps=500, seed=3, interpret=flag) for flag in (False, True)
    )
    assert (first.engine, second.engine) == ("compiled", "interpreted")
    assert first.solution == second.solution
    assert first.final_energy == second.final_energy


def test_a_python_function_survives_the_way_to_a_worker():
    built = Potential(function=np.linalg.norm, bounds=[[1, 2]], dimensions=4).build("solve")
    copy = pickle.loads(pickle.dumps(built))
    del built
    result = annealer.solve(copy, steps=300, seed=0)
    assert (result.engine, result.energy) == ("interpreted", 2)


@pytest.mark.parametrize("given", [{"expression": "sum(x**2)"}, {"function": np.linalg.norm}])
def test_a_study_resumes_with_a_problem_that_is_built_anew(given, tmp_path):
    def runs_stored():
        problem = Potential(**given, bounds=[[-1, 2]] * 2)
        annealer.compare(problem, grid={"stop.steps": [5, 9]}, runs=2, workers=1, out=tmp_path)
        return (tmp_path / "runs.jsonl").read_text().count('"final_energy"')

    assert runs_stored() == runs_stored() == 4


def test_the_plain_step_never_evaluates_outside_the_bounds():
    seen = []
    problem = Potential(function=lambda x: seen.append(x) or x.sum(), bounds=[[0, 1]] * 2, step=3)
    annealer.solve(problem, steps=3000, seed=0, interpret=True)
    assert len(seen) > 30
    assert np.min(seen) >= 0
    assert np.max(seen) <= 1


def test_a_fixed_variable_does_not_stop_the_plain_step():
    problem = Potential(expression="sum((x - 1)**2)", bounds=[[3, 3], [-2, 2]], step=0.2)
    result = annealer.solve(problem, steps=1000, seed=0, interpret=True)
    assert result.solution == pytest.approx([3, 1], abs=0.02)


def test_a_noisy_function_reports_the_value_that_it_gave():
    noise, values = np.random.default_rng(0), []

    def noisy(x):
        values.append(x[0] ** 2 + 1e-3 * noise.normal())
        return values[-1]

    assert annealer.solve(Potential(function=noisy, start=[1]), steps=100, seed=0).energy in values
    assert len(values) <= 106  # the start, and a twentieth more to set the temperatures


def test_a_function_with_no_minimum_is_reported():
    assert "without end" in annealer.solve(Potential(expression="x**3"), seed=0).violation
    assert annealer.solve(Potential(expression="x**3", bounds=[[-9, None]])).violation is None


@pytest.mark.parametrize("settings", [{}, {"step": 0.5}])
def test_the_moves_pass_the_checks(settings):
    assert annealer.assert_valid(Potential(**settings), interpret=True).ok


def test_a_function_may_be_undefined_on_a_bound_itself():
    problem = Potential(expression="sum(x * log(x))", bounds=[[0, 50]], dimensions=5)
    result = annealer.solve(problem, steps=5000, seed=0)
    assert result.solution == pytest.approx([1 / math.e] * 5)


def test_no_steps_give_the_start():
    assert annealer.solve(Potential(start=[0.5]), steps=0).solution == [0.5]


def test_nan_is_an_error_that_says_where():
    with pytest.raises(annealer.InputError, match=r"NaN at x = \[-"):
        annealer.solve(Potential(expression="sqrt(x)", start=[1]), seed=0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bounds": [[2, 1]]}, "bounds.0 has .* no point"),
        ({"bounds": [[0, math.nan]]}, "bounds.0 has .* no point"),
        ({"bounds": [0, 1]}, "list of pairs"),
        ({"bounds": [[0, 0, 0], [1, 1, 1]]}, "list of pairs"),
        ({"bounds": [[0, 1]], "start": [2]}, "start.0 is 2.0, outside"),
        ({"start": [math.nan]}, "start.0 should be a finite number"),
        ({"start": [0, 0]}, r"V\(x\) has one"),
        ({"expression": "x[0]", "bounds": [[0, 1]] * 3, "start": [0, 0]}, "for 3 variables"),
        ({"expression": "x[2]", "start": [0, 0]}, "expression: reads index 2"),
        ({"expression": "sum(x)"}, "dimensions is needed"),
        ({"expression": "x", "function": abs}, "together"),
        ({"step": 0}, "step should be greater than 0"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(annealer.InputError, match=message):
        Potential(**settings).build("solve")


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"expression": "x"}, "finite range"), ({"grid": 2_000_000}, "over 1,000,000")],
)
def test_impossible_grids_are_refused(settings, message):
    with pytest.raises(annealer.InputError, match=message):
        Potential(**settings).build("converge")


def test_pictures_show_the_path_and_the_ends_of_a_saved_result(tmp_path):
    problem = Potential(expression="(x[0]**2 - 1)**2 + x[1]**2", bounds=[[-2, 2], [-1, 1]])
    result = annealer.solve(problem, steps=300, runs=3, seed=0, workers=1, out=tmp_path)
    assert json.loads((tmp_path / "result.json").read_text())["solution"] == result.solution
    axes = annealer.load(tmp_path).plot().axes[0]
    path = next(line for line in axes.lines if line.get_label() == "path")
    assert path.get_xdata() == pytest.approx(result.trace.observables["x[0]"])
    assert "ends of 3 runs" in axes.get_legend_handles_labels()[1]


def test_the_picture_of_one_variable_shows_the_function():
    problem, axes = Potential().build("sample"), Figure().subplots()
    problem.draw(problem.encode([1]), axes)
    curve, point = axes.lines
    assert curve.get_ydata() == pytest.approx(quartic(curve.get_xdata()))
    assert point.get_xydata()[0] == pytest.approx([1, 67 / 60])
    assert point.get_label() == "state"  # only a result knows a best one
