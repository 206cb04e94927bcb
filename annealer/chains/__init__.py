"""Finite Markov chains: their classes, laws and times, some classic ones, and PageRank."""

from annealer.chains.analysis import Analysis, analyze, reverse
from annealer.chains.constructors import birth_death, ehrenfest, metropolis, random_walk
from annealer.chains.markov import Imbalance, MarkovChain
from annealer.chains.ranking import Ranking, pagerank, pagerank_chain
from annealer.chains.reading import read_chain
from annealer.chains.simulation import cumulative_rows

__all__ = [
    "Analysis",
    "Imbalance",
    "MarkovChain",
    "Ranking",
    "analyze",
    "birth_death",
    "cumulative_rows",
    "ehrenfest",
    "metropolis",
    "pagerank",
    "pagerank_chain",
    "random_walk",
    "read_chain",
    "reverse",
]
