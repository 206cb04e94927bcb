import os

import numpy as np
import pytest

from annealer.files import write_atomic, write_csv


def test_a_file_is_replaced_with_normal_permissions(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    mode = path.stat().st_mode
    write_atomic(path, "né")
    assert (path.read_bytes(), path.stat().st_mode) == ("né".encode(), mode)
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space.*out"):
        write_atomic(path, b"new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomic(path, b"data")
        assert reader.read() == b"data"


@pytest.mark.parametrize("text", ["=a", "@a", "+a", "-a", "#a", "%a", "a;", "a|", "a\t", "a\r"])
def test_one_odd_cell_among_many_is_guarded(tmp_path, text):
    write_csv(path := tmp_path / "out.csv", ["h"], [["plain"]] * 600 + [[text]])
    assert path.read_bytes().decode().split("\n")[601] in (f"'{text}", f'"{text}"')


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    path = tmp_path / "out.csv"
    write_csv(path, ["=h"], [["=1+1", "@a", "-a", " +1+1"], [-1, np.float64(-0.5), "-2"], ["a;=b"]])
    assert path.read_text() == "'=h\n'=1+1,'@a,'-a,' +1+1\n-1,-0.5,-2\n\"a;=b\"\n"
