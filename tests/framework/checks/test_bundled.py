"""Every bundled plugin passes `annealer check`."""

import json

import pytest

import annealer
from annealer.checks import check as check_module

GRAPH = "5 6\n1 2 1\n2 3 -2\n3 4 3\n4 5 1\n1 5 2\n2 4 1\n"
QUBO = "p qubo 0 4 3 3\n0 0 -1.5\n1 1 2\n3 3 -1\n0 1 3\n1 2 -2.5\n2 3 1\n"
CITIES = "name,x,y\na,0,0\nb,3,1\nc,5,4\nd,1,7\ne,2,2.5\nf,9,3\n"
MORE_CITIES = CITIES + "".join(f"{n},{n * n % 37},{n**3 % 41}\n" for n in range(4, 34))

PROBLEMS = [
    ({"type": "tsp"}, "cities.csv", MORE_CITIES),
    ({"type": "tsp", "move": "two-opt", "open": True}, "cities.csv", CITIES),
    ({"type": "ising", "lattice": [2, 3]}, None, None),
    ({"type": "maxcut"}, "graph.txt", GRAPH),
    ({"type": "qubo"}, "small.qubo", QUBO),
    ({"type": "potential"}, None, None),
    ({"type": "potential", "step": 0.3}, None, None),
    ({"type": "chain", "costs": [1, 3, 0, 2], "proposal": "uniform"}, None, None),
]
SETTINGS = {
    "general": {"probability": "min(1, (n + 1) ** -delta)"},
    "piecewise": {"points": [[0, 5], [0.5, 1], [1, 0.1]]},
}
BUNDLED = [
    plugin
    for offer in annealer.list_plugins()
    for plugin in offer.plugins
    if plugin.__module__.startswith(("annealer_plugins.", "annealer_problems."))
]


@pytest.mark.parametrize(
    ("problem", "file", "text"), PROBLEMS, ids=[problem["type"] for problem, _, _ in PROBLEMS]
)
def test_problem(problem, file, text, tmp_path, monkeypatch):
    monkeypatch.setattr(check_module, "TRIAL_SECONDS", 0.02)
    if file:
        (tmp_path / file).write_text(text)
        problem = problem | {"file": tmp_path / file}
    annealer.assert_valid(problem)


def test_no_problem_is_left_out():
    names = {plugin.name for plugin in BUNDLED if plugin.kind == "problem"}
    assert names == {problem["type"] for problem, _, _ in PROBLEMS}


@pytest.mark.parametrize("rule", [plugin for plugin in BUNDLED if plugin.kind != "problem"])
def test_rule(rule):
    annealer.assert_valid(rule(**SETTINGS.get(rule.name, {})))


def test_the_command_fails_on_a_one_way_chain(cli, tmp_path):
    (tmp_path / "run.yaml").write_text(
        "problem: {type: chain, costs: [1, 2], proposal: [[0.5, 0.5], [0, 1]]}\ntemperatures: 1"
    )
    report = json.loads(cli("check", "run.yaml", "--json", code=1).stdout)
    (failure,) = (finding for finding in report["checks"] if finding["status"] == "failed")
    assert not report["ok"]
    assert failure["method"].endswith(".propose")
