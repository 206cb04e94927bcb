"""What `converge` returns, and its forms on the screen and on disk."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from annealer.chains.matrices import Floats, Indices
from annealer.convergence.exact import History
from annealer.convergence.hypotheses import Hypothesis
from annealer.convergence.trials import Fit
from annealer.convergence.verdict import Verdict
from annealer.report.summary import Rows, abridged, html_table, text_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Convergence:
    """Laws are arrays in the order of `states`. What is not known is None."""

    # The schedule's law continued for ever
    verdict: Verdict
    reason: str
    forgets_start: bool | None
    limit: Floats | None
    depth: float
    """d*; infinite if some state cannot reach a global minimum."""
    least_constant: float | None
    """The least c with which T = c / ln(n + 2) converges."""
    hypotheses: list[Hypothesis]
    assumptions: list[str]

    # The finite run as configured
    states: list[Any]
    energies: Floats
    steps: int
    law: Floats | None
    """Of X_n at the last step, from a uniform start or from `start`."""
    starts: Indices
    laws: Floats | None
    """A row for each of `starts`, which are places in `states`."""
    history: History | None

    # The driver
    runs: int
    simulated_law: Floats | None
    fit: Fit | None

    notes: list[str]
    seed: int
    config: dict[str, Any]
    versions: dict[str, str]

    @property
    def optimal(self) -> NDArray[np.bool_]:
        """Which states are global minima."""
        return np.asarray(self.energies == self.energies.min())

    @property
    def optimal_mass(self) -> float | None:
        return self._on_minima(self.law)

    @property
    def simulated_optimal_mass(self) -> float | None:
        return self._on_minima(self.simulated_law)

    @property
    def spread(self) -> float | None:
        """How far the starts still differ: the most total variation from `law` to one of `laws`."""
        if self.history is None or len(self.starts) == 1 < len(self.states):
            return None
        return float(self.history.spread[-1])

    def _on_minima(self, law: Floats | None) -> float | None:
        return None if law is None else min(1.0, float(law @ self.optimal))

    def to_json(self) -> str:
        from annealer.convergence.store import convergence_json

        return convergence_json(self)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write convergence.json, laws.csv and plot.png."""
        from annealer.convergence.store import save_convergence

        save_convergence(self, Path(folder), overwrite)

    def plot(self, file: str | Path | None = None) -> Figure:
        """The exact law against log n, and the driver's beside it; saved if a file is given."""
        from annealer.convergence.picture import draw

        return draw(self, file)

    def __repr__(self) -> str:
        return text_table(
            [
                ("" if number else label, line)
                for label, text in self._rows()
                for number, line in enumerate(textwrap.wrap(text, 82, break_on_hyphens=False))
            ]
        )

    def _repr_html_(self) -> str:
        return html_table(self._rows())

    def _rows(self) -> Rows:
        depth = f"d* = {self.depth:.7g}"
        if self.least_constant:
            # Rounded up, so that the constant which a user copies does converge.
            enough = Context(7, ROUND_CEILING).create_decimal(f"{self.least_constant:.15g}")
            depth += f"; T = c / ln(n + 2) converges if c >= {float(enough):.7g}"
        known = {True: "yes", False: "no", None: "not known"}
        rows = [("verdict", self.verdict), ("reason", self.reason)]
        rows += [("assuming", text) for text in self.assumptions]
        rows += [("depth", depth), ("forgets start", known[self.forgets_start])]
        rows.append(("limit", "not known" if self.limit is None else self._by_state(self.limit)))
        rows.append(("states", f"{len(self.states):,}, of which {self.optimal.sum():,} optimal"))
        if self.history is not None:
            text = f"{self.optimal_mass:.6g} on the global minima after {self.steps:,} steps"
            if self.spread is not None:
                masses = self.history.optimal_mass_by_start[-1]
                text += f"; by start, {masses.min():.4g} to {masses.max():.4g}"
            rows.append(("exact law", text))
        if self.spread is not None:
            rows.append(
                ("starts differ", f"by at most {max(self.spread, 1e-13):.3g} in total variation")
            )
        if self.runs:
            text = f"{self.simulated_optimal_mass:.4g} on the global minima in {self.runs:,} runs"
            rows.append(("driver", f"{text} (seed {self.seed})"))
        if self.fit is not None:
            outcome = (
                "passed" if self.fit.passed else "FAILED: the driver does not follow Q and a_n"
            )
            rows.append(("fit test", f"{outcome} (p = {self.fit.p_value:.2g})"))
        return rows + [("note", note) for note in self.notes]

    def _by_state(self, law: Floats) -> str:
        if len(law) <= 10:
            return ", ".join(f"{mass:.6g}" for mass in law)
        heaviest = np.argsort(-law, kind="stable")[: np.count_nonzero(law)]
        shown = [f"{law[s]:.4g} on ({abridged(self.states[s], 40)})" for s in heaviest[:2]]
        return ", ".join(shown) + f", and {len(heaviest) - 2:,} more" * (len(heaviest) > 2)
