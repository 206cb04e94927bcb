"""From the chains at a temperature to what they show."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from annealer.sampling.blocks import DRAW, Series, aligned
from annealer.sampling.chain import Chain
from annealer.sampling.estimates import estimates
from annealer.sampling.sampler import Sampler
from annealer.sampling.samples import Point


def gather_points(sampler: Sampler, chains: list[Chain]) -> tuple[Point, ...]:
    points, count = {}, sampler.settings.chains
    for first in range(0, len(chains), count):
        group = chains[first : first + count]
        for rung, place in enumerate(group[0].points):
            with np.errstate(all="ignore"):  # what is not finite is marked as such
                points[place] = _point(sampler, group, rung)
    return tuple(points[place] for place in sorted(points))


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
    if not warm:
        found = {name: replace(one, doubt="the burn-in did not end") for name, one in found.items()}
    totals = np.sum([[x.accepted, x.steps, x.swaps, x.offers] for x in ladders], axis=0)
    accepted, steps, swaps, offers = totals[:, rung]
    shown = {name: column for column, name in enumerate(sampler.names) if name in found}
    return Point(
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


def _states(series: list[Series]) -> Any:
    solutions = [one.solutions for one in series]
    shapes = {getattr(one, "shape", None) for chain in solutions for one in chain}
    return np.array(solutions) if len(shapes) == 1 and None not in shapes else solutions
