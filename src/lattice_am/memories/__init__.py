"""The memories, the base of your own, and the ways to get one: by name or from a file."""

from functools import partial

from lattice_am.encoding import Encoding
from lattice_am.memories.base import Memory
from lattice_am.memories.correlation import CorrelationMemory
from lattice_am.memories.hopfield import HopfieldMemory
from lattice_am.memories.kernel import KernelMemory
from lattice_am.memories.lattice import ImplicativeMemory, LatticeMemory, MorphologicalMemory
from lattice_am.memories.least_squares import LeastSquaresMemory
from lattice_am.memories.median import MedianMemory
from lattice_am.memories.potential import PotentialFieldMemory
from lattice_am.memories.projection import ProjectionMemory
from lattice_am.memories.registry import MEMORIES, names, register
from lattice_am.memories.saving import load
from lattice_am.memories.similarity import PRESETS, NearestNeighbour, SimilarityMemory
from lattice_am.memories.specs import get, lookup
from lattice_am.memories.subspace import SubspaceMemory
from lattice_am.rules.base import Rule, Trace
from lattice_am.rules.patterns import TrainingSet

for _memory in (
    ImplicativeMemory,
    MorphologicalMemory,
    LatticeMemory,
    ProjectionMemory,
    CorrelationMemory,
    PotentialFieldMemory,
    SimilarityMemory,
    HopfieldMemory,
    SubspaceMemory,
    KernelMemory,
    MedianMemory,
    LeastSquaresMemory,
):
    register(_memory)
MEMORIES.reserved |= MEMORIES.items.keys()
_nearest: type[Memory] = NearestNeighbour
_similarity: type[Memory] = SimilarityMemory
MEMORIES.presets[_nearest.kind] = partial(_nearest)
for _name, _preset in PRESETS.items():
    MEMORIES.presets[_name] = partial(_similarity, **_preset)

__all__ = [
    "MEMORIES",
    "CorrelationMemory",
    "Encoding",
    "HopfieldMemory",
    "ImplicativeMemory",
    "KernelMemory",
    "LatticeMemory",
    "LeastSquaresMemory",
    "MedianMemory",
    "Memory",
    "MorphologicalMemory",
    "PotentialFieldMemory",
    "ProjectionMemory",
    "Rule",
    "SimilarityMemory",
    "SubspaceMemory",
    "Trace",
    "TrainingSet",
    "get",
    "load",
    "lookup",
    "names",
    "register",
]
