import pickle

import numpy as np
import pytest
from scipy import stats

from annealer import compiled, kernel
from annealer.compile.kernel import view
from annealer.compile.rng import BufferedRng, NativeRng, stream, words_of


def interpreted(seed=1):
    return BufferedRng(words_of(stream(seed)))


def native(seed=1):
    return view(NativeRng(words_of(stream(seed))))


@pytest.mark.parametrize("make", [interpreted, native])
def test_the_stream_is_numpys_sfc64(make):
    rng = make()
    expected = np.random.Generator(np.random.SFC64(1)).random(1200)
    assert [rng.draw() for _ in expected] == list(expected)


@kernel
def some_of_each(rng):
    single = rng.integers(9), rng.integers(-4, 4), rng.uniform(2, 3), rng.normal(1.0, 2.0)
    return (
        single,
        rng.choice(7),
        rng.choice((2, 5)),
        rng.exponential(),
        rng.integers(2, 6, size=3),
        rng.permutation(5),
    )


def test_compiled_and_interpreted_draws_agree():
    np.testing.assert_equal(compiled(some_of_each)(native()), some_of_each(interpreted()))


def test_a_pickled_stream_goes_on_where_it_was():
    rng = interpreted()
    rng.random(700)
    assert list(pickle.loads(pickle.dumps(rng)).random(600)) == list(rng.random(600))


def test_the_laws():
    rng = interpreted()
    for draws, law in [
        (rng.normal(1, 2, 5000), stats.norm(1, 2)),
        (rng.uniform(-1, 3, 5000), stats.uniform(-1, 4)),
        ([rng.exponential(2) for _ in range(5000)], stats.expon(scale=2)),
    ]:
        assert stats.kstest(draws, law.cdf).pvalue > 0.001
    for draws, kinds in [
        ([rng.integers(-2, 4) for _ in range(5000)], 6),
        ([rng.choice("abc") for _ in range(5000)], 3),
        ([rng.permutation(3) for _ in range(5000)], 6),
    ]:
        _, counts = np.unique(draws, return_counts=True, axis=0)
        assert len(counts) == kinds
        assert stats.chisquare(counts).pvalue > 0.001
