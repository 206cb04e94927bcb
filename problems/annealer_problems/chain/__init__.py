"""The finite Q/a_n chain: a cost for each state, and a matrix of proposals."""

from annealer_problems.chain.settings import Chain

__all__ = ["Chain"]
