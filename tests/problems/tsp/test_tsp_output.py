"""What a route is saved and drawn as."""

import json
from math import inf

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import annealer
from annealer.report.figures import new_figure, render
from annealer_problems.tsp import Tsp

SQUARE = [[0, 0], [3, 4], [3, 0], [0, 4]]


def placed(order, **settings):
    problem = Tsp(move="two-opt", **settings).build("solve")
    return problem, problem.encode(order)


def exported(folder, order, **settings):
    problem, state = placed(order, **settings)
    problem.export(state, folder)
    return [(folder / name).read_text("utf-8").splitlines() for name in ("route.tour", "route.csv")]


def drawn(order, **settings):
    problem, state = placed(order, **settings)
    with new_figure(2, 2) as figure:
        problem.draw(state, axes := figure.subplots())
    return axes


def test_a_tour_keeps_the_ids_of_its_file(tmp_path, save):
    text = "NAME: box\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
    path = save(text + "1 0 0\n2 3 4\n5 3 0\n9 0 4", "a.tsp")
    tour, legs = exported(tmp_path, [2, 9, 1, 5], file=path)
    assert tour == [
        *("NAME : box.tour", "COMMENT : A tour of length 14", "TYPE : TOUR", "DIMENSION : 4"),
        *("TOUR_SECTION", "1", "5", "2", "9", "-1", "EOF"),
    ]
    assert legs == [
        "leg,from,to,distance,total",
        *("1,1,5,3,3", "2,5,2,4,7", "3,2,9,3,10", "4,9,1,4,14"),
    ]


@pytest.mark.parametrize(
    ("labels", "ids"), [("0123", "2314"), ("abcd", "2314"), ("4321", "3241")], ids=str
)
def test_other_labels_are_numbered_from_1(tmp_path, labels, ids):
    order = [labels[city] for city in (1, 2, 0, 3)]
    tour, legs = exported(tmp_path, order, points=SQUARE, labels=list(labels), last=labels[3])
    assert tour[5:-2] == list(ids)
    assert tour[1].startswith("COMMENT : An open path of length 11")
    assert legs[-1] == f"3,{labels[0]},{labels[3]},4,11"


def test_labels_stay_text_and_are_no_formulas(tmp_path):
    labels = ["=1+1", "007", '@a, "b"', "-東京"]
    _, legs = exported(tmp_path, labels, points=SQUARE, labels=labels)
    assert legs[1:3] == ["1,'=1+1,007,5,5", '2,007,"\'@a, ""b""",4,9']
    assert legs[4] == "4,'-東京,'=1+1,4,18"
    columns = annealer.files.Columns({"from": []}, required=[["from"]])
    assert annealer.files.read_table(tmp_path / "route.csv", columns).text("from") == labels


def test_a_leg_with_no_edge_is_infinite_and_red(tmp_path):
    matrix = [[0, 0.5, 1], [1, 0, inf], [2, 1, 0]]
    legs = exported(tmp_path, [0, 1, 2], matrix=matrix)[1]
    assert legs[1:] == ["1,0,1,0.5,0.5", "2,1,2,inf,inf", "3,2,0,2,inf"]
    route, *others = drawn([0, 1, 2], matrix=matrix).lines
    (gap,) = (line for line in others if line.get_color() == "C3")
    assert gap.get_xydata().tolist() == route.get_xydata()[1:3].tolist()


def test_the_picture_follows_the_route_and_shows_labels_as_text():
    labels = ["$a_{$", "<b>", "c", "d"]
    axes = drawn([labels[city] for city in (0, 2, 1, 3)], points=SQUARE, labels=labels)
    assert axes.lines[0].get_xydata().tolist() == [[0, 0], [3, 0], [3, 4], [0, 4], [0, 0]]
    assert {text.get_text(): list(text.xy) for text in axes.texts} == dict(
        zip(labels, SQUARE, strict=True)
    )
    assert render(axes.figure, "png").startswith(b"\x89PNG")
    assert len(drawn([0, 1, 2, 3], points=SQUARE, open=True).lines[0].get_xydata()) == 4


@pytest.mark.parametrize("longitudes", [[170, 179, -175], [350, 359, 5], [-170, -60, 50, 160]])
def test_no_leg_is_drawn_the_long_way_round_the_world(longitudes):
    points = [[10 * city, longitude] for city, longitude in enumerate(longitudes)]
    line = drawn(range(len(points)), points=points, geographic=True).lines[0]
    assert np.nanmax(np.abs(np.diff(line.get_xdata()))) < 111


def test_a_matrix_is_drawn_at_its_display_data_or_else_to_scale(save):
    text = "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
    path = save(text + "EDGE_WEIGHT_SECTION\n1\nDISPLAY_DATA_SECTION\n1 5 6\n2 7 8", "a.tsp")
    assert drawn([1, 2], file=path).lines[0].get_xydata().tolist() == [[5, 6], [7, 8], [5, 6]]
    for cities in 10, 250:
        points = np.random.default_rng(0).random((cities, 2)) * [3, 1]
        places = drawn(range(cities), matrix=cdist(points, points)).lines[0].get_xydata()[:-1]
        assert np.corrcoef(pdist(places), pdist(points))[0, 1] > 0.99


def grid():
    graph = nx.grid_2d_graph(2, 3)
    nx.set_edge_attributes(graph, 2, "km")
    return {"graph": graph, "weight": "km", "first": (0, 1), "fixed": [((0, 0), (1, 0))]}


@pytest.mark.parametrize(
    "settings", [grid(), {"matrix": np.array([[0, 1, inf], [5, 0, 1], [1, 5, 0]])}]
)
def test_a_saved_result_gets_its_problem_back(tmp_path, settings):
    result = annealer.solve(Tsp(move="two-opt", **settings), seed=1, steps=2000)
    (path := tmp_path / "result.json").write_text(result.to_json())
    loaded = annealer.load(path)
    assert loaded.problem.decode(loaded.state) == result.solution


def test_the_example_is_solved_and_saved(cli, examples, tmp_path):
    answer = json.loads(cli("solve", examples / "tsp.yaml", "--json", "--out", "out").stdout)
    assert (answer["solution"][0], len(set(answer["solution"]))) == ("Lisbon", 50)
    last_leg = (tmp_path / "out" / "route.csv").read_text("utf-8").splitlines()[-1].split(",")
    assert (last_leg[2], float(last_leg[4])) == ("Lisbon", pytest.approx(answer["objective"]))
    assert {"route.tour", "solution.png"} < {path.name for path in (tmp_path / "out").iterdir()}
