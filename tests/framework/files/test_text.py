import gzip
import subprocess
import sys

import pytest

from annealer.errors import InputError
from annealer.files import read_text, require_memory, suffix, text


@pytest.mark.parametrize("content", ["a\né\n", "\ufeffa\né\n", "a\r\né\r\n", "a\ré\r"])
def test_marks_and_line_ends_are_removed(save, content):
    assert read_text(save(content)) == "a\né\n"
    assert read_text(save(gzip.compress(content.encode()), "data.GZ")) == "a\né\n"


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1)])
def test_another_encoding_is_named_and_then_read(save, encoding, line):
    path = save("a\r\nZürich".encode(encoding))
    with pytest.raises(InputError, match="`encoding` key") as caught:
        read_text(path)
    assert caught.value.file == path
    assert caught.value.line == line
    assert read_text(path, encoding) == "a\nZürich"


def test_utf16_that_is_valid_utf8_is_refused(save):
    with pytest.raises(InputError, match="NUL.*utf-16"):
        read_text(save("x,y".encode("utf-16-le")))


@pytest.mark.parametrize("encoding", ["klingon", "hex", "a\0"])
def test_unknown_encoding(save, encoding):
    with pytest.raises(InputError, match="not a known text encoding"):
        read_text(save("a"), encoding)


def test_files_that_cannot_be_read(save, tmp_path):
    for path, cause in [
        (tmp_path / "missing", "no such file"),
        (tmp_path, "folder"),
        (tmp_path / ("n" * 5000), "cannot be read"),
        (save(gzip.compress(b"1 2\n" * 99)[:-9], "cut.gz"), "truncated"),
        (save("plain", "plain.gz"), "not gzip"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_text(path)


def test_the_size_limit_holds_after_gunzip(save, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 100)
    assert len(read_text(save("a" * 100))) == 100
    for path in save("a" * 101), save(gzip.compress(b"a" * 101), "data.gz"):
        with pytest.raises(InputError, match="limit"):
            read_text(path)


def test_suffix():
    assert [suffix(name) for name in ("a.b/C.TSP.GZ", "a.csv", "G1.gz")] == [".tsp", ".csv", ""]


@pytest.mark.parametrize("nbytes", [2**60, 10**400])
def test_more_than_the_memory_is_refused(nbytes):
    require_memory(1000, "a small matrix")
    with pytest.raises(InputError, match="a large matrix needs .* GiB"):
        require_memory(nbytes, "a large matrix")


def test_importing_loads_nothing_heavy():
    code = "import sys, annealer.files; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "scipy", "pydantic", "matplotlib"}.intersection(modules)
