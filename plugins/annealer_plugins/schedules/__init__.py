"""Cooling schedules."""

from annealer_plugins.schedules.adaptive import Adaptive
from annealer_plugins.schedules.constant import Constant
from annealer_plugins.schedules.geometric import Geometric
from annealer_plugins.schedules.linear import Linear
from annealer_plugins.schedules.logarithmic import Logarithmic
from annealer_plugins.schedules.piecewise import Piecewise

__all__ = ["Adaptive", "Constant", "Geometric", "Linear", "Logarithmic", "Piecewise"]
