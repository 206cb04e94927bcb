"""From the chains at a temperature to what they show."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from annealer.sampling.blocks import DRAW, Series, aligned
from annealer.sampling.chain import Chain
from annealer.sampling.estimates import DISAGREEMENT, estimates
from annealer.sampling.sampler import Sampler
from annealer.sampling.samples import Point

_SIGMAS = 6  # a scan has many pairs of points, and none should fail by chance


def gather_points(sampler: Sampler, chains: list[Chain]) -> tuple[Point, ...]:
    points, count = {}, sampler.settings.chains
    for first in range(0, len(chains), count):
        group = chains[first : first + count]
        for rung, place in enumerate(group[0].points):
            with np.errstate(all="ignore"):  # what is not finite is marked as such
                points[place] = _point(sampler, group, rung)
    ordered = [points[place] for place in sorted(points)]
    return tuple(_judged(point, ordered) for point in ordered)


def _judged(point: Point, scan: list[Point]) -> Point:
    """The energy speaks for the whole point. Its mean rises with T, unless the chains are stuck."""
    energy = point.observables["energy"]
    if energy.doubt == DISAGREEMENT:
        return _doubted(point, "the chains disagree on the energy")
    for other in scan:
        hotter = other.observables["energy"]
        margin = _SIGMAS * math.hypot(energy.error, hotter.error) + 1e-9 * abs(energy.mean)
        is_evidence = other.temperature > point.temperature and hotter.reliable
        if is_evidence and energy.mean - hotter.mean > margin:
            return _doubted(point, "stuck above the energy of a hotter temperature")
    return point


def _doubted(point: Point, doubt: str) -> Point:
    found = {name: replace(one, doubt=doubt) for name, one in point.observables.items()}
    return replace(point, observables=found)


def _point(sampler: Sampler, chains: list[Chain], rung: int) -> Point:
    problem, first = sampler.problem, chains[0]
    temperature, thin = float(first.ladder.temperatures[rung]), sampler.thin / sampler.sweep
    warm = [chain for chain in chains if chain.warm]
    ladders = [chain.ladder for chain in warm or chains]
    series = aligned([chain.series(rung) for chain in warm or chains])
    rows, size = np.stack([one.rows for one in series]), series[0].size

    found = estimates(
        rows, size, thin, sampler.names, lambda means: problem.derive(means, temperature)
    )
    totals = np.sum([[x.accepted, x.steps, x.swaps, x.offers] for x in ladders], axis=0)
    accepted, steps, swaps, offers = totals[:, rung]
    shown = {name: column for column, name in enumerate(sampler.names) if name in found}
    point = Point(
        temperature=temperature,
        observables=found,
        exact={name: float(value) for name, value in problem.exact(temperature).items()},
        acceptance_rate=float(accepted / steps) if steps else math.nan,
        swap_rate=float(swaps / offers) if offers else None,
        scale=float(np.median([ladder.scales[rung] for ladder in ladders])),
        sweeps_per_draw=thin * size,
        draws={name: rows[:, :, DRAW, column].copy() for name, column in shown.items()},
        states=_states(series) if sampler.settings.keep_states else None,
        final_state=first.final_states[rung] if first.final_states else None,
    )
    return point if warm else _doubted(point, "the burn-in did not end")


def _states(series: list[Series]) -> Any:
    solutions = [one.solutions for one in series]
    shapes = {getattr(one, "shape", None) for chain in solutions for one in chain}
    return np.array(solutions) if len(shapes) == 1 and None not in shapes else solutions
