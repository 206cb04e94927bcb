import numpy as np
import pytest

from annealer.errors import InputError
from annealer.files import read_numbers, read_rows


def test_numbers_may_wrap_anywhere():
    assert read_numbers(["1 2", "", "\t3e1", "-4 0,5"], file="f").tolist() == [1, 2, 30, -4, 0.5]
    assert read_numbers("", file="f").shape == (0,)
    assert read_numbers("1 inf", file="f", allow_inf=True).tolist() == [1, np.inf]


def test_a_long_block_is_read_whole():
    assert read_numbers("1 22\n333\n" * 200_000, file="f").sum() == 356 * 200_000


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("1 2\n\n3 x", "f:12: 'x' is not a number"),
        ("1 2\nnan 4", "f:11: 'nan' is not a number"),
        ("1 1e999\n3 4", "f:10: '1e999' is not a finite"),
        ("1 2\n3 1,234", "f:11: '1,234' could be 1234 or 1.234"),
        ("1 2\n", "f:10: expected .* truncated"),
        ("1 2\n3 4\n\n5 6\n7 8", "f:13: expected .* extra"),
    ],
)
def test_faults_name_their_line(block, message):
    with pytest.raises(InputError, match=message):
        read_numbers(block, file="f", first_line=10, count=4)
    with pytest.raises(InputError, match=message):
        read_rows(block, 2, file="f", first_line=10, count=2)


def test_rows_keep_their_line_numbers():
    values, lines = read_rows("c top\n1 2\n\n c mid\n3 4\n", file="f", first_line=5, comments="c")
    assert (values.tolist(), lines.tolist()) == ([[1, 2], [3, 4]], [6, 9])
    assert read_rows("\n", 3, file="f").values.shape == (0, 3)


@pytest.mark.parametrize(("block", "line"), [("1 2 3\n4 5", 2), ("1 2\n3 4\n5 6", 1)])
def test_a_row_of_another_width(block, line):
    with pytest.raises(InputError, match=f"f:{line}: expected 3 numbers .* found 2"):
        read_rows(block, 3, file="f")
