"""`minimize`: the default move behind the interface of `scipy.optimize.dual_annealing`."""

import difflib
import inspect
import math
from collections.abc import Callable
from time import perf_counter
from typing import Any, ClassVar, NoReturn

import numpy as np
from pydantic import InstanceOf
from scipy.optimize import OptimizeResult

from annealer import InputError, kernel, solve
from annealer_problems.potential.hopping import Hopping
from annealer_problems.potential.landscape import MAX_STARTS
from annealer_problems.potential.linking import Receiver, Vector, call_python
from annealer_problems.potential.search.rounds import DESCEND, State, has_finished_a_round
from annealer_problems.potential.settings import Potential

EVALUATIONS_PER_ITERATION = 3  # for each variable: about what dual_annealing spends
COMPILED_BONUS = 10  # a compiled function's default budget, in those of a Python function
CALLS, LOWEST, REPORTED = range(3)  # the places in the tally

_MESSAGES = {
    "steps": "The budget of evaluations was used.",
    "time": "The time limit was reached.",
    "target": "The target was reached.",
    "callback": "The callback asked to stop.",
    "interrupted": "Interrupted.",
    "infinite": "The function is infinite at every point that was tried.",
}


class _Stop(Exception):
    """Leaves the compiled loop at once, when the callback asks."""


class Tallied(Hopping):
    """For one run. It counts every evaluation, keeps the lowest, and reports new records."""

    name = "potential"
    preflight = False
    trace_observables: ClassVar[bool] = False

    tally: InstanceOf[np.ndarray]
    lowest: InstanceOf[np.ndarray]
    callback_handle: int

    def initial(self, rng: np.random.Generator) -> State:
        return self.new_state(self.lowest.copy(), self.tally[LOWEST])

    @kernel
    def energy(self, state: Any) -> float:
        """The function gave this value for this very x. Asking again would cost the budget."""
        return state.value[0]  # type: ignore[no-any-return]

    def value_at(self, x: Vector) -> float:
        return self.counted(x, np.empty_like(x))

    @kernel
    def counted(self, x: Vector, scratch: Vector) -> float:
        value = self.function.value(x, scratch)
        self.tally[CALLS] += 1
        if value < self.tally[LOWEST]:
            self.tally[LOWEST] = value
            for index in range(len(x)):
                self.lowest[index] = x[index]
        return value

    @kernel
    def evaluate(self, state: State) -> float:
        value = self.counted(state.trial, state.scratch)
        if self.callback_handle and self.tally[LOWEST] < self.tally[REPORTED]:
            descending = state.notes[0]["phase"] == DESCEND
            # The probes of a gradient set tiny records by the dozen.
            if not descending or state.notes[0]["descent"]["on_line"]:
                self.tally[REPORTED] = self.tally[LOWEST]
                call_python(
                    self.callback_handle, self.lowest, (self.tally[LOWEST], 1.0 * descending)
                )
        return value


def minimize(
    func: Callable[..., Any] | str,
    bounds: Any,
    args: Any = (),
    maxiter: int | None = None,
    *,
    maxfun: float | None = None,
    rng: Any = None,
    callback: Callable[[Vector, float, int], object] | None = None,
    x0: Any = None,
    seed: Any = None,
    target: float | None = None,
    time: float | None = None,
    **unknown: Any,
) -> OptimizeResult:
    """Find the least `func(x, *args)` within `bounds`: (low, high) pairs, or scipy's `Bounds`.

    `func` is a Python function, a numba function or a formula. It is called at most `maxfun`
    times, polish included; an iteration of `maxiter` is 3 calls for each variable. `rng`, or
    `seed`, is what `numpy.random.default_rng` takes. `callback(x, f, context)` is told of each
    new best point, with the context 1 within a descent and else 0, and stops the search by
    returning True. So do a value of at most `target`, and `time` seconds.
    """
    began = perf_counter()
    for name in unknown:
        _refuse(name)
    if rng is not None and seed is not None:
        raise InputError("is another name for `rng`. Give one of them.", key="seed")
    generator = np.random.default_rng(seed if rng is None else rng)
    receiver = Receiver(_reporter(callback)) if callback else None
    problem = _problem(func, bounds, args, x0, receiver)
    budget = _budget(problem, maxfun, maxiter, time)
    try:
        reason, success = _search(problem, generator, budget, target, time and began + time)
    except _Stop:
        reason, success = "callback", False
    calls = int(problem.tally[CALLS])
    fields = {
        "x": problem.lowest,
        "fun": float(problem.tally[LOWEST]),
        "success": success,
        "status": int(not success),
        "message": [_MESSAGES[reason]],
        "nfev": calls,
        "njev": 0,
        "nhev": 0,
        "nit": math.ceil(calls / (EVALUATIONS_PER_ITERATION * len(problem.lowest))),
    }
    return OptimizeResult(fields)  # type: ignore[call-arg]


