"""The quick checks that come before a search trusts a problem."""

import math
from typing import Any

from annealer.compile.rng import BufferedRng, stream, words_of
from annealer.errors import PluginError
from annealer.plugins.problem import Problem


def preflight(problem: Problem, example: Any, budget: int | None, interpret: bool) -> None:
    if not problem.defines("propose"):
        return
    state, rng = problem.copy_state(example), BufferedRng(words_of(stream(0)))
    before = problem.energy(state)
    delta, move = problem.propose(state, rng, 1.0)
    if math.isfinite(delta):
        problem.commit(state, move)
        if not math.isclose(before + delta, problem.energy(state), rel_tol=1e-5, abs_tol=1e-9):
            raise PluginError(f"{type(problem).__name__}.propose reports a wrong energy change.")
