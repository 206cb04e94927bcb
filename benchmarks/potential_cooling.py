"""The cooling-rate experiment on V(x): the ordinary driver beside a hand-fused numba loop."""

import math
import time

from harness import one_core, verdict

one_core()

import numba
import numpy as np

import annealer

COOLINGS = (0.9, 0.5, 0.25, 0.1, 0.05, 0.02, 0.01, 0.0025)
RUNS = 1000
SUCCESS = 0.6676


@numba.njit(inline="always")
def quartic(x):
    return (((x / 4 + 7 / 15) * x - 0.8) * x - 0.8) * x + 2


@numba.njit
def fused(cooling, runs, rng):
    successes = 0
    for _ in range(runs):
        x, energy, temperature, step = 0.0, quartic(0.0), 2.0, 0.1
        while temperature > 1e-4:
            accepted = 0
            for _ in range(100):
                trial = x + step * (2 * rng.random() - 1)
                value = quartic(trial)
                if value <= energy or rng.random() < math.exp((energy - value) / temperature):
                    x, energy, accepted = trial, value, accepted + 1
            temperature *= 1 - cooling
            if accepted < 20:
                step /= 2
        successes += energy <= SUCCESS
    return successes


def by_hand(cooling, runs):
    return fused(cooling, runs, np.random.Generator(np.random.SFC64(1)))


def by_driver(cooling, runs):
    result = annealer.solve(
        {"problem": {"type": "potential", "step": 0.1, "start": [0]}},
        schedule={"type": "adaptive", "start": 2, "end": 1e-4, "cooling": cooling, "stage": 100},
        runs=runs,
        workers=1,
        seed=1,
        progress=False,
    )
    return sum(run.final_energy <= SUCCESS for run in result.runs)


def main():
    totals = dict.fromkeys((by_hand, by_driver), 0.0)
    for way in totals:
        way(0.5, 2)
    print(f"cooling | {'fused: rate, s':>16} | {'annealer: rate, s':>17}")
    for cooling in COOLINGS:
        line = f"{cooling:7}"
        for way in totals:
            began = time.process_time()
            rate = way(cooling, RUNS) / RUNS
            totals[way] += (seconds := time.process_time() - began)
            line += f" | {rate:8.3f} {seconds:7.3f}"
        print(line, flush=True)
    print(f"in all: fused {totals[by_hand]:.2f} s, annealer {totals[by_driver]:.2f} s")
    verdict("time over the fused loop's", totals[by_driver] / totals[by_hand], at_most=1.5)


if __name__ == "__main__":
    main()
