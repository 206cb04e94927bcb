from math import inf

import pytest

from annealer.errors import InputError
from annealer.files import WrongLayout, read_matrix


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("0.25,0.75\n1,0", None),
        ("1/4, 3/4,\n\n1, 0,\n", None),
        ("25%\t75%\n100%\t0%", None),
        ("0,25;0,75\n1;0", None),
        ("0,25 0,75\n1,0 0", None),
        ("Weather\n0.25 0.75\n1 0", None),
        ("a,b\n0.25,0.75\n1,0", ["a", "b"]),
        ("a,0.25,0.75\nb,1,0", ["a", "b"]),
        (",a,b\na,0.25,0.75\nb,1,0", ["a", "b"]),
        ("a b\na 0.25 0.75\nb 1 0", ["a", "b"]),
        ("Weather, daily\n\nfrom,B,A\na,0.75,0.25\nb,0,1", ["a", "b"]),
        ("from,a,b,note\na,0.25,0.75,wet\nb,1,0,", ["a", "b"]),
        ("b,a,from\n0.75,0.25,a\n0,1,b", ["a", "b"]),
        (",,a,b\n,a,0.25,0.75\n,b,1,0", ["a", "b"]),
        (",7,9\n7,0.25,0.75\n9,1,0", ["7", "9"]),
        ("0,1\n0.25,0.75\n1,0", ["0", "1"]),
        ("1,0.25,0.75\n2,1,0", ["1", "2"]),
    ],
)
def test_layouts(save, content, labels):
    matrix = read_matrix(save(content))
    assert (matrix.labels, matrix.values.tolist()) == (labels, [[0.25, 0.75], [1, 0]])


def test_labels_that_look_the_same_are_matched(save):
    matrix = read_matrix(save(",Le\xa0Mans,Zu\u0308rich\nZürich,1,2\nLe Mans,3,4"))
    assert (matrix.labels, matrix.values.tolist()) == (["Zürich", "Le Mans"], [[2, 1], [4, 3]])


@pytest.mark.parametrize("rows", ["a,0\nb,1,0\nc,2,3,0", "a\nb,1\nc,2,3"])
def test_labelled_rows_may_end_at_the_diagonal(save, rows):
    matrix = read_matrix(save(f"km,a,b,c\n{rows}"), empty=0)
    assert matrix.values.tolist() == [[0, 0, 0], [1, 0, 0], [2, 3, 0]]


@pytest.mark.parametrize(("rows", "message"), [(9, "is 9 by 2"), (500, "has 500 rows")])
def test_a_long_table_has_the_wrong_layout(save, rows, message):
    with pytest.raises(WrongLayout, match=message):
        read_matrix(save("a,1,2\n" * rows))


def test_one_entry(save):
    assert read_matrix(save("1")).values.tolist() == [[1]]
    assert read_matrix(save(",a\na,1")).labels == ["a"]


def test_missing_entries(save):
    matrix = read_matrix(save("-,1,\n\n2,,inf\n3,4,"), empty=inf, allow_inf=True)
    assert matrix.values.tolist() == [[inf, 1, inf], [2, inf, inf], [3, 4, inf]]
    assert matrix.lines.tolist() == [1, 3, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2,3\n4,5,6", ":2: the matrix is 2 by 3.* truncated"),
        (",a,b,c\na,1,2,3\nb,4,5,6", ":3: the matrix is 2 by 3.* truncated"),
        ("1,2,3\n4,5\n7,8,9", ":2: expected 3 entries in this row, but found 2"),
        ("1,2\n3,", ":2: in column 2, an empty cell"),
        ("1,inf\n3,4", ":1: in column 2, 'inf' is not a finite"),
        ("1,2\n3,1/0", ":2: in column 2, '1/0' is not a number"),
        ("a,1,2\nb,3,nan", ":2: in column 3, 'nan'"),
        ("a,1,2\na,3,4", ":2: the label 'a' is used twice"),
        (",a,b\na,1,2\nc,3,4", ":3: the row 'c' has no column"),
        ("a,b,c\n1,2\n3,4", ":1: the header has 3 cells"),
        (",5,7\n5,,3\n7,3,", ":1: .* could be labels or entries"),
    ],
)
def test_faults_name_their_cause_and_line(save, content, message):
    with pytest.raises(InputError, match=message):
        read_matrix(save(content))
