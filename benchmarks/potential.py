"""`minimize` beside `scipy.optimize.dual_annealing`, to the first value within 1e-6.

    python benchmarks/potential.py [compiled] [python] [hard] [rotated] [untuned] [--runs 10]

Both sides get the same function objects, instances and seeds, and run with their defaults. A time
is that of all runs, the failed ones too, divided by the successes (by 1 if there are none).
"""

import argparse
import time
from contextlib import suppress
from typing import NamedTuple

from harness import one_core, verdict

one_core()

import numpy as np
from potential_functions import Reached, instance, objective
from scipy.optimize import dual_annealing
from scipy.stats import gmean

from annealer_problems.potential import minimize

NAMED = ("rastrigin", "ackley", "schwefel", "griewank", "rosenbrock")


class Score(NamedTuple):
    successes: int
    seconds: float
    evaluations: float
    failure_seconds: float  # the median length of a run that used its whole budget

    def __str__(self) -> str:
        return f"{self.successes:3} {1000 * self.seconds:9.1f} {self.evaluations:9.0f}"


def score(solver, name, size, runs, *, compiled, rotated=False, **options):
    function = objective(name, compiled, rotated)
    with suppress(Reached):  # compile, and warm both sides up
        solver(function, *instance(name, size, runs), maxfun=50, rng=0)
    seconds, calls, reached = [], 0, []
    for seed in range(runs):
        bounds, args = instance(name, size, seed)
        began = time.perf_counter()
        try:
            solver(function, bounds, args, rng=seed, **options)
            reached.append(False)
        except Reached:
            reached.append(True)
        seconds.append(time.perf_counter() - began)
        calls += int(args[-1][0])
    failures = [spent for spent, hit in zip(seconds, reached, strict=True) if not hit]
    divisor = max(1, sum(reached))
    typical = float(np.median(failures or seconds))
    return Score(sum(reached), sum(seconds) / divisor, calls / divisor, typical)


def table(title, cases, runs, **kind):
    columns = f"{'ok':>3} {'ms':>9} {'calls':>9}"
    print(f"\n{title}, {runs} runs\n{'':15}{'dual_annealing':^23} | {'annealer':^23}")
    print(f"{'':15}{columns} | {columns} | sooner")
    rows = []
    for name, size in cases:
        theirs, ours = (score(s, name, size, runs, **kind) for s in (dual_annealing, minimize))
        print(
            f"{name:11}{size:3} {theirs} | {ours} | {theirs.seconds / ours.seconds:6.1f}",
            flush=True,
        )
        rows.append((theirs, ours))
    return rows


def named(runs, compiled):
    cases = [(name, size) for name in NAMED for size in (2, 10, 30)]
    rows = table(
        "A compiled function" if compiled else "A numpy function", cases, runs, compiled=compiled
    )
    behind = sum(ours.successes < theirs.successes for theirs, ours in rows)
    verdict("cases with fewer successes", behind, at_most=0)
    sooner = gmean([theirs.seconds / ours.seconds for theirs, ours in rows])
    verdict("times sooner, geometric mean", sooner, at_least=10 if compiled else 2)
    fewer = gmean([theirs.evaluations / ours.evaluations for theirs, ours in rows])
    print(f"times fewer calls, geometric mean: {fewer:.3g}")


def hard(runs):
    """annealer gets as long as one whole run of dual_annealing takes."""
    print()
    for compiled in (True, False):
        for name, size in (("lj13", 39), ("griewank", 10)):
            theirs = score(dual_annealing, name, size, runs, compiled=compiled)
            ours = score(minimize, name, size, runs, compiled=compiled, time=theirs.failure_seconds)
            kind = "compiled" if compiled else "numpy"
            print(f"{name}, {kind}, in {theirs.failure_seconds:.2f} s: {theirs} | {ours}")
            verdict("  share solved", ours.successes / runs, at_least=0.9)


def main():
    parts = ["compiled", "python", "hard", "rotated", "untuned"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--runs", type=int, default=10)
    chosen = parser.parse_args()
    # Schwefel's function has lower values outside its box, which a rotation would bring in.
    rotated = [(name, size) for name in NAMED if name != "schwefel" for size in (2, 10, 30)]
    untuned = [(name, size) for name in ("levy", "salomon") for size in (2, 10, 30)]
    for part in chosen.parts:
        match part:
            case "compiled" | "python":
                named(chosen.runs, compiled=part == "compiled")
            case "hard":
                hard(chosen.runs)
            case "rotated":
                table("Rotated, compiled", rotated, chosen.runs, compiled=True, rotated=True)
            case "untuned":
                table("Not tuned on, compiled", untuned, chosen.runs, compiled=True)
            case _:
                parser.error(f"there is no part '{part}'")


if __name__ == "__main__":
    main()
