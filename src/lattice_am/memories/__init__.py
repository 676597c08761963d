"""The memories, and `load`."""

from lattice_am.memories.base import Memory, Trace
from lattice_am.memories.correlation import CorrelationMemory
from lattice_am.memories.lattice import ImplicativeMemory, LatticeMemory, MorphologicalMemory
from lattice_am.memories.loading import load
from lattice_am.memories.potential import PotentialFieldMemory
from lattice_am.memories.projection import ProjectionMemory

__all__ = [
    "CorrelationMemory",
    "ImplicativeMemory",
    "LatticeMemory",
    "Memory",
    "MorphologicalMemory",
    "PotentialFieldMemory",
    "ProjectionMemory",
    "Trace",
    "load",
]
