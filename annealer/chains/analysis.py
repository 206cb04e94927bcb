"""What `annealer chain analyze` and `annealer chain reverse` compute."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annealer.chains.markov import Imbalance, MarkovChain
from annealer.chains.matrices import Floats, dense
from annealer.chains.reading import as_chain
from annealer.report.summary import Rows, abridged, html_table, text_table
from annealer.result.store import to_json

FORMAT = 1
MAX_TIMED = 1000  # states up to which the gap and the mixing time come unasked
_SHOWN = 5  # closed classes in the table


@dataclass(frozen=True, repr=False)
class Analysis:
    """The fields are those of `--json`, and mean what they do on `MarkovChain`."""

    labels: list[Hashable]
    irreducible: bool
    period: int
    ergodic: bool
    reversible: bool
    imbalance: Imbalance | None
    classes: list[list[Hashable]]
    closed_classes: list[list[Hashable]]
    periods: list[int]
    stationary: Floats
    """A row for each closed class."""
    return_times: Floats
    hitting_times: Floats | None
    spectral_gap: float | None
    mixing_time: float | None
    notes: list[str]
    chain: MarkovChain = field(compare=False)

    def to_json(self) -> str:
        fields = {key: value for key, value in vars(self).items() if key != "chain"}
        fields["imbalance"] = self.imbalance and self.imbalance._asdict()
        return to_json({"format": FORMAT} | fields)

    def __repr__(self) -> str:
        return text_table(self._rows())

    def _repr_html_(self) -> str:
        return html_table(self._rows())

    def _rows(self) -> Rows:
        classes = f"no: {len(self.classes):,} classes, {len(self.closed_classes):,} closed"
        rows = [
            ("states", f"{len(self.labels):,}"),
            ("irreducible", "yes" if self.irreducible else classes),
            ("period", str(self.period)),
            ("ergodic", "yes" if self.ergodic else "no"),
            ("reversible", "yes" if self.imbalance is None else _unbalanced(self.imbalance)),
        ]
        if transient := self.chain.transient_states:
            rows.append(("transient", abridged(transient)))
        rows += [("stationary", self._by_state(law, law > 0)) for law in self.stationary[:_SHOWN]]
        if len(self.stationary) > _SHOWN:
            rows.append(("", f"and {len(self.stationary) - _SHOWN:,} more closed classes"))
        rows.append(("return time", self._by_state(self.return_times, self.return_times < np.inf)))
        if self.hitting_times is not None:
            rows.append(("hitting time", self._by_state(self.hitting_times, slice(None))))
        if self.ergodic and self.spectral_gap is not None:
            rows.append(("spectral gap", f"{self.spectral_gap:.6g}"))
        if self.ergodic and self.mixing_time is not None:
            rows.append(("mixing time", f"{self.mixing_time:,} (to 1/4 in total variation)"))
        return rows

    def _by_state(self, values: Floats, shown: Any) -> str:
        states = np.arange(len(values))[shown].tolist()
        return abridged({self.labels[state]: float(values[state]) for state in states})


def _unbalanced(pair: Imbalance) -> str:
    return (
        f"no: the flow from {pair.source} to {pair.target} is {pair.forward:.6g}, "
        f"and back {pair.backward:.6g}"
    )


def analyze(source: Any, *, hit: Any = None, **reading: Any) -> Analysis:
    """Classify a chain, and find its laws and times; with `hit`, the times to reach those states.

    `source` is a chain, a matrix, a graph, or a file, for which `reading` goes to `read_chain`.
    """
    chain = as_chain(source, **reading)
    # A tuple is one label, such as a square of a board.
    targets = list(hit) if isinstance(hit, list | set | range | np.ndarray) else [hit]
    hitting_times = chain.hitting_times(*targets) if hit is not None and targets else None
    timed = len(chain) <= MAX_TIMED
    return Analysis(
        labels=list(chain.labels),
        irreducible=chain.irreducible,
        period=chain.period,
        ergodic=chain.ergodic,
        reversible=chain.reversible,
        imbalance=chain.imbalance,
        classes=chain.classes,
        closed_classes=chain.closed_classes,
        periods=chain.periods,
        stationary=dense(chain.stationary_laws, copies=8),  # as JSON, each number takes more
        return_times=chain.return_times,
        hitting_times=hitting_times,
        spectral_gap=chain.spectral_gap if timed else None,
        mixing_time=chain.mixing_time() if timed else None,
        notes=chain.notes,
        chain=chain,
    )


def reverse(source: Any, **reading: Any) -> MarkovChain:
    """The time reversal of a chain, in any form that `analyze` takes."""
    return as_chain(source, **reading).reverse()
