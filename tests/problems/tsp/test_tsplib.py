"""TSPLIB files: the public ones, every distance type and layout, and damaged ones."""

import csv
import gzip
from contextlib import suppress
from math import inf, isfinite

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annealer import InputError
from annealer_problems.tsp import Tsp


def length(file, tour, **settings):
    problem = Tsp(file=file, **settings).build("sample")
    return problem.energy(problem.encode(tour))


def test_each_optimal_tour_measures_its_published_length(data):
    with (data / "tsplib" / "best_known.csv").open() as stream:
        published = {row["name"]: float(row["value"]) for row in csv.DictReader(stream)}
    found = {}
    for path in (data / "tsplib").glob("*.opt.tour"):
        name, words = path.name.split(".")[0], path.read_text().split("TOUR_SECTION")[1].split()
        tour = [int(word) for word in words if word.isdigit()]
        found[name] = length(path.with_name(f"{name}.tsp"), tour)
    assert len(found) > 25
    assert found == {name: published[name] for name in found}


@pytest.mark.parametrize(
    ("name", "cities", "published"),
    [("pcb442", 442, 221440), ("gr666", 666, 423710), ("att532", 532, 309636)],
)
def test_the_control_lengths_of_the_format(data, name, cities, published):
    assert length(data / "tsplib" / f"{name}.tsp", range(1, cities + 1)) == published


def test_every_public_file_is_read(data):
    paths = [*data.glob("tsplib/*.tsp"), *data.glob("atsp/*.atsp")]
    assert len(paths) > 80
    for path in paths:
        route = Tsp(file=path).build("sample").route
        cities = int("".join(filter(str.isdigit, path.stem))) + path.stem.startswith("ftv")
        assert route.size == (100 if path.stem == "kro124p" else cities)
        assert route.instance.directed == (path.suffix == ".atsp")
        assert route.fixed.tolist() == ([[0, 213]] if path.stem == "linhp318" else [])


def coordinates(rule, *points):
    rows = "".join(f"{id} {point}\n" for id, point in enumerate(points, 1))
    return f"DIMENSION: {len(points)}\nEDGE_WEIGHT_TYPE: {rule}\nNODE_COORD_SECTION\n{rows}"


def explicit(layout, numbers, cities=4):
    header = f"DIMENSION: {cities}\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
    return f"{header}EDGE_WEIGHT_SECTION\n{numbers}\n"


@pytest.mark.parametrize(
    ("rule", "start", "end", "distance"),
    [
        ("EUC_2D", "0 0", "1.5 2", 3),  # 2.5 goes up, not to the even number
        ("EUC_2D", "0 0", "1 1", 1),
        ("EUC_3D", "1 1 1", "3 4 7", 7),
        ("CEIL_2D", "0 0", "1 1", 2),
        ("CEIL_2D", "0 0", "3 4", 5),
        ("MAN_2D", "0 0", "1.3 -2.3", 4),
        ("MAN_3D", "0 0 0", "1.3 -2.3 0.8", 4),
        ("MAX_2D", "0 0", "1.3 -2.5", 3),
        ("MAX_3D", "0 0 0", "1.3 -2.5 4.4", 4),
        ("ATT", "0 0", "10 0", 4),
        ("ATT", "0 0", "30 10", 10),
        ("GEO", "0 0", "0 1.30", 167),  # 1.5 degrees of 111.32 km, plus 1, rounded down
        ("GEO", "-0.30 5", "0.54 5", 156),  # 84 minutes
        ("XRAY1", "350 0 0", "5 2 3", 1500),  # the first motor turns through 0
        ("XRAY2", "350 0 0", "5 2 3", 1200),
        ("XRAY2", "0 0 0", "1 3 1", 200),
        ("XRAY2", "0 0 0", "1 3 23", 2000),
    ],
)
def test_distance_types(read, save, rule, start, end, distance):
    path = save(coordinates(rule, start, end), "a.tsp")
    assert read(file=path) == ([1, 2], [[0, distance], [distance, 0]])


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "9999 12 13 14 12\n9999 23 24 13 23 9999\n34 14 24 34 9999"),
        ("UPPER_ROW", "12 13 14\n23 24\n34"),
        ("LOWER_ROW", "12\n13 23\n14 24 34"),
        ("UPPER_COL", "12\n13 23\n14 24 34"),
        ("LOWER_COL", "12 13 14\n23 24\n34"),
        ("UPPER_DIAG_ROW", "0 12 13 14 0 23 24 0 34 0"),
        ("LOWER_DIAG_ROW", "0 12 0 13 23 0 14 24 34 0"),
        ("UPPER_DIAG_COL", "0 12 0 13 23 0 14 24 34 0"),
        ("LOWER_DIAG_COL", "0 12 13 14 0 23 24 0 34 0"),
    ],
)
def test_matrix_layouts(read, save, layout, numbers):
    table = [[0, 12, 13, 14], [12, 0, 23, 24], [13, 23, 0, 34], [14, 24, 34, 0]]
    assert read(file=save(explicit(layout, numbers), "a.tsp")) == ([1, 2, 3, 4], table)


