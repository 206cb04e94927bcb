"""Gaps to the optimum beside fast-tsp, and the largest instances.

Usage: tsp.py [first] [tsplib] [small] [asymmetric] [large] [cores]
"""

import json
import os
import sys

from harness import DATA, best_known, one_core, process, verdict

CORES = os.sched_getaffinity(0)
one_core()

import dataclasses
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

import annealer
from annealer_problems.tsp import Tsp
from annealer_problems.tsp.large_step import LargeStep
from annealer_problems.tsp.metric import MATRIX, distances
from annealer_problems.tsp.route import Route

SEEDS = range(5)
OPTIMUM = best_known("tsplib") | best_known("atsp")
OPTIMUM["linhp318"] = 45214  # the published value leaves out its fixed edge
# Chosen before the search was tuned, on other instances
REPORTED = ["dsj1000", "pr1002", "u1060", "d1291", "rl1304", "fl1400", "vm1748", "pr2392"]
REPORTED += ["rl5915", "pla7397", "usa13509", "d18512"]


@cache
def instance(name):
    (file,) = DATA.glob(f"*/{name}.*tsp")
    return Tsp(file=file).build("solve").route.instance


def shuffled(name, seed):
    """The files list their cities in an order that is often a good tour."""
    cities = instance(name)
    order, metric = np.random.default_rng(seed).permutation(len(cities)), cities.metric
    if metric.rule == MATRIX:
        metric = metric._replace(matrix=metric.matrix[np.ix_(order, order)])
    else:
        metric = metric._replace(points=metric.points[order])
    return Route(dataclasses.replace(cities, metric=metric, fixed=np.argsort(order)[cities.fixed]))


def gap(name, length):
    return 100 * (length / OPTIMUM[name] - 1)


def ours(name, seconds, seed, workers=1):
    """The gap and the wall time. It stops at the optimum, which saves only our waiting."""
    problem, began = LargeStep(route=shuffled(name, seed)), time.perf_counter()
    result = annealer.solve(problem, time=seconds, target=OPTIMUM[name], seed=seed, workers=workers)
    return gap(name, result.objective), time.perf_counter() - began


def theirs(name, limits, seed):
    """fast-tsp's gap for each time limit. Its matrix is built and converted off its clock."""
    import fast_tsp

    route = shuffled(name, seed)
    cities, metric = np.arange(route.size), route.instance.metric
    matrix = np.empty((route.size, route.size), np.float32)
    for city in cities:
        matrix[city] = distances(metric, np.full(route.size, city), cities)
    matrix *= min(1, 65535 / matrix.max())
    matrix = np.rint(matrix, out=matrix).astype(np.uint16)
    tours = (np.array(fast_tsp.find_tour(matrix, seconds)) for seconds in limits)
    return [gap(name, route.legs(tour).sum()) for tour in tours]


def side_by_side(name, *limits):
    """Our mean gap for each time limit, and fast-tsp's."""
    runs = np.array([[ours(name, seconds, seed) for seconds in limits] for seed in SEEDS])
    gaps, peer = runs[:, :, 0].mean(0), np.mean([theirs(name, limits, s) for s in SEEDS], 0)
    cells = " | ".join(f"{a:.3f} | {b:.3f}" for a, b in zip(gaps, peer, strict=True))
    print(f"| {name} | {cells} | longest calls {runs[:, :, 1].max(0).round(2)}", flush=True)
    return gaps, peer


def first():
    cases = ("berlin52", 0.2, 0), ("kroA100", 0.2, 0)
    for name, seconds, most in (
        *cases,
        ("pr1002", 5, 0.15),
        ("pr2392", 5, 0.4),
        ("fnl4461", 5, 0.25),
    ):
        verdict(f"{name} in {seconds} s, %", side_by_side(name, seconds)[0][0], at_most=most)


