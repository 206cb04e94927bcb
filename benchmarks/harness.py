"""What the benchmarks share: the public data, one core, and figures beside their targets."""

import csv
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("ANNEALER_DATA", ROOT.parent / "shared" / "data"))


def best_known(family: str) -> dict[str, float]:
    """The published optimum or record of each instance in a folder of the data."""
    if not (table := DATA / family / "best_known.csv").exists():
        sys.exit(f"{table} is missing. Set ANNEALER_DATA to the folder of public instances.")
    with table.open() as file:
        return {row["name"]: float(row["value"]) for row in csv.DictReader(file)}


def one_core() -> None:
    """Keep this process and its children on one core. Call it before importing numpy."""
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def fastest(function: Callable[[], object], repeats: int = 5) -> float:
    """The least wall time of several calls, in seconds."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return min(times)


def process(*command: str | Path, **options: object) -> tuple[float, float, str]:
    """Run a whole process: its wall seconds, its peak memory in MB, and its output."""
    # Through a small launcher, because a child's peak memory is never less than its parent's.
    launcher = [sys.executable, __file__, *command]
    done = subprocess.run(launcher, stdout=subprocess.PIPE, text=True, check=True, **options)
    output, seconds, megabytes = done.stdout.rsplit("\n", 2)
    return float(seconds), float(megabytes), output


def verdict(
    what: str, value: float, *, at_least: float | None = None, at_most: float | None = None
) -> None:
    """Print a figure beside its target."""
    met = value >= at_least if at_most is None else value <= at_most
    target = f"at least {at_least:g}" if at_most is None else f"at most {at_most:g}"
    print(f"{what}: {value:.4g} (target: {target}) {'met' if met else 'MISSED'}", flush=True)


if __name__ == "__main__":
    began = time.perf_counter()
    code = subprocess.call(sys.argv[1:])
    seconds, usage = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    print("", seconds, usage.ru_maxrss / 1024, sep="\n", end="")
    sys.exit(code)
