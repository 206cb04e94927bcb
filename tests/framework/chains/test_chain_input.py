"""Matrices and files as people give them, and the commands."""

import json

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from typer.testing import CliRunner

from annealer import InputError, MarkovChain, chains
from annealer.cli.commands.chain import command

WEATHER = np.array([[0.5, 0, 0.5], [0.25, 0.75, 0], [0.25, 0.75, 0]])


@pytest.fixture
def write(tmp_path):
    def save(text, name="chain.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def run(*arguments):
    return CliRunner().invoke(command, [*map(str, arguments)], catch_exceptions=False).stdout


@pytest.mark.parametrize("form", [np.array, sparse.coo_matrix])
@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (WEATHER.T, "the columns sum to 1, not the rows"),
        ([[0.5, 0.5], [0.5, 0.4]], "state 1 sums to 0.9,"),
        ([[0.5, 0.49], [0.5, 0.5]], "state 0 sums to 0.99,"),
        ([[1, 0], [0, 0]], "state 1 sums to 0,"),
        ([[1.5, -0.5], [0, 1]], "from state 0 to state 1 is -0.5"),
        ([[1, 0], [np.nan, 1]], "from state 1 to state 0 is nan"),
        ([[0.5, 0.5]], "square"),
    ],
)
def test_bad_matrices(form, matrix, message):
    with pytest.raises(InputError, match=message):
        MarkovChain(form(matrix))


@pytest.mark.parametrize("third", [0.333, 0.33])
def test_rounded_rows_are_renormalised_with_a_note(third, caplog):
    chain = MarkovChain([[third] * 3] * 3)
    assert_allclose(chain.matrix, 1 / 3)
    assert "Renormalised 3 rows" in chain.notes[0]
    assert chain.notes[0] in caplog.text
    assert not MarkovChain([[1 / 3] * 3] * 3).notes


def test_a_graph_keeps_its_labels_and_stays_sparse():
    graph = nx.DiGraph([("a", "b", {"p": 1}), ("b", "a", {"p": 0.5}), ("b", "b", {"p": 0.5})])
    chain = MarkovChain(graph, weight="p")
    assert chain.labels == ["a", "b"]
    assert_allclose(chain.stationary, [1 / 3, 2 / 3])
    derived = chain, chain.reverse(), chain**3, chain**0, chains.metropolis([1, 2], chain)
    assert all(each.is_sparse for each in derived)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("1/2,0,1/2\n1/4,3/4,0\n1/4,3/4,0\n", "bare.csv"),
        (";a;b;c\na;0,5;;0,5\nb;0,25;0,75;\nc;0,25;0,75;0\n", "german.csv"),
        ("From \\ To,a,b,c\na,.5,0,.5\nb,.25,.75,0\nc,.25,.75,0\n", "corner.csv"),
        ("from to,a,b,c\na,.5,0,.5\nb,.25,.75,0\nc,.25,.75,0\n", "corner.csv"),
        (".5 0 .5\n.25 .75 0\n.25 .75 0\n", "spaces.txt"),
        ("from,to,probability\n0,0,.5\n0,2,.5\n1,0,1/4\n1,1,3/4\n2,0,.25\n2,1,.75\n", "edges.csv"),
        ("0 0 2\n0 2 2\n1 0 1\n1 1 3\n2 0 10\n2 1 30\n", "counts.txt"),
    ],
)
def test_files_of_one_chain(write, text, name):
    assert_allclose(chains.analyze(write(text, name)).stationary, [[1 / 3, 1 / 2, 1 / 6]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\na,0.5,0.5\nb,0.5,0.4\n", r"chain.csv:3: the row of state b sums to 0.9"),
        ("0.5,0.5,0\n0,0.5,0.5\n", "truncated"),
        ("0,1,0\n0,0,1\n", "truncated"),
        ("0,1\n1,1\n", "chain.csv:2: the row of state 1 sums to 2"),
        ("1,2,1\n2,1,1\n1,1,3\n", "chain.csv:1: the row of state 0 sums to 4.* edge list"),
        ("a,b,1\nb,c,0.5\nb,a,0.4\nc,a,1\n", "state b sums to 0.9"),
        ("a,b,1\nb,c,-1\nb,a,2\nc,a,1\n", "chain.csv:2: a weight should be at least 0"),
    ],
)
def test_a_faulty_file_is_not_read_as_something_else(write, text, message):
    with pytest.raises(InputError, match=message):
        chains.read_chain(write(text))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("labels", [None, ["=1+1", "Zürich, HB", "$x^{"]])
