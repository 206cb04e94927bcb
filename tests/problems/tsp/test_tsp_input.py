"""CSV files, arrays and graphs."""

import math
from math import inf

import networkx as nx
import numpy as np
import pytest
from networkx.algorithms.approximation import traveling_salesman_problem
from numpy.testing import assert_allclose

import annealer
from annealer import InputError
from annealer_problems.tsp import Tsp, networkx_method

TRIANGLE = [[0, 0.75, 1.25], [0.75, 0, 1], [1.25, 1, 0]]
ABC = ["a", "b", "c"]


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("name,x,y\na,0,0\nb,0.75,0\nc,0.75,1", ABC),
        ("x,y\n0,0\n0.75,0\n0.75,1", [1, 2, 3]),
        ("name,x,y\n,0,0\n,0.75,0\n,0.75,1", [1, 2, 3]),
        ("x,y,z\n0,0,0\n0.75,0,0\n0.75,1,0", [1, 2, 3]),
        ("name,x,y,z\na,5,0,0\nb,5,0.75,0\nc,5,0.75,1", ABC),
        ("id,x,y\n0,0,0\n007,0.75,0\n7,0.75,1", ["0", "007", "7"]),
        ("\ufeffStops\r\n\r\nID;Y;City;X (km)\r\n1;0;a;0\r\n2;0;b;0,75\r\n3;1;c;0,75", ABC),
        ("Stadt\tx\ty\n東京\t0\t0\nΑθήνα\t0.75\t0\nNO\t0.75\t1", ["東京", "Αθήνα", "NO"]),
        (",x,y\n0,0,0\n1,0.75,0\n2,0.75,1", ["0", "1", "2"]),
        ("country,x,y\nFR,0,0\nFR,0.75,0\nDE,0.75,1", [1, 2, 3]),
        ("demand,x,y\n8,0,0\n5,0.75,0\n9,0.75,1", [1, 2, 3]),
        ("0,0.75,1.25\n0.75,0,1\n1.25,1,0", [1, 2, 3]),
        ("km,c,a,b\na,1.25,-,0.75\nb,1,0.75,-\nc,-,1.25,1", ABC),
        (",a,b,c\na,0,0.75,1.25\nb,,0,1\nc,,,0", ABC),
        (",a,b,c\na,,,\nb,0.75,,\nc,1.25,1,", ABC),
        (",a,b,c\na,0\nb,0.75,0\nc,1.25,1,0", ABC),
        ("city,X,Y,Z\nX,0,0.75,1.25\nY,0.75,0,1\nZ,1.25,1,0", ["X", "Y", "Z"]),
    ],
)
def test_csv_files(read, save, content, labels):
    assert read(file=save(content)) == (labels, TRIANGLE)


def test_a_large_matrix_with_cities_called_x_and_y(read, save):
    names, table = ["X", "Y", *(f"c{city}" for city in range(118))], 1 - np.eye(120, dtype=int)
    rows = [",".join(map(str, row)) for row in [names, *table.tolist()]]
    assert read(file=save("\n".join(rows))) == (names, table.tolist())


def test_missing_edges_of_a_matrix_go_one_way(read, save):
    one_way = [[0, 1, 2], [inf, 0, 3], [inf, inf, 0]]
    assert read(file=save(",a,b,c\na,0,1,2\nb,inf,0,3\nc,inf,inf,0"))[1] == one_way
    assert read(file=save(",a,b,c\na,,1,\nb,,,2\nc,3,4,"))[1] == [
        [0, 1, inf],
        [inf, 0, 2],
        [3, 4, 0],
    ]
    assert read(matrix=[[0, 1, 2], [None, 0, 3], [inf, None, 0]])[1] == one_way


def test_only_a_number_that_swamps_the_others_stands_for_no_edge(read):
    assert read(matrix=[[0, 2], [1e18, 0]])[1] == [[0, 2], [inf, 0]]
    for matrix in [[0, 1e17], [1e18, 0]], [[0, 1e18], [1e18, 0]], [[0, 1e-12], [1, 0]]:
        assert read(matrix=matrix)[1] == matrix