def test_a_full_matrix_goes_from_row_to_column_and_stays_float(read, save):
    path = save("TYPE: ATSP\n" + explicit("FULL_MATRIX", "1e8 0.25\n7 1e8", 2), "a.atsp")
    assert read(file=path)[1] == [[0, 0.25], [7, 0]]


TIDY = "NAME: three\nTYPE: TSP\n" + coordinates("EUC_2D", "0 0", "30 0", "30 40") + "EOF\n"
TRIANGLE = [[0, 30, 50], [30, 0, 40], [50, 40, 0]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (": ", " : "),
        (": ", ":"),
        (" ", "\t"),
        ("\n", "\r\n"),
        ("\n", "  \n\n "),
        ("NAME", "\ufeffNAME"),
        ("TSP", "TSP (M.~Hofmeister)"),
        ("EOF\n", ""),
        ("EOF\n", " EOF\n\n\n4 1 1"),
        ("TYPE: TSP", "COMMENT: a\nCOMMENT: EOF, 東京\nBEST_KNOWN: 120"),
        ("NODE_", "EDGE_WEIGHT_FORMAT: FUNCTION\nDISPLAY_DATA_TYPE: COORD_DISPLAY\nNODE_"),
        ("EDGE_WEIGHT_TYPE: EUC_2D", "edge_weight_type: euc_2d"),
        ("3 30 40", "0003 3.00000e+01 4.00000e+01"),
        ("3 30 40", "3 30,0 40,0"),
        ("1 0 0\n2 30 0", "2 30 0\n1 0 0"),
    ],
)
def test_the_quirks_of_real_files(read, save, old, new):
    assert read(file=save(TIDY.replace(old, new), "a.tsp")) == ([1, 2, 3], TRIANGLE)


def test_other_names_gzip_and_code_pages(read, save):
    assert read(file=save(TIDY, "a.txt"))[1] == TRIANGLE
    assert read(file=save(gzip.compress(TIDY.encode()), "A.TSP.gz"))[1] == TRIANGLE
    path = save(TIDY.replace("three", "Grötschel").encode("cp1252"), "a.tsp")
    with pytest.raises(InputError, match="a.tsp:1: .*`encoding`"):
        read(file=path)
    assert read(file=path, encoding="cp1252")[1] == TRIANGLE


@pytest.mark.parametrize(("last", "labels"), [("0", [0, 1, 2]), ("70", [1, 2, 70])])
def test_the_ids_are_the_labels(read, save, last, labels):
    assert read(file=save(TIDY.replace("3 30 40", f"{last} 30 40"), "a.tsp"))[0] == labels


@pytest.mark.parametrize(
    ("layout", "edges"), [("EDGE_LIST", "2 1\n2 3\n-1"), ("ADJ_LIST", "2 1 3 -1\n-1")]
)
def test_edge_data_leaves_the_other_edges_out(read, save, layout, edges):
    text = TIDY.replace("EOF", f"EDGE_DATA_FORMAT: {layout}\nEDGE_DATA_SECTION\n{edges}")
    assert read(file=save(text, "a.tsp"))[1] == [[0, 30, inf], [30, 0, 40], [inf, 40, 0]]