def _refuse(name: str) -> NoReturn:
    *known, _ = inspect.signature(minimize).parameters
    near = difflib.get_close_matches(name, known, n=1, cutoff=0.7)
    hint = f"Did you mean '{near[0]}'?" if near else f"It takes {', '.join(known)}."
    raise TypeError(f"minimize() has no argument '{name}'. {hint}")


def _reporter(callback: Callable[[Vector, float, int], object]) -> Callable[..., float]:
    def report(x: Vector, value: float, context: float) -> float:
        if callback(x, value, int(context)):
            raise _Stop
        return 0.0

    return report


def _problem(func: Any, bounds: Any, args: Any, x0: Any, receiver: Receiver | None) -> Tallied:
    if hasattr(bounds, "lb"):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    given = {"expression" if isinstance(func, str) else "function": func}
    args = tuple(args) if isinstance(args, tuple | list) else (args,)
    try:
        parts = Potential(**given, args=args, bounds=bounds, start=x0).parts()
    except InputError as error:
        names = {"expression": "func", "function": "func", "start": "x0", "dimensions": "bounds"}
        error.key = tuple(names.get(str(part), part) for part in error.key)
        raise
    return Tallied(
        **parts,
        tally=np.array([0.0, math.inf, math.inf]),
        lowest=parts["box"].corner.copy(),
        callback_handle=receiver.handle if receiver else 0,
    )


def _budget(
    problem: Tallied, maxfun: float | None, maxiter: int | None, time: float | None
) -> int | None:
    for name, value in (("maxfun", maxfun), ("maxiter", maxiter)):
        if value is not None and not value >= 1:
            raise InputError(f"must be at least 1, not {value}.", key=name)
    if time is not None and not 0 < time < math.inf:
        raise InputError(f"must be a number of seconds above 0, not {time}.", key="time")
    iteration = EVALUATIONS_PER_ITERATION * len(problem.lowest)
    budget = min(maxfun or math.inf, (maxiter or math.inf) * iteration)
    if budget < math.inf:
        return int(budget)
    usual = 10_000 + 1000 * iteration
    return None if time else usual * (1 if problem.calls_python else COMPILED_BONUS)


def _search(
    problem: Tallied,
    rng: np.random.Generator,
    budget: int | None,
    target: float | None,
    deadline: float | None,
) -> tuple[str, bool]:
    """Spend the budget. Tell why the search ended, and whether it did what was asked."""
    found = problem.first_allowed(rng, min(budget or MAX_STARTS, MAX_STARTS))
    if found is None:
        return "infinite", False
    seconds = deadline - perf_counter() if deadline else math.inf
    hot, cold = problem.temperatures(*found, rng, budget, seconds)
    result = solve(
        problem,
        schedule={"type": "geometric", "start": hot, "end": cold},
        stop={
            "steps": budget and budget - int(problem.tally[CALLS]),
            "target": target,
            "time": deadline and max(deadline - perf_counter(), 1e-9),
        },
        seed=int(rng.integers(2**63)),
        workers=1,
        progress=False,
    )
    reason = result.stop_reason
    polished = reason != "interrupted" and has_finished_a_round(result.final_state)
    return reason, polished if target is None else bool(problem.tally[LOWEST] <= target)
