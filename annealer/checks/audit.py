"""Comparing what a move reports with what the energy does, and naming the cause of a gap."""

import math

import numpy as np

from annealer.checks.findings import Fault, fault
from annealer.checks.probe import REJECT_ALL, Point, Probe, Tally

SINGLE_PRECISION = 1e-5  # generous: a false alarm would stop a correct plugin


class Audit:
    """Costs one energy for each batch of steps. A bad batch is halved down to the bad step."""

    def __init__(self, probe: Probe) -> None:
        self.probe, self.problem = probe, probe.problem
        self.largest = 0.0  # the largest change so far, which sizes the rounding errors
        self.warm = math.inf  # a temperature that roams, yet stays where a search might go

    def reject(self, point: Point, count: int) -> Point:
        return self._steps(point, count, REJECT_ALL)

    def roam(self, point: Point, count: int) -> Point:
        return self._steps(point, count, self.warm)

    def quench(self, point: Point, count: int) -> Point:
        return self._steps(point, count, self.warm / 100)

    def agree(self, before: float, change: float, after: float, steps: int = 1) -> bool:
        """Whether before + change = after, but for rounding."""
        if not math.isfinite(before + change + after):
            return before + change == after
        size = max(abs(before), abs(after))
        if size < 2**24 and all(value.is_integer() for value in (before, change, after)):
            return before + change == after
        single = size < 1e38 and all(float(np.float32(e)) == e for e in (before, after))
        rounding = SINGLE_PRECISION * (self.largest * math.sqrt(steps) + size * single)
        return abs(before + change - after) <= rounding + 1e-11 * size

    def require_unchanged(self, point: Point) -> None:
        """Steps are taken on copies, so a point must keep its energy."""
        now = self.probe.energy(point.state)
        if self.agree(point.energy, 0.0, now):
            return
        case = {"state": point.state, "was": point.energy, "now": now}
        if not self.agree(now, 0.0, self.probe.energy(point.state)):
            message = "gives different values for one state. It must depend on the state alone."
            raise fault(self.problem, "energy", message, **case)
        if self.problem.defines("copy_state"):
            message = "makes aliased copies: a move on a copy changed the energy of the original."
            raise fault(self.problem, "copy_state", message, **case)
        message = "changes something that copies of the state share, such as a field or a global."
        raise fault(self.problem, self.probe.move, message, **case)

    def _steps(self, start: Point, count: int, temperature: float) -> Point:
        end, tally = self.probe.walk(start, count, temperature)
        self.largest = max(self.largest, tally.largest)
        if self.warm == math.inf and tally.typical:
            self.warm = tally.typical
        sound = self._adds_up(start, end, tally, count)
        if not sound or self.problem.defines("copy_state"):
            self.require_unchanged(start)
        if sound:
            return end
        if count == 1:
            raise self._explain(start, end, tally)
        middle = self._steps(start, count // 2, temperature)
        return self._steps(middle, count - count // 2, temperature)

    def _adds_up(self, start: Point, end: Point, tally: Tally, count: int) -> bool:
        if self.probe.lifted and tally.accepted:  # the driver measured the changes itself
            return not math.isnan(tally.reported)
        return self.agree(start.energy, tally.reported, end.energy, count)

    def _explain(self, start: Point, end: Point, tally: Tally) -> Fault:
        problem, case = self.problem, self.probe.proposal(start)
        if math.isnan(tally.reported):
            return fault(problem, "energy" if self.probe.lifted else "propose", "gave NaN.", **case)
        case |= {"before": start.energy, "after": end.energy}
        if self.probe.lifted:
            method = "copy_state" if problem.defines("copy_state") else "energy"
            return fault(problem, method, "gives a copy of a state another energy.", **case)
        if not tally.accepted and problem.defines("rollback"):
            message = "does not restore the state: a rejected move changed the energy."
            return fault(problem, "rollback", message, **case)
        rejected = self.probe.walk(start, 1, REJECT_ALL)[0]
        if not problem.defines("rollback") and not self.agree(start.energy, 0.0, rejected.energy):
            message = "alters the state, and there is no `rollback` to undo a rejected move."
            return fault(problem, "propose", message, **case)
        case |= {"reported": tally.reported, "actual": end.energy - start.energy}
        message = f"reports a wrong energy change. {self._cause(start, end, tally.reported)}"
        return fault(problem, "propose", message, **case)

    def _cause(self, start: Point, end: Point, reported: float) -> str:
        actual, name = end.energy - start.energy, type(self.problem).__name__
        if end.energy == math.inf:
            return "The new state is forbidden, so the change must be +inf."
        if start.energy and any(self.agree(0.0, reported, p.energy) for p in (start, end)):
            return "It returns the energy, not the change in it."
        if self.agree(0.0, -reported, actual):
            return "The sign is wrong: a change is new minus old, and the energy is minimised."
        others = [f"{name}.{m}" for m in ("commit", "rollback") if self.problem.defines(m)]
        return f"Or {' or '.join(others)} does not leave the state as it expects."
