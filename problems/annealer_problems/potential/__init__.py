"""The `potential` problem: V(x), or any function of real variables."""

from typing import TYPE_CHECKING, Any

from annealer_problems.potential.settings import Potential

if TYPE_CHECKING:
    from annealer_problems.potential.optimize import minimize

__all__ = ["Potential", "minimize"]


def __getattr__(name: str) -> Any:
    if name == "minimize":  # it needs scipy and numba, and this module is read at every start-up
        from annealer_problems.potential import optimize

        return optimize.minimize
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
