"""Sharing the runs of a search among workers, a turn at a time."""

import math
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from annealer.compile import clock
from annealer.result.result import Run
from annealer.run.checkpoint import Checkpoint
from annealer.run.job import Job
from annealer.run.monitor import Callback, Event, catching_interrupts
from annealer.run.pool import Pool
from annealer.run.search import Search


class Coordinator:
    """Between its turns a run is in the caller's thread, where callbacks and checkpoints see it."""

    def __init__(
        self,
        search: Search,
        jobs: list[Job],
        began: float,
        callbacks: Sequence[Callback],
        checkpoint: Checkpoint | None,
    ) -> None:
        self.search, self.jobs, self.began = search, jobs, began
        self.callbacks, self.checkpoint = callbacks, checkpoint
        self.deadline = began + (search.settings.stop.time or math.inf)
        self.waiting = deque(job for job in jobs if job.result is None)
        self.stop_reason: str | None = None
        self._finished = len(jobs) - len(self.waiting)
        self._under_way: dict[int, float] = {}  # the share done of each run that has a worker
        self._zero: dict[int, float] = {}  # when each of their clocks read 0

    def run(self, pool: Pool) -> list[Run]:
        """The results of the runs, in order. A search that is stopped has only those begun."""
        turns: set[Future[Job]] = set()
        with catching_interrupts() as interrupted:
            while turns or (self.waiting and not self.stop_reason):
                while self.waiting and not self.stop_reason and len(turns) < pool.workers:
                    turns.add(self._submit(pool, self._next_job(pool)))
                done, turns = wait(turns, return_when=FIRST_COMPLETED)
                for turn in done:
                    job = turn.result()
                    self._look_at(job)
                    if interrupted.is_set():
                        self.stop_reason = "interrupted"
                    if job.result is None and not self.stop_reason:
                        turns.add(self._submit(pool, job))
            if self.checkpoint:  # when finished too: the process may yet be killed while it saves
                self.checkpoint.save(self.jobs, clock.now() - self.began)
        for job in self.jobs:
            if job.result is None and job.begun:
                self.search.cut_short(job, self.stop_reason or "interrupted")
        return [job.result for job in self.jobs if job.result is not None]

    def _next_job(self, pool: Pool) -> Job:
        rounds_left = math.ceil(len(self.waiting) / pool.workers)
        job = self.waiting.popleft()
        job.time_limit = job.seconds + (self.deadline - clock.now()) / rounds_left
        self._zero[job.index] = clock.now() - job.seconds
        return job

    def _submit(self, pool: Pool, job: Job) -> Future[Job]:
        job.seconds = clock.now() - self._zero[job.index]  # with the time spent in transit
        return pool.executor.submit(self.search.advance, job, pool.turn)

    def _look_at(self, job: Job) -> None:
        self.jobs[job.index] = job
        self._under_way.pop(job.index, None)
        if job.result is not None:
            self._finished += 1
            # Runs that are there only to use the cores have nothing left to find.
            if job.result.stop_reason == "target" and self.search.settings.runs is None:
                self.stop_reason = self.stop_reason or "other-run"
        else:
            self._under_way[job.index] = self.search.share_done(job)
        if self.checkpoint:
            self.checkpoint.offer(job, clock.now() - self.began)
        if self.callbacks:
            event = self._event(job)
            if any([callback(event) for callback in self.callbacks]):  # noqa: C419
                self.stop_reason = self.stop_reason or "callback"

    def _event(self, job: Job) -> Event:
        problem, seconds = self.search.problem, clock.now() - self.began
        used = (self._finished + sum(self._under_way.values())) / len(self.jobs)
        runs = [job.result] if job.result else job.finished.runs
        record = min(runs, key=lambda run: run.energy, default=None)
        best_energy = math.inf if record is None else record.energy
        if (walk := job.walk) is not None:
            status = walk.status
            step, temperature, energy = status.step, status.temperature, status.energy
            rate = self.search.driver.acceptance_rate(walk)
            if min(energy, status.best_energy) <= best_energy:
                record, best_energy = None, min(energy, status.best_energy)
        else:
            trace, energy = runs[-1].trace, runs[-1].final_energy
            step, temperature = int(trace.step[-1]), float(trace.temperature[-1])
            rate = float(trace.acceptance_rate[-1])

        def best_solution() -> object:
            if record is None and walk is not None:
                return problem.decode(problem.copy_state(self.search.driver.best_state(walk)))
            return record and problem.decode(problem.copy_state(record.state))

        by_pace = seconds * (1 - used) / used if used else math.inf
        return Event(
            run=job.index,
            step=step,
            temperature=temperature,
            acceptance_rate=rate,
            energy=energy,
            best_energy=best_energy,
            best_objective=problem.objective(best_energy),
            used=used,
            seconds=seconds,
            seconds_left=max(0.0, min(by_pace, self.deadline - clock.now())),
            best_solution=best_solution,
        )
