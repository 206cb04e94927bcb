"""Exact sampling of large lattices beside the peers' attempts a second, and peak memory.

Usage: ising_lattice.py [speed] [memory]
"""

import sys
import tempfile
from pathlib import Path
from time import perf_counter as clock

from harness import one_core, process, verdict

one_core()

import dimod
import numpy as np
from ising_peers import PEERS, peer_reads

import annealer
from annealer_problems.ising import Ising


def peer_rate(side, temperature):
    """The better peer's attempts a second within its kernel."""
    sites = np.arange(side * side).reshape(side, side)
    ends = np.tile(sites.ravel(), 2), np.ravel([np.roll(sites, 1, axis) for axis in (0, 1)])
    model = dimod.BQM.from_numpy_vectors(
        np.zeros(sites.size), (*ends, -np.ones(2 * sites.size)), 0, "SPIN"
    )
    beta, sweeps = 1 / temperature, max(20, 2**24 // sites.size)
    held = {"openjij": {"beta_min": beta, "beta_max": beta}, "dwave": {"beta_range": (beta, beta)}}
    runs = (peer_reads(PEERS[name], model, 0, num_sweeps=sweeps, **held[name]) for name in PEERS)
    return sweeps * sites.size / min(reads.seconds for reads in runs)


def our_rate(side, temperature, move):
    """Of a whole warm call, which measures after every sweep and estimates its errors."""
    problem, settings = Ising(lattice=[side, side], move=move), {"temperatures": temperature}
    annealer.sample(problem, **settings, sweeps=1, workers=1)
    began = clock()
    samples = annealer.sample(problem, **settings, sweeps=2**30 // side**2, workers=1)
    return samples.steps / (clock() - began)


def speed():
    for side, temperature in ((128, 1.0), (128, 2.269), (128, 3.0), (1024, 2.269)):
        theirs = peer_rate(side, temperature)
        ours, mixed = (our_rate(side, temperature, move) for move in ("sweep", "auto"))
        print(
            f"{side}x{side} at T = {temperature}, million attempts a second: single flips "
            f"{ours / 1e6:.0f}, the default mix {mixed / 1e6:.0f}, best peer {theirs / 1e6:.0f}"
        )
        verdict("times the attempts, by single flips", ours / theirs, at_least=20)


def memory():
    """Whole commands, with reading the file and printing the solution."""
    with tempfile.TemporaryDirectory() as name:
        folder, size, rng = Path(name), 10**6, np.random.default_rng(0)
        edges = np.c_[rng.integers(1, size + 1, (3 * size, 2)), rng.choice([-1, 1], 3 * size)]
        np.savetxt(folder / "graph.txt", edges, "%d", header=f"{size} {len(edges)}", comments="")
        lattice, graph = "{type: ising, lattice: [4096, 4096]}", "{type: ising, file: graph.txt}"
        for what, problem in (("4096x4096", lattice), ("a million spins of degree 6", graph)):
            for command, keys in (("solve", ""), ("sample", "temperatures: 2.269")):
                (folder / "run.yaml").write_text(
                    f"problem: {problem}\nstop: {{sweeps: 20}}\n{keys}"
                )
                line = sys.executable, "-m", "annealer", command, folder / "run.yaml", "--json"
                seconds, megabytes, _ = process(*line)
                verdict(f"{command}, {what}, {seconds:.1f} s: MB", megabytes, at_most=1000)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "memory"):
        {"speed": speed, "memory": memory}[part]()