def test_fixed_edges_bind_the_route(save):
    square = coordinates("EUC_2D", "0 0", "3 0", "3 4", "0 4")
    path = save(square + "FIXED_EDGES_SECTION\n3 1\n-1\n", "a.tsp")
    assert length(path, [1, 3, 2, 4]) == 18
    with pytest.raises(InputError, match="fixed edges"):
        length(path, [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3 30 40\nEOF\n", "", ":7: expected 3 lines of numbers, but found 2. .*truncated"),
        (" 40\nEOF\n", "", ":8: expected 3 numbers on this line, but found 2"),
        ("DIMENSION: 3", "DIMENSION: 2", ":8: expected 2 lines .* extra ones start here"),
        ("DIMENSION: 3", "DIMENSION: 999999999", ":8: expected 999999999 lines"),
        ("DIMENSION: 3", "DIMENSION: 0", ":3: DIMENSION should be a number"),
        ("DIMENSION: 3", "DIMENSION: " + "9" * 5000, ":3: DIMENSION should be a number"),
        ("DIMENSION: 3\n", "", "there is no DIMENSION"),
        ("TYPE: TSP", "DIMENSION: 3", ":3: DIMENSION was already given on line 2"),
        ("NODE_COORD_SECTION\n", "", "there is no NODE_COORD_SECTION"),
        ("EUC_2D", "EUC_4D", ":4: EDGE_WEIGHT_TYPE is 'EUC_4D'.*EUC_2D, .*GEO, .*EXPLICIT"),
        ("TYPE: TSP", "TYPE: CVRP\nDEMAND_SECTION\n1 0", ":2: TYPE is 'CVRP'.*TSP, ATSP"),
        ("30 40", "30 nan", ":8: 'nan' is not a number"),
        ("30 40", "30 4O", ":8: '4O' is not a number"),
        ("30 40", "30 1e200", "over the limit"),
        ("3 30", "2 30", ":8: the id 2 is used twice"),
        ("3 30", "2.5 30", ":8: 2.5 is not an id"),
        ("EOF", "FIXED_EDGES :\n1 2\n-1", ":9: 'FIXED_EDGES' is neither .*FIXED_EDGES_SECTION"),
        ("EOF", "FIXED_EDGES_SECTION\n1 2", ":9: .* end with -1. Is the file truncated"),
        ("EOF", "FIXED_EDGES_SECTION\n1 4\n-1", ":9: .* names the city 4"),
        ("EOF", "FIXED_EDGES_SECTION\n1 2 3\n-1", ":9: .* pairs"),
        ("EOF", "FIXED_EDGES_SECTION\n2 2\n-1", "joins 2 to itself"),
        (TIDY, explicit("UPPER_ROW", "1 2 3\n4 5"), ":6: expected 6 numbers, .* 5. .*truncated"),
        (TIDY, explicit("UPPER_ROW", "1 2 3\n4 5 6\n7"), ":7: expected 6 numbers, but found 7"),
        (TIDY, explicit("UPPER", "1"), ":3: EDGE_WEIGHT_FORMAT is 'UPPER'.*UPPER_ROW"),
        (TIDY, explicit("UPPER_ROW", "1", 10**7), "a matrix of 10,000,000 cities needs"),
    ],
    ids=lambda text: text[:20],
)
def test_faults_name_their_cause_and_line(read, save, old, new, message):
    with pytest.raises(InputError, match=message) as caught:
        read(file=(path := save(TIDY.replace(old, new), "a.tsp")))
    assert caught.value.file == path


SAMPLES = [
    TIDY.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1\nEOF"),
    TIDY.replace("EOF", "EDGE_DATA_FORMAT: ADJ_LIST\nEDGE_DATA_SECTION\n2 1 3 -1\n-1"),
    explicit("LOWER_DIAG_ROW", "0\n1 0\n2 3 0", 3) + "DISPLAY_DATA_SECTION\n1 0 0\n2 1 1\n3 0 1\n",
    "TYPE: ATSP\n" + explicit("FULL_MATRIX", "0 1\n2 0", 2) + "FIXED_EDGES_SECTION\n2 1\n-1",
]
WORDS = sorted({word for sample in SAMPLES for word in sample.replace("\n", " ").split()})
ODD_WORDS = ["", "\n", ":", "nan", "inf", "-inf", "1e308", "-0.5", "9" * 30, "²", "GEO", "1,5"]
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_is_read_or_refused_and_never_crashes(save):
    rng, outcomes = np.random.default_rng(0), 0
    for trial in range(1200):
        words = SAMPLES[trial % len(SAMPLES)].replace("\n", " \n ").split(" ")
        for at in rng.integers(len(words), size=rng.integers(1, 4)):
            words[at] = rng.choice(ODD_WORDS if rng.random() < 0.7 else WORDS)
        text = " ".join(words)
        path = save(text[: rng.integers(3 * len(text))], "a.tsp")
        with suppress(InputError):
            problem = Tsp(file=path).build("sample")
            assert isfinite(problem.energy(problem.initial(rng)))
            outcomes += 1
    assert 30 < outcomes < 600


@quick
@given(st.data())
def test_a_matrix_survives_any_wrapping_but_no_loss_of_an_entry(read, save, data):
    cities = data.draw(st.integers(2, 4))
    entries = st.lists(st.floats(-1e9, 1e9), min_size=cities**2, max_size=cities**2)
    matrix = np.reshape(data.draw(entries), (cities, cities)) * (1 - np.eye(cities))
    gaps = st.sampled_from([" ", "\t", "\n", " \r\n  ", "\n\n"])
    words = [f"{entry!r}{data.draw(gaps)}" for entry in matrix.ravel().tolist()]
    path = save(explicit("FULL_MATRIX", "".join(words), cities), "a.tsp")
    assert read(file=path)[1] == matrix.tolist()
    with pytest.raises(InputError, match="truncated"):
        read(file=save(explicit("FULL_MATRIX", "".join(words[1:]), cities), "a.tsp"))
