"""The QAP example with its default settings, beside simanneal and scipy, for 5 s each.

python benchmarks/qap.py [INSTANCE ...]
"""

import harness

harness.one_core()

import random
import statistics
import sys
import time

import numpy as np
import qap_rungs
from scipy.optimize import quadratic_assignment

import annealer

sys.path.insert(0, str(harness.ROOT / "examples" / "annealer-qap"))
from annealer_qap.problem import Qap, read_qaplib

SECONDS, SEEDS = 5.0, 5
TARGETS = {"nug30": 0.0, "tai50a": 0.82, "sko100a": 0.165}  # gaps, in per cent


def restarted_scipy(flow, distance):
    rng, deadline, best = np.random.default_rng(1), time.perf_counter() + SECONDS, np.inf
    while time.perf_counter() < deadline:
        options = {"P0": "randomized", "rng": rng}
        best = min(best, quadratic_assignment(flow, distance, options=options).fun)
    return best


def with_simanneal(flow, distance, schedule):
    """It is given the temperatures that annealer found, and as many steps as fit the time."""
    random.seed(1)
    peer = qap_rungs.PeerWithChange(flow, distance)
    peer.Tmax, peer.Tmin, peer.steps = schedule["start"], schedule["end"], 20_000
    peer.steps = int(peer.steps * SECONDS / harness.fastest(peer.anneal, 1))
    return qap_rungs.cost(flow, distance, peer.anneal()[0])


def measure(name):
    file, record = harness.DATA / "qaplib" / f"{name}.dat", harness.best_known("qaplib")[name]
    flow, distance = read_qaplib(file)
    results = [
        annealer.solve(Qap(file=file), time=SECONDS, workers=1, seed=seed) for seed in range(SEEDS)
    ]
    gaps = [100 * (qap_rungs.cost(flow, distance, r.solution) / record - 1) for r in results]
    peers = {"scipy": restarted_scipy(flow, distance)}
    if all((m == m.T).all() and not m.diagonal().any() for m in (flow, distance)):
        peers["simanneal"] = with_simanneal(flow, distance, results[0].config["schedule"])
    peers = {peer: 100 * (cost / record - 1) for peer, cost in peers.items()}
    print(f"{name}: % above the best known:", *(f"{gap:.3f}" for gap in gaps), end="; ")
    print(", ".join(f"{peer} {gap:.3f}" for peer, gap in peers.items()))
    target = TARGETS.get(name, min(peers.values()) / 2)
    harness.verdict("  mean gap", statistics.mean(gaps), at_most=target)


if __name__ == "__main__":
    for instance in sys.argv[1:] or TARGETS:
        measure(instance)