def tsplib():
    print("| Instance | 1 s | fast-tsp | 10 s | fast-tsp |")
    gaps, peer = np.mean([side_by_side(name, 1, 10) for name in REPORTED], 0)
    print(f"| Mean | {gaps[0]:.3f} | {peer[0]:.3f} | {gaps[1]:.3f} | {peer[1]:.3f} |")
    verdict("our gap / fast-tsp's at 1 s", gaps[0] / peer[0], at_most=1)
    verdict("our gap / fast-tsp's at 10 s", gaps[1] / peer[1], at_most=0.5)


def small():
    names = [file.stem for file in sorted((DATA / "tsplib").glob("*.tsp"))]
    names = [name for name in names if len(instance(name)) <= 500]
    missed = {name: sum(ours(name, 1, seed)[0] > 0 for seed in SEEDS) for name in names}
    print(f"{len(names)} instances; runs that missed:", {k: v for k, v in missed.items() if v})
    solved = sum(not count for count in missed.values())
    verdict("% optimal within 1 s from every seed", 100 * solved / len(names), at_least=95)


def asymmetric():
    gaps = {name: np.mean([ours(name, 2, s)[0] for s in SEEDS]) for name in best_known("atsp")}
    print(", ".join(f"{name} {value:.3f}" for name, value in gaps.items()))
    verdict("asymmetric, mean % in 2 s", np.mean(list(gaps.values())), at_most=0.5)


def large():
    """One whole command each, with reading the file and printing the route."""

    def solve(file, seconds):
        command = sys.executable, "-m", "annealer", "solve", file, "--time", str(seconds), "--json"
        wall, megabytes, output = process(*command, "--seed", "0")
        result = json.loads(output)
        print(f"{file.name}: {result['seconds']:.1f} s of search, {wall:.1f} s in all")
        return result["objective"], megabytes

    with tempfile.TemporaryDirectory() as folder:
        file, points = Path(folder, "pla85900.tsp"), shuffled("pla85900", 0).instance.metric.points
        header = f"DIMENSION: {len(points)}\nEDGE_WEIGHT_TYPE: CEIL_2D\nNODE_COORD_SECTION"
        rows = np.column_stack([np.arange(len(points)) + 1, points[:, :2]])
        np.savetxt(file, rows, "%d", header=header, comments="")
        length, megabytes = solve(file, 60)
        verdict("pla85900 in 60 s, %", gap("pla85900", length), at_most=1)
        verdict("pla85900, MB", megabytes, at_most=500)

        file, points = Path(folder, "million.csv"), np.random.default_rng(0).random((10**6, 2))
        np.savetxt(file, points, "%.9f", ",", header="x,y", comments="")
        for seconds in (2, 10):
            print(f"in {seconds} s: {solve(file, seconds)[0] / 712.4:.3f} of the estimate")
        length, megabytes = solve(file, 120)
        verdict("a million cities in 120 s, over 0.7124 sqrt(n)", length / 712.4, at_most=1.04)
        verdict("a million cities, MB", megabytes, at_most=1500)


def cores():
    os.sched_setaffinity(0, CORES)
    gaps = []
    for name in REPORTED[-4:]:
        gaps.append([np.mean([ours(name, 3, s, workers)[0] for s in SEEDS]) for workers in (1, 2)])
        print(f"| {name} | {gaps[-1][0]:.3f} | {gaps[-1][1]:.3f} |", flush=True)
    one, two = np.mean(gaps, 0)
    verdict(f"gap in 3 s on two cores ({two:.3f}) / on one ({one:.3f})", two / one, at_most=1)
    one_core()


if __name__ == "__main__":
    for name in ("kroA100", "ftv33"):  # compile, and load the machine code
        annealer.solve(LargeStep(route=shuffled(name, 0)), time=0.1)
    parts = {part.__name__: part for part in (first, tsplib, small, asymmetric, large, cores)}
    for name in sys.argv[1:] or parts:
        parts[name]()
