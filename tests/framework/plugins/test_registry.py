import json
import subprocess
import sys

import pytest

import annealer
from annealer.plugins import registry

COUNTDOWN = '''
import annealer

class Countdown(annealer.Problem):
    """Counts down to zero."""
    first: int = 9
    def initial(self, rng): return self.first
    def energy(self, k): return abs(k)
    def move(self, k, rng, scale): return k + rng.choice((-1, 1))
'''

PYPROJECT = """
[build-system]
build-backend = "hatchling.build"
requires = ["hatchling"]
[project]
name = "countdown"
version = "1.2"
[project.entry-points.annealer]
countdown = "countdown"
broken = "countdown.missing"
"""


def test_a_package_from_outside_is_found_through_its_entry_point(cli, tmp_path):
    (tmp_path / "source" / "countdown").mkdir(parents=True)
    (tmp_path / "source" / "countdown" / "__init__.py").write_text(COUNTDOWN)
    (tmp_path / "source" / "pyproject.toml").write_text(PYPROJECT)
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-build-isolation", "--no-index"]
    subprocess.run([*install, "--target=site", "./source"], cwd=tmp_path, check=True)
    path = {"PYTHONPATH": str(tmp_path / "site")}

    listing = cli("plugins", **path).stdout
    for expected in ("Counts down to zero.", "(countdown 1.2)", "first=9", "geometric"):
        assert expected in listing
    assert "countdown.missing (countdown 1.2): ModuleNotFoundError" in listing

    done = cli("solve", "countdown", "--set", "stop.target=0", "--json", **path)
    assert json.loads(done.stdout)["solution"] == 0
    assert "countdown.missing" in done.stderr


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_from_files", {})

    def load(name, source):
        (tmp_path / name).write_text(source)
        annealer.load_plugin(tmp_path / name)

    return load


def test_two_plugins_of_one_name_are_an_error_when_it_is_used(load):
    load("one.py", COUNTDOWN)
    load("two.py", "import annealer\nclass Linear(annealer.Schedule): pass")
    assert annealer.solve("countdown", target=0).energy == 0
    with pytest.raises(annealer.InputError, match=r"'linear' is offered by both .* and .*two.py"):
        annealer.solve("countdown", schedule="linear")


def test_a_module_can_choose_its_plugins_with_the_hook(load):
    hook = (
        "class Hidden(Countdown): pass\n@annealer.hookimpl\ndef annealer_plugins(): yield Countdown"
    )
    load("hooked.py", COUNTDOWN + hook)
    assert [plugin.name for plugin in annealer.list_plugins()[-1].plugins] == ["countdown"]


def test_loading_a_file_again_replaces_its_plugins(load):
    load("one.py", COUNTDOWN)
    load("one.py", COUNTDOWN.replace("= 9", "= 7"))
    assert annealer.solve("countdown", steps=0).solution == 7


def test_a_file_that_fails_is_reported_with_its_line(load):
    with pytest.raises(annealer.PluginError, match=r"bad.py:2: ZeroDivisionError"):
        load("bad.py", "import annealer\n1 / 0")


def test_a_missing_method_is_named(load):
    load("one.py", COUNTDOWN.replace("def energy", "def cost"))
    with pytest.raises(annealer.PluginError, match="Countdown has no `energy`"):
        annealer.solve("countdown")
    load("one.py", COUNTDOWN + "class Idle(annealer.Schedule): pass")
    with pytest.raises(annealer.PluginError, match="Idle has no `next_stage`"):
        annealer.solve("countdown", schedule="idle")
