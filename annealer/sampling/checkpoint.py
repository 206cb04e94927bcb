"""Chains as snapshots, so that sampling can go on after a kill."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from annealer.run.snapshots import Snapshots
from annealer.run.status import Status
from annealer.sampling.chain import Chain, Walks
from annealer.sampling.loop import Ladder
from annealer.sampling.sampler import Sampler

_PLAIN = ("burn_in", "next_tuning", "visits", "first_round", "block_size", "solutions", "steps")


@dataclass
class ChainCheckpoint:
    snapshots: Snapshots
    sampler: Sampler

    def offer(self, index: int, chain: Chain, seconds: float) -> None:
        self.snapshots.offer(str(index), partial(self._stored, chain), chain.finished, seconds)

    def save(self, chains: list[Chain], seconds: float) -> None:
        for index, chain in enumerate(chains):
            if chain.walks:
                self.snapshots.take(str(index), partial(self._stored, chain))
        self.snapshots.write(seconds)

    def restored(self, index: int, chain: Chain) -> Chain:
        """A chain that has not begun, as far on as the checkpoint has it."""
        if (stored := self.snapshots.stored.get(str(index))) is None:
            return chain
        used, final_states = stored["ladder"]["blocks"], stored["final_states"]
        chain.ladder.blocks[:, : used.shape[1]] = used
        return replace(
            chain,
            **{name: stored[name] for name in _PLAIN},
            ladder=Ladder(**stored["ladder"])._replace(blocks=chain.ladder.blocks),
            walks=stored["walks"] and self._walks(stored["walks"]),
            final_states=final_states and [self._final_state(*pair) for pair in final_states],
        )

    def _stored(self, chain: Chain) -> dict[str, Any]:
        store, energy = self.snapshots.store_state, self.sampler.engine.energy
        used, final_states = chain.ladder.blocks[:, : chain.blocks + 1], chain.final_states
        return {name: getattr(chain, name) for name in _PLAIN} | {
            "ladder": chain.ladder._asdict() | {"blocks": used},
            "walks": chain.walks and self._stored_walks(chain.walks),
            "final_states": final_states and [(store(one), energy(one)) for one in final_states],
        }

    def _stored_walks(self, walks: Walks) -> dict[str, Any]:
        return vars(walks) | {
            "states": [self.snapshots.store_held(held) for held in walks.states],
            "statuses": [vars(status) for status in walks.statuses],
        }

    def _walks(self, stored: dict[str, Any]) -> Walks:
        restore = partial(self.snapshots.restore_held, fresh=lambda: self._any_held)
        states = [restore(held) for held in stored["states"]]
        statuses = [Status(**status) for status in stored["statuses"]]
        return Walks(states, statuses, stored["start_energies"], stored["words"])

    def _final_state(self, stored: Any, energy: float) -> Any:
        state = self.snapshots.restore_state(stored)
        self.snapshots.require_energy(state, energy)
        return state

    @cached_property
    def _any_held(self) -> Any:
        return self.sampler.begin(self.sampler.chains()[0]).states[0]
