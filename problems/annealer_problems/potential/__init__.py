"""The `potential` problem: V(x), or any function of real variables."""

from annealer_problems.potential.settings import Potential

__all__ = ["Potential"]
