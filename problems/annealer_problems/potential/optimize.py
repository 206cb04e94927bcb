"""`minimize`: the default move behind the interface of `scipy.optimize.dual_annealing`."""

import difflib
import inspect
import math
from collections.abc import Callable
from time import perf_counter
from typing import Any, NoReturn

import numpy as np
from scipy.optimize import OptimizeResult, dual_annealing

from annealer import InputError, solve
from annealer_problems.potential.landscape import MAX_STARTS
from annealer_problems.potential.linking import Receiver, Vector
from annealer_problems.potential.settings import Potential
from annealer_problems.potential.tally import CALLS, LOWEST, Tallied

EVALUATIONS_PER_ITERATION = 3  # for each variable: about what dual_annealing spends
COMPILED_BONUS = 10  # a compiled function's default budget, in those of a Python function

_ARGUMENT_FOR_KEY = {"expression": "func", "function": "func", "start": "x0"}
_MESSAGES = {
    "steps": "The budget of evaluations was used.",
    "time": "The time limit was reached.",
    "target": "The target was reached.",
    "callback": "The callback asked to stop.",
    "interrupted": "Interrupted.",
    "infinite": "No point to start from was found.",
}


class _Stop(Exception):
    """Leaves the compiled loop at once, when the callback asks."""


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

    `success` tells that `target` was reached or, with none, that the best point had settled.
    Neither proves that there is no lower point.
    """
    for name in unknown:
        _refuse(name)
    if rng is not None and seed is not None:
        raise InputError("is another name for `rng`. Give one of them.", key="seed")
    generator = np.random.default_rng(seed if rng is None else rng)
    _check_limits(maxfun, maxiter, target, time)
    receiver = None if callback is None else Receiver(_reporter(callback))
    problem = Tallied.of(_parts(func, bounds, args, x0), receiver.handle if receiver else 0)
    try:
        reason = _search(problem, generator, _budget(problem, maxfun, maxiter, time), target, time)
    except _Stop:
        reason = "callback"
    return _result(problem, reason, target)


def _refuse(name: str) -> NoReturn:
    *known, _ = inspect.signature(minimize).parameters
    if name in inspect.signature(dual_annealing).parameters:
        hint = "It tunes the method of dual_annealing, and this one tunes itself: leave it out."
    elif near := difflib.get_close_matches(name, known, n=1, cutoff=0.7):
        hint = f"Did you mean '{near[0]}'?"
    else:
        hint = f"It takes {', '.join(known)}."
    raise TypeError(f"minimize() has no argument '{name}'. {hint}")


def _check_limits(
    maxfun: float | None, maxiter: int | None, target: float | None, time: float | None
) -> None:
    for name, value in (("maxfun", maxfun), ("maxiter", maxiter)):
        if value is not None and not value >= 1:
            raise InputError(f"must be at least 1, not {value}.", key=name)
    if target is not None and not math.isfinite(target):
        raise InputError(f"must be a finite number, not {target}.", key="target")
    if time is not None and not 0 < time < math.inf:
        raise InputError(f"must be a number of seconds above 0, not {time}.", key="time")


def _reporter(callback: Callable[[Vector, float, int], object]) -> Callable[..., float]:
    def report(x: Vector, value: float, context: float) -> float:
        if callback(x, value, int(context)):
            raise _Stop
        return 0.0

    return report


def _parts(func: Any, bounds: Any, args: Any, x0: Any) -> dict[str, Any]:
    if func is None:  # which `Potential` would take for V(x)
        raise InputError("should be callable, not None.", key="func")
    if bounds is None and x0 is None:
        raise InputError("is needed, or else `x0`.", key="bounds")
    if hasattr(bounds, "lb"):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    given: dict[str, Any] = {"expression" if isinstance(func, str) else "function": func}
    args = tuple(args) if np.iterable(args) else (args,)
    try:
        return Potential(**given, args=args, bounds=bounds, start=x0).parts()
    except InputError as error:
        key = tuple(_ARGUMENT_FOR_KEY.get(str(part), part) for part in error.key)
        raise InputError(error.message.replace("`start`", "`x0`"), key=key) from None


def _budget(
    problem: Tallied, maxfun: float | None, maxiter: int | None, time: float | None
) -> int | None:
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
    time: float | None,
) -> str:
    """Spend the budget, and tell why the search ended."""
    seconds = time or math.inf
    deadline = perf_counter() + seconds
    found = problem.first_allowed(rng, min(budget or MAX_STARTS, MAX_STARTS), seconds)
    if found is None:
        return "infinite"
    hot, cold = problem.temperatures(*found, rng, budget, deadline - perf_counter())
    return solve(
        problem,
        schedule={"type": "geometric", "start": hot, "end": cold},
        stop={
            "steps": budget and budget - int(problem.tally[CALLS]),
            "target": target,
            "time": time and max(deadline - perf_counter(), 1e-9),
        },
        seed=int(rng.integers(2**63)),
        workers=1,
        progress=False,
    ).stop_reason


def _result(problem: Tallied, reason: str, target: float | None) -> OptimizeResult:
    calls, value = int(problem.tally[CALLS]), float(problem.tally[LOWEST])
    message, success = [_MESSAGES[reason]], reason == "target"
    if reason in ("steps", "time", "infinite"):
        if doubt := problem.doubt():
            message.append(doubt)
        elif target is not None:
            message.append("The target was not reached.")
        else:
            success = True
    fields = {
        "x": problem.lowest,
        "fun": value,
        "success": success,
        "status": int(not success),
        "message": message,
        "nfev": calls,
        "njev": 0,
        "nhev": 0,
        "nit": math.ceil(calls / (EVALUATIONS_PER_ITERATION * len(problem.lowest))),
    }
    return OptimizeResult(fields)  # type: ignore[call-arg]
