"""Files and Python objects: the model that each gives, or the message that it gets."""

import gzip

import networkx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from annealer import InputError
from annealer_problems.ising import Ising, MaxCut, Qubo

GSET = "4 3\n1 2 1\n2 3 -1.5\n1 3 2\n"
QBSOLV = "c a comment\np qubo 0 4 2 2\n0 0 1\n2 2 -3\nc couplers\n0 1 2.5\n1 2 -1\n"
PAIRS = np.array([[0, 1, 2], [1, 0, -1.5], [2, -1.5, 0]])

quickly = settings(max_examples=120, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spins")

    def write(content, name="model.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return write


def objective(problem, solution):
    model = problem.build("solve")
    return model.objective(model.energy(model.encode(solution)))


def couplings(problem):
    return problem.build("solve").bonds.sparse().matrix().toarray()


def saved_by_people(text):
    return [
        text,
        "\ufeff" + text.replace("\n", "\r\n"),
        text.replace(" ", "\t").replace("\n", " \n\n"),
        text.replace(" ", ";").replace(".", ","),
        text.replace(" ", ","),
        "My model\n# made today\n" + text.upper().rstrip(),
    ]


@pytest.mark.parametrize("text", saved_by_people(GSET))
def test_gset_as_people_save_it(save, text):
    assert objective(MaxCut(file=save(text)), {1: 1, 2: 1, 3: -1, 4: 1}) == 0.5


@pytest.mark.parametrize("text", saved_by_people(QBSOLV))
def test_qbsolv_as_people_save_it(save, text):
    assert objective(Qubo(file=save(text)), {0: 1, 1: 1, 2: 1, 3: 0}) == -0.5


def test_gzip_and_a_legacy_encoding(save):
    assert couplings(Ising(file=save(gzip.compress(GSET.encode()), "g.txt.gz")))[0, 2] == 2
    path = save("Köln Zürich 3\n".encode("cp1252"))
    assert objective(MaxCut(file=path, encoding="cp1252"), {"Köln": 1, "Zürich": -1}) == 3
    with pytest.raises(InputError, match="encoding"):
        MaxCut(file=path).build("solve")


@pytest.mark.parametrize(
    "graph",
    [
        PAIRS,
        np.triu(PAIRS),
        np.tril(PAIRS),
        PAIRS + np.triu(PAIRS) * 1e-15,
        sparse.csc_matrix(PAIRS),
        sparse.coo_array(np.triu(PAIRS)),
        networkx.from_numpy_array(PAIRS),
        networkx.from_numpy_array(PAIRS).to_directed(),
        networkx.MultiGraph(
            [(0, 1, {"weight": 0.5})] * 2 + [(0, 2, {"weight": 2}), (2, 1, {"weight": -1.5})]
        ),
        [(0, 1, 1), (2, 0, 2), (1, 2, -1), (2, 1, -0.5)],
        {(0, 1): 1, (0, 2): 2, (1, 2): -1.5},
    ],
)
def test_every_form_of_a_graph_gives_each_pair_once(graph):
    assert couplings(Ising(graph=graph)) == pytest.approx(PAIRS)


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("a b 1\na c 2\nb c -1.5\n", "auto"),
        ("a b 1\nb a 1\na c 2\nc a 2\nb c -1.5\nc b -1.5\n", "auto"),
        ("source,target,weight\n7,8,1\n7,9,2\n8,9,-1.5\n", "auto"),
        (",a,b,c\na,0,1,2\nb,1,0,-1.5\nc,2,-1.5,0\n", "auto"),
        ("0,1,2\n1,0,-1.5\n2,-1.5,0\n", "matrix"),
        ("1 2 1\n1 3 2\n2 3 -1.5\n", "auto"),
    ],
)
def test_every_form_of_a_file_gives_each_pair_once(save, text, format):
    assert couplings(Ising(file=save(text), format=format)) == pytest.approx(PAIRS)


def test_loops_and_labelled_values_are_fields():
    problem = Ising(graph=[("a", "b", 1), ("b", "b", 0.25)], coupling=2, field={"a": 4})
    assert objective(problem, {"a": 1, "b": -1}) == 2 - 4 + 0.25


def test_the_users_matrix_is_left_as_it_was():
    for matrix in (np.triu(PAIRS), sparse.csr_array(PAIRS)):
        before = matrix.copy()
        MaxCut(graph=matrix).build("solve")
        assert (matrix != before).sum() == 0


