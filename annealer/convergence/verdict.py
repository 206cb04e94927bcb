"""Whether the mass goes to the global minima, if the schedule's law is continued for ever."""

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from annealer.chains.gth import Underflow
from annealer.chains.markov import MarkovChain
from annealer.chains.matrices import Floats
from annealer.convergence.depth import climbs
from annealer.convergence.hypotheses import examine
from annealer.convergence.landscape import ROUNDING, Landscape
from annealer.convergence.rule import FAR, NEGLIGIBLE, Rule
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.schedule import Asymptote, Schedule

Verdict = Literal["converges", "does-not-converge", "undecided"]


class Finding(NamedTuple):
    verdict: Verdict
    reason: str
    forgets_start: bool | None = None
    limit: Floats | None = None


class Judge:
    """`obstacle` is why there are no matrices P_n, if there are none."""

    def __init__(
        self,
        landscape: Landscape,
        schedule: Schedule,
        acceptance: Acceptance,
        start_law: Floats,
        obstacle: str | None,
    ) -> None:
        self.landscape, self.schedule, self.start_law = landscape, schedule, start_law
        self.obstacle = obstacle
        self.law = None if obstacle else _law(schedule)
        self.rule = Rule(acceptance, landscape.changes, self.law)
        self.hypotheses = examine(landscape, self.rule)
        depths = climbs(landscape, np.flatnonzero(landscape.optimal))
        self.depth, self.deepest = float(depths.max()), int(depths.argmax())

    @property
    def least_constant(self) -> float | None:
        """The least c with which T = c / ln(n + 2) converges, where Hajek's theorem tells."""
        found = self.hypotheses
        needed = found.irreducible, found.weakly_reversible, found.exponential
        return self.depth if all(hypothesis.holds for hypothesis in needed) else None

    @property
    def assumptions(self) -> list[str]:
        if self.hypotheses.greedy_limit.holds is None:
            return []
        return [
            f"a_n tends to the limit that '{self.rule.acceptance.name}' declares "
            f"(checked up to n = {FAR[-1]:g})."
        ]

    @cached_property
    def finding(self) -> Finding:
        rule, name = self.rule, self.rule.acceptance.name
        if self.law is None:
            cause = self.obstacle or f"'{self.schedule.name}' has no law to be continued for ever"
            return Finding("undecided", f"No theorem applies: {cause}.")
        if rule.limit is None:
            return Finding(
                "undecided",
                f"The rule '{name}' declares no limit of a_n, and none can be read off a finite "
                "run. Give its `limit` key or `limiting_probability` method.",
            )
        if rule.doubt:
            return Finding("undecided", f"The rule '{name}' is in doubt: {rule.doubt}.")
        found = self._by_theorem(self.law)
        return found._replace(reason=f"With {_in_words(self.law)} for ever: {found.reason}")

    def _by_theorem(self, law: Asymptote) -> Finding:
        is_homogeneous = law.form == "constant" and self.rule.ignores_step
        if self.hypotheses.positive.holds or is_homogeneous:
            return self._by_limit_matrix(is_homogeneous)
        if self.depth == np.inf:
            state = self.landscape.name(self.deepest)
            reason = f"no proposals lead from state {state} to a global minimum, at any T."
            return Finding("does-not-converge", reason)
        if self.least_constant is not None and self.hypotheses.cools.holds:
            return self._by_hajek(law)
        general = self.hypotheses.positive.failure
        hajek = next(hypothesis.failure for hypothesis in self.hypotheses[2:] if hypothesis.failure)
        return Finding(
            "undecided",
            f"the general-acceptance theorem does not apply, as {general}; "
            f"nor does Hajek's, as {hajek}.",
        )

    @cached_property
    def _limit_chain(self) -> MarkovChain:
        return MarkovChain(self.landscape.transitions(self.rule.limit_in_theory))

    def _by_limit_matrix(self, is_homogeneous: bool) -> Finding:
        """P_n tends to P, so the mass leaves P's transient states; if P is ergodic, the law tends
        to P's stationary law. Which of several closed classes gets the mass depends on the pace."""
        chain, optimal = self._limit_chain, self.landscape.optimal
        is_settled = chain.ergodic or is_homogeneous
        forgets = chain.ergodic if is_settled else None
        limit = self._limit_law() if is_settled else None
        # In each closed class, a state that is not optimal.
        strays = [
            next((state for state in map(chain.index, members) if not optimal[state]), None)
            for members in chain.closed_classes
        ]
        kept = [self.landscape.name(state) for state in strays if state is not None]
        if not kept:
            reason = (
                "every state proposes every other, and a_n tends to 0 uphill and to 1 elsewhere, "
                "so the general-acceptance theorem applies, however fast the cooling is."
                if self.hypotheses.positive.holds and self.hypotheses.greedy_limit.holds
                else "P_n tends to a matrix whose closed classes hold only global minima."
            )
            return Finding("converges", reason, forgets, limit)
        if is_homogeneous or len(kept) == len(strays):
            which = "the chain" if is_homogeneous else "P_n tends to a matrix that"
            reason = f"{which} keeps mass on state {kept[0]}, which is not a global minimum."
            return Finding("does-not-converge", reason, forgets, limit)
        reason = f"in the limit state {kept[0]} is trapped, and it may or may not be left in time."
        return Finding("undecided", reason)

    def _limit_law(self) -> Floats | None:
        if self._limit_chain.period > 1 or (self.rule.limit_in_theory == NEGLIGIBLE).any():
            return None
        try:
            return np.asarray(self._limit_chain.limit(self.start_law))
        except Underflow:
            return None

    def _by_hajek(self, law: Asymptote) -> Finding:
        landscape, optimal = self.landscape, self.landscape.optimal
        noise = ROUNDING * (abs(landscape.energies[self.deepest]) + law.constant)
        climbed = law.constant + noise if law.form == "logarithmic" else 0.0
        # The start is forgotten if the barriers between the global minima are crossed as well.
        barrier = climbs(landscape, np.flatnonzero(optimal)[:1]).max()
        forgets = bool(barrier <= climbed)
        limit = optimal.astype(float) if forgets and optimal.sum() == 1 else None
        if barrier == 0:  # the limit matrix has one closed class
            forgets, limit = self._limit_chain.ergodic, self._limit_law()

        if self.depth == 0:
            reason = "every state reaches a global minimum without a climb (d* = 0), so by Hajek's "
            return Finding("converges", f"{reason}theorem any fall to 0 converges.", forgets, limit)
        well = f"d* = {self.depth:.7g}, the climb out of state {landscape.name(self.deepest)}"
        if self.depth <= climbed:
            reason = f"c is at least {well}, so by Hajek's theorem the mass goes to the minima."
            return Finding("converges", reason, forgets, limit)
        cause = "c is under" if law.form == "logarithmic" else "T falls too fast for"
        reason = f"{cause} {well}, so by Hajek's theorem some mass stays there."
        return Finding("does-not-converge", reason, forgets)


def _law(schedule: Schedule) -> Asymptote | None:
    law = schedule.asymptote()
    if law is None or (law.form == "geometric" and law.constant >= 1):
        return None
    return law if law.constant else Asymptote("constant", 0.0)


def _in_words(law: Asymptote) -> str:
    if law.form == "geometric":
        return "geometric cooling continued"
    return f"T = {law.constant:.7g}" + " / ln(n + 2) continued" * (law.form == "logarithmic")
