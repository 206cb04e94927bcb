"""Time to equal energy on a dense Gaussian model of 1000 spins, beside the three peers.

The goals are the peers' own: the median energy of the best peer's reads at each of three efforts.
"""

from harness import one_core, verdict

one_core()

import dimod
import numpy as np
from dwave.samplers import TabuSampler
from ising_peers import PEERS, SWEEPS, our_reads, peer_reads

from annealer_problems.ising import Ising

if __name__ == "__main__":
    couplings = np.triu(np.random.default_rng(2027).normal(size=(1000, 1000)), 1)
    problem, model = Ising(graph=couplings), dimod.BQM(-couplings, "SPIN")
    sides = {
        name: [peer_reads(peer, model, SWEEPS[n], num_sweeps=n) for n in SWEEPS]
        for name, peer in PEERS.items()
    }
    sides["tabu"] = [  # its effort is a timeout in milliseconds
        peer_reads(TabuSampler(), model, SWEEPS[n], timeout=n // 10) for n in SWEEPS
    ]
    ours = [our_reads(problem, SWEEPS[n], n) for n in SWEEPS]

    for effort in range(len(SWEEPS)):
        goal = min(np.median(runs[effort].energies) for runs in sides.values())
        needed = {name: min(reads.time_to(goal) for reads in runs) for name, runs in sides.items()}
        our_time = min(reads.time_to(goal) for reads in ours)
        peers = ", ".join(f"{name} {seconds:.3g} s" for name, seconds in needed.items())
        print(f"energy {goal:.1f}: annealer {our_time:.3g} s, {peers}")
        verdict("times sooner", min(needed.values()) / our_time, at_least=5)
