import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import annealer
from annealer import kernel, moves
from annealer.compile.kernel import view
from annealer.compile.rng import BufferedRng, NativeRng, stream, words_of

DRAWS = 4000
PAIRS = list(itertools.combinations(range(4), 2))


def rng():
    return BufferedRng(words_of(stream(1)))


def outcomes(move, state):
    draws, counts = rng(), Counter()
    for _ in range(DRAWS):
        move(moved := list(state), draws, 1.0)
        counts[tuple(moved)] += 1
    return counts


def assert_law(counts, equally_likely):
    due = Counter(map(tuple, equally_likely))
    assert counts.keys() == due.keys()
    expected = [due[key] * DRAWS / due.total() for key in counts]
    assert stats.chisquare(list(counts.values()), expected).pvalue > 1e-3


def swapped(i, j):
    return [{i: j, j: i}.get(k, k) for k in range(4)]


def reversed_between(i, j):
    return [i + j - k if i <= k <= j else k for k in range(4)]


def inserted(source, target):
    order = [k for k in range(4) if k != source]
    return [*order[:target], source, *order[target:]]


@pytest.mark.parametrize(
    ("move", "state", "equally_likely"),
    [
        (moves.swap, range(4), [swapped(*pair) for pair in PAIRS]),
        (moves.reverse, range(4), [reversed_between(*pair) for pair in PAIRS]),
        (moves.insert, range(4), [inserted(*p) for p in itertools.permutations(range(4), 2)]),
        (moves.flip, [0, 1, 1], [[1, 1, 1], [0, 0, 1], [0, 1, 0]]),
        (moves.relabel(3), [0, 2], [[1, 2], [2, 2], [0, 0], [0, 1]]),
        (moves.exchange, [1, 0, 0, 0], [[0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]),
        (moves.exchange, [1, 1, 0, 0], [[0, 1, 1, 0], [0, 1, 0, 1], [1, 0, 1, 0], [1, 0, 0, 1]]),
        (
            moves.mix({moves.swap: 3, moves.insert: 0, moves.reverse: 1}),
            range(4),
            [swapped(*pair) for pair in PAIRS] * 3 + [reversed_between(*pair) for pair in PAIRS],
        ),
    ],
)
def test_the_law_of_a_move(move, state, equally_likely):
    assert_law(outcomes(move, state), equally_likely)


@pytest.mark.parametrize(
    "move", [moves.swap, moves.insert, moves.reverse, moves.exchange, moves.relabel(1)]
)
def test_a_state_with_no_neighbour_stays(move):
    move(state := [0], rng(), 1.0)
    assert state == [0]


@pytest.mark.parametrize("step", [0.4, 30.0])
def test_nudge_keeps_the_uniform_law_between_its_bounds(step):
    move, draws, points = moves.nudge(step, -1.0, 2.0), rng(), []
    for start in np.linspace(-1, 2, DRAWS):
        move(point := [start], draws, 1.0)
        points += point
    assert min(points) > -1
    assert max(points) < 2
    assert stats.kstest(points, stats.uniform(-1, 3).cdf).pvalue > 1e-3


def test_nudge_follows_the_scale():
    move, draws, point, steps = moves.nudge(2.0), rng(), [0.0], []
    for _ in range(DRAWS):
        move(point := [0.0], draws, 0.25)
        steps += point
    assert np.std(steps) == pytest.approx(0.5, rel=0.05)


@pytest.mark.parametrize(
    ("value", "low", "high", "folded"),
    [(-1, 0, math.inf, 1), (3, -math.inf, 2, 1), (2.25, 0, 1, 0.25), (-1.25, 0, 1, 0.75)],
)
def test_reflect(value, low, high, folded):
    assert moves.reflect(value, low, high) == folded


def test_compiled_moves_are_the_same():
    shuffle = moves.mix({moves.swap: 1, moves.insert: 1, moves.reverse: 1, moves.relabel(6): 1})
    toggle, nudge = moves.mix({moves.flip: 1, moves.exchange: 1}), moves.nudge(1.0, 0.0, 1.0)

    @kernel
    def walk(labels, bits, point, draws):
        for _ in range(200):
            shuffle(labels, draws, 1.0)
            toggle(bits, draws, 1.0)
            nudge(point, draws, 1.0)

    lists = [list(range(6)), [False] * 5, [0.5] * 3]
    arrays = list(map(np.array, lists))
    walk(*lists, rng())
    annealer.compiled(walk)(*arrays, view(NativeRng(words_of(stream(1)))))
    for plain, compiled in zip(lists, arrays, strict=True):
        np.testing.assert_allclose(compiled, plain)


def test_a_mix_takes_plain_moves_that_return_a_state():
    move = moves.mix({(lambda x, rng, scale: x + 1): 1, (lambda x, rng, scale: x - 1): 1})
    assert annealer.anneal(lambda x: abs(x - 7), move, 0, steps=500, seed=1).solution == 7


@pytest.mark.parametrize(
    "make",
    [
        lambda: moves.mix({}),
        lambda: moves.mix({moves.swap: -1}),
        lambda: moves.relabel(0),
        lambda: moves.nudge(0.0),
        lambda: moves.nudge(1.0, 2.0, 1.0),
    ],
)
def test_bad_arguments_are_refused(make):
    with pytest.raises(annealer.InputError):
        make()
