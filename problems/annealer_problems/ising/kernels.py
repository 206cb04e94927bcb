"""Which vector kernel suits a model, with how many replicas and for how long."""

from __future__ import annotations

import math

from annealer import Replicas
from annealer_problems.ising.bonds import Bonds, Dense, Lattice
from annealer_problems.ising.checkerboard import Checkerboard, Clusters
from annealer_problems.ising.dense import KeptFields
from annealer_problems.ising.frame import Frame
from annealer_problems.ising.model import Move, SpinModel
from annealer_problems.ising.packed import CACHED_SITES, Packed, lanes_for
from annealer_problems.ising.sampling import GraphSampler

_NO_CLUSTERS = Clusters(0.0, 0.0, 0.0, 0.0)


def choose_kernel(model: SpinModel, replicas: int | None) -> Replicas:
    bonds, move = model.bonds, model.sweeping
    if model.sampling and isinstance(bonds, Lattice):
        return Checkerboard(bonds, Frame.of(bonds), True, _clusters(bonds, move))
    if model.sampling:
        # A cluster costs a few sweeps, or many where a sweep's sums are vectorised.
        usual = 1 / 32 if isinstance(bonds, Dense) else 1 / 4
        return GraphSampler(
            bonds, model.offset, {Move.SWEEP: 0.0, Move.WOLFF: 1.0}.get(move, usual)
        )
    count = replicas or default_replicas(bonds)
    if count == 1 and isinstance(bonds, Lattice):
        return Checkerboard(bonds, Frame.of(bonds), False, _NO_CLUSTERS)
    return side_by_side(bonds, count)


def side_by_side(bonds: Bonds, count: int) -> Packed | KeptFields:
    if isinstance(bonds, Dense):
        return KeptFields.of(bonds, count)
    return Packed.of(bonds.sparse(), count)


def default_replicas(bonds: Bonds) -> int:
    """As many as fill the lanes. Dense replicas cost in full, and a huge lattice is swept alone."""
    if isinstance(bonds, Dense):
        return 2 if bonds.size <= 4096 else 1
    return 1 if isinstance(bonds, Lattice) and bonds.size > CACHED_SITES else lanes_for(bonds)


def default_sweeps(model: SpinModel) -> int:
    """A second or two of work, and less for a model that is too small to need it."""
    bonds = model.bonds
    visits = bonds.entries() + 8 * bonds.size  # of a sweep, to slots and sites
    if model.sweeping is Move.SINGLE or (model.sampling and not isinstance(bonds, Lattice)):
        sweeps = 10**9 // visits
    elif isinstance(bonds, Lattice) and (model.sampling or default_replicas(bonds) == 1):
        sweeps = 5 * 10**10 // visits
    else:
        sweeps = (5 * 10**10 if isinstance(bonds, Dense) else 3 * 10**9) // visits
    return max(200, min(sweeps, 200_000 if model.sampling else 1000 + 10 * bonds.size**2 // 100))


def _clusters(lattice: Lattice, move: Move) -> Clusters:
    """Left to choose, clusters are frequent only where single flips slow down."""
    if move is not Move.AUTO:
        return _NO_CLUSTERS if move is Move.SWEEP else Clusters(0.0, math.inf, 1.0, 1.0)
    critical = lattice.critical_temperature()
    blur = 2 / int(lattice.sides.min())  # a small or thin lattice orders over a wide range
    if len(lattice.sides) == 1:
        return Clusters(0.0, abs(lattice.coupling), 1 / 4, 1 / 1024)
    return Clusters(critical * (0.97 - blur), critical * (1.06 + blur), 1 / 8, 1 / 1024)
