import math
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

from annealer import InputError, MarkovChain


def random_matrix(rng):
    size = rng.integers(1, 8)
    weights = rng.uniform(0.3, 1, (size, size)) * (rng.random((size, size)) < rng.uniform(0, 0.4))
    weights[np.arange(size), rng.integers(size, size=size)] += 1
    return weights / weights.sum(axis=1, keepdims=True)


def as_array(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_random_small_chains(form):
    rng, seen = np.random.default_rng(5), set()
    for _ in range(120):
        p = random_matrix(rng)
        chain, size = MarkovChain(form(p)), len(p)
        powers = [np.linalg.matrix_power(p, k) for k in range(3 * size + 1)]
        reaches = sum(powers) > 0
        classes = sorted({tuple(np.flatnonzero(row)) for row in reaches & reaches.T})
        closed = [c for c in classes if reaches[c[0]].sum() == len(c)]
        periods = [math.gcd(*(k for k, q in enumerate(powers) if q[c[0], c[0]])) for c in closed]
        assert chain.classes == [*map(list, classes)]
        assert chain.closed_classes == [*map(list, closed)]
        assert chain.periods == periods

        far = np.linalg.matrix_power(p, 420 * 2**12)  # a multiple of every period
        mean = far @ sum(powers[: chain.period]) / chain.period
        assert chain.ergodic == np.allclose(far, far[0], atol=1e-7)
        assert_allclose(as_array(chain.limit(average=True)), mean, atol=1e-7)
        assert_allclose(as_array(chain.stationary_laws), mean[[c[0] for c in closed]], atol=1e-7)
        assert_allclose(chain.law(0, 3), powers[3][0], atol=1e-14)
        flows = mean.sum(axis=0)[:, None] * p
        assert chain.reversible == np.allclose(flows, flows.T, atol=1e-7)

        taboo = p * (np.arange(size) > 0) * (np.arange(size) > 0)[:, None]
        times, survival = (np.arange(size) > 0).astype(float), taboo
        for _ in range(40):
            times, survival = times + survival @ times, survival @ survival
        assert_allclose(chain.hitting_times(0), np.where(times > 1e9, np.inf, times))

        if chain.ergodic:
            distances = (abs(np.linalg.matrix_power(p, k) - far).sum(1).max() for k in range(9999))
            assert chain.mixing_time(0.013) == next(
                k for k, d in enumerate(distances) if d <= 0.026
            )
            radius = abs(np.linalg.eigvals(p - far)).max()
            assert chain.spectral_gap == pytest.approx(1 - radius, abs=0.02)
        if chain.transient_states:
            with pytest.raises(InputError, match="transient"):
                chain.reverse()
        else:
            backward = mean.sum(axis=0)[:, None] * as_array(chain.reverse().matrix)
            assert_allclose(backward, flows.T, atol=1e-7)
        seen.add((chain.irreducible, chain.period > 1, chain.reversible, len(closed) > 1))
    assert len(seen) >= 8


def from_cycles(size, cycles, weights):
    """Flows along cycles balance at every state, so the stationary law is their row sums."""
    sources = np.concatenate(cycles)
    targets = np.concatenate([np.roll(cycle, 1) for cycle in cycles])
    amounts = np.repeat(weights, [len(cycle) for cycle in cycles])
    flows = sparse.csr_array((amounts, (sources, targets)), shape=(size, size))
    totals = flows.sum(axis=1)
    return sparse.diags_array(1 / totals) @ flows, totals / totals.sum()


@pytest.mark.parametrize(
    ("size", "as_dense"), [(10, True), (300, True), (10, False), (3000, False)]
)
def test_nearly_reducible_chains_are_right_in_relative_terms(size, as_dense):
    rng, half = np.random.default_rng(size), size // 2
    cycles = [offset + rng.permutation(half) for offset in (0, 0, 0, half, half, half)]
    weights = [1, 0.3, 0.2, 1e-20, 3e-20, 2e-20, 1e-34]  # the link is 1e-14 of the lighter block
    matrix, law = from_cycles(size, [*cycles, [0, 1, size - 1]], weights)
    chain = MarkovChain(matrix.toarray() if as_dense else matrix)
    assert_allclose(chain.stationary, law, rtol=1e-11)
    assert not chain.reversible


def test_two_blocks_against_exact_fractions():
    link = Fraction(1, 10**14)
    rows = [
        [Fraction(1, 2) - link, Fraction(1, 2), link],
        [Fraction(1, 3), Fraction(2, 3), 0],
        [0, 3 * link, 1 - 3 * link],
    ]
    (_, a, b), (c, _, d), (e, f, _) = rows
    trees = [c * e + d * e + f * c, a * f + b * f + e * a, b * d + a * d + c * b]
    exact = [float(tree / sum(trees)) for tree in trees]
    assert_allclose(MarkovChain(rows).stationary, exact, rtol=1e-14)


def test_a_large_well_connected_chain():
    rng, size = np.random.default_rng(0), 20_000
    cycles = [rng.permutation(size)[:length] for length in (size, size, size, 9000, 5000)]
    matrix, law = from_cycles(size, cycles, [1, 2, 3, 40, 5])
    assert_allclose(MarkovChain(matrix).stationary, law, rtol=1e-11)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csr_array.toarray])
@pytest.mark.parametrize("flip", [False, True])
def test_a_queue_whose_tail_underflows(form, flip):
    """Up by one with 1/10, and else back to 0: a geometric law."""
    size = 900
    k = np.arange(size)
    ends = np.tile(k, 2), np.append(np.minimum(k + 1, size - 1), 0 * k)
    order = k[::-1] if flip else k
    matrix = sparse.csr_array((np.repeat([0.1, 0.9], size), ends))[order][:, order]
    law = MarkovChain(form(matrix)).stationary[order]
    assert_allclose(law[:250], 0.9 * 0.1 ** k[:250], rtol=1e-11)


def test_simulation_follows_the_matrix_and_its_seed():
    matrix = np.array([[0.333, 0.333, 0.333], [0, 0.2, 0.8], [0.9, 0, 0.1]])
    chain = MarkovChain(matrix, "abc")
    path = chain.simulate(1_100_000, "b", seed=1)
    assert path[0] == 1
    assert np.array_equal(path[:100], chain.simulate(99, "b", seed=1))
    counts = np.bincount(3 * path[:-1] + path[1:]).reshape(3, 3)
    expected, possible = counts.sum(axis=1, keepdims=True) * chain.matrix, matrix > 0
    assert not counts[~possible].any()
    assert stats.chisquare(counts[possible], expected[possible], ddof=2).pvalue > 1e-3
