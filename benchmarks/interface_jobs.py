"""The jobs that `interfaces.py` times. Each writes its random input into the current folder."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

rng = np.random.default_rng(2027)


@dataclass
class Job:
    name: str
    unit: str
    sizes: tuple[int, ...]
    prepare: Callable[[int], object]
    command: str | None  # the arguments of `annealer`
    call: str | None  # the same in Python, with the size as `n`


def run_file(**settings):
    Path("run.yaml").write_text(json.dumps(settings | {"seed": 1}))


def cities(n, **settings):
    table = np.column_stack([np.arange(n), rng.random((n, 2))])
    np.savetxt("in.csv", table, "city %d,%.7f,%.7f", header="name,x,y", comments="")
    run_file(problem={"type": "tsp", "file": "in.csv"}, **{"stop": {"steps": n}} | settings)


def saved_tour(n):
    import annealer

    cities(n)
    annealer.solve("run.yaml", steps=0, out="saved")


def edges(n):
    ends = rng.integers(max(2, n // 5), size=(n, 2))
    np.savetxt("in.txt", ends[ends[:, 0] != ends[:, 1]], "%d")
    run_file(problem={"type": "maxcut", "file": "in.txt"}, stop={"sweeps": 100})


def lattice(n, **settings):
    side = 2 * round(n**0.5 / 2)
    run_file(problem={"type": "ising", "lattice": [side, side]}, stop={"sweeps": 100}, **settings)


def function(n):
    problem = {"type": "potential", "expression": "sum(x**2 + sin(5 * x))", "bounds": [[-4, 5]] * n}
    run_file(problem=problem, stop={"steps": 20_000})


def study(n):
    problem, variants = {"type": "potential", "step": 0.5}, ("geometric", "linear")
    schedules = {name: {"schedule": name} for name in variants}
    run_file(problem=problem, variants=schedules, runs=n // 2, stop={"steps": 200})


def ring(n):
    np.savetxt("in.txt", np.column_stack([np.arange(n), np.roll(np.arange(n), 1)]), "%d")
    with Path("in.txt").open("a") as file:
        np.savetxt(file, np.column_stack([np.roll(np.arange(n), 1), np.arange(n)]), "%d")
    problem = {"type": "chain", "costs": rng.random(n).tolist(), "file": "in.txt"}
    run_file(problem=problem, schedule="logarithmic", stop={"steps": 1000})


def matrix(n):
    rows = rng.random((round(n**0.5),) * 2)
    np.savetxt("in.csv", rows / rows.sum(axis=1, keepdims=True), "%.17g", delimiter=",")


def weights(n):
    states = np.arange(round(n**0.5))
    table = np.column_stack([states, 1 + rng.random(len(states))])
    np.savetxt("in.csv", table, "s%d,%.6f", header="label,weight", comments="")


def nothing(n):
    pass


def on_run_file(command, what, unit, sizes, prepare):
    call = f"annealer.{command}('run.yaml', out='out', overwrite=True)"
    arguments = f"{command} run.yaml --out out --overwrite"
    return Job(f"{command}, {what}", unit, sizes, prepare, arguments, call)


def on_chain(command, unit, sizes, prepare, file, call):
    arguments = f"chain {command} {file} --out out --overwrite"
    return Job(f"chain {command}", unit, sizes, prepare, arguments, f"annealer.chains.{call}")


MILLION = (100, 100_000, 1_000_000)
JOBS = [
    on_run_file("solve", "tsp", "cities", (50, 10_000, 100_000), cities),
    on_run_file("solve", "maxcut", "edges", MILLION, edges),
    on_run_file("solve", "ising", "spins", MILLION, lattice),
    on_run_file("solve", "potential", "variables", (2, 30, 300), function),
    on_run_file("sample", "ising", "spins", MILLION, lambda n: lattice(n, temperatures=[3])),
    on_run_file("compare", "potential", "runs", (20, 1000, 10_000), study),
    on_run_file("converge", "chain", "states", (4, 100, 1000), ring),
    on_chain("analyze", "entries", MILLION, matrix, "in.csv", "analyze('in.csv')"),
    on_chain("reverse", "entries", MILLION, matrix, "in.csv", "reverse('in.csv').save('r.csv')"),
    on_chain(
        "metropolis", "entries", MILLION, weights, "in.csv",
        "metropolis(np.arange(1, n**0.5 + 1)).save('m.csv')",
    ),
    on_chain("pagerank", "edges", MILLION, edges, "in.txt", "pagerank('in.txt')"),
    Job(
        "check", "cities", (8, 1000, 10_000), cities, "check run.yaml",
        "annealer.check('run.yaml')",
    ),
    Job(
        "plot", "cities", (50, 10_000, 100_000), saved_tour, "plot saved",
        "annealer.plot('saved', 'plot.png')",
    ),
    Job("plugins", "", (0,), nothing, "plugins", "annealer.list_plugins()"),
    Job("schema", "", (0,), nothing, "schema", "annealer.schema()"),
    Job(
        "new", "", (0,), nothing, "new problem mine --out new",
        "annealer.new('problem', 'mine', out='new')",
    ),
    Job(
        "anneal", "items", (10, 1000, 10_000), nothing, None,
        "annealer.anneal(sum, annealer.moves.flip, [1] * n, steps=20_000)",
    ),
    Job(
        "minimize", "variables", (2, 30, 300), nothing, None,
        "from annealer_problems.potential import minimize;"
        "minimize(lambda x: (x * x + np.sin(5 * x)).sum(), [(-4, 5)] * n, maxfun=20_000, rng=1)",
    ),
    Job(
        "dimod sampler", "spins", (10, 10_000, 100_000), nothing, None,
        "from annealer_problems.ising.dimod import AnnealerSampler;"
        "AnnealerSampler().sample_ising("
        "{}, {(i, (7 * i + 1) % n): (-1) ** i for i in range(n)}, num_reads=10, num_sweeps=100)",
    ),
    Job(
        "networkx method", "cities", (10, 200, 632), nothing, None,
        "import networkx as nx; from annealer_problems.tsp import networkx_method;"
        "p = np.random.default_rng(0).random((n, 2));"
        "networkx_method(nx.from_numpy_array(np.linalg.norm(p[:, None] - p, axis=2)), steps=n)",
    ),
]  # fmt: skip