def test_a_networkx_weight_is_never_a_silent_one():
    graph = networkx.Graph([(0, 1, {"J": 3})])
    assert couplings(Ising(graph=graph, weight="J"))[0, 1] == 3
    assert couplings(Ising(graph=graph, weight=None))[0, 1] == 1
    with pytest.raises(InputError, match=r"no 'weight' on the edge \(0, 1\), which has \['J'\]"):
        couplings(Ising(graph=graph))


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (MaxCut, "3 3\n1 2 1\n2 3 1\n", ":3: expected 3 lines.*truncated"),
        (MaxCut, "3 1\n1 2 1\n2 3 1\n", ":3: expected 1 lines"),
        (MaxCut, "3 2\n1 2 1\n0 3 1\n", ":3: there is no node 0.*from 1 to 3"),
        (MaxCut, "3 2\n1 2 1\n1.5 3 1\n", ":3: there is no node 1.5"),
        (MaxCut, "3 2\n1 2 1\n2 3 nan\n", ":3: 'nan' is not a number"),
        (MaxCut, "3 2\n1 2\n2 3\n", ":1: .*Set `format`"),
        (MaxCut, "800 19176\n", ":1: .*Set `format`"),
        (MaxCut, "0,1,2\n1,0,3\n2,3,0\n", "a matrix or a list of edges"),
        (MaxCut, "99999999999 1\n1 2 1\n", ":1: .*over the limit"),
        (Qubo, "p qubo 0 2 1 1\n0 0 1\n", "truncated"),
        (Qubo, "p qubo 0 2 1 0\n2 2 1\n", ":2: there is no node 2"),
        (Qubo, "c\np qubo 0 2\n", ":2: expected `p qubo"),
        (Qubo, "0 0 1\np qubo 0 1 0 0\n", ":1: an entry comes before"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(save, kind, text, message):
    with pytest.raises(InputError, match=message):
        kind(file=save(text)).build("solve")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "exactly one of"),
        ({"lattice": [4], "graph": PAIRS}, "exactly one of"),
        ({"lattice": [10**6] * 3}, "lattice has .* over the limit"),
        ({"lattice": [4], "field": [1, 2]}, "field should have the shape"),
        ({"lattice": [4], "field": float("nan")}, "field should be finite"),
        ({"lattice": [4], "move": "wolff"}, "for `sample` only"),
        ({"graph": [("a", "b")], "field": {"c": 1}}, "'c', which is not a variable"),
        ({"graph": []}, "graph has no variables"),
        ({"graph": [(0, 1, "x")]}, "not two nodes and a finite weight"),
        ({"graph": [(0, 1), (1, 2, 5)]}, "some without"),
        ({"graph": np.ones((2, 3))}, "square"),
        ({"graph": np.eye(2)}, "diagonal of zeros"),
        ({"graph": np.array([[0, 1], [2, 0]])}, "neither symmetric nor triangular"),
        ({"graph": np.array([[0, np.nan], [0, 0]])}, r"nan at \[0, 1\]"),
        ({"graph": np.array([[0, 1e308], [0, 0]])}, "Scale them down"),
    ],
)
def test_bad_settings_are_refused_by_their_key(keys, message):
    with pytest.raises(InputError, match=message):
        Ising(**keys).build("solve")


entries = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(-9, 9)), min_size=1)
bits = st.lists(st.integers(0, 1), min_size=5, max_size=5)


@quickly
@given(entries, bits)
def test_files_mean_what_their_lines_add_up_to(save, entries, bits):
    diagonals = sum(i == j for i, j, _ in entries)
    lines = "".join(f"{i} {j} {w}\n" for i, j, w in entries)
    qubo = Qubo(file=save(f"p qubo 0 5 {diagonals} {len(entries) - diagonals}\n{lines}"))
    assert objective(qubo, bits) == sum(w * bits[i] * bits[j] for i, j, w in entries)

    lines = "".join(f"{i + 1} {j + 1} {w}\n" for i, j, w in entries)
    cut = objective(MaxCut(file=save(f"5 {len(entries)}\n{lines}")), 2 * np.array(bits) - 1)
    assert cut == sum(w for i, j, w in entries if bits[i] != bits[j])


scraps = st.sampled_from([*'019-.,; \n\tcpe#"²', "", "qubo", "1e999", "nan", "9" * 30])


@quickly
@given(
    st.booleans(), st.lists(st.tuples(st.integers(0, 70), st.integers(0, 3), scraps), max_size=4)
)
def test_a_mangled_file_gives_a_model_or_an_input_error(save, is_qubo, edits):
    text = QBSOLV if is_qubo else GSET
    for place, length, scrap in edits:
        place %= len(text) + 1
        text = text[:place] + scrap + text[place + length :]
    try:
        model = (Qubo if is_qubo else Ising)(file=save(text)).build("solve")
    except InputError:
        return
    assert np.isfinite(model.energy(model.initial(np.random.default_rng(0))))
