"""Sweeps over memories and noise, the leaderboard, their tables, and the papers' experiments."""

from lattice_am.experiments.pairing import compare
from lattice_am.experiments.ranking import DAMAGE, MOTIONS, leaderboard
from lattice_am.experiments.showing import capacity, capacity_figure, standings
from lattice_am.experiments.summaries import summarise, wide
from lattice_am.experiments.sweeping import sweep
from lattice_am.experiments.tables import read_csv, to_csv, to_latex, to_markdown
from lattice_am.memories.similarity import NearestNeighbour

__all__ = [
    "DAMAGE",
    "MOTIONS",
    "NearestNeighbour",
    "capacity",
    "capacity_figure",
    "compare",
    "leaderboard",
    "read_csv",
    "standings",
    "summarise",
    "sweep",
    "to_csv",
    "to_latex",
    "to_markdown",
    "wide",
]
