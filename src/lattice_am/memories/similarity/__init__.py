"""The memories that score the stored patterns, separate the scores, and mix the patterns."""

from lattice_am.memories.similarity.memory import PRESETS, NearestNeighbour, SimilarityMemory

__all__ = ["PRESETS", "NearestNeighbour", "SimilarityMemory"]
