import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from annealer import InputError, chains


def test_the_tolerance_does_not_grow_with_the_graph():
    graph = nx.empty_graph(2000, nx.DiGraph)
    nx.add_path(graph, [0, 1, 2])
    exact = (1 + 0.85 + 0.85**2) / (2000 + 2 * 0.85 + 0.85**2)
    assert chains.pagerank(graph)[2] == pytest.approx(exact, abs=1e-12)
    assert round(exact, 6) == 0.001285


@pytest.mark.parametrize("seed", range(8))
def test_options_against_networkx(seed):
    rng = np.random.default_rng(seed)
    graph = nx.empty_graph(30, nx.MultiDiGraph if seed % 2 else nx.Graph)
    for source, target in rng.integers(30, size=(45, 2)).tolist():
        graph.add_edge(source, target, length=rng.random())
    options = {
        "personalization": {3: 1, 7: 2} if seed & 2 else None,
        "dangling": {0: 1, 1: 5} if seed & 4 else None,
        "weight": "length",
    }
    damping = (0.85, 0.5, 0.99, 0)[seed % 4]
    truth = nx.pagerank(graph, damping, tol=1e-15, max_iter=10_000, **options)
    assert dict(chains.pagerank(graph, damping, **options)) == pytest.approx(truth, abs=1e-11)
    law = chains.pagerank_chain(graph, damping, **options).stationary
    assert_allclose(law, list(truth.values()), atol=1e-11)


def test_a_graph_that_mixes_slowly_is_still_within_the_tolerance():
    ring = np.arange(400)
    edges = np.append(ring, 0), np.append(np.roll(ring, 1), 200)
    for damping in (0.85, 0.999):
        exact = chains.pagerank_chain(edges, damping).stationary
        assert np.abs(chains.pagerank(edges, damping).scores - exact).sum() < 1e-11


def test_wiki_vote(data):
    scores = chains.pagerank(next((data / "graphs").glob("*iki-Vote*")))
    assert len(scores) == 7115
    assert [(label, round(score, 10)) for label, score in scores.top(2)] == [
        ("4037", 0.0046071735),
        ("15", 0.0036798641),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"damping": 1}, "damping should be from 0"),
        ({"personalization": {"z": 1}}, "no state 'z'"),
        ({"dangling": [0, 0, 0]}, "not all 0"),
        ({"weight": "length"}, "has no 'length'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        chains.pagerank(nx.path_graph(3), **options)


def test_a_missing_weight_is_never_a_silent_one():
    with pytest.raises(InputError, match=r"\(1, 2\) has no 'weight'"):
        chains.pagerank(nx.Graph([(0, 1, {"weight": 2}), (1, 2)]))
