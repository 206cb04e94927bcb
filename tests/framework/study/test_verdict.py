import numpy as np
import pytest

import annealer
from studies import Lottery, small, study_of
from toys import at


def test_identical_variants_on_independent_seeds_seldom_get_a_winner():
    """Two variants come nearest to the bound. At 5%, over 17 of 200 has a chance of 0.012."""
    winners = 0
    for seed in range(0, 400, 2):
        variants = {"a": {"seed": seed}, "b": {"seed": seed + 1}}
        study = small(Lottery(), variants=variants, schedule=at(0), steps=0, runs=10)
        winners += study.winner is not None
    assert 1 <= winners <= 17


@pytest.mark.parametrize("success", [None, 0.0])
def test_among_many_equal_variants_none_is_called_worse_than_the_lucky_leader(success):
    rng, misled = np.random.default_rng(1), 0
    for _ in range(60):
        study = study_of(dict(zip("abcdefgh", rng.normal(size=(8, 16)), strict=True)), success)
        misled += any((row.p_value or 1) <= 0.05 for row in study.variants.values())
    assert misled <= 6


def test_a_clearly_better_variant_is_found():
    study = small()
    assert study.winner == "cold"
    assert study.verdict.startswith("'cold' is the best, with a median energy of -")
    assert study.variants["hot"].p_value == pytest.approx(2 / 2**8)


def test_pairing_finds_a_gain_that_is_small_beside_the_spread_of_the_seeds():
    variants = {"plain": {}, "better": {"problem.shift": -0.01}}
    assert small(Lottery(), variants=variants, runs=12).winner == "better"


def test_beating_some_is_not_winning():
    rng = np.random.default_rng(0)
    study = study_of({"a": rng.normal(size=20), "b": rng.normal(size=20), "c": np.full(20, 9)})
    assert study.winner is None
    assert "apart (the other is worse)" in study.verdict
    assert "'c'" not in study.verdict


def test_ties_are_explained():
    study = study_of({"a": [0.3] * 9, "b": [0.1 + 0.2] * 9, "c": [0.3] * 8 + [1]})
    assert study.winner is None
    assert "cannot tell the variants apart: each reaches the same energy, 0.3," in study.verdict
    assert "try a smaller budget or the plain move (`move: plain`)" in study.verdict


def test_none_is_said_to_lead_its_equal():
    study = study_of({"a": [0, 1] * 5 + [2], "b": [1, 0] * 5 + [2]})
    assert "they differ by no more than chance" in study.verdict


def test_too_few_runs_are_named_as_the_cause_and_the_advice_is_enough():
    def with_runs(runs):
        return study_of({name: np.arange(runs) + 100 * k for k, name in enumerate("abc")})

    assert "takes at least 7 runs of each" in with_runs(6).verdict
    assert with_runs(7).winner == "a"


def test_the_success_rate_comes_before_precision():
    """One variant is a hair lower in either basin, and the other ends in the right one more."""
    precise, reliable = [0.0] * 40 + [1.0] * 60, [0.001] * 55 + [1.001] * 45
    assert study_of({"precise": precise, "reliable": reliable}, success=0.5).winner == "reliable"


def test_instances_count_alike_whatever_their_scale():
    base = np.arange(10.0)
    tiny = {"a": 1e-9 * base, "b": 1e-9 * (base + 20)}
    huge = {"a": 1e9 * (base + 20), "b": 1e9 * base}
    study = study_of({"huge": huge} | {f"tiny {k}": tiny for k in range(4)})
    assert study.winner == "a"
    assert "over the 5 instances" in study.verdict
    assert [row.rank for row in study.variants.values()] == pytest.approx([1.2, 1.8])
    assert study.instances["huge"]["b"].median == 4.5e9


def test_the_figures_of_a_variant():
    row = study_of({"a": [4, 1, 10, 2], "b": [5] * 4}, success=2).variants["a"]
    assert (row.runs, row.median, row.mean, row.best, row.success_rate) == (4, 3, 4.25, 1, 0.5)
    assert row.time_to_solution == pytest.approx(np.log(0.01) / np.log(0.5))


def test_an_objective_that_is_maximised():
    class Prize(Lottery):
        objective_name = "prize"

        def objective(self, energy):
            return -float(energy)  # which takes no array

    variants = {"poor": {}, "rich": {"problem.shift": -100}}
    study = small(Prize(), variants=variants, success=50)
    rich = study.variants["rich"]
    assert study.winner == "rich"
    assert rich.best > rich.median > 95
    assert (rich.success_rate, study.variants["poor"].success_rate) == (1, 0)


def test_the_final_state_can_be_judged_and_success_stops_no_run():
    best, final = (small(judge=judge, success=-20) for judge in ("best", "final"))
    hot = [row for row in final.rows() if row["variant"] == "hot"]
    assert final.variants["hot"].median == np.median([row["final_energy"] for row in hot])
    assert final.variants["hot"].success_rate < best.variants["hot"].success_rate
    assert {row["steps"] for row in best.rows()} == {100}


def test_an_infeasible_run_is_no_success():
    class Broken(Lottery):
        def violation(self, state):
            return "too low" if state[0] < 0 else None

    study = small(Broken(), success=100, runs=20)
    allowed = np.mean([row["energy"] >= 0 for row in study.rows()])
    assert 0 < study.variants["cold"].success_rate == allowed < 1
    assert "infeasible" in study.notes[0]


def test_the_weakest_penalty_does_not_win_by_breaking_the_constraint():
    class Penalised(Lottery):
        def violation(self, state):
            return "cheats" if self.shift else None

    variants = {"lax": {"problem.shift": -100}, "strict": {}}
    assert small(Penalised(), variants=variants).winner == "strict"


def test_a_tie_in_failure_is_not_called_too_easy():
    class Forbidden(Lottery):
        def energy(self, state):
            return np.inf

    assert "no run ended feasible" in small(Forbidden(), schedule=at(0)).verdict
    assert "falls short" in study_of({"a": [1] * 9, "b": [1] * 9}, success=0).verdict


def test_the_cooling_rate_experiment(examples):
    """Final-state success on V(x), against long runs of an independent implementation."""
    known = {0.9: 0.257, 0.5: 0.314, 0.25: 0.361, 0.1: 0.461, 0.05: 0.557, 0.02: 0.674}
    known |= {0.01: 0.73, 0.0025: 0.83}
    study = annealer.compare(examples / "study-gamma.yaml", runs=400, workers=1)
    errors = [
        (study.variants[f"cooling={gamma}"].success_rate - rate) / np.sqrt(rate * (1 - rate) / 400)
        for gamma, rate in known.items()
    ]
    assert np.abs(errors).max() < 3
