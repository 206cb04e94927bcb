"""What `compare` adds to its runs, how it scales to two cores, and how often it errs.

Usage: python benchmarks/study.py [overhead] [cores] [tiny] [errors]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import ROOT, process, verdict

import annealer
from annealer.config.document import Document
from annealer.config.run import RunSettings
from annealer.run.search import Search
from annealer.study.compare import run_study

TSP = {"type": "tsp", "file": ROOT / "examples" / "cities200.csv", "move": "two-opt"}
SCHEDULES = {name: {"schedule": name} for name in ("geometric", "linear")}
QUARTIC = {"type": "potential", "start": [0], "step": 0.1}
ROUNDS = 5


class Partition(annealer.Problem):
    """Number partitioning in plain Python, whose runs need processes."""

    def initial(self, rng):
        return rng.integers(-1000, 1000, 30).tolist()

    def energy(self, numbers):
        return abs(sum(numbers))

    def move(self, numbers, rng, scale):
        numbers[rng.integers(len(numbers))] *= -1


def seconds(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - began


def steps_for(problem, duration):
    """About the steps that make a run this long."""
    steps = 10_000
    for _ in range(3):
        study = annealer.compare(problem, variants=SCHEDULES, steps=steps, runs=2, workers=1)
        steps = int(steps * duration / statistics.median(row["seconds"] for row in study.rows()))
    return steps


def overhead():
    """A stored study, from its settings to its verdict, against the same runs in a bare loop."""
    settings = {"steps": steps_for(TSP, 0.1), "seed": 1, "runs": 20, "workers": 1}
    searches = []
    for variant in SCHEDULES.values():
        bare = Document.of(TSP, settings | variant).validate(RunSettings)
        searches.append(Search(bare, bare.problem.build("solve")))

    def loop():
        return [search.run(index) for index in range(settings["runs"]) for search in searches]

    def study():
        with tempfile.TemporaryDirectory() as folder:
            document = Document.of(TSP, settings | {"variants": SCHEDULES})
            began = time.perf_counter()
            rows = run_study(document, Path(folder), False, None, False).rows()
            return time.perf_counter() - began, sum(row["seconds"] for row in rows)

    study()
    against_loop, outside_runs = [], []
    for _ in range(ROUNDS):
        bare, (whole, in_runs) = seconds(loop), study()
        against_loop.append(100 * (whole / bare - 1))
        outside_runs.append(100 * (whole / in_runs - 1))
    print(f"40 runs of {bare / 40:.3f} s; each round against the loop: {np.round(against_loop, 1)}")
    verdict("% over a bare loop", statistics.median(against_loop), at_most=5)
    verdict("% spent outside the runs", statistics.median(outside_runs), at_most=5)
    finished = annealer.compare(TSP, variants=SCHEDULES, **settings)
    with tempfile.TemporaryDirectory() as folder:
        print(f"drawing the reports: {seconds(finished.save_reports, Path(folder)):.1f} s")


def timed_study(problem, **settings):
    """Its wall time, and the sum of the times of its runs."""
    began = time.perf_counter()
    rows = annealer.compare(problem, **settings).rows()
    return time.perf_counter() - began, sum(row["seconds"] for row in rows)


def cores():
    for name, problem in {"compiled": TSP, "plain Python": Partition()}.items():
        settings = {"variants": SCHEDULES, "steps": steps_for(problem, 0.1), "seed": 1, "runs": 30}
        annealer.compare(problem, **settings | {"runs": 1})
        rounds = [[timed_study(problem, workers=n, **settings) for n in (1, 2)] for _ in range(3)]
        (wall_one, runs_one), (wall_two, runs_two) = np.moveaxis(rounds, 0, -1)
        print(
            f"{name}: gains {np.round(wall_one / wall_two, 2)}; two workers were in runs for "
            f"{np.median(runs_two / wall_two) / 2:.1%} of the time, and a run took "
            f"{np.median(runs_two / runs_one):.3f} times as long as alone"
        )
        verdict(f"{name}: gain of two workers", np.median(wall_one / wall_two), at_least=1.8)


def tiny():
    settings = {"variants": SCHEDULES, "steps": 1000, "seed": 1}
    annealer.compare(QUARTIC, runs=1, **settings)
    for workers in (1, 2):
        taken = seconds(annealer.compare, QUARTIC, runs=5000, workers=workers, **settings)
        verdict(f"10,000 runs of 1,000 steps, {workers} workers, seconds", taken, at_most=10)
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.yaml")
        study.write_text(
            f"problem: {QUARTIC}\nvariants: {SCHEDULES}\nstop: {{steps: 1000}}\nruns: 5000"
        )
        command = sys.executable, "-m", "annealer", "compare", study, "--out", Path(folder, "out")
        for what in ("the command with --out", "the same again, all stored"):
            print(f"{what}: {process(*command)[0]:.1f} s")


def errors(studies=1000):
    """Identical variants on seeds of their own, so that every winner is a false one."""
    for count, runs, success in ((2, 12, None), (2, 50, None), (2, 50, 1.1167), (5, 12, None)):
        settings = {"steps": 500, "runs": runs, "judge": "final", "success": success, "workers": 1}
        winners = 0
        for first in range(0, studies * count, count):
            grid = {"seed": range(first, first + count)}
            winners += annealer.compare(QUARTIC, grid=grid, **settings).winner is not None
        what = f"{count} variants, {runs} runs, success {success}"
        verdict(f"% false winners, {what}", 100 * winners / studies, at_most=5)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (overhead, cores, tiny, errors)}
    for name in sys.argv[1:] or parts:
        parts[name]()
