"""What the Ising benchmarks share: the instances, the peers' reads, and time to solution."""

import math
from time import perf_counter as clock
from typing import NamedTuple

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler
from harness import DATA
from scipy import sparse

import annealer
from annealer_problems.ising import MaxCut, Qubo

PEERS = {"openjij": openjij.SASampler(), "dwave": SimulatedAnnealingSampler()}
SWEEPS = {100: 1, 1000: 3, 10_000: 6}  # and the seconds that a side spends on each count


class Reads(NamedTuple):
    """The energies that independent tries ended with, and the seconds that one took."""

    energies: np.ndarray
    seconds: float
    replicas: int = 1

    def hits(self, energy):
        return int(np.sum(self.energies <= energy + 1e-9 * abs(energy)))

    def time_to(self, energy):
        """Seconds to reach an energy with a probability of 99%."""
        p = self.hits(energy) / len(self.energies)
        if p >= 0.99:
            return self.seconds
        return self.seconds * math.log(0.01) / math.log1p(-p) if p else math.inf


def instance(name):
    """Our problem and the peers' model, both in memory. Each has minus the objective as energy."""
    if name.startswith("G"):
        path = DATA / "gset" / f"{name}.txt"
        size = int(path.read_text().split()[0])
        i, j, w = np.loadtxt(path, skiprows=1, dtype=np.int32).T
        model = dimod.BQM.from_numpy_vectors(
            np.zeros(size), (i - 1, j - 1, w / 2), -w.sum() / 2, "SPIN"
        )
        return MaxCut(graph=sparse.csr_array((w, (i - 1, j - 1)), shape=(size, size))), model
    i, j, w = np.loadtxt(DATA / "qubo" / f"{name}.qubo", comments=("c", "p")).astype(np.int32).T
    matrix = sparse.csr_array((w, (i, j)), shape=(max(i.max(), j.max()) + 1,) * 2)
    return Qubo(matrix=matrix, maximize=True), dimod.BQM(-matrix.toarray(), "BINARY")


def our_reads(problem, seconds, sweeps):
    """Whole warm calls for about this long. They are not told the target, so none ends early."""
    replicas = annealer.solve(problem, sweeps=1).config["replicas"]
    energies, began = [], clock()
    while clock() - began < seconds or len(energies) < 3:
        energies.append(annealer.solve(problem, sweeps=sweeps, seed=len(energies)).energy)
    return Reads(np.array(energies), (clock() - began) / len(energies), replicas)


def peer_reads(sampler, model, seconds, **options):
    """Reads for about this long. A peer is not charged for converting the model or the answers."""

    def call(count):
        began = clock()
        samples = sampler.sample(model, num_reads=count, **options)
        spent = clock() - began
        return model.energies(samples), spent * _share_in_the_kernel(samples.info, spent)

    energies, spent = call(2)
    while spent < 0.7 * seconds:
        more, longer = call(min(2000, math.ceil((seconds - spent) * len(energies) / spent)))
        energies, spent = np.concatenate([energies, more]), spent + longer
    return Reads(energies, spent / len(energies))


def _share_in_the_kernel(info, spent):
    if "list_exec_times" in info:  # openjij, in microseconds
        return min(1, np.sum(info["list_exec_times"]) * 1e-6 / spent)
    if "timing" in info:
        return min(1, info["timing"]["sampling_ns"] * 1e-9 / spent)
    return 1
