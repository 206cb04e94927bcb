"""The code in the manual runs, page by page and in order, beside a copy of the examples.

A `python` fence is executed. A fence that names a file, as in `yaml run.yaml`, is saved. In a
`console` fence, each `$ annealer` line is run. Other fences are left alone.
"""

import re
import shlex
import shutil
import sys
import types
from pathlib import Path

import pytest

from annealer.plugins import registry

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def page_id(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_the_code_runs(page, cli, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "_from_files", {})
    script = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", script)
    for language, name, code in FENCE.findall(page.read_text(encoding="utf-8")):
        if name:
            (tmp_path / name).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page_id(page), "exec"), vars(script))
        elif language == "console":
            for arguments in re.findall(r"^\$ annealer (.*)", code, re.MULTILINE):
                cli(*shlex.split(arguments, comments=True))


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_the_links_lead_somewhere(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
