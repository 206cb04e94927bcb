"""The hypotheses of the two convergence theorems, each with the states at which it fails."""

from typing import NamedTuple

import numpy as np

from annealer.chains.classes import Classes
from annealer.convergence.depth import irreversible_move
from annealer.convergence.landscape import Landscape
from annealer.convergence.rule import Rule


class Hypothesis(NamedTuple):
    theorem: str
    statement: str
    holds: bool | None  # None where the plugins do not declare enough
    failure: str | None = None


class Hypotheses(NamedTuple):
    positive: Hypothesis
    greedy_limit: Hypothesis
    irreducible: Hypothesis
    weakly_reversible: Hypothesis
    exponential: Hypothesis
    cools: Hypothesis


GENERAL, HAJEK = "general acceptance", "Hajek"


def examine(landscape: Landscape, rule: Rule) -> Hypotheses:
    def hypothesis(
        theorem: str, statement: str, failure: str | None, known: bool = True
    ) -> Hypothesis:
        if not known:
            return Hypothesis(theorem, statement, None)
        return Hypothesis(theorem, statement, failure is None, failure)

    has_law = rule.law is not None
    has_limit = has_law and rule.limit is not None and rule.doubt is None
    is_constant = rule.law is not None and rule.law.form == "constant"
    return Hypotheses(
        hypothesis(GENERAL, "every state proposes every other", _missing_move(landscape)),
        hypothesis(
            GENERAL,
            "a_n tends to 0 uphill and to 1 elsewhere",
            _not_greedy(landscape, rule) if has_limit else None,
            has_limit,
        ),
        hypothesis(HAJEK, "Q is irreducible", _missing_path(landscape)),
        hypothesis(HAJEK, "Q is weakly reversible", _no_way_back(landscape)),
        hypothesis(
            HAJEK,
            "the acceptance is exponential",
            None if rule.is_exponential else f"'{rule.acceptance.name}' is not exp(-delta / T)",
        ),
        hypothesis(
            HAJEK,
            "T falls to 0",
            f"T stays at {rule.final_temperature:g}" if is_constant else None,
            has_law,
        ),
    )


def _missing_move(landscape: Landscape) -> str | None:
    moves = landscape.moves
    if not (short := np.diff(moves.indptr) < len(landscape) - 1).any():
        return None
    source = int(short.argmax())
    proposed = np.append(moves.indices[moves.indptr[source] : moves.indptr[source + 1]], source)
    target = np.setdiff1d(np.arange(len(landscape)), proposed)[0]
    return f"state {landscape.name(source)} never proposes {landscape.name(target)}"


def _not_greedy(landscape: Landscape, rule: Rule) -> str | None:
    limit, (deltas, _, of_move) = rule.limit_in_theory, landscape.changes
    if not (wrong := (limit != (deltas <= 0))[of_move]).any():
        return None
    move = int(wrong.argmax())
    source, target = landscape.sources[move], landscape.moves.indices[move]
    return (
        f"from state {landscape.name(source)} to {landscape.name(target)}, where delta = "
        f"{deltas[of_move[move]]:g}, a_n tends to {limit[of_move[move]]:.3g}"
    )


def _missing_path(landscape: Landscape) -> str | None:
    classes = Classes(landscape.moves)
    if len(classes.closed) == 1:
        return None
    source = classes.first_states[classes.closed][0]
    target = np.argmax(classes.of_state != classes.of_state[source])
    return f"no path leads from state {landscape.name(source)} to {landscape.name(target)}"


def _no_way_back(landscape: Landscape) -> str | None:
    if (move := irreversible_move(landscape)) is None:
        return None
    source, target = map(landscape.name, move)
    height = landscape.energies[list(move)].max()
    return f"state {source} reaches {target} at the height {height:g}, but no way back is as low"
