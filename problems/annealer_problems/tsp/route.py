"""What is asked for: a tour or a path, with its ends and its fixed edges.

Every route is a cycle of stops. The stops are the cities, and for an open path also a depot, which
is at no distance from any city and is fixed to the chosen ends.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annealer import InputError
from annealer_problems.tsp.instance import Instance
from annealer_problems.tsp.metric import Floats, distances

Stops = NDArray[np.int64]


@dataclass
class Route:
    instance: Instance
    open: bool = False
    first: int | None = None
    last: int | None = None

    def __post_init__(self) -> None:
        self.size = len(self.instance) + self.open
        self.anchor = len(self.instance) if self.open else self.first or 0
        """The stop that the cycle is listed from."""
        ends = [(self.anchor, self.first), (self.last, self.anchor)] if self.open else []
        edges = [*self.instance.fixed.tolist(), *(edge for edge in ends if None not in edge)]
        self.fixed = np.array(edges, np.int64).reshape(-1, 2)
        self.chains = self._chains()

    def through(self, stops: Stops) -> Stops:
        """The stops in this order, but with each chain of fixed edges moved up to its head."""
        place, within = np.argsort(stops), np.zeros(self.size, np.int64)
        for chain in self.chains:
            place[chain], within[chain] = place[chain[0]], range(len(chain))
        return np.lexsort((within, place)) if self.chains else stops

    def canonical(self, stops: Stops) -> Stops:
        """The one way in which a cycle is listed: from the anchor, and in one direction."""
        stops = np.roll(stops, -int(np.argmax(stops == self.anchor)))
        if self.size > 2 and not self.instance.directed and self._runs_backwards(stops):
            stops[1:] = stops[:0:-1].copy()
        return stops

    def cities(self, stops: Stops) -> Stops:
        return self.canonical(stops)[self.open :]

    def legs(self, stops: Stops) -> Floats:
        """The distance from each stop to the next."""
        if self.size == 1:
            return np.zeros(1)
        return distances(self.instance.metric, stops, np.roll(stops, -1))

    def keeps_fixed_edges(self, stops: Stops) -> bool:
        place = np.argsort(stops)
        steps = (place[self.fixed[:, 1]] - place[self.fixed[:, 0]]) % self.size
        backwards = 1 if self.instance.directed else self.size - 1
        return bool(np.isin(steps, (1, backwards)).all())

    def labels(self, stops: Stops) -> list[Hashable]:
        labels, cities = self.instance.labels, self.cities(stops)
        if isinstance(labels, range):
            return (cities + labels.start).tolist()  # type: ignore[no-any-return]
        return [labels[city] for city in cities.tolist()]

    def stops(self, labels: Sequence[Any]) -> Stops:
        """The cycle that a list of labels stands for."""
        if isinstance(labels, str) or not isinstance(labels, Sequence | np.ndarray):
            raise InputError("should be a list of the cities' labels, in the order of the route.")
        cities, count = self.instance.cities(labels), len(self.instance)
        if not self.open and len(cities) == count + 1 and cities[0] == cities[-1]:
            cities = cities[:-1]
        visits = np.bincount(cities, minlength=count)
        if (wrong := np.flatnonzero(visits != 1)).size:
            label, times = self.instance.labels[wrong[0]], visits[wrong[0]]
            raise InputError(f"should visit each city once, but visits {label!r} {times} times.")
        stops = np.append(cities, count) if self.open else cities
        if not self.keeps_fixed_edges(stops):
            raise InputError("should keep to `first`, `last` and the fixed edges.")
        return stops

    def violation(self, stops: Stops) -> str | None:
        if self.instance.missing == math.inf:
            return None
        stops = self.canonical(stops)
        gaps = np.flatnonzero(self.legs(stops) == self.instance.missing)
        if not len(gaps):
            return None
        a, b = (self.instance.labels[stops[at % self.size]] for at in (gaps[0], gaps[0] + 1))
        return (
            f"no route was found on the given edges, and there may be none: the best one needs "
            f"{len(gaps)} that {'is' if len(gaps) == 1 else 'are'} missing, such as from {a!r} to "
            f"{b!r}. Its length counts {self.instance.missing:.10g} for each"
        )

    def _runs_backwards(self, stops: Stops) -> bool:
        if self.open and self.first is not None:
            return bool(stops[1] != self.first)
        if self.last is not None:
            return bool(stops[-1] != self.last)
        return bool(stops[1] > stops[-1])

    def _chains(self) -> list[list[int]]:
        """The paths that the fixed edges form. Refuses those that no route could hold."""
        links = self._links
        heads = [a for a in links if len(links[a]) == 1]
        if self.instance.directed:
            starts, ends = self.fixed.T.tolist()
            if len(set(starts)) < len(starts) or len(set(ends)) < len(ends):
                raise self._conflict("two of them leave or enter the same city")
            heads = sorted(set(starts) - set(ends))
        chains: list[list[int]] = []
        seen: set[int] = set()
        for head in heads:
            if head not in seen:
                chains.append(self._follow(head, links[head][0]))
                seen.update(chains[-1])
        if len(seen) < len(links):
            chains = [self._follow(*self.fixed[0].tolist())]
            if seen or len(chains[0]) < self.size:
                raise self._conflict("they close a loop that leaves cities out")
        return chains

    @cached_property
    def _links(self) -> dict[int, list[int]]:
        links = defaultdict(list)
        for a, b in (*self.fixed.tolist(), *self.fixed[:, ::-1].tolist()):
            links[a].append(b)
            if len(links[a]) > 2:
                raise self._conflict(f"too many of them meet at {self.instance.labels[a]!r}")
        return links

    def _follow(self, head: int, second: int) -> list[int]:
        chain = [head, second]
        while onward := [b for b in self._links[chain[-1]] if b not in (chain[-2], head)]:
            chain.append(onward[0])
        return chain

    def _conflict(self, cause: str) -> InputError:
        ends = " and the chosen ends" if len(self.fixed) > len(self.instance.fixed) else ""
        return InputError(f"no route can keep to the fixed edges{ends}: {cause}.")
