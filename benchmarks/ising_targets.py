"""Fix the targets of ising.py from the peers' runs alone, and write them to ising_targets.csv.

A target is the best known value if a peer reaches it within five seconds, and otherwise the value
for which the better peer needs closest to a second.
"""

import csv
import math

from harness import ROOT, best_known, one_core

one_core()

from ising_peers import PEERS, SWEEPS, instance, peer_reads

INSTANCES = "G1", "G6", "G11", "G18", "G22", "G27", "G43", "G55", "bqp500_1"


def target(name, record):
    _, model = instance(name)
    runs = [
        peer_reads(peer, model, seconds, num_sweeps=sweeps)
        for peer in PEERS.values()
        for sweeps, seconds in SWEEPS.items()
    ]

    def needed(value):
        return min(reads.time_to(-value) for reads in runs)

    reached = {round(-energy) for reads in runs for energy in reads.energies}
    nearest = min(reached, key=lambda value: (abs(math.log(needed(value))), -value))
    value = int(record) if needed(record) <= 5 else nearest
    return name, value, int(record), f"{needed(value):.3g}"


if __name__ == "__main__":
    records = best_known("gset") | best_known("qubo")
    rows = [target(name, records[name]) for name in INSTANCES]
    with (ROOT / "benchmarks" / "ising_targets.csv").open("w") as file:
        header = "name", "target", "best_known", "peer_seconds"
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