def test_latitude_and_longitude_give_great_circles_in_km(read, save):
    degrees = [[0, 179.5], [0, -179.5], [90, 0], [60, 0.5]]
    arcs = [[0, 1, 90], [1, 0, 90], [90, 90, 0]]
    text = "Longitude,Latitude\n" + "\n".join(f"{lon},{lat}" for lat, lon in degrees)
    for settings in {"file": save(text)}, {"points": degrees, "geographic": True}:
        table = np.array(read(**settings)[1]) / math.radians(6371.0088)
        assert_allclose(table[:3, :3], arcs)
        assert table[1, 3] == pytest.approx(120)  # over the pole


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,x,y\na,0,0\nb,1,", ":3: in column 'y', an empty cell"),
        ("name,x,y\na,0,0\nb,nan,1", ":3: in column 'x', 'nan'"),
        ("name,x,y\na,0,0\n,1,1", ":3: this city has no name"),
        ("name,x,y\na,0,0\nb,0,1\na,1,1", ":4: 'a' is also the name on line 2"),
        ("name,lat,lon\na,0,0\nb,139.7,35.7", ":3: the latitude 139.7 is not within 90"),
        ("name,x,y", ":1: there are no rows"),
        ("Ort,Breite,Länge\n" + "a,1,2\n" * 9, ":1: expected a header .*'lat'.* 9 by 2"),
        ("1.5,2.5\n" * 500, ":1: expected a header .* 500 rows of at most 2 cells"),
        (",a,b,c\na,0,1,2\nb,1,0,3", ":3: the matrix is 2 by 3.* truncated[?]$"),
        (",a,b,c\na,0\nb,1,0", ":1: the header has 4 cells, but there are 2 rows"),
        (",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3", ":4: expected 3 entries in this row, but found 2.$"),
        (",a,b\na,0,far\nb,1,0", ":2: in column 3, 'far' is not a number.$"),
    ],
    ids=lambda text: text[:20],
)
def test_faults_in_a_file_name_their_cause_and_line(read, save, content, message):
    with pytest.raises(InputError, match=f"cities.csv{message}"):
        read(file=save(content))


def test_arrays_stay_floats_and_are_left_as_they_were(read):
    assert read(points=np.float32([[0, 0], [0.75, 0], [0.75, 1]])) == ([0, 1, 2], TRIANGLE)
    assert read(points=np.uint8([[3, 0], [0, 4]]))[1] == [[0, 5], [5, 0]]
    matrix = np.array([[9, 0.5], [inf, 9]])
    assert read(matrix=matrix.T, labels=np.array(["a", "b"])) == (["a", "b"], [[0, inf], [0.5, 0]])
    assert matrix.tolist() == [[9, 0.5], [inf, 9]]


def test_a_frame_keeps_its_labels(read):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([[3, 0], [0, 4]], index=["b", "a"], columns=["a", "b"])
    assert read(matrix=frame) == (["a", "b"], [[0, 4], [3, 0]])
    assert read(points=frame) == (["b", "a"], [[0, 5], [5, 0]])


POINTS = {"points": [[0, 0], [0, 1], [1, 1], [1, 0]], "labels": ["Oslo", "Le Mans", "7", (1, 2)]}


@pytest.mark.parametrize(
    ("given", "label"), [("Le\xa0Mans", "Le Mans"), (7, "7"), ([1, 2], (1, 2)), ("Oslo", "Oslo")]
)
def test_a_city_is_found_as_a_run_file_would_write_it(given, label):
    assert annealer.solve(Tsp(**POINTS, first=given, move="two-opt"), steps=0).solution[0] == label


