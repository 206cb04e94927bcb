import pytest

import annealer


@pytest.mark.parametrize("name", ["graph-colouring", "graph_colouring", "GraphColouring"])
def test_a_name_in_any_style(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = (annealer.new("problem", name) / "annealer_graph_colouring/__init__.py").read_text()
    assert "class GraphColouring(" in code
    assert 'name = "graph-colouring"' in code
    assert (tmp_path / name / "run.yaml").exists()


@pytest.mark.parametrize(
    ("kind", "name", "words"),
    [
        ("problme", "mine", "Did you mean 'problem'"),
        ("problem", "../mine", "cannot name a plugin"),
        ("problem", "2opt", "cannot name a plugin"),
        ("problem", "problems", "reserved"),
        ("problem", "none", "reserved"),
        ("schedule", "geometric", "already"),
    ],
)
def test_bad_requests_write_nothing(kind, name, words, tmp_path):
    with pytest.raises(annealer.InputError, match=words):
        annealer.new(kind, name, tmp_path / "package")
    assert not any(tmp_path.iterdir())


def test_work_is_never_overwritten(cli, tmp_path):
    assert "pip install" in cli("new", "schedule", "mine").stdout
    (tmp_path / "mine/run.yaml").write_text("edited")
    assert "already exists" in cli("new", "schedule", "mine", code=2).stderr
    assert (tmp_path / "mine/run.yaml").read_text() == "edited"
