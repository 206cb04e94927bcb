"""The checks of schedules and acceptance rules."""

import itertools
import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from annealer.checks.findings import Doubt, fault, raised
from annealer.compile.kernel import view
from annealer.errors import PluginError
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.plugin import Plugin
from annealer.plugins.schedule import Schedule, Stage
from annealer.run.rungs import compilable

MAX_STAGES = 3000

_STEPS = (0, 7, 10**6)
_TEMPERATURES = (1.0, 0.01, 250.0, 0.0)
_CHANGES = (0.0, 0.004, 0.5, 2.0, 300.0, 1e9)


def _caller(plugin: Plugin, method: str, interpret: bool) -> Callable[..., Any]:
    """The method, which must give one answer: each time, and both compiled and interpreted."""
    if not plugin.defines(method):
        raise fault(plugin, method, "is missing.")
    plain = getattr(plugin, method)
    native = compilable(plugin, method) and not interpret
    twin = getattr(view(plugin, checked=True), method) if native else plain

    def call(**case: Any) -> Any:
        try:
            with np.errstate(all="ignore"):
                answer, again, other = (f(*case.values()) for f in (plain, plain, twin))
        except PluginError:
            raise
        except Exception as error:
            raise raised(plugin, method, error, **case) from error
        members = answer if isinstance(answer, tuple) else [answer]
        if not all(isinstance(member, numbers.Real | np.bool) for member in members):
            raise fault(plugin, method, f"returns {answer!r}, where numbers are due.", **case)
        if not np.array_equal(answer, again, equal_nan=True):
            message = f"gives {answer!r} and then {again!r}. It must not draw or remember anything."
            raise fault(plugin, method, message, **case)
        if not np.allclose(answer, other, rtol=1e-9, atol=1e-300, equal_nan=True):
            message = f"differs compiled and interpreted: {other!r} and {answer!r}."
            raise fault(plugin, method, message, **case)
        return answer

    return call


def check_schedule(given: Schedule, interpret: bool) -> None:
    """Follow the schedule through made-up runs, short and long."""
    schedule = given.calibrate(lambda: (10.0, 0.01))
    next_stage, own_length = _caller(schedule, "next_stage", interpret), schedule.total_steps()
    scales = set()
    for budget in (1, 50, 10**6) if own_length is None else (own_length,):
        last = Stage(0, 0, 0.0, budget, 10, 1, 0, 0.0, 1.0, 0.0, 5.0, 5.0)
        while last.step < budget and last.number < MAX_STAGES:
            length, temperature, scale = _stage(schedule, last, next_stage(last=last))
            if length == 0:
                _require_end(schedule, last, own_length)
                break
            scales.add(scale)
            step, rate = last.step + length, (0.9, 0.5, 0.0, 0.0, 0.02, 1.0)[last.number % 6]
            last = last._replace(
                number=last.number + 1, step=step, used=min(1.0, step / budget), length=length
            )._replace(temperature=temperature, scale=scale, acceptance_rate=rate)
    if len(scales) > 1 and not schedule.steers_scale:
        raise Doubt("It varies the step scale, so set `steers_scale = True` on the class.")


def _stage(schedule: Schedule, last: Stage, answer: Any) -> tuple[int, float, float]:
    if not isinstance(answer, tuple) or len(answer) != 3:
        message = "must return (length, temperature, scale)."
    elif answer[0] == 0 or (1 <= answer[0] < math.inf and answer[1] >= 0 <= answer[2] < math.inf):
        return int(answer[0]), float(answer[1]), float(answer[2])
    else:
        message = "gives a length, a temperature or a scale that is negative or NaN."
    raise fault(schedule, "next_stage", message, last=last, returned=answer)


def _require_end(schedule: Schedule, last: Stage, own_length: int | None) -> None:
    if not last.number:
        message = "ends the run before its first step, with a length of 0. Use max(1, ...)."
        raise fault(schedule, "next_stage", message, last=last)
    if own_length is not None and last.step < own_length - last.length:
        message = f"gives {own_length}, but `next_stage` ends the run at step {last.step}."
        raise fault(schedule, "total_steps", message, last=last)


def check_acceptance(rule: Acceptance, interpret: bool) -> None:
    """Try the rule on changes and temperatures of many sizes, T = 0 included."""
    probability = _caller(rule, "probability", interpret)
    threshold = _caller(rule, "threshold", interpret) if rule.defines("threshold") else None
    climbs = False
    for n, temperature in itertools.product(_STEPS, _TEMPERATURES):
        chances = {}
        for delta in (*_CHANGES, *(-change for change in _CHANGES[1:])):
            case = {"n": n, "temperature": temperature, "delta": delta}
            chances[delta] = probability(**case, old=5.0 + max(0.0, -delta))
            if not 0 <= chances[delta] <= 1:
                message = f"gives {chances[delta]!r}, which is not between 0 and 1."
                raise fault(rule, "probability", message, **case)
        _require_balance(rule, n, temperature, chances)
        if threshold and temperature:
            _require_same_rule(rule, threshold, n, temperature, chances)
        climbs |= any(chances[delta] for delta in _CHANGES[1:])
    if not climbs:
        raise Doubt("It never accepts a rise in energy, so the search is a greedy descent.")


def _require_balance(rule: Acceptance, n: int, temperature: float, chances: Any) -> None:
    for delta in _CHANGES[1:]:
        up, down = chances[delta], chances[-delta]
        case = {"n": n, "temperature": temperature, "delta": delta, "up": up, "down": down}
        if up > down:
            message = "favours a rise in energy over a fall. Is the sign of `delta` wrong?"
            raise fault(rule, "probability", message, **case)
        if rule.detailed_balance and temperature:
            due = down * math.exp(-delta / temperature)
            if not math.isclose(up, due, rel_tol=1e-6, abs_tol=1e-15):
                message = f"breaks the detailed balance that it claims: `up` should be {due:g}."
                raise fault(rule, "probability", message, **case)


def _require_same_rule(
    rule: Acceptance, threshold: Callable[..., float], n: int, temperature: float, chances: Any
) -> None:
    """A change passes the threshold for u below its probability, and for no u above."""
    for delta, chance in chances.items():
        for u in (chance - 1e-3, chance + 1e-3, 0.01, 0.99):
            if 0 < u < 1 and abs(u - chance) > 1e-4:
                limit = threshold(n=n, temperature=temperature, u=u)
                if (delta <= limit) != (u < chance):
                    message = f"gives {limit:g}, which is not the same rule as `probability`."
                    case = {"temperature": temperature, "u": u, "delta": delta, "chance": chance}
                    raise fault(rule, "threshold", message, n=n, **case)