def test_the_exact_label_comes_before_one_that_looks_the_same():
    for first in 1, "1":
        problem = Tsp(points=np.eye(3), labels=[1, "1", 2], first=first, move="two-opt")
        assert annealer.solve(problem, steps=0).solution[0] == first


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "needs one of `file`"),
        (POINTS | {"matrix": [[0]]}, "not points and matrix"),
        ({"points": [[0, 1, 2, 3]]}, "points should have a row of 2 or 3"),
        ({"points": np.empty((0, 2))}, "points should have a row"),
        ({"points": [[0, 0], [1, math.nan]]}, r"points has NaN at \[1, 1\]"),
        ({"points": [[0, 0], [1, inf]]}, "points: a coordinate is infinite"),
        ({"points": [[91, 0]], "geographic": True}, "points: in row 0, the latitude 91"),
        ({"matrix": [[0, 1]]}, "matrix should be square"),
        ({"matrix": [[0, -inf], [1, 0]]}, "matrix: a distance is -inf"),
        ({"matrix": [[0]], "geographic": True}, "geographic is only for `points`"),
        ({"matrix": np.eye(2), "labels": ["a"]}, "labels has 1 labels for 2 cities"),
        ({"matrix": np.eye(2), "labels": ["a", "a"]}, "labels has 'a' 2 times"),
        ({"graph": [[0, 1]]}, "graph should be a networkx graph"),
        ({"graph": nx.Graph()}, "graph has no nodes"),
        (POINTS | {"first": "Rome"}, "first: there is no city 'Rome'. The first is"),
        (POINTS | {"last": "Olso"}, "last: there is no city 'Olso'. Did you mean 'Oslo'"),
        (POINTS | {"first": "Oslo", "last": "Oslo"}, "last is also the first city"),
        (POINTS | {"last": "Oslo", "open": False}, "last needs `open: true`"),
        (POINTS | {"fixed": [["Oslo", "Rome"]]}, "fixed: there is no city 'Rome'"),
        (POINTS | {"move": "large-step"}, "move should be two-opt here"),
    ],
)
def test_faults_in_the_settings_name_their_key(read, settings, message):
    with pytest.raises(InputError, match=message):
        read(**settings)


def test_a_fault_in_a_run_file_gets_its_line(cli, tmp_path, examples):
    text = f"problem:\n  type: tsp\n  file: {examples / 'europe.csv'}\n  first: Lisboa\n"
    (tmp_path / "run.yaml").write_text(text)
    message = "run.yaml:4: problem.first: there is no city 'Lisboa'. Did you mean 'Lisbon'?\n"
    assert cli("solve", "run.yaml", code=2).stderr == message


def graph_of(kind, edges, weight="weight"):
    graph = kind()
    graph.add_weighted_edges_from(edges, weight)
    return graph


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        (nx.Graph, [[0, 3, inf], [3, 0, 0.5], [inf, 0.5, 0]]),
        (nx.MultiGraph, [[0, 2, inf], [2, 0, 0.5], [inf, 0.5, 0]]),
        (nx.DiGraph, [[0, 2, inf], [3, 0, 0.5], [inf, inf, 0]]),
    ],
)
def test_a_graph_has_its_own_edges_and_no_others(read, kind, table):
    edges = [("a", "b", 2), ("b", "a", 3), ("b", "c", 0.5), ("c", "c", None)]
    assert read(graph=graph_of(kind, edges, "distance"), weight="distance") == (ABC, table)


@pytest.mark.parametrize("attributes", [{"distance": 2}, {"weight": "2"}, {"weight": math.nan}])
def test_a_missing_weight_is_never_a_silent_1(read, attributes):
    graph = nx.Graph([("a", "b", {"weight": 1}), ("b", "c", attributes)])
    with pytest.raises(InputError, match="from 'b' to 'c' has no number as its 'weight'"):
        read(graph=graph)


def test_a_graph_too_large_for_its_matrix_is_refused(read, monkeypatch):
    monkeypatch.setattr(annealer.files.memory, "total_memory", lambda: 2**30)
    with pytest.raises(InputError, match="graph: a matrix of 20,000 cities needs"):
        read(graph=nx.empty_graph(20_000))


@pytest.mark.parametrize("cycle", [True, False])
def test_networkx_takes_the_method_and_may_revisit_nodes(cycle):
    edges = [("a", "b", 1), ("b", "c", 2), ("c", "d", 1), ("d", "a", 2), ("a", "c", 9)]
    graph = graph_of(nx.Graph, [*edges, ("c", "far", 20)], "km")
    walk = traveling_salesman_problem(graph, "km", cycle=cycle, method=networkx_method, seed=1)
    assert set(walk) == set(graph)
    assert (walk[0] == walk[-1]) == cycle
    assert nx.is_path(graph, walk)
    assert not cycle or nx.path_weight(graph, walk, "km") == 46


def test_the_method_keeps_to_a_source_and_to_directions():
    ring = graph_of(nx.DiGraph, [(a, (a + 1) % 4, 1) for a in range(4)])
    assert networkx_method(ring, source=2, seed=1) == [2, 3, 0, 1, 2]
    ring.remove_edge(0, 1)
    with pytest.raises(nx.NetworkXError, match="from 0 to 1"):
        networkx_method(ring, seed=1)
