"""The budget of a run that was given none."""

from annealer.run import rungs
from annealer.run.engine import Engine


def default_steps(engine: Engine, sweep: int) -> int:
    """A few seconds' worth, by the kind of loop, so that it never depends on the machine."""
    problem = engine.problem
    suggested = problem.suggest_steps()
    if engine.name == "interpreted":
        slowed = rungs.has_kernels(problem)  # by something in Python, or by --interpret
        return 100_000 if suggested is None else max(1, suggested // (100 if slowed else 1))
    if suggested is not None:
        return suggested
    if rungs.reports_change(problem):
        return max(20_000_000, 200 * sweep)
    return max(20_000, min(5_000_000, 200_000_000 // sweep))
