"""Time to solution and attempts a second on Gset and bqp500, beside openjij and dwave-samplers.

Usage: ising.py [INSTANCE ...]
"""

import csv
import statistics
import sys

from harness import ROOT, one_core, verdict

one_core()

from ising_peers import PEERS, SWEEPS, instance, our_reads, peer_reads


def compare(name, target):
    """How many times sooner we reach the target, and how many times more attempts we make."""
    problem, model = instance(name)
    sides = {"annealer": {sweeps: our_reads(problem, SWEEPS[sweeps], sweeps) for sweeps in SWEEPS}}
    for side, peer in PEERS.items():
        sides[side] = {n: peer_reads(peer, model, SWEEPS[n], num_sweeps=n) for n in SWEEPS}

    needed, rates = {}, {}
    for side, runs in sides.items():
        needed[side], sweeps = min((reads.time_to(-target), n) for n, reads in runs.items())
        replicas = runs[sweeps].replicas
        rates[side] = max(replicas * n * len(model.variables) / runs[n].seconds for n in runs)
        print(
            f"{name} {side}: {needed[side]:.3g} s at {sweeps} sweeps "
            f"({runs[sweeps].hits(-target)} of {len(runs[sweeps].energies)} reach {target}); "
            f"{rates[side] / 1e6:.0f} million attempts a second"
        )
    ours, rate = needed.pop("annealer"), rates.pop("annealer")
    sooner = min(needed.values()) / ours
    verdict(f"{name}: times sooner", sooner, at_least=5 if min(needed.values()) >= 0.1 else 0)
    if name.startswith("G"):
        verdict(f"{name}: times the attempts", rate / max(rates.values()), at_least=40)
    return sooner


if __name__ == "__main__":
    with (ROOT / "benchmarks" / "ising_targets.csv").open() as file:
        targets = {row["name"]: int(row["target"]) for row in csv.DictReader(file)}
    ratios = [compare(name, targets[name]) for name in sys.argv[1:] or targets]
    verdict("times sooner, geometric mean", statistics.geometric_mean(ratios), at_least=20)
