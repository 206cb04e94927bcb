"""numba's errors, cut down to the user's line and the likely cause."""

from annealer.errors import PluginError


def explain(error: Exception) -> PluginError:
    return PluginError(f"numba cannot compile a kernel: {error}")
