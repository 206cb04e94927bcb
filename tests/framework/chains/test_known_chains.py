"""Chains whose answers are known in closed form."""

import functools
import math
import operator

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

from annealer import InputError, MarkovChain, chains

FORMS = pytest.mark.parametrize("form", [np.array, sparse.csr_array])


def test_ehrenfest_urn():
    urn = chains.ehrenfest(10)
    assert_allclose(urn.stationary, stats.binom.pmf(range(11), 10, 0.5))
    assert (urn.irreducible, urn.reversible, urn.period, urn.ergodic) == (True, True, 2, False)
    with pytest.raises(InputError, match="period 2"):
        urn.limit()
    assert_allclose(urn.limit(3, average=True), urn.stationary)


def test_urn_keeps_its_period_whatever_the_rounding():
    assert {chains.ehrenfest(particles).period for particles in range(1, 60)} == {2}


@pytest.mark.parametrize("as_dense", [False, True])
def test_masses_beyond_the_range_of_floats(as_dense):
    matrix = chains.ehrenfest(1200).matrix
    urn = MarkovChain(matrix.toarray() if as_dense else matrix)
    exact = stats.binom.pmf(range(1201), 1200, 0.5)
    assert_allclose(urn.stationary, exact, rtol=1e-10, atol=1e-280)
    assert urn.reversible
    assert abs(urn.reverse().matrix - urn.matrix).max() < 1e-12


def test_random_walk_is_in_proportion_to_degree():
    graph = nx.karate_club_graph()
    degrees = np.array([degree for _, degree in graph.degree])
    assert_allclose(chains.random_walk(graph, weight=None).stationary, degrees / (2 * graph.size()))
    strengths = np.array([degree for _, degree in graph.degree(weight="weight")])
    assert_allclose(chains.random_walk(graph).stationary, strengths / strengths.sum())


def test_knight_returns_to_a_corner_in_168_moves():
    squares = [(x, y) for x in range(8) for y in range(8)]
    jumps = [(a, b) for a in squares for b in squares if math.dist(a, b) == math.sqrt(5)]
    knight = chains.random_walk(nx.Graph(jumps))
    corner = knight.index((0, 0))
    assert knight.return_times[corner] == pytest.approx(168)
    assert 1 + (knight.matrix @ knight.hitting_times((0, 0)))[corner] == pytest.approx(168)


def test_birth_death_chain():
    k = np.arange(40)
    chain = chains.birth_death(1 / (k + 1), (k + 1) / (k + 2))
    exact = [(k + 1) / (2 * math.e * math.factorial(k)) for k in range(41)]
    assert_allclose(chain.stationary, exact, rtol=1e-12)
    assert_allclose(chain.stationary[:3], [0.183940, 0.367879, 0.275910], atol=5e-7)


@pytest.mark.parametrize("proposal", [None, np.random.default_rng(0).dirichlet(np.ones(4), 4)])
def test_metropolis_chain_has_its_target(proposal):
    target = [1 / 2, 1 / 4, 1 / 6, 1 / 12]
    chain = chains.metropolis(target, proposal)
    assert_allclose(chain.stationary, target)
    assert chain.reversible
    r = np.full((4, 4), 0.25) if proposal is None else proposal
    for x, y in [(0, 1), (1, 0), (3, 2), (2, 3)]:
        accepted = min(1, target[y] * r[y, x] / (target[x] * r[x, y]))
        assert chain.matrix[x, y] == pytest.approx(r[x, y] * accepted)


def test_metropolis_leaves_a_state_of_no_mass_and_warns_of_one_way_moves():
    assert_allclose(chains.metropolis({"a": 3, "b": 0, "c": 1}).stationary, [0.75, 0, 0.25])
    assert "closed classes" in chains.metropolis([1, 1, 1], np.roll(np.eye(3), 1, 1)).notes[0]


