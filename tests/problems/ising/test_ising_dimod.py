import unittest

import numpy as np
import pytest

dimod = pytest.importorskip("dimod")
testing = pytest.importorskip("dimod.testing")

from annealer_problems.ising.dimod import AnnealerSampler  # noqa: E402


@testing.load_sampler_bqm_tests(AnnealerSampler)
class TestDimodsOwnSuite(unittest.TestCase):
    def test_api(self):
        testing.assert_sampler_api(AnnealerSampler())


def sample(bqm, **options):
    return AnnealerSampler().sample(bqm, **{"num_reads": 8, "seed": 1} | options)


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_reads_reach_the_ground_state(vartype):
    bqm = dimod.BQM(np.triu(np.random.default_rng(0).integers(-3, 4, (10, 10))), vartype)
    bqm.relabel_variables(dict(enumerate("jihgfedcba")))
    reads = sample(bqm)
    assert len(reads) == 8
    assert reads.vartype is bqm.vartype
    assert np.median(reads.record.energy) == pytest.approx(
        dimod.ExactSolver().sample(bqm).first.energy
    )


def test_reads_are_separate_draws_at_the_last_beta():
    bqm = dimod.BQM.from_ising([0.5] * 1000, {})
    options = {"beta_range": (0.1, 1), "num_sweeps": 500, "beta_schedule_type": "linear"}
    spins = np.array([sample(bqm, seed=seed, **options).record.sample for seed in range(20)])
    assert spins.mean() == pytest.approx(-np.tanh(0.5), abs=0.012)
    assert abs(np.corrcoef(spins[0])[np.triu_indices(8, 1)]).mean() < 0.15


def test_a_seed_repeats_its_reads():
    bqm = dimod.generators.ran_r(1, 30, seed=0)
    first, again, other = (sample(bqm, num_sweeps=2, seed=s).record.sample for s in (5, 5, 6))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_each_read_begins_at_its_own_initial_state():
    bqm = dimod.BQM.from_qubo({("a", "a"): 1, ("b", "b"): 1, ("a", "b"): -2})
    states = [{"b": bit, "a": bit} for bit in (1, 0, 0, 1)]
    reads = sample(bqm, num_reads=None, initial_states=states, beta_range=(100, 100))
    assert [dict(read.sample) for read in reads.data(sorted_by=None)] == states


@pytest.mark.parametrize(
    "options",
    [
        {"beta_range": (0, 1)},
        {"num_sweeps": -1},
        {"beta_schedule_type": "custom"},
        {"num_reads": 0},
    ],
)
def test_bad_parameters_are_value_errors(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        sample(dimod.BQM.from_ising({0: 1}, {}), **options)


def test_a_parameter_that_has_no_effect_is_warned_of():
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        sample(dimod.BQM("SPIN"), randomize_order=True)
