"""The real driver, run many times, and a test of where it ends against the exact law."""

import itertools
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlogy

from annealer.chains.matrices import Floats, Indices
from annealer.compile import clock
from annealer.compile.rng import stream
from annealer.config.run import RunSettings
from annealer.convergence.landscape import Landscape
from annealer.errors import PluginError
from annealer.plugins.problem import Problem
from annealer.run.engine import Engine, StepEngine
from annealer.run.job import Job
from annealer.run.pool import open_pool
from annealer.run.search import Search
from annealer.run.walk import Walk

DEFAULT_STEPS = 10_000
LEVEL = 1e-4  # of the test: a right driver fails it this often
_CELLS = 40
_RESAMPLES = 39_999


class Trials(Search):
    """A search whose runs start from a given law, in place of the problem's own `initial`."""

    def __init__(
        self, settings: RunSettings, problem: Problem, landscape: Landscape, start_law: Floats
    ) -> None:
        self.landscape, self.start_bounds = landscape, np.cumsum(start_law)
        super().__init__(settings, problem, runs=2**17)  # for the shortest traces
        if settings.stop.max_steps(1) is None and self.schedule.total_steps() is None:
            self.max_steps = self.budget = DEFAULT_STEPS  # far fewer than a search is given

    @cached_property
    def engine(self) -> Engine:
        """Never the vector engine, whose sweeps are not the moves that the problem lists."""
        settings = self.settings
        return StepEngine(
            self.problem, settings.acceptance, self.example, interpret=settings.interpret
        )

    def begin(self, run: int, replica: int) -> Walk:
        rng = stream(self.seed, run, replica)
        start = np.searchsorted(self.start_bounds, rng.random() * self.start_bounds[-1], "right")
        return self.walk_from(self.problem.copy_state(self.landscape.states[start]), rng)

    def take_turn(self, job: Job, end: int, seconds: float) -> tuple[Job, int, list[int]]:
        """Work on the runs from this job's up to `end`: the next job, and the final states."""
        pause, finals = clock.now() + seconds, []
        while job.index < end and (left := pause - clock.now()) > 0:
            if (result := self.advance(job, left).result) is not None:
                finals.append(self._place_of(result.final_state))
                job = Job(job.index + 1, pace=job.pace)
        return job, end, finals

    def _place_of(self, state: Any) -> int:
        if (place := self.landscape.find(solution := self.problem.decode(state))) is None:
            raise PluginError(
                f"A run ended at {solution!r:.200}, which is not among the states of "
                f"{type(self.problem).__name__}.list_states."
            )
        return place

    def count_finals(self, runs: int, report: Callable[[int], None]) -> Indices:
        """How many of the runs end in each state."""
        counts = np.zeros(len(self.landscape), dtype=int)
        with open_pool(self.settings.workers, self, holds_gil=self.holds_gil) as pool:
            bounds = np.linspace(0, runs, pool.workers + 1).astype(int).tolist()
            shares = [(Job(first), end) for first, end in itertools.pairwise(bounds)]
            turns = {pool.executor.submit(self.take_turn, *share, pool.turn) for share in shares}
            while turns:
                done, turns = wait(turns, return_when=FIRST_COMPLETED)
                for job, end, finals in (turn.result() for turn in done):
                    np.add.at(counts, finals, 1)
                    if job.index < end:
                        turns.add(pool.executor.submit(self.take_turn, job, end, pool.turn))
                report(int(counts.sum()))
        return counts


class Fit(NamedTuple):
    """A likelihood-ratio (G) test. Its p-value is resampled, so small cells do no harm."""

    statistic: float
    p_value: float
    passed: bool


def goodness_of_fit(counts: Indices, law: Floats, energies: Floats) -> Fit:
    cells = np.arange(len(law))
    if len(law) > _CELLS:  # pooled by energy, along which a wrong acceptance shows
        order = np.argsort(energies, kind="stable")
        cells[order] = _CELLS * (np.cumsum(law[order]) - law[order] / 2)
    observed, shares = np.bincount(cells, counts), np.bincount(cells, law)
    shares, runs = shares / shares.sum(), counts.sum()

    def statistic(table: Floats | Indices) -> Floats:
        return np.asarray(2 * (xlogy(table, table / runs) - xlogy(table, shares)).sum(axis=-1))

    resampled = np.random.default_rng(0).multinomial(runs, shares, _RESAMPLES)
    found = float(statistic(observed))
    p_value = (1 + int((statistic(resampled) >= found - 1e-9).sum())) / (1 + _RESAMPLES)
    return Fit(found, p_value, p_value > LEVEL)
