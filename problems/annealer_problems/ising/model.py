"""The problem that is really run: spins, their bonds, and the flip of one random site."""

from __future__ import annotations

import enum
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from pydantic import InstanceOf

from annealer import InputError, Problem, Purpose, Replicas, Rng, Survey, kernel
from annealer_problems.ising.bonds import Bonds, Floats, Lattice, Spins
from annealer_problems.ising.labels import Labels
from annealer_problems.ising.temperatures import temperatures

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Move(enum.Enum):
    AUTO = "auto"
    SINGLE = "single"
    SWEEP = "sweep"
    WOLFF = "wolff"


class Terms(enum.Enum):
    """The objective's name, its sign against the energy, and what a spin of -1 is called."""

    ISING = "energy", 1.0, -1
    CUT = "cut", -1.0, -1
    LEAST_VALUE = "value", 1.0, 0
    GREATEST_VALUE = "value", -1.0, 0

    def __init__(self, objective: str, sign: float, down: int) -> None:
        self.objective, self.sign, self.down = objective, sign, down


class SpinModel(Problem):
    """A state is a flat array of spins. The three problems share one class, to compile once."""

    preflight = False
    reversible: ClassVar[bool] = True

    bonds: InstanceOf[Bonds]
    labels: InstanceOf[Labels]
    offset: float = 0.0
    terms: Terms = Terms.ISING
    sweeping: Move = Move.AUTO
    sampling: bool = False

    def build(self, purpose: Purpose) -> Problem:
        import annealer_problems.ising.kernels  # noqa: F401  # with numba, before the clock starts

        if self.sweeping is Move.WOLFF and purpose != "sample":
            raise InputError("'wolff' is for `sample` only.", key="move")
        sweeping = Move.SINGLE if purpose == "converge" else self.sweeping
        return self.replace(sweeping=sweeping, sampling=purpose == "sample")

    def initial(self, rng: np.random.Generator) -> Spins:
        return self.bonds.start(rng, self.sampling)

    @kernel
    def energy(self, state: Spins) -> float:
        return self.offset + self.bonds.energy(state)

    @kernel
    def propose(self, state: Spins, rng: Rng, scale: float) -> tuple[float, int]:
        # A sampler rests about once a sweep. Otherwise, with every flip accepted, the number of
        # up spins would have the same parity at each measurement.
        site = rng.integers(len(state) + self.sampling)
        if site == len(state):
            return 0.0, site
        return 2.0 * state[site] * self.bonds.local_field(state, site), site

    @kernel
    def commit(self, state: Spins, move: int) -> None:
        if move < len(state):
            state[move] = -state[move]

    def vectorize(self, replicas: int | None) -> Replicas | None:
        from annealer_problems.ising.kernels import choose_kernel

        return None if self.sweeping is Move.SINGLE else choose_kernel(self, replicas)

    def suggest_steps(self) -> int:
        from annealer_problems.ising.kernels import default_sweeps

        return default_sweeps(self) * self.bonds.size

    def suggest_temperatures(self, survey: Survey) -> tuple[float, float]:
        return temperatures(self.bonds) or survey.temperatures()

    # The answer

    @property
    def objective_name(self) -> str:  # type: ignore[override]
        return self.terms.objective

    def objective(self, energy: float) -> float:
        return self.terms.sign * energy + 0.0  # never -0.0

    def decode(self, state: Spins) -> Any:
        return self.labels.attach(np.maximum(state, self.terms.down))

    def encode(self, solution: Any) -> Spins:
        values = self.labels.detach(solution)
        if len(wrong := values[(values != 1) & (values != self.terms.down)]):
            raise InputError(f"should hold only {self.terms.down} and 1, not {wrong[0]:g}.")
        return np.where(values == 1, np.int8(1), np.int8(-1))

    def draw(self, state: Spins, axes: Axes) -> None:
        from annealer_problems.ising.pictures import draw_spins

        draw_spins(self.bonds, self.labels, state, self.terms.down, axes)

    # Sampling

    def observable_names(self) -> tuple[str, ...]:
        return "energy_per_spin", "magnetization", "abs_magnetization", "_m2", "_m4"

    @kernel
    def observe(self, state: Spins, values: Floats) -> None:
        total = 0
        for site in range(len(state)):
            total += int(state[site])
        self.describe(self.energy(state), total, values)

    @kernel
    def describe(self, energy: float, total_spin: float, values: Floats) -> None:
        e, m = energy / self.bonds.size, total_spin / self.bonds.size
        values[0], values[1], values[2] = e, m, abs(m)
        values[3], values[4] = m * m, m * m * m * m

    def derive(self, means: Any, temperature: float) -> dict[str, Any]:
        # Without a field m averages to 0 even in an ordered phase, so |m| stands for it.
        m = means["magnetization" if self.bonds.has_field() else "abs_magnetization"]
        size = self.bonds.size
        return {
            "specific_heat": means["energy_variance"] / (size * temperature**2),
            "susceptibility": size * (means["_m2"] - m**2) / temperature,
            "binder_cumulant": 1 - means["_m4"] / (3 * means["_m2"] ** 2),
        }

    def exact(self, temperature: float) -> dict[str, float]:
        from annealer_problems.ising.exact import known_values

        known = known_values(self.bonds, temperature) if isinstance(self.bonds, Lattice) else {}
        return known if self.bonds.has_field() else known | {"magnetization": 0.0}

    # A few spins, for `converge`

    def list_states(self) -> Iterator[Spins]:
        return (
            np.array(spins, np.int8) for spins in itertools.product((-1, 1), repeat=self.bonds.size)
        )

    def list_moves(self, state: Spins) -> Iterator[tuple[Spins, float]]:
        for site in range(len(state)):
            flipped = state.copy()
            self.commit(flipped, site)
            yield flipped, 1 / len(state)
