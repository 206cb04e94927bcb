import pytest

from annealer.errors import InputError
from annealer.files import read_edges


def pairs(edges):
    ends = zip(edges.sources, edges.targets, strict=True)
    return [(edges.labels[source], edges.labels[target]) for source, target in ends]


@pytest.mark.parametrize(
    "content",
    [
        "30 4 0.5\n4 100 -2",
        "# a, b\r\n30\t4\t0.5\r\n\r\n% c\r\n4\t100\t-2\r\n",
        "30 4\t0.5\n4 100\t-2",
        "30 4 0,5\n4 100 -2,0",
        "30;4;0,5\n;;\n4;100;-2",
        '"30", "4", 1/2\n"4", "100", -2',
        "i j J\n30 4 0.5\n4 100 -2",
        "caller,callee,minutes\n30,4,0.5\n4,100,-2",
        "Calls in May 2024\n30,4,0.5\n4,100,-2",
        "Calls\n\nWeight,Target,note,Source\n0.5,4,x,30\n-2,100,,4",
    ],
)
def test_files_as_people_save_them(save, content):
    edges = read_edges(save(content))
    assert edges.labels == ["4", "30", "100"]
    assert pairs(edges) == [("30", "4"), ("4", "100")]
    assert edges.weights.tolist() == [0.5, -2]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("007 7\n7 1", [("007", "7"), ("7", "1")]),
        ("+1 1\n1 1", [("+1", "1"), ("1", "1")]),
        ("9007199254740993 -1", [("9007199254740993", "-1")]),
        ("u v\nv w", [("u", "v"), ("v", "w")]),
        ("start end\nend 1", [("start", "end"), ("end", "1")]),
        ("a b\nb c\nu v", [("a", "b"), ("b", "c"), ("u", "v")]),
        ("root 1\n1 2", [("root", "1"), ("1", "2")]),
        ("from,to,year\nNew York,東京,1999", [("New York", "東京")]),
        ("New York\tSan José\nSan José\tRome", [("New York", "San José"), ("San José", "Rome")]),
        ('"#a",b\nb,#a', [("#a", "b"), ("b", "#a")]),
    ],
)
def test_labels_are_the_users_own(save, content, expected):
    edges = read_edges(save(content))
    assert (pairs(edges), edges.weights) == (expected, None)


@pytest.mark.parametrize("node", ["1", "a"])
def test_line_numbers(save, node):
    assert read_edges(save(f"# top\nfrom to\n{node} 2\n\n#\n2 3\n")).lines.tolist() == [3, 6]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing\n", "the file has no data"),
        ("from,to\n", ":1: there are no edges"),
        ("source,weight\na,1", ":1: the header needs both"),
        ("from,to,affinity\na,b,1", ":1: the column 'affinity' could hold weights"),
        ("a b\nc d\n1 2\n2 3", ":1: the first rows could be titles or edges"),
        ("1 2 3 4\n", ":1: expected 2 or 3 cells"),
        ("1 2\n2 3\n4", ":3: expected 2 cells, but found 1"),
        ("1,2\n2,3\n4,", ":3: an edge needs two nodes"),
        ("1 2\n2 3 1", ":2: expected 2 cells, but found 3"),
        ("a b 1\nb c", ":2: expected 3 cells, but found 2"),
        ("1 2 1\n#\n2 3 nan", ":3: in the weights, 'nan' is not a number"),
        ('a b,"c d\ne f,g h', ":1: .* quote"),
        ("b,#a\n#a,b", ":2: '#a' could be a node or start a comment"),
        ("#REF!,2\n2,3", ":1: '#REF!' could be a node"),
        ("%%MatrixMarket matrix\n2 2 1\n1 2 1", ":1: this is a Matrix Market file"),
    ],
)
def test_faults_name_their_cause_and_line(save, content, message):
    with pytest.raises(InputError, match=message):
        read_edges(save(content))


def test_two_spellings_of_an_accent_are_one_node(save):
    edges = read_edges(save("Zoe\u0308 Al\nBo Zo\u00eb\n"))
    assert pairs(edges) == [("Zoe\u0308", "Al"), ("Bo", "Zoe\u0308")]
