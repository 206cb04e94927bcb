"""Acceptance rules."""

from annealer_plugins.acceptance.barker import Barker
from annealer_plugins.acceptance.exponential import Exponential
from annealer_plugins.acceptance.general import General
from annealer_plugins.acceptance.threshold import Threshold
from annealer_plugins.acceptance.tsallis import Tsallis

__all__ = ["Barker", "Exponential", "General", "Threshold", "Tsallis"]
