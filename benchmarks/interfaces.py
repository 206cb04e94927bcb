"""Each command and Python entry point as a whole process, and then the start-up times.

python benchmarks/interfaces.py [start-up] [a part of a job's name] ...
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT, fastest, one_core, process, verdict
from interface_jobs import JOBS

ANNEALER = Path(sys.executable).with_name("annealer")
TWO_CALLS = """
import shutil, time, numpy as np, annealer
n, seconds = {size}, []
for _ in range(2):
    shutil.rmtree("new", ignore_errors=True)
    began = time.perf_counter()
    {call}
    seconds.append(time.perf_counter() - began)
print(seconds)
"""


@contextlib.contextmanager
def empty_cache():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        yield
        del os.environ["NUMBA_CACHE_DIR"]


def quietly(*command):
    shutil.rmtree("new", ignore_errors=True)
    return process(*command, stderr=subprocess.DEVNULL)


def start_up():
    import annealer

    example = ROOT / "examples" / "tsp.yaml"
    tiny = [ANNEALER, "solve", example, "--set", "stop.steps=100"]
    with empty_cache():
        verdict("the first solve ever, seconds", quietly(*tiny)[0], at_most=20)
        verdict("a tiny solve, seconds", fastest(lambda: quietly(*tiny)), at_most=1.2)
    verdict("--help, seconds", fastest(lambda: quietly(ANNEALER, "--help")), at_most=0.3)
    for name, problem in {
        "50 cities": {"type": "tsp", "file": example.with_name("europe.csv")},
        "256 spins": {"type": "ising", "lattice": [16, 16]},
        "V(x)": "potential",
    }.items():
        annealer.solve(problem, steps=1)
        seconds = fastest(lambda problem=problem: annealer.solve(problem, steps=1), 20)
        verdict(f"a second call on {name}, ms", 1000 * seconds, at_most=5)


def time_job(job, size):
    """Cold seconds are for the smallest size alone: compiling costs the same at any."""
    # In a process of its own, so that it does not fill the cache.
    prepare = f"from interface_jobs import JOBS; JOBS[{JOBS.index(job)}].prepare({size})"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "benchmarks"), "NUMBA_CACHE_DIR": ""}
    process(sys.executable, "-c", prepare, env=environment)
    first = size == job.sizes[0]
    cold = command = calls = ""
    peaks = []
    if job.command:
        arguments = job.command.split()
        seconds, _, _ = quietly(ANNEALER, *arguments)
        cold = f"{seconds:.1f}" if first else ""
        seconds, peak, _ = quietly(ANNEALER, *arguments)
        command = f"{seconds:.2f}"
        peaks.append(peak)
    script = TWO_CALLS.format(size=size, call=job.call)
    if first and not job.command:
        cold = f"{quietly(sys.executable, '-c', script)[0]:.1f}"
    _, peak, output = quietly(sys.executable, "-c", script)
    calls = " | ".join(f"{seconds:.3f}" for seconds in json.loads(output.splitlines()[-1]))
    what = f"{size:,} {job.unit}" if job.unit else ""
    name = job.name if first else ""
    print(
        f"| {name} | {what} | {cold} | {command} | {calls} | {max(peak, *peaks, 0):.0f} |",
        flush=True,
    )


def main(chosen):
    one_core()
    print("| Job | Size | Cold | Command | First call | Second call | MB |\n" + "|---" * 7 + "|")
    for job in JOBS:
        if not chosen or any(part in job.name for part in chosen):
            with empty_cache():
                for size in job.sizes:
                    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                        time_job(job, size)
    if not chosen or "start-up" in chosen:
        start_up()


if __name__ == "__main__":
    main(sys.argv[1:])