def test_saved_chains_read_back(tmp_path, form, labels):
    chain = MarkovChain(form(WEATHER), labels)
    chain.save(tmp_path / "saved.csv")
    assert "\n=" not in (tmp_path / "saved.csv").read_text()
    assert set(chains.read_chain(tmp_path / "saved.csv").edges()) == {
        (str(source), str(target), chance) for source, target, chance in chain.edges()
    }


def test_analyze_command(cli, write, tmp_path):
    file = write(",$x^{,=b,c\n$x^{,0,1,0\n=b,0,1/3,2/3\nc,1,0,0\n")
    found = json.loads(cli("chain", "analyze", file, "--json", "--hit", "c", "--out", "out").stdout)
    keys = "format", "irreducible", "period", "ergodic", "reversible"
    assert [found[key] for key in keys] == [1, True, 1, True, False]
    assert_allclose(found["stationary"], [[2 / 7, 3 / 7, 2 / 7]])
    assert_allclose(found["hitting_times"], [2.5, 1.5, 0])
    assert (tmp_path / "out/chain.png").read_bytes().startswith(b"\x89PNG")
    assert "\n'=b," in (tmp_path / "out/states.csv").read_text()
    with pytest.raises(InputError, match="already holds"):
        run("analyze", file, "--out", tmp_path / "out")


def test_reverse_and_metropolis_print_what_analyze_reads(write, examples):
    backward = write(run("reverse", examples / "chain-weather.csv"))
    assert_allclose(chains.reverse(backward).matrix, WEATHER)
    assert chains.read_chain(backward).matrix[0, 1] == pytest.approx(3 / 8)
    ring = write("a b\nb c\nc d\nd a\n", "ring.txt")
    table, column = write("p\n6\n3\n2\n1\n", "table.csv"), write("6\n3\n2\n1\n", "column.txt")
    for target in "1/2,1/4,1/6,1/12", "d=1,c=2,b=3,a=6", table, column:
        built = write(run("metropolis", target, "--proposal", ring, "--undirected"))
        law = chains.read_chain(built)
        assert law.stationary[law.index("c")] == pytest.approx(1 / 6)
    assert_allclose(json.loads(run("metropolis", "3,1", "--json"))["matrix"][0], [5 / 6, 1 / 6])


def test_pagerank_command(write, tmp_path):
    file = write("a b\nb \x1b[31m\n", "links.txt")
    scores = json.loads(run("pagerank", file, "--json", "--personalization", "a=1"))["scores"]
    assert scores["b"] == pytest.approx(0.85 / (1 + 0.85 + 0.85**2))
    assert "\\x1b[31m" in run("pagerank", file, "--out", tmp_path / "out")
    assert len((tmp_path / "out/scores.csv").read_text().splitlines()) == 4


def test_a_small_matrix_is_not_taken_for_edges(write):
    chain = chains.read_chain(write("from/to,A,B\nA,0.5,0.5\nB,0.2,0.8\n"))
    assert_allclose(chain.stationary, [2 / 7, 5 / 7])
    with pytest.raises(InputError, match="looks like a matrix"):
        chains.pagerank(write("0,1,0\n0,1/3,2/3\n1,0,0\n"))


def test_weights_need_no_finite_sum():
    assert_allclose(chains.metropolis([1.5e308, 0.5e308]).stationary, [0.75, 0.25])


def test_a_frame_keeps_its_labels_and_its_rows_are_matched_to_them():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([[0.2, 0.8], [0.5, 0.5]], index=[2, 1], columns=["1", "2"])
    for chain in (MarkovChain(frame), chains.random_walk(frame)):
        assert chain.labels == ["1", "2"]
        assert_allclose(chain.stationary, [2 / 7, 5 / 7])
    assert list(chains.pagerank(frame)) == ["1", "2"]
    assert MarkovChain(pandas.DataFrame(np.eye(2), index=["x", "y"])).labels == ["x", "y"]


@pytest.mark.parametrize("hit", [2, [2], np.array([2]), range(2, 3)])
def test_targets_in_any_form(hit):
    assert chains.analyze(np.eye(3)[[1, 2, 0]], hit=hit).hitting_times.tolist() == [2, 1, 0]


@pytest.mark.parametrize("build", [chains.pagerank, chains.random_walk])
@pytest.mark.parametrize("weight", [1e-320, 1e308])
def test_weights_at_the_ends_of_the_floats_give_no_nan(build, weight):
    with pytest.raises(InputError, match="weights of node 0"):
        build([[weight, weight], [1, 0]])