@FORMS
@pytest.mark.parametrize(
    ("matrix", "irreducible", "period", "reversible", "law"),
    [
        ([[0, 1], [1, 0]], True, 2, True, [1, 1]),
        ([[0, 1, 0], [0, 1 / 3, 2 / 3], [1, 0, 0]], True, 1, False, [2, 3, 2]),
        (
            [[0, 1, 0, 0], [0, 0, 1, 0], [0.5, 0, 0, 0.5], [1, 0, 0, 0]],
            True,
            1,
            False,
            [2, 2, 2, 1],
        ),
        ([[1, 0], [0.5, 0.5]], False, 1, True, [1, 0]),
        ([[0.1, 0.9], [0, 1]], False, 1, True, [0, 1]),
        ([[0.5, 0, 0.5], [0.25, 0.75, 0], [0.25, 0.75, 0]], True, 1, False, [2, 3, 1]),
        ([[1]], True, 1, True, [1]),
    ],
)
def test_small_chains(form, matrix, irreducible, period, reversible, law):
    found = chains.analyze(form(matrix))
    assert (found.irreducible, found.period, found.reversible) == (irreducible, period, reversible)
    assert found.ergodic == (period == 1)
    assert_allclose(found.stationary, [np.divide(law, sum(law))])


def test_identity_has_two_stationary_laws():
    chain = MarkovChain(np.eye(2))
    assert_allclose(chain.stationary_laws, np.eye(2))
    assert (chain.ergodic, chain.spectral_gap, chain.mixing_time()) == (False, 0, math.inf)
    with pytest.raises(InputError, match="2 closed classes"):
        _ = chain.stationary


def test_product_of_different_matrices():
    shifts = (abs(math.cos(n)) / (4 * n) for n in range(1, 2001))
    factors = (MarkovChain([[1 / 4 - e, 3 / 4 + e], [1 / 3, 2 / 3]]) for e in shifts)
    product = functools.reduce(operator.matmul, factors)
    assert_allclose(product.matrix, [[4 / 13, 9 / 13]] * 2, atol=1e-4)


def test_worst_pair_is_named():
    chain = MarkovChain([[0.5, 0, 0.5], [0.25, 0.75, 0], [0.25, 0.75, 0]], "abc")
    flows = chain.stationary[:, None] * chain.matrix
    pair = chain.imbalance
    assert pair.forward == pytest.approx(flows[chain.index(pair.source), chain.index(pair.target)])
    assert pair.forward - pair.backward == pytest.approx((flows - flows.T).max())


def test_two_state_chain_mixes_as_its_eigenvalue_says():
    for leave in (0.3, 1e-3, 1e-14):
        chain = MarkovChain([[1 - leave, leave], [leave, 1 - leave]])
        assert chain.spectral_gap == pytest.approx(2 * leave, abs=1e-15)
        exact = math.ceil(math.log(0.5) / math.log1p(-2 * leave))
        assert chain.mixing_time() == pytest.approx(exact, rel=1e-9)
        assert chain.hitting_times(1)[0] == pytest.approx(1 / leave, rel=1e-12)


def test_gap_and_hitting_times_of_a_long_lazy_walk():
    size = 3000
    walk = chains.birth_death(np.full(size - 1, 0.25), np.full(size - 1, 0.25))
    assert walk.spectral_gap == pytest.approx((1 - math.cos(math.pi / size)) / 2, rel=1e-6)
    k = np.arange(size)
    assert_allclose(walk.hitting_times(size - 1), 2 * (size * (size - 1) - k * (k + 1)))


def test_gamblers_ruin():
    size = 2000
    chances = np.full(size - 1, 0.5)
    gambler = chains.birth_death([0, *chances], [*chances, 0])
    assert gambler.closed_classes == [[0], [size]]
    assert_allclose(gambler.absorption().toarray()[:, 1], np.arange(size + 1) / size, atol=1e-12)
    assert gambler.limit().nnz == 2 * size
    assert gambler.hitting_times(0, size)[500] == pytest.approx(500 * 1500)
    assert gambler.hitting_times(0)[500] == math.inf
