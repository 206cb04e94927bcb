"""The quick checks that come before a search trusts a problem.

They draw their own random numbers and work on copies, so they never change a result.
"""

import inspect
import math
from typing import Any

from annealer.checks.audit import Audit
from annealer.checks.contents import holds_objects
from annealer.checks.findings import fault
from annealer.checks.probe import Point, Probe
from annealer.compile import clock
from annealer.compile.fingerprint import fingerprint
from annealer.compile.rng import stream
from annealer.plugins.problem import Problem

SHARE_OF_TIME, MAX_SECONDS = 0.04, 0.25
SHARE_OF_STEPS = 0.005
BATCHES = 75
# Python reports a bad index by itself. In compiled code it corrupts memory, so look much harder.
PYTHON_STEPS, COMPILED_STEPS, FEW_STEPS = 1200, 60_000, 24

_ARGUMENTS = {
    "initial": ("rng",),
    "energy": ("state",),
    "move": ("state", "rng", "scale"),
    "propose": ("state", "rng", "scale"),
    "commit": ("state", "move"),
    "rollback": ("state", "move"),
}

_audited: dict[str, int] = {}  # steps, by the fingerprint of a compiled problem and its data


def preflight(problem: Problem, example: Any, budget: int | None, interpret: bool) -> None:
    """Raise a PluginError that names the method, if a few steps from a state show a fault."""
    deadline = clock.now() + min(MAX_SECONDS, SHARE_OF_TIME * clock.time_left())
    require_declarations(problem)
    probe = Probe(problem, example, interpret)
    audit = Audit(probe)
    if not probe.native and (holds_objects(example) or problem.defines("copy_state")):
        require_faithful_copies(audit, problem.initial(stream(0)))
    start = probe.at(example)
    if start.energy == math.inf and not probe.lifted:
        return  # the engine refuses this start, and says why
    allowed = math.inf if budget is None else budget
    if not probe.native:
        steps = SHARE_OF_STEPS * allowed
        if not probe.lifted:  # such steps are cheap, and there is more that can be wrong with them
            steps = max(steps, min(FEW_STEPS, allowed / 5))
        audit_walk(audit, start, min(PYTHON_STEPS, steps), deadline)
        return
    known, steps = fingerprint(problem), min(COMPILED_STEPS, 10 * allowed)
    if _audited.get(known, 0) < steps:
        _audited[known] = audit_walk(audit, start, steps, deadline)
    else:
        audit.roam(start, FEW_STEPS)  # the start state may be new


def audit_walk(audit: Audit, start: Point, steps: float, deadline: float) -> int:
    """Audit about this many steps in growing batches, and return how many there was time for."""
    point, done, count = start, 0, 1
    # Errors may cancel within a long batch, but an energy costs about as much as a sweep.
    longest = max(16, steps / BATCHES, audit.problem.sweep_length(start.state))
    while done < max(steps, 1) and (began := clock.now()) < deadline:
        for take in (audit.reject, audit.roam, audit.quench):
            if clock.now() < deadline and done < max(steps, 2):
                point, done = take(point, count), done + count
        affordable = count * (deadline - clock.now()) / max(clock.now() - began, 1e-6)
        count = max(1, int(min(16 * count, longest, affordable / 2, (steps - done) / 3 + 1)))
    if done and clock.now() < deadline:
        audit.require_unchanged(start)
    return done


def require_declarations(problem: Problem) -> None:
    if getattr(problem, "maximize", None) is True and not problem.defines("objective"):
        message = "is not enough: return minus the value from `energy`, and `-energy` from"
        raise fault(problem, "maximize", f"{message} `objective(self, energy)`.")
    for method, arguments in _ARGUMENTS.items():
        if not problem.defines(method):
            continue
        function = getattr(problem, method)
        try:
            inspect.signature(getattr(function, "py_func", function)).bind(*arguments)
        except TypeError:
            message = f"must take (self, {', '.join(arguments)})."
            if getattr(function, "__name__", method) != method or "<" in function.__qualname__:
                message += f" For a function without `self`, write `{method} = staticmethod(...)`."
            raise fault(problem, method, message) from None


def require_faithful_copies(audit: Audit, state: Any) -> None:
    """`state` is straight from `initial`, so its objects may be the problem's own."""
    probe, problem = audit.probe, audit.problem
    original = probe.at(state)
    try:
        copied: object = probe.energy(probe.copy(original).state)
    except (LookupError, ValueError) as error:
        copied = error
    if isinstance(copied, float) and audit.agree(original.energy, 0.0, copied):
        return
    audit.require_unchanged(original)
    message = "gives a copy of a state another energy."
    if not problem.defines("copy_state"):
        message += (
            " The default is a deep copy, and copied objects are not the originals. Compare them"
            " by value (`@dataclass(frozen=True)`), or define `copy_state` so that it keeps them."
        )
    raise fault(problem, "copy_state", message, state=state, energy=original.energy, copy=copied)
