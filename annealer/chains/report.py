"""Chains and rankings as the commands print and save them."""

from pathlib import Path
from typing import Any

from annealer import files
from annealer.chains.analysis import FORMAT, Analysis
from annealer.chains.markov import MarkovChain
from annealer.chains.ranking import Ranking
from annealer.chains.reading import chain_csv
from annealer.errors import InputError
from annealer.report.summary import printable, text_table
from annealer.result.store import to_json

MAX_DRAWN = 64  # states


def require_drawable(chain: MarkovChain) -> None:
    if len(chain) > MAX_DRAWN:
        raise InputError(f"a drawing holds at most {MAX_DRAWN} states, not {len(chain):,}.")


def save_analysis(analysis: Analysis, folder: Path) -> None:
    files.write_atomic(folder / "analysis.json", analysis.to_json())
    chain = analysis.chain
    number = {label: n for n, members in enumerate(chain.classes) for label in members}
    columns = {
        "state": map(str, chain.labels),
        "class": map(number.get, chain.labels),
        "stationary": analysis.stationary.sum(axis=0).tolist(),
        "return_time": analysis.return_times.tolist(),
    }
    if analysis.hitting_times is not None:
        columns["hitting_time"] = analysis.hitting_times.tolist()
    files.write_csv(folder / "states.csv", columns, zip(*columns.values(), strict=True))
    _save_drawing(chain, folder)


def chain_text(chain: MarkovChain) -> str:
    return "\n".join(map(printable, chain_csv(chain).splitlines()))


def chain_json(chain: MarkovChain) -> str:
    """A dense chain has `matrix`. A sparse one has `edges`, of [from, to, probability]."""
    document: dict[str, Any] = {"format": FORMAT, "labels": list(chain.labels)}
    if chain.is_sparse:
        document["edges"] = list(chain.edges())
    else:
        document["matrix"] = chain.matrix
    return to_json(document | {"notes": chain.notes})


def save_chain(chain: MarkovChain, folder: Path) -> None:
    files.write_atomic(folder / "chain.json", chain_json(chain))
    chain.save(folder / "chain.csv")
    _save_drawing(chain, folder)


def _save_drawing(chain: MarkovChain, folder: Path) -> None:
    if len(chain) <= MAX_DRAWN:
        chain.draw(folder / "chain.png")


def ranking_table(ranking: Ranking, count: int) -> str:
    rows = [(f"{label}", f"{score:.10f}") for label, score in ranking.top(count)]
    more = f"\n... {len(ranking):,} nodes in all" if len(ranking) > count else ""
    return text_table([("node", "score"), *rows]) + more


def ranking_json(ranking: Ranking) -> str:
    return to_json({"format": FORMAT, "scores": dict(ranking.top(None))})


def save_ranking(ranking: Ranking, folder: Path) -> None:
    files.write_atomic(folder / "pagerank.json", ranking_json(ranking))
    files.write_csv(folder / "scores.csv", ["node", "score"], ranking.top(None))
