"""The temperature of each step, from the driver's own loop with a walker that only takes notes."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from annealer.chains.matrices import Floats
from annealer.compile.kernel import is_view, kernel, view
from annealer.errors import PluginError
from annealer.run import rungs
from annealer.run.loop import OBSERVABLES, Loop
from annealer.run.search import Search
from annealer.run.status import FAULT, NEVER, RUNNING, Status
from annealer.run.walker import Walker

CHUNK = 2**14  # steps
TEMPERATURE, SCALE = range(2)  # the rows of the notes


@dataclasses.dataclass
class _Recorder(Walker):
    @kernel
    def walk(self, notes: Floats, feedback: Floats, rng: Any, status: Status, end: int) -> None:
        """Each row of `feedback` makes up a stage's acceptance rate, energy and best energy."""
        for step in range(status.step, end):
            notes[TEMPERATURE, step % CHUNK] = status.temperature
            notes[SCALE, step % CHUNK] = status.scale
        row = status.stages % len(feedback)
        status.accepted += feedback[row, 0] * (end - status.step)
        status.step, status.energy, status.lowest = end, feedback[row, 1], feedback[row, 2]

    @kernel
    def observe(self, state: Any, values: Floats) -> None:
        pass


class Timeline:
    def __init__(self, search: Search, energies: Floats) -> None:
        self.schedule, self.uses_scale = search.schedule, search.problem.uses_scale
        self.status = dataclasses.replace(search.begin(0, 0).status, next_row=NEVER)
        self.loop = Loop(_Recorder(), self.schedule)
        if rungs.compilable(self.schedule, "next_stage") and not search.settings.interpret:
            self.loop = view(Loop(view(_Recorder()), view(self.schedule)))
        # Three very different runs: frozen at the bottom, free at the top, and erratic.
        rng, low, high = np.random.default_rng(0), energies.min(), energies.max()
        wandering = rng.choice(energies, 101)
        falling = np.minimum(wandering, np.linspace(high, low, 101))
        self.feedbacks = [
            np.array([[0.0, low, low]]),
            np.array([[1.0, high, high]]),
            np.column_stack([rng.random(101), wandering, falling]),
        ]

    def temperatures(self) -> Iterator[Floats]:
        """T_n, a chunk at a time."""
        return (notes[TEMPERATURE] for notes in self._notes(self.feedbacks[0]))

    def obstacle(self) -> str | None:
        """Why the run is not a chain with matrices P_n that are known beforehand."""
        for first, *others in itertools.zip_longest(*map(self._notes, self.feedbacks)):
            for notes in (first, *others):
                if notes is None or not np.array_equal(notes[TEMPERATURE], first[TEMPERATURE]):
                    return f"the temperatures of '{self.schedule.name}' depend on the run"
                if self.uses_scale and (notes[SCALE] != 1).any():
                    return f"'{self.schedule.name}' changes the step scale, and so the proposals"
        return None

    def _notes(self, feedback: Floats) -> Iterator[Floats]:
        status: Any = dataclasses.replace(self.status, energy=feedback[0, 1], lowest=feedback[0, 2])
        if is_view(self.loop):
            status = status.to_record()
        unused: Any = np.empty((0, OBSERVABLES))
        while status.stop == RUNNING:
            notes, first = np.empty((2, CHUNK)), status.step
            self.loop.advance(notes, feedback, unused, status, unused, first + CHUNK)
            if status.step > first:
                yield notes[:, : status.step - first]
        if status.stop == FAULT:
            raise PluginError(
                f"{type(self.schedule).__name__}.next_stage gave a length, a temperature or a "
                f"step scale that is negative or NaN, at step {status.step}."
            )
