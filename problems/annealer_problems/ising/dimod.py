"""A dimod sampler that stands in for `dwave.samplers.SimulatedAnnealingSampler`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import dimod
import numpy as np
from pydantic import InstanceOf

import annealer
from annealer import Acceptance, InputError, Replicas, Rng, Stage, kernel
from annealer_problems.ising.bonds import Floats, Graph, Spins
from annealer_problems.ising.kernels import side_by_side
from annealer_problems.ising.labels import Labels
from annealer_problems.ising.model import SpinModel
from annealer_problems.ising.temperatures import temperatures
from annealer_problems.ising.weights import Weights, bonds_of

_RULES = {"metropolis": "exponential", "gibbs": "barker"}
_SPACINGS: dict[str, Callable[..., Floats]] = {"geometric": np.geomspace, "linear": np.linspace}


class AnnealerSampler(dimod.Sampler, dimod.Initialized):  # type: ignore[misc]
    """Each read is one replica of the vector engine, as it stands after its last sweep."""

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {name: [] for name in self.sample.__kwdefaults__ or ()}

    @property
    def properties(self) -> dict[str, Any]:
        return {"beta_schedule_options": (*_SPACINGS, "custom")}

    def sample(
        self,
        bqm: Any,
        *,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        num_sweeps_per_beta: int = 1,
        beta_range: Any = None,
        beta_schedule_type: str = "geometric",
        beta_schedule: Any = None,
        seed: int | None = None,
        initial_states: Any = None,
        initial_states_generator: str = "random",
        proposal_acceptance_criteria: str = "Metropolis",
        **others: Any,
    ) -> Any:
        """The parameters mean what they do to `SimulatedAnnealingSampler`. Others are warned of."""
        self.remove_unknown_kwargs(**others)
        if (rule := _RULES.get(proposal_acceptance_criteria.lower())) is None:
            raise InputError("should be Metropolis or Gibbs.", key="proposal_acceptance_criteria")
        model = bqm.change_vartype(dimod.SPIN, inplace=False)
        starts = self.parse_initial_states(
            model, initial_states, initial_states_generator, num_reads, seed
        ).initial_states
        bonds = _bonds(model, starts.variables) if len(starts.variables) else None

        if beta_schedule is None and beta_range is None:
            hot, cold = (bonds and temperatures(bonds)) or (1.0, 1.0)
            beta_range = 1 / hot, 2 / cold  # colder than a search, which keeps its best state
        betas = _betas(
            beta_schedule_type, beta_range, beta_schedule, num_sweeps, num_sweeps_per_beta
        )
        spins = starts.record.sample.astype(np.int8)
        if bonds and len(betas):
            schedule = _Listed(
                temperatures=1 / np.maximum(betas, 1e-300), sweeps=num_sweeps_per_beta
            )
            _anneal(bonds, spins, schedule, rule, seed)

        values = spins if bqm.vartype is dimod.SPIN else np.maximum(spins, 0)
        info = {"beta_range": beta_range, "beta_schedule_type": beta_schedule_type}
        return dimod.SampleSet.from_samples_bqm((values, starts.variables), bqm, info=info)


def _bonds(model: Any, variables: Any) -> Graph:
    linear, (rows, columns, quadratic), _ = model.to_numpy_vectors(variable_order=variables)
    fields = -Labels((len(variables),)).detach(linear)
    weights = Weights.listed(variables, rows, columns, quadratic.astype(np.float64), "terms")
    return bonds_of(weights.split(undirected=False)[1], -1.0, fields)


def _betas(kind: str, ends: Any, listed: Any, sweeps: int | None, each: int) -> Floats:
    if (kind == "custom") != (listed is not None) or kind not in (*_SPACINGS, "custom"):
        raise InputError(
            "should be geometric or linear, or custom with a `beta_schedule`.",
            key="beta_schedule_type",
        )
    if sweeps is None:
        sweeps = 1000 if listed is None else len(listed) * each
    if each < 1 or sweeps < 0 or sweeps % each:
        raise InputError("should be a multiple of `num_sweeps_per_beta`.", key="num_sweeps")
    if listed is not None:
        if len(listed) * each != sweeps or not np.all(np.asarray(listed) >= 0):
            raise InputError("should have a beta of 0 or more for each stage.", key="beta_schedule")
        return np.asarray(listed, np.float64)
    if len(ends) != 2 or not all(
        0 < end < np.inf or (end == 0 and kind == "linear") for end in ends
    ):
        raise InputError(f"should be two positive numbers, not {ends!r}.", key="beta_range")
    # From the cold end back, so that a single stage is cold.
    return _SPACINGS[kind](ends[1], ends[0], sweeps // each)[::-1]


def _anneal(bonds: Graph, spins: Spins, schedule: "_Listed", rule: str, seed: int | None) -> None:
    """Anneal each row in place."""
    kernels = side_by_side(bonds, len(spins))
    reads = _Reads(len(spins), kernels, kernels.initial(np.random.default_rng(), spins))
    problem = _Reading(bonds=bonds, labels=Labels((bonds.size,)), reads=reads)
    result = annealer.solve(
        problem,
        schedule=schedule,
        acceptance=rule,
        seed=seed,
        sweeps=len(schedule.temperatures) * schedule.sweeps,
        progress=False,
    )
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    extract = annealer.compiled(kernels.extract)
    for read, row in enumerate(spins):
        extract(reads.batch, read, row)


class _Listed(annealer.Schedule):
    preflight = False

    temperatures: annealer.Array
    sweeps: int

    @kernel
    def next_stage(self, last: Stage) -> tuple[int, float, float]:
        return self.sweeps * last.sweep, self.temperatures[last.number], 1.0


@dataclass(frozen=True, eq=False)
class _Reads(Replicas):
    """Lends the driver a batch for one run. A result would hold only the best replica."""

    count: int
    kernels: Replicas
    batch: Any

    def initial(self, rng: np.random.Generator, start: Any) -> Any:
        return self.batch

    @kernel
    def sweep(
        self,
        batch: Any,
        energies: Floats,
        acceptance: Acceptance,
        rng: Rng,
        n: int,
        temperature: float,
    ) -> float:
        return self.kernels.sweep(batch, energies, acceptance, rng, n, temperature)

    @kernel
    def measure(self, batch: Any, energies: Floats, problem: Any, spare: Spins) -> None:
        self.kernels.measure(batch, energies, problem, spare)

    @kernel
    def extract(self, batch: Any, replica: int, state: Spins) -> None:
        self.kernels.extract(batch, replica, state)


class _Reading(SpinModel):
    preflight = False

    reads: InstanceOf[_Reads]

    def vectorize(self, replicas: int | None) -> Replicas:
        return self.reads
