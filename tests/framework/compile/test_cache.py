import os
import subprocess
import sys
import types
from typing import ClassVar, NamedTuple

import numba
import numpy as np
import pytest
from numba.extending import register_jitable

import annealer
from annealer import compiled, kernel
from annealer.compile import cache, native
from annealer.compile.kernel import view

PLUGIN = """
import numpy as np, annealer, helpers

class Stairs(annealer.Problem):
    preflight = False
    def initial(self, rng): return np.zeros(1)
    def energy(self, state): return state[0]
    @annealer.kernel
    def propose(self, state, rng, scale): return helpers.fall(), helpers.fall()
    @annealer.kernel
    def commit(self, state, fall): state[0] += fall
"""


def test_a_new_process_loads_the_loop_unless_a_helper_or_constant_changed(cli, tmp_path):
    (tmp_path / "stairs.py").write_text(PLUGIN)

    def solve(constant, expression):
        (tmp_path / "helpers.py").write_text(f"K = {constant}\ndef fall(): return {expression}")
        done = cli(
            *("solve", "stairs", "--plugin=stairs.py", "--set=stop.steps=10"),
            *("--set=schedule={start: 1, end: 1}",),
            NUMBA_CACHE_DIR=str(tmp_path / "cache"),
        )
        return float(done.stdout.split()[1]), "Compiling" in done.stderr

    assert solve(1.0, "-K*1") == (-10, True)
    assert solve(1.0, "-K*1") == (-10, False)
    assert solve(2.0, "-K*1") == (-20, True)
    assert solve(2.0, "-K*3") == (-60, True)


WEIGHT = 1.0
TABLE = np.ones(2)


@pytest.mark.parametrize("mark", [lambda f: f, kernel, numba.njit, register_jitable])
def test_an_edit_within_a_process_is_noticed(mark, monkeypatch):
    settings = types.ModuleType("settings")
    settings.SHIFT = 0.0

    @mark
    def helper(x):
        return WEIGHT * TABLE[0] * x

    @kernel
    def outer(x):
        return helper(x) + settings.SHIFT

    monkeypatch.setitem(globals(), "TABLE", np.ones(2))
    assert compiled(outer)(1.0) == 1
    monkeypatch.setitem(globals(), "WEIGHT", 2.0)
    assert compiled(outer)(1.0) == 2
    TABLE[0] = 3.0
    assert compiled(outer)(1.0) == 6
    settings.SHIFT = 10.0
    assert compiled(outer)(1.0) == 16


def test_an_edit_to_a_method_or_a_closure_is_noticed(monkeypatch):
    shift = 0.0

    class Edited(annealer.Problem):
        @kernel
        def energy(self, x):
            return WEIGHT * x + shift

    assert view(Edited()).energy(1.0) == 1
    monkeypatch.setitem(globals(), "WEIGHT", 2.0)
    assert view(Edited()).energy(1.0) == 2
    shift = 10.0
    assert view(Edited()).energy(1.0) == 12
    Edited.energy = kernel(lambda self, x: -x)
    assert view(Edited()).energy(1.0) == -1


def test_a_global_that_only_shares_an_attributes_name_is_ignored(monkeypatch):
    first = compiled(function := kernel(lambda array: array.size))
    monkeypatch.setitem(globals(), "size", 3)
    assert compiled(function) is first


def test_an_edit_to_an_overload_is_noticed(tmp_path):
    script = (
        "import annealer, numba.extending\n"
        "def stub(): ...\n"
        "numba.extending.overload(stub)(lambda: lambda: {})\n"
        "print(annealer.compiled(lambda: stub())())"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for value in (b"1", b"2"):
        command = [sys.executable, "-c", script.format(value.decode())]
        assert subprocess.check_output(command, env=environment).strip() == value


@pytest.fixture
def fresh_process(tmp_path, monkeypatch):
    """A cache of its own, and a function that forgets all that is not on disk."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(native, "_dispatchers", {})
    return native._dispatchers.clear


@kernel
def triple(x):
    return 3 * x


def test_a_damaged_entry_is_compiled_again(fresh_process):
    compiled(triple)(1)
    [entry] = cache.directory().iterdir()
    whole = entry.read_bytes()
    middle = len(whole) // 2
    for stored in (whole, b"", whole[:middle], whole[:middle] + b"\0\1\2" + whole[middle + 3 :]):
        entry.write_bytes(stored)
        fresh_process()
        assert compiled(triple)(5) == 15
        assert bool(compiled(triple).stats.cache_hits) == (stored == whole)


def test_a_cache_that_cannot_be_written_is_done_without(fresh_process):
    cache.directory().write_text("a file in the folder's place")
    assert compiled(triple)(5) == 15


def test_named_tuples_are_told_apart_by_their_fields(fresh_process):
    @kernel
    def first(pair):
        return pair.a

    for fields, expected in [("ab", 1), ("ba", 2)]:
        fresh_process()
        assert compiled(first)(NamedTuple("Pair", [(f, int) for f in fields])(1, 2)) == expected


def test_what_a_kernel_can_read_of_self():
    class Reader(annealer.Problem):
        numbers: list[float]
        labels: dict[str, int]
        OFFSET: ClassVar[int] = 100

        @property
        def total(self):
            return sum(self.labels.values())

        @property
        def unused(self):
            raise AssertionError("no kernel needs this")

        @kernel
        def energy(self, state):
            return self.numbers[1] + self.total + self.OFFSET + self.twice(state, plus=0.5)

        @kernel
        def twice(self, x, plus=0.0):
            return 2 * x + plus

    assert view(Reader(numbers=[0, 1], labels={"a": 10})).energy(1000) == 2111.5
