"""Sharing chains among workers, a turn at a time."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from annealer.compile import clock
from annealer.run.monitor import catching_interrupts
from annealer.run.pool import Pool
from annealer.sampling.chain import Chain
from annealer.sampling.checkpoint import ChainCheckpoint
from annealer.sampling.sampler import BURN_IN_SHARE, Sampler

_MOST_BYTES_UNDER_WAY = 2**28
_TURNS_IN_A_TIME_LIMIT = 25  # for each chain, so that all come out about equally long


class Turns:
    """Chains take turns, so that a run that is stopped has draws at every temperature."""

    def __init__(
        self,
        sampler: Sampler,
        chains: list[Chain],
        began: float,
        checkpoint: ChainCheckpoint | None,
    ) -> None:
        self.sampler, self.chains, self.began, self.checkpoint = sampler, chains, began, checkpoint
        self.time_limit = sampler.settings.stop.time or math.inf
        self.waiting = deque(index for index, chain in enumerate(chains) if not chain.finished)
        self._steps = [chain.steps for chain in chains]
        self._at_start = self._share_of_steps(), self.seconds

    @property
    def seconds(self) -> float:
        return clock.now() - self.began

    def run(self, pool: Pool, show: Callable[[float, str], None] | None) -> str:
        """Bring the chains to their end, and return the reason for it."""
        share = self.time_limit * pool.workers / len(self.chains)
        turn = min(pool.turn, share / _TURNS_IN_A_TIME_LIMIT)
        turns: dict[Future[Chain], int] = {}
        with catching_interrupts() as interrupted:
            while True:
                left = 0 if interrupted.is_set() else self.time_limit - self.seconds
                while self.waiting and left > 0 and len(turns) < pool.workers:
                    index = self.waiting.popleft()
                    work = self.sampler.advance, self.chains[index], min(turn, left)
                    turns[pool.executor.submit(*work)] = index
                if not turns:
                    break
                for done in wait(turns, return_when=FIRST_COMPLETED).done:
                    self._take_back(turns.pop(done), done.result())
                if show:
                    show(*self._progress())
            if self.checkpoint:  # when finished too: the process may yet be killed while it saves
                self.checkpoint.save(self.chains, self.seconds)
        for chain in self.chains:
            if chain.walks:
                self.sampler.finish(chain)
        if not self.waiting:
            return "steps"
        return "interrupted" if interrupted.is_set() else "time"

    def _take_back(self, index: int, chain: Chain) -> None:
        self.chains[index], self._steps[index] = chain, chain.steps
        by_time = self.sampler.settings.burn_in is None
        if by_time and self.seconds >= BURN_IN_SHARE * self.time_limit:
            chain.burn_in = min(chain.burn_in, chain.round + 1)
        if self.checkpoint:
            self.checkpoint.offer(index, chain, self.seconds)
        if chain.finished:
            return
        if self.time_limit == math.inf and self.sampler.bytes_of_walks > _MOST_BYTES_UNDER_WAY:
            self.waiting.appendleft(index)  # it frees its memory before the next one begins
        else:
            self.waiting.append(index)

    def _share_of_steps(self) -> float:
        walks = len(self.chains) * len(self.chains[0].points)
        return sum(self._steps) / (walks * self.sampler.max_steps)

    def _progress(self) -> tuple[float, str]:
        share, seconds = self._share_of_steps(), self.seconds
        gained, spent = share - self._at_start[0], seconds - self._at_start[1]
        left = min(spent * (1 - share) / gained if gained else math.inf, self.time_limit - seconds)
        used = max(share, seconds / self.time_limit)
        return used, f"{sum(self._steps):,} steps  {max(left, 0):.0f} s left"
