"""The Ising model, and MaxCut and QUBO as views of it."""

from annealer_problems.ising.settings import Ising, MaxCut, Qubo

__all__ = ["Ising", "MaxCut", "Qubo"]
