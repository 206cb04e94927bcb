"""How the variants stand: each one's figures, and the tests between them."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from annealer.study import statistics
from annealer.study.records import Cell, Failure, Record
from annealer.study.statistics import Interval, Values
from annealer.study.store import Outcomes

_ALL_PAIRS_UP_TO = 30  # variants; past that only the leader's pairs are tested, which is stricter


@dataclass(frozen=True)
class Standing:
    """The figures of one variant. Over several instances, the first four are of its runs' ranks."""

    name: str
    median: float
    interval: Interval
    """The 95% bootstrap interval of the median."""
    mean: float
    best: float
    runs: int
    failed: int
    steps: float
    """The mean of a run, over all its replicas."""
    seconds: float
    rank: float
    """From 1 to the number of variants: where its runs come on average."""
    success_rate: float | None
    success_interval: Interval | None
    time_to_solution: float | None
    p_value: float | None
    """For the claim that the leader is better, corrected for the number of comparisons."""


class Sample:
    """The runs of one cell, in arrays by run number, with NaN for those not run."""

    def __init__(self, cell: Cell, judge: str, outcomes: Outcomes) -> None:
        self.cell = cell
        self.outcomes = [outcomes.get((cell.key, index)) for index in range(cell.runs)]
        self.records = [outcome for outcome in self.outcomes if isinstance(outcome, Record)]
        self.failures = [outcome for outcome in self.outcomes if isinstance(outcome, Failure)]
        self.sign = -1.0 if cell.maximize else 1.0

        prefix = "final_" if judge == "final" else ""
        self.values = np.array([getattr(r, f"{prefix}objective") for r in self.records], float)
        self.feasible = np.array([getattr(r, f"{prefix}feasible") for r in self.records], bool)
        done, failed = [r.run for r in self.records], [f.run for f in self.failures]
        self.costs = np.full(cell.runs, math.nan)  # lower is better
        self.costs[done], self.costs[failed] = self.sign * self.values, math.inf
        self.tiers = np.zeros(cell.runs)  # feasible, then infeasible, then failed
        self.tiers[done], self.tiers[failed] = ~self.feasible, 2
        self.successes = np.full(cell.runs, math.nan)
        if cell.success is not None:
            self.successes[done] = self.reaches(self.values, cell.success) & self.feasible
            self.successes[failed] = 0.0
        self.ranks = np.full(cell.runs, math.nan)

    def reaches(self, values: Values, target: float) -> Any:
        return self.sign * values <= self.sign * target + statistics.ROUNDING * abs(target)


def rank_runs(rivals: list[Sample]) -> None:
    """Rank all runs on one instance together, on a scale of 1 to the number of variants.

    Ranks make instances of any scale comparable, and keep one wild run from deciding a test. An
    infeasible run comes after every feasible one, or else the weakest penalty would always win.
    """
    costs = np.concatenate([sample.costs for sample in rivals])
    known = ~np.isnan(costs)
    tiers = np.concatenate([sample.tiers for sample in rivals])[known]
    places = statistics.ranks(statistics.ranks(costs[known]) + tiers * len(tiers))
    costs[known] = (places - 0.5) * len(rivals) / max(1, len(places)) + 0.5
    ends = np.cumsum([sample.cell.runs for sample in rivals])
    for sample, ranks in zip(rivals, np.split(costs, ends[:-1]), strict=True):
        sample.ranks = ranks


class Standings:
    """The variants on one instance or on several, each with its samples in the same order."""

    def __init__(self, samples: dict[str, list[Sample]]) -> None:
        self.samples = samples
        successes = _known([s.successes for own in samples.values() for s in own])
        # Success is a second measure only where it can tell runs apart.
        self.measures = 2 if 0 < successes.sum() < len(successes) else 1
        self.comparisons = math.comb(len(samples), 2)
        self.order = sorted(samples, key=self._merit)
        p_values = self._against_the_leader()
        self.rows = [_standing(name, own, p_values.get(name)) for name, own in samples.items()]

    @property
    def leader(self) -> Standing:
        return next(row for row in self.rows if row.name == self.order[0])

    @property
    def level_with_leader(self) -> list[Standing]:
        """Those that the leader is not shown to beat, best first."""
        level = [r for r in self.rows if r.p_value is not None and r.p_value > statistics.LEVEL]
        return sorted(level, key=lambda row: self.order.index(row.name))

    @property
    def pairs(self) -> int:
        """The runs behind each test, at most."""
        return max(len(_known([s.ranks for s in own])) for own in self.samples.values())

    @property
    def pairs_needed(self) -> int:
        """The fewest runs with which a variant that wins every one of them passes the test."""
        return math.ceil(math.log2(2 * self.measures * self.comparisons / statistics.LEVEL))

    def _merit(self, name: str) -> tuple[float, float]:
        own = self.samples[name]
        rate = _mean(_known([s.successes for s in own]), 0.0)
        return -rate, _mean(_known([s.ranks for s in own]), math.inf)

    def _against_the_leader(self) -> dict[str, float]:
        """The runs chose the leader, so its tests are corrected for all pairs of variants."""
        leader, *others = self.order
        pairs = [(leader, other) for other in others]
        if len(self.order) <= _ALL_PAIRS_UP_TO:
            pairs += itertools.combinations(others, 2)
        p_values = np.array([self._test(*pair) for pair in pairs])
        adjusted = statistics.holm(p_values, self.comparisons)
        return dict(zip(others, adjusted.tolist(), strict=False))

    def _test(self, ahead: str, behind: str) -> float:
        """The p-value of runs on the same seeds, or 1 where they favour the one that is behind."""
        pairs = list(zip(self.samples[ahead], self.samples[behind], strict=True))
        gains = [_known([_minus(b.ranks, a.ranks) for a, b in pairs])]
        if self.measures == 2:
            gains.append(_known([_minus(a.successes, b.successes) for a, b in pairs]))
        tests = map(statistics.signed_rank_test, gains)
        return min(1.0, self.measures * min(p if sign > 0 else 1.0 for p, sign in tests))


def _standing(name: str, samples: list[Sample], p_value: float | None) -> Standing:
    records = [record for sample in samples for record in sample.records]
    ranks, successes = _known([s.ranks for s in samples]), _known([s.successes for s in samples])
    values, sign = (samples[0].values, samples[0].sign) if len(samples) == 1 else (ranks, 1.0)
    some, scored = len(values) > 0, len(successes) > 0
    seconds = _mean([record.seconds for record in records])
    rate = _mean(successes)
    return Standing(
        name=name,
        median=float(np.median(values)) if some else math.nan,
        interval=statistics.median_interval(values) if some else (math.nan, math.nan),
        mean=_mean(values),
        best=sign * float((sign * values).min()) if some else math.nan,
        runs=len(records),
        failed=sum(len(sample.failures) for sample in samples),
        steps=_mean([record.steps for record in records]),
        seconds=seconds,
        rank=_mean(ranks),
        success_rate=rate if scored else None,
        success_interval=(
            statistics.wilson_interval(int(successes.sum()), len(successes)) if scored else None
        ),
        time_to_solution=statistics.time_to_solution(seconds, rate) if scored else None,
        p_value=p_value,
    )


def _minus(first: Values, second: Values) -> Values:
    shared = min(len(first), len(second))
    return np.round(first[:shared] - second[:shared], 9)  # so that equal gaps in rank tie


def _known(parts: list[Values]) -> Values:
    values = np.concatenate(parts)
    return values[~np.isnan(values)]


def _mean(values: Any, of_none: float = math.nan) -> float:
    return float(np.mean(values)) if len(values) else of_none
