"""Finite chains beside their peers, on one core: python benchmarks/chains.py [PART ...]"""

import sys
import time

from harness import DATA, fastest, one_core, process, verdict

one_core()

import numpy as np
from scipy import sparse

import annealer
from annealer import chains


def stationary() -> None:
    """A dense chain of 2000 states. Its exact law is known, as its flows are whole numbers."""
    import quantecon

    rng, size = np.random.default_rng(1), 2000
    flows = np.ones((size, size))
    for _ in range(200):  # each cycle leaves a state as often as it enters
        cycle = rng.permutation(size)[: rng.integers(2, size)]
        flows[cycle, np.roll(cycle, 1)] += rng.integers(1, 1000)
    matrix, exact = flows / flows.sum(axis=1, keepdims=True), flows.sum(axis=1) / flows.sum()
    solvers = {
        "annealer": lambda: annealer.MarkovChain(matrix).stationary,
        "quantecon.MarkovChain": lambda: quantecon.MarkovChain(matrix).stationary_distributions[0],
        "quantecon.gth_solve": lambda: quantecon.gth_solve(matrix),
    }
    seconds = {}
    for name, solve in solvers.items():
        error = np.abs(solve() / exact - 1).max()
        seconds[name] = fastest(solve, 3)
        print(f"  {name}: {seconds[name]:.3f} s, worst relative error {error:.1e}")
    ours = seconds.pop("annealer")
    verdict("stationary law, times sooner", min(seconds.values()) / ours, at_least=2)


def graphs(edges: int = 1_000_000, nodes: int = 100_000):
    rng = np.random.default_rng(1)
    yield "uniform", rng.integers(nodes, size=edges), rng.integers(nodes, size=edges)
    # Links that mostly stay within sites of 100 pages mix slowly, as the web's do.
    sources = rng.integers(nodes, size=edges)
    local = sources // 100 * 100 + (100 * rng.random(edges) ** 3).astype(int)
    popular = (nodes * rng.random(edges) ** 4).astype(int)
    yield "web-like", sources, np.where(rng.random(edges) < 0.95, local, popular)


def pagerank() -> None:
    for name, sources, targets in graphs():
        print(f"  {name}: {len(sources):,} edges")
        compare_pagerank(sources, targets)


def compare_pagerank(sources, targets) -> None:
    import igraph

    size = max(sources.max(), targets.max()) + 1
    shares = np.longdouble(0.85) / np.bincount(sources)[sources]
    follow = sparse.csr_array((shares, (targets, sources)), shape=(size, size))
    exact = np.full(size, np.longdouble(1) / size)
    for _ in range(250):  # 0.85 ** 250 is 2e-18
        exact = follow @ exact
        exact += (1 - exact.sum()) / size

    def build():  # over twice as quick as from an array of pairs
        pairs = zip(sources.tolist(), targets.tolist(), strict=True)
        return igraph.Graph(size, pairs, directed=True)

    graph = build()
    solvers = {
        "annealer": lambda: chains.pagerank((sources, targets)).scores,
        "igraph": lambda: build().pagerank(),
        "igraph, once its graph is built": graph.pagerank,
    }
    seconds, errors = {}, {}
    for name, solve in solvers.items():
        errors[name], seconds[name] = float(np.abs(solve() - exact).sum()), fastest(solve, 3)
        print(f"  {name}: {seconds[name]:.3f} s, L1 error {errors[name]:.1e}")
    verdict("PageRank, times sooner", seconds["igraph"] / seconds["annealer"], at_least=2)
    verdict("PageRank, L1 error", errors["annealer"], at_most=1e-10)


def wiki_vote() -> None:
    scores = chains.pagerank(next((DATA / "graphs").glob("[Ww]iki-Vote*")))
    error = max(abs(scores[4037] - 0.0046071735), abs(scores[15] - 0.0036798641))
    verdict("Wiki-Vote, distance from the values given to 10 decimals", error, at_most=5e-11)


CLASSIFY = """
import numpy as np, annealer
from scipy import sparse
size, degree = 1_000_000, 5
targets = np.random.default_rng(1).integers(size, size=size * degree)
bounds = np.arange(size + 1) * degree
chain = annealer.MarkovChain(sparse.csr_array((np.full(size * degree, 0.2), targets, bounds)))
print(f"{len(chain.classes)} classes, period {chain.period}, ergodic: {chain.ergodic}")
"""


def classify() -> None:
    seconds, megabytes, output = process(sys.executable, "-c", CLASSIFY)
    print(f"  a million states, five moves each: {output.strip()}; {seconds:.1f} s in all")
    verdict("classification, peak MB", megabytes, at_most=1000)


def exact_law() -> None:
    rng, size = np.random.default_rng(1), 100
    costs = rng.random(size) * 3  # no two moves share an energy change
    lazy = chains.birth_death(np.full(size - 1, 0.25), np.full(size - 1, 0.25)).matrix
    full = rng.dirichlet(np.ones(size), size)
    power = {"type": "general", "probability": "min(1, (n + 1) ** -delta)"}
    for name, proposal, steps, starts, target in [
        ("sparse Q, 1e6 steps, one start", lazy, 10**6, {"start": 0}, 10),
        ("dense Q, 1e5 steps, every start", full, 10**5, {"every_start": True}, 15),
    ]:
        for rule, acceptance in {"exponential": "exponential", "general": power}.items():
            problem = {"type": "chain", "costs": costs, "proposal": proposal}
            schedule = {"type": "logarithmic", "c": 2}  # a new P_n at each step
            settings = {"schedule": schedule, "acceptance": acceptance, "runs": 0} | starts
            annealer.converge(problem, steps=10, **settings)  # compiles
            began = time.perf_counter()
            annealer.converge(problem, steps=steps, **settings)
            verdict(f"{name}, {rule}, seconds", time.perf_counter() - began, at_most=target)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stationary, pagerank, wiki_vote, classify, exact_law)}
    for name in sys.argv[1:] or parts:
        parts[name]()
