"""`minimize` beside `scipy.optimize.dual_annealing`, to the first value within 1e-6.

    python benchmarks/potential.py [compiled] [python] [hard] [rotated] [untuned] [--runs 10]

Both sides get the same function objects, instances and seeds, and run with their defaults. A time
is the CPU time of all runs, the failed ones too, divided by the successes (by 1 if there are none).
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
UNTUNED = ("levy", "salomon", "styblinski", "dixon-price")


class Score(NamedTuple):
    """An entry for each run."""

    reached: np.ndarray
    seconds: np.ndarray
    calls: np.ndarray

    def per_success(self, costs):
        return costs.sum() / max(1, self.reached.sum())

    def median_seconds(self, reached):
        """Of the runs that reached the value, or that did not. Of all, if there is no such run."""
        chosen = self.reached == reached
        return np.median(self.seconds[chosen] if chosen.any() else self.seconds)

    def __str__(self):
        seconds, calls = self.per_success(self.seconds), self.per_success(self.calls)
        return f"{self.reached.sum():3} {1000 * seconds:9.1f} {calls:9.0f}"


def score(solver, name, size, runs, *, compiled, rotated=False, **options):
    function = objective(name, compiled, rotated)
    with suppress(Reached):  # compile, and warm both sides up
        solver(function, *instance(name, size, runs), maxfun=50, rng=0)
    rows = []
    for seed in range(runs):
        bounds, args = instance(name, size, seed)
        began, reached = time.process_time(), True
        with suppress(Reached):
            solver(function, bounds, args, rng=seed, **options)
            reached = False
        rows.append((reached, time.process_time() - began, args[-1][0]))
    return Score(*map(np.array, zip(*rows, strict=True)))


def sooner(theirs, ours):
    return theirs.per_success(theirs.seconds) / ours.per_success(ours.seconds)


def table(title, cases, runs, **kind):
    columns = f"{'ok':>3} {'ms':>9} {'calls':>9}"
    print(f"\n{title}, {runs} runs\n{'':15}{'dual_annealing':^23} | {'annealer':^23}")
    print(f"{'':15}{columns} | {columns} | sooner")
    rows = []
    for name, size in cases:
        theirs, ours = (score(s, name, size, runs, **kind) for s in (dual_annealing, minimize))
        print(f"{name:11}{size:3} {theirs} | {ours} | {sooner(theirs, ours):6.1f}", flush=True)
        rows.append((theirs, ours))
    return rows


def named(runs, compiled):
    cases = [(name, size) for name in NAMED for size in (2, 10, 30)]
    rows = table(
        "A compiled function" if compiled else "A numpy function", cases, runs, compiled=compiled
    )
    behind = sum(ours.reached.sum() < theirs.reached.sum() for theirs, ours in rows)
    verdict("cases with fewer successes", behind, at_most=0)
    mean = gmean([sooner(*row) for row in rows])
    verdict("times sooner, geometric mean", mean, at_least=10 if compiled else 2)
    lucky = gmean(
        [theirs.median_seconds(True) / ours.median_seconds(True) for theirs, ours in rows]
    )
    print(f"the same by the medians of the successful runs alone: {lucky:.3g}")
    fewer = gmean([a.per_success(a.calls) / b.per_success(b.calls) for a, b in rows])
    print(f"times fewer calls, geometric mean: {fewer:.3g}")


def hard(runs):
    """A run of annealer counts if it arrives in the time of one whole run of dual_annealing."""
    print()
    for compiled in (True, False):
        for name, size in (("lj13", 39), ("griewank", 10)):
            theirs = score(dual_annealing, name, size, runs, compiled=compiled)
            ours = score(minimize, name, size, runs, compiled=compiled, maxfun=1_000_000)
            limit = theirs.median_seconds(False)
            kind = "compiled" if compiled else "numpy"
            print(f"{name}, {kind}, in {limit:.2f} s: {theirs} | {ours}")
            in_time = ours.reached & (ours.seconds <= limit)
            verdict("  share solved in that time", in_time.mean(), at_least=0.9)


def main():
    parts = ["compiled", "python", "hard", "rotated", "untuned"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--runs", type=int, default=10)
    chosen = parser.parse_args()
    # Schwefel's function has lower values outside its box, which a rotation would bring in.
    rotated = [(name, size) for name in NAMED if name != "schwefel" for size in (2, 10, 30)]
    untuned = [(name, size) for name in UNTUNED for size in (2, 10, 30)]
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
