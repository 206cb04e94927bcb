"""The checks of a problem that need only a few hundred steps, on an instance of any size."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from annealer.checks import contents
from annealer.checks.audit import SINGLE_PRECISION, Audit
from annealer.checks.findings import Doubt, Fault, Skip, fault, raised
from annealer.checks.preflight import audit_walk, require_faithful_copies
from annealer.checks.probe import ACCEPT_ALL, Point, Probe
from annealer.compile import clock
from annealer.compile.rng import stream
from annealer.errors import InputError
from annealer.plugins.problem import Problem

SECONDS = 1.0  # for each check, after which it makes do with the steps it has had
SINGLE_STEPS = 300
PYTHON_STEPS, COMPILED_STEPS = 5_000, 200_000


def within_time(count: int, seconds: float = SECONDS) -> Iterator[int]:
    deadline = clock.now() + seconds
    return itertools.takewhile(lambda n: n < 2 or clock.now() < deadline, range(count))


def is_heuristic(problem: Problem) -> bool:
    """Whether the class itself says that its move is not meant to be reversible."""
    owner = next(base for base in type(problem).__mro__ if "reversible" in vars(base))
    return owner not in Problem.__mro__ and not problem.reversible


class Steps:
    """Each check raises a Fault, a Doubt or a Skip, or else passes."""

    def __init__(self, problem: Problem, seed: int, interpret: bool) -> None:
        self.problem, self.seed = problem, seed
        example = self.initial(0)
        self.probe = Probe(problem, example, interpret)
        self.probe.observables = len(problem.observable_names())
        self.audit = Audit(self.probe)
        self.start = self.probe.at(self.probe.engine.copy(example), seed)
        if self.start.energy == math.inf and not self.probe.lifted:
            message = "gives a forbidden state, from which `propose` cannot report a change."
            raise fault(problem, "initial", message, state=example)

    def initial(self, number: int) -> Any:
        return self.problem.initial(stream(self.seed, number))

    def copies(self) -> None:
        """Start states and copies share nothing that a move changes."""
        problem, probe = self.problem, self.probe
        require_faithful_copies(self.audit, self.initial(0))
        first, other = self.initial(0), self.initial(1)
        copy = probe.engine.copy(first)
        solution = self._solution(first)
        probe.energy(first)
        if change := contents.difference(solution, self._solution(first)):
            raise fault(problem, "energy", f"alters the state: {change}.")
        probe.walk(self.start, 25, ACCEPT_ALL)  # so that cached properties have their values
        held, before = self._settings(), contents.snapshot(first)
        probe.disturb(copy, 25)
        if change := _changed(first, before):
            message = f"makes aliased copies: after moves on a copy, the original's {change}."
            raise fault(problem, "copy_state", message)
        probe.disturb(other, 25)
        if change := _changed(first, before):
            message = f"gives states that share data: after moves on another, one's {change}."
            raise fault(problem, "initial", f"{message} Return a new state each time.")
        paths = {path for path, _ in held}
        if change := contents.difference(held, [p for p in self._settings() if p[0] in paths]):
            message = f"changes the problem, which all runs share: {change}. Keep it in the state."
            raise fault(problem, probe.move, message)

    def seeds(self) -> None:
        """All randomness comes from `rng`."""
        advice = "Draw from `rng`, not from `random` or `np.random`, and keep nothing on `self`."
        for number in within_time(4):
            if change := _changed(self.initial(number), contents.snapshot(self.initial(number))):
                message = f"ignores the seed: on a second call, {change}. {advice}"
                raise fault(self.problem, "initial", message)
        point = self.start
        for _ in within_time(50):
            one, two = (self.probe.walk(point, 1, ACCEPT_ALL)[0] for _ in range(2))
            if change := _changed(two.state, contents.snapshot(one.state)):
                message = f"ignores the seed: when a step is repeated, {change}. {advice}"
                raise fault(self.problem, self.probe.move, message, state=point.state)
            point = one

    def changes(self) -> None:
        """Reported changes are right, rejected moves leave no trace, and indices are in bounds."""
        audit, point = self.audit, self.start
        for step in within_time(SINGLE_STEPS):
            rejected = audit.reject(point, 1)
            self._require_restored(point, rejected)
            point = (audit.roam if step % 200 < 100 else audit.quench)(rejected, 1)
        steps = COMPILED_STEPS if self.probe.native else PYTHON_STEPS
        scales = (1.0, 0.1, 10.0) if self.problem.uses_scale else (1.0, 1.0, 1.0)
        for number, scale in enumerate(scales):
            self.probe.scale = scale
            start = self.probe.at(self.probe.engine.copy(self.initial(number)), self.seed + number)
            audit_walk(audit, start, steps / len(scales), clock.now() + SECONDS / len(scales))
        self.probe.scale = 1.0

    def movement(self) -> None:
        """The move changes something, and not the same thing whatever the seed."""
        state, ends = self.start.state, []
        solution = contents.identity(self.problem.decode(state))
        for attempt in within_time(60):
            start = self.probe.at(state, self.seed + attempt)
            end = self.probe.walk(start, 1 + attempt // 2, ACCEPT_ALL)[0]
            ends.append(contents.identity(self.problem.decode(end.state)))
            if attempt % 2 and ends[-1] != ends[-2]:
                return
        if set(ends) == {solution}:
            if is_heuristic(self.problem):  # it may end in a descent that leads straight back
                raise Doubt("The move never changed the start state. Try a larger instance.")
            message = "never changes anything. "
            if self.probe.lifted:
                message += "It must change the state in place, or return the new one."
            else:
                message += "Either each change is +inf, or `commit` does not make it."
            raise fault(self.problem, self.probe.move, message, state=state)
        raise Doubt("The move does the same whatever the seed. Does it draw from `rng`?")

    def agreement(self) -> None:
        """Kernels give the same results compiled and interpreted."""
        if not self.probe.native:
            raise Skip("nothing is compiled")
        try:
            self._compare(Probe(self.problem, self.start.state, interpret=True))
        except (ArithmeticError, TypeError, ValueError) as error:
            found = raised(self.problem, self.probe.move, error)
            message = f"differs compiled and interpreted: in plain Python alone, it {found.message}"
            raise Fault(found.method, message, found.case) from None

    def _compare(self, python: Probe) -> None:
        point = self.start
        why = (
            "differs compiled and interpreted: {}. Usual causes: a small integer type overflows in"
            " Python, a Python integer overflows 64 bits when compiled, or a global has changed."
        )
        for _ in within_time(SINGLE_STEPS):
            plain = python.energy(point.state)
            if not self.audit.agree(point.energy, 0.0, plain):
                message = why.format(f"{point.energy!r} and {plain!r}")
                raise fault(self.problem, "energy", message, state=point.state)
            (end, tally), (twin, twins) = (
                probe.walk(point, 1, self.audit.warm) for probe in (self.probe, python)
            )
            change = _changed(twin.state, contents.snapshot(end.state), 10 * SINGLE_PRECISION)
            if not (self.probe.lifted or self.audit.agree(tally.reported, 0.0, twins.reported)):
                change = f"changes of {tally.reported!r} and {twins.reported!r}"
            if change:
                raise fault(self.problem, self.probe.move, why.format(change), state=point.state)
            point = end

    def solutions(self) -> None:
        """`objective` is linear, and `encode` undoes `decode`."""
        problem = self.problem
        zero, one, far = map(problem.objective, (0.0, 1.0, 1000.0))
        if one == zero or not math.isclose(far, zero + 1000 * (one - zero), rel_tol=1e-4):
            message = "must be a linear function of the energy, such as `-energy`."
            raise fault(problem, "objective", message, at_0=zero, at_1=one, at_1000=far)
        point = self.probe.walk(self.start, 20, self.audit.warm)[0]
        solution = problem.decode(point.state)
        problem.violation(point.state)
        if not problem.defines("encode"):
            return
        try:
            energy = self.probe.energy(problem.encode(solution))
        except InputError as error:
            message = f"refuses a solution from `decode`: {error}"
            raise fault(problem, "encode", message, solution=solution) from None
        if not self.audit.agree(point.energy, 0.0, energy):
            case = {"solution": solution, "energy": point.energy, "encoded": energy}
            raise fault(problem, "encode", "does not undo `decode`.", **case)

    def _solution(self, state: Any) -> contents.Snapshot:
        """Empty where the solution cannot be told from the state's caches and scratch space."""
        if self.problem.defines("decode"):
            return contents.snapshot(self.problem.decode(state), "solution")
        return contents.snapshot(state) if contents.is_flat(state) else []

    def _require_restored(self, point: Point, rejected: Point) -> None:
        before, after = self._solution(point.state), self._solution(rejected.state)
        if change := contents.difference(before, after, SINGLE_PRECISION):
            undoes = self.problem.defines("rollback")
            method = "rollback" if undoes else self.probe.move
            what = "does not restore the state" if undoes else "alters the state"
            message = f"{what}: after a rejected move, {change}."
            raise fault(self.problem, method, message, **self.probe.proposal(point))

    def _settings(self) -> contents.Snapshot:
        """The problem's fields and arrays. Other attributes may be caches that fill as it runs."""
        cls = type(self.problem)
        members = vars(cls) | vars(self.problem) | (self.problem.__pydantic_private__ or {})
        return [
            part
            for name, value in members.items()
            if name in cls.model_fields or isinstance(value, np.ndarray)
            for part in contents.snapshot(value, f"self.{name}")
        ]


def _changed(state: Any, before: contents.Snapshot, rounding: float = 0.0) -> str | None:
    return contents.difference(before, contents.snapshot(state), rounding)
