"""The travelling salesman problem."""

from annealer_problems.tsp.settings import Tsp, networkx_method

__all__ = ["Tsp", "networkx_method"]
