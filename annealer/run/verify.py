"""Holding a walk to account: its running energy against the real one, and its faults in words."""

import math
from typing import Any

from annealer.errors import PluginError
from annealer.plugins.acceptance import Acceptance
from annealer.run import rungs
from annealer.run.engine import Engine
from annealer.run.status import BAD_CHANGE, Status


def verified_energy(
    engine: Engine, state: Any, running: float, start_energy: float, status: Status
) -> float:
    """The state's energy, computed afresh. It must match the running one up to rounding."""
    energy = engine.energy(state)
    # Rounding errors add up like a random walk, and float32 data has large ones.
    magnitudes = (abs(value) for value in (start_energy, energy) if value < math.inf)
    drift = 1e-5 * status.travelled / math.sqrt(max(status.accepted, 1))
    tolerance = 1e-10 * max(magnitudes, default=0) + (drift if drift < math.inf else 0)
    if energy == running or abs(energy - running) <= tolerance:
        return energy
    problem = engine.problem
    name = type(problem).__name__
    if engine.name == "vector":
        cause = f"The energies that the sweep of {name}.vectorize reports are wrong."
    elif rungs.reports_change(problem):
        applied = "rollback" if problem.defines("rollback") else "commit"
        cause = f"The change that {name}.propose reports is wrong, or {name}.{applied} is."
    else:
        cause = f"{name}.energy is not a function of the state alone, or {name}.move changes "
        cause += f"something that the copies from {name}.copy_state share."
    raise PluginError(
        f"{name} ended with a running energy of {running!r}, but the state's energy is "
        f"{energy!r}. {cause} `annealer check` finds a small case."
    )


def walker_fault(engine: Engine, acceptance: Acceptance, status: Status, held: Any) -> str:
    if status.fault != BAD_CHANGE:
        return f"The acceptance rule '{acceptance.name}' gave NaN {whereabouts(status)}."
    method = "propose" if rungs.reports_change(engine.problem) else "energy"
    return (
        f"{type(engine.problem).__name__}.{method} gave NaN {whereabouts(status)}, "
        f"next to {engine.current(held)!r:.200}."
    )


def whereabouts(status: Status) -> str:
    return f"at step {status.step} (T = {status.temperature:g}, energy {status.energy:g})"
