"""The quadratic assignment problem, as a plugin for annealer."""

from annealer_qap.problem import Qap

__all__ = ["Qap"]
