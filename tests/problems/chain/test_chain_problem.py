import numpy as np
import pytest

import annealer
from annealer import InputError
from annealer_problems.chain import Chain

SKEWED = [[0.1, 0.7, 0.2], ["1/3", 0, "2/3"], [0.05, 0.9, 0.05]]


def test_solve_gives_the_users_label(tmp_path):
    (tmp_path / "q.csv").write_text(",a,b,c\na,1/2,1/2,0\nb,1/2,0,1/2\nc,0,1/2,1/2\n")
    problem = Chain(costs=[1, 3, -2], file=tmp_path / "q.csv")
    result = annealer.solve(problem, seed=1, out=tmp_path / "out")
    assert (result.solution, result.objective) == ("c", -2)
    assert annealer.load(tmp_path / "out").solution == "c"
    assert annealer.solve(problem, start="b", steps=0).energy == 3


def test_a_uniform_proposal_needs_no_matrix():
    costs = np.random.default_rng(0).random(100_000)
    assert annealer.solve(Chain(costs=costs), steps=2_000_000, seed=1).solution == costs.argmin()


def test_sampling_makes_up_for_a_skewed_proposal():
    costs = np.array([0, 1, 0.5])
    problem = Chain(costs=costs, proposal=SKEWED)
    (point,) = annealer.sample(problem, temperatures=[1], steps=300_000, seed=1).points
    gibbs = np.exp(-costs) / np.exp(-costs).sum()
    found = [point.observables[f"in_{state}"].mean for state in range(3)]
    assert found == pytest.approx(gibbs, abs=0.01)


def test_sampling_refuses_moves_that_cannot_be_undone():
    with pytest.raises(InputError, match="from state 0 to state 1"):
        Chain(costs=[0, 1, 2], proposal=np.roll(np.eye(3), 1, 1)).build("sample")


def test_it_passes_the_checks():
    annealer.assert_valid(Chain(costs=[0, 1, 0.5], proposal=SKEWED))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"costs": [0, 1], "proposal": SKEWED}, "costs has 2 numbers, but the proposal has 3"),
        ({"costs": [0, 1], "proposal": [[1, 0], [0.5, 0.4]]}, "proposal: .*state 1 sums to 0.9"),
        ({"costs": [0, 1], "proposal": [[1, 0], [1]]}, "rows of equal length"),
        ({"costs": [0, 1], "proposal": "line"}, "a matrix or 'uniform'"),
        ({"costs": [0, np.inf]}, "costs.1 should be finite"),
        ({"costs": [0, 1], "labels": ["a", "a"]}, "2 different names"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        Chain(**settings).build("solve")
