"""What sampling asks of a problem beyond what a search does."""

from typing import Any

import numpy as np

from annealer.errors import InputError, PluginError
from annealer.plugins.problem import Problem

_TAKEN = ("energy", "energy_variance")


def require_reversible(problem: Problem) -> None:
    if problem.reversible:
        return
    advice = (
        f"Choose its plain move, with `{problem.plain_move}`."
        if problem.plain_move
        else "If it is symmetric, or `log_ratio` makes up for it, set `reversible = True` in "
        f"{type(problem).__name__}."
    )
    raise InputError(
        "its move is not declared reversible, so the draws may not follow exp(-energy / T). "
        + advice,
        key="problem",
    )


def measured_names(problem: Problem, example: Any) -> tuple[str, ...]:
    """The energy and the problem's observables. Faults in their hooks show now, not at the end."""
    owner, names = type(problem).__name__, problem.observable_names()
    if isinstance(names, str) or len({*names, *_TAKEN}) < len(names) + len(_TAKEN):
        raise PluginError(
            f"{owner}.observable_names must return a tuple of distinct names other than "
            f"{' and '.join(_TAKEN)}, not {names!r}."
        )
    if problem.preflight:
        _try_observe(problem, example, tuple(names))
        _try_derive(problem, (*_TAKEN, *names))
    return ("energy", *names)


def _try_observe(problem: Problem, example: Any, names: tuple[str, ...]) -> None:
    """In plain Python, where an index that is out of range cannot overwrite anything."""
    owner, values = type(problem).__name__, np.full(len(names), np.nan)
    if names:
        try:
            problem.observe(problem.copy_state(example), values)
        except IndexError as error:
            raise PluginError(f"{owner}.observe, with room for {names}: {error}.") from error
    for name, value in zip(names, values, strict=True):
        if np.isnan(value):
            raise PluginError(f"{owner}.observe must write a number for '{name}' into `values`.")


def _try_derive(problem: Problem, names: tuple[str, ...]) -> None:
    try:
        with np.errstate(all="ignore"):
            dict(problem.derive(dict.fromkeys(names, np.ones((2, 2))), 1.0))
    except (KeyError, TypeError, ValueError) as error:
        raise PluginError(
            f"{type(problem).__name__}.derive failed with {error!r}. It gets arrays by the names "
            f"{', '.join(names)}, and must return a dict of arrays."
        ) from error
