"""The answer of a study in one sentence, and the notes that qualify it."""

import math
from collections import Counter
from typing import NamedTuple

from annealer.study.formats import number, percent, sentence_list
from annealer.study.records import Design
from annealer.study.standings import Sample, Standing, Standings
from annealer.study.statistics import ROUNDING

_UNEQUAL = 1.5  # the ratio of costs that is worth a mention
_MOST_NAMED = 3
_MOST_FAILURES_SHOWN = 5


class Verdict(NamedTuple):
    winner: str | None
    sentence: str


def verdict(design: Design, overall: Standings, instances: dict[str, Standings]) -> Verdict:
    leader, level = overall.leader, overall.level_with_leader
    if not any(row.runs for row in overall.rows):
        return Verdict(None, "No run has finished, so there is nothing to compare.")
    if len(overall.rows) == 1:
        return Verdict(None, f"'{leader.name}' is the only variant, so there is none to compare.")
    if any(
        len({s.cell.subject for s in _samples(of) if s.records}) > 1 for of in instances.values()
    ):
        return Verdict(
            None,
            "The variants solve different problems, so their results cannot be ranked: "
            "list the problems under `instances`.",
        )
    if not level:
        return Verdict(leader.name, _win(design, overall, len(instances)))

    group = [leader, *level]
    everyone = len(group) == len(overall.rows)
    names = sentence_list([f"'{row.name}'" for row in group])
    if everyone or len(group) > _MOST_NAMED:
        names = "the variants" if everyone else f"the best {len(group)} variants"
    if not any(sample.feasible.any() for sample in _samples(overall)):
        reason = "no run ended feasible; try a larger budget, or a start that is allowed"
    elif all(_share_the_best(group, standings) for standings in instances.values()):
        reason = _same_value(design, leader, len(instances), everyone)
    elif overall.pairs < overall.pairs_needed:
        needed = math.ceil(overall.pairs_needed / len(instances))
        reason = f"with {len(overall.rows)} variants that takes at least {needed} runs of each"
    else:
        tied = (leader.success_rate, leader.rank) == (level[0].success_rate, level[0].rank)
        lead = "they differ" if tied else f"'{leader.name}' leads, but"
        reason = f"{lead} by no more than chance could give; more runs may settle it"
    rest = len(overall.rows) - len(group)
    beaten = f" (the other{f' {rest} are' if rest > 1 else ' is'} worse)" if rest else ""
    return Verdict(None, f"The runs cannot tell {names} apart{beaten}: {reason}.")


def _win(design: Design, overall: Standings, instances: int) -> str:
    leader = overall.leader
    second = next(row for row in overall.rows if row.name == overall.order[1])
    margins = [f"a mean rank of {leader.rank:.2f} against {second.rank:.2f}"]
    ours, theirs = number(leader.median), number(second.median)
    sign = _samples(overall)[0].sign
    if leader.success_rate != second.success_rate:
        rates = percent(leader.success_rate), percent(second.success_rate)
        margins.insert(0, f"a success rate of {rates[0]} against {rates[1]}")
    elif instances == 1 and ours != theirs and sign * leader.median < sign * second.median:
        final = "final " if design.judge == "final" else ""
        margins = [f"a median {final}{design.objective_name} of {ours} against {theirs}"]
    where = f" over the {instances} instances" if instances > 1 else ""
    p_value = max(row.p_value or 0.0 for row in overall.rows)
    chance = "p < 0.0001" if p_value < 1e-4 else f"p = {p_value:.2g}"
    cost = ""
    if leader.steps > _UNEQUAL * second.steps > 0 and leader.seconds > 1.1 * second.seconds:
        cost = f", though it takes {leader.steps / second.steps:.3g} times the steps"
    return (
        f"'{leader.name}' is the best{where}, with {' and '.join(margins)} "
        f"for '{second.name}' ({chance}){cost}."
    )


def _share_the_best(group: list[Standing], standings: Standings) -> bool:
    """Whether most runs of each of these reached the best value that any run did."""
    sign, names = _samples(standings)[0].sign, {row.name for row in group}
    best = min((sign * row.best for row in standings.rows if row.runs), default=math.nan)
    medians = [sign * row.median for row in standings.rows if row.name in names]
    return all(math.isclose(median, best, rel_tol=ROUNDING) for median in medians)


def _same_value(design: Design, leader: Standing, instances: int, everyone: bool) -> str:
    value = f"{design.objective_name}" + (f", {number(leader.best)}," if instances == 1 else "")
    if leader.success_rate == 0:
        return (
            f"each reaches the same {value} in most runs, which falls short of `success`; "
            "try a larger budget or another move, unless nothing better exists"
        )
    why = ", so this move and budget get there whatever the settings" if everyone else ""
    move = f"the plain move (`{design.plain_move}`)" if design.plain_move else "a plainer move"
    return f"each reaches the same {value} in most runs{why}; try a smaller budget or {move}"


def notes(overall: Standings, instances: dict[str, Standings]) -> list[str]:
    samples, found = _samples(overall), []
    if missing := sum(sample.outcomes.count(None) for sample in samples):
        found.append(f"The study was stopped with {missing:,} runs still to do.")
    failing = [sample for sample in samples if sample.failures]
    for sample in failing[:_MOST_FAILURES_SHOWN]:
        cell, first = sample.cell, sample.failures[0]
        where = f" on '{cell.instance}'" if cell.instance else ""
        found.append(
            f"{len(sample.failures):,} of {cell.runs:,} runs of '{cell.variant}'{where} failed, "
            f"and rank last. Run {first.run}: {' '.join(first.error.split())}"
        )
    if len(failing) > _MOST_FAILURES_SHOWN:
        found.append(f"In all, {sum(len(sample.failures) for sample in failing):,} runs failed.")
    infeasible: Counter[str] = Counter()
    for sample in samples:
        infeasible[sample.cell.variant] += int((~sample.feasible).sum())
    if counts := [f"{count:,} of '{name}'" for name, count in infeasible.items() if count]:
        found.append(
            f"Some runs ended infeasible, and rank after the others: {sentence_list(counts)}."
        )
    if any(
        len({s.cell.engine for s in _samples(of) if s.records}) > 1 for of in instances.values()
    ):
        found.append("Some variants ran compiled and some in Python, which shows in their times.")
    return found


def _samples(standings: Standings) -> list[Sample]:
    return [sample for own in standings.samples.values() for sample in own]
