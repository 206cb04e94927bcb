"""The moves that the bundled problems list are the moves that they make."""

import numpy as np
import pytest

import annealer


@pytest.fixture
def problems(tmp_path):
    (tmp_path / "cities.csv").write_text("name,x,y\na,0,0\nb,1,0.2\nc,2,1\nd,0.3,2\ne,1.4,1.1\n")
    return {
        "ising": {"type": "ising", "lattice": [2, 3]},
        "tsp": {"type": "tsp", "file": tmp_path / "cities.csv"},
        "potential": "potential",
    }


@pytest.mark.parametrize("name", ["ising", "tsp", "potential"])
def test_the_driver_follows_the_listed_moves(problems, name):
    schedule = {"type": "constant", "temperature": 2}
    settings = {"schedule": schedule, "steps": 3, "seed": 1, "workers": 1, "interpret": True}
    listed = annealer.converge(problems[name], runs=0, **settings)
    gibbs = np.exp(-listed.energies / 2)
    assert listed.limit == pytest.approx(gibbs / gibbs.sum())
    # A few steps from one state, where the law still shows each move.
    start = listed.states[len(listed.states) // 3]
    assert annealer.converge(problems[name], runs=500, start=start, **settings).fit.p_value > 0.001


def test_the_depth_of_the_quartic_potential():
    found = annealer.converge("potential", steps=1, runs=0, interpret=True)
    assert found.depth == pytest.approx(4066 / 1875 - 67 / 60, abs=0.01)


def test_a_large_problem_is_refused():
    with pytest.raises(annealer.InputError, match="converge"):
        annealer.converge({"type": "ising", "lattice": [512, 512]})
