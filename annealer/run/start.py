"""Where a walk begins."""

from pathlib import Path
from typing import Any

import numpy as np

from annealer.errors import InputError
from annealer.plugins.problem import Problem
from annealer.result.result import Result
from annealer.result.store import read_document


def opening_state(problem: Problem, start: Any, rng: np.random.Generator) -> Any:
    """A state that one walk may overwrite: the warm start if there is one, or a new state."""
    if start is not None:
        return problem.copy_state(start)
    state = problem.initial(rng)
    # An unchecked `initial` may hand out one of the problem's own fields.
    return problem.copy_state(state) if problem.preflight else state


def start_state(problem: Problem, start: Any) -> Any:
    """The state for the `start` setting: a solution, a result, or the path of a saved one."""
    if isinstance(start, Result):
        if start.state is not None and not problem.defines("encode") and problem.defines("decode"):
            return start.state
        start = start.solution
    elif isinstance(start, Path):
        start = read_document(start)["solution"]
    try:
        return problem.encode(start)
    except InputError as error:
        raise InputError(error.message, key="start") from None
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"is not a solution of this problem: {error}", key="start") from error
