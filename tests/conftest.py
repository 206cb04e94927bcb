import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def data():
    """The folder of public instances, which is not part of the repository."""
    folder = Path(os.environ.get("ANNEALER_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public instances are not here; set ANNEALER_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture
def cli(tmp_path):
    """Run `annealer ...` as a process in tmp_path, and require its exit code."""

    def run(*arguments, code=0, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "annealer", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert code != 2 or "Traceback" not in done.stderr
        return done

    return run
