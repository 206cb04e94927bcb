"""What the problems of all the moves share: a point, its value, and how both are shown."""

from time import perf_counter
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import InstanceOf

from annealer import InputError, Problem, kernel, time_left
from annealer_problems.potential.box import Box
from annealer_problems.potential.linking import Vector
from annealer_problems.potential.objective import Objective

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from annealer import Result

MAX_STARTS = 10_000  # random points tried for one with a finite value
LEAST_PATIENCE = 0.1  # seconds for them, even when the time is up
MAX_OBSERVED = 100
ENDLESS = "the function falls without end where a bound is missing"


class Point(NamedTuple):
    x: Vector
    value: Vector  # of one element: f(x) itself, since a sum of changes would lose its digits
    trial: Vector
    scratch: Vector


class Landscape(Problem):
    """A move writes a point into `trial`, and passes its value from `propose` to `commit`."""

    trace_observables: ClassVar[bool] = True

    function: InstanceOf[Objective]
    box: InstanceOf[Box]
    # These two are empty where there is none. None would be another type, and compile anew.
    start: InstanceOf[np.ndarray]
    window: InstanceOf[np.ndarray]  # what the grid and pictures show of an unbounded line
    recomputes: bool  # whether `energy` asks the function again
    sampling: bool = False

    @property
    def calls_python(self) -> bool:
        return not (self.function.built_in or self.function.address)

    def value_at(self, x: Vector) -> float:
        return self.function.value(x, np.empty_like(x))

    def new_state(self, x: Vector, value: float) -> Any:
        return Point(x, np.array([value]), x.copy(), x.copy())

    def initial(self, rng: np.random.Generator) -> Any:
        if (found := self.first_allowed(rng, MAX_STARTS, time_left())) is None:
            raise InputError(
                "The function is infinite at every point that was tried. "
                "Give a `start` where it is finite, or narrower `bounds`."
            )
        return self.new_state(*found)

    def first_allowed(
        self, rng: np.random.Generator, tries: int, seconds: float
    ) -> tuple[Vector, float] | None:
        """`start`, or else the first random point where the function is finite, and its value."""
        deadline = perf_counter() + max(seconds, LEAST_PATIENCE)
        for attempt in range(tries):
            x = self.box.draw(rng) if attempt or not len(self.start) else self.start.copy()
            if (value := self.value_at(x)) < np.inf:
                return x, value
            if perf_counter() > deadline:
                break
        return None

    @kernel
    def energy(self, state: Point) -> float:
        if self.recomputes:
            return self.function.value(state.x, state.scratch)
        return state.value[0]  # type: ignore[no-any-return]

    @kernel
    def commit(self, state: Point, value: float) -> None:
        for index in range(len(state.x)):
            state.x[index] = state.trial[index]
        state.value[0] = value

    @kernel
    def running_energy(self, state: Point, total: float) -> float:
        return state.value[0]  # type: ignore[no-any-return]

    def copy_state(self, state: Point) -> Point:
        return type(state)(*(array.copy() for array in state))

    def decode(self, state: Point) -> list[float]:
        return state.x.tolist()  # type: ignore[no-any-return]

    def encode(self, solution: Any) -> Any:
        x = np.array(solution, dtype=np.float64, ndmin=1)
        if x.shape != self.box.low.shape:
            raise InputError(f"should be a list of {len(self.box.low)} numbers.")
        if not ((self.box.low <= x) & (x <= self.box.high)).all():
            raise InputError("is outside the bounds.")
        if (value := self.value_at(x)) == np.inf:
            raise InputError("is a point where the function is infinite.")
        return self.new_state(x, value)

    def violation(self, state: Point) -> str | None:
        return ENDLESS if self.box.is_escaped_by(state.x, state.value[0]) else None

    def observable_names(self) -> tuple[str, ...]:
        """The coordinates: for `sample`, or else where a picture can show their path."""
        size = len(self.box.low)
        count = min(size, MAX_OBSERVED) if self.sampling or size <= 2 else 0
        return ("x",) if size == 1 else tuple(f"x[{index}]" for index in range(count))

    @kernel
    def observe(self, state: Point, values: Vector) -> None:
        for index in range(len(values)):
            values[index] = state.x[index]

    def draw(self, state: Point, axes: "Axes") -> None:
        from annealer_problems.potential import pictures

        pictures.draw(self, state.x, None, axes)

    def draw_result(self, result: "Result", axes: "Axes") -> None:
        from annealer_problems.potential import pictures

        pictures.draw(self, np.array(result.solution), result, axes)
