"""Lattice-algebra associative memories.

Examples:
    >>> import lattice_am as la
    >>> memory = la.ImplicativeMemory("lukasiewicz").fit([[0.25, 0.5, 1.0], [0.5, 0.75, 0.25]])
    >>> memory.recall([0.25, 0.0, 1.0])
    array([0.25, 0.5 , 1.  ])
"""

import importlib
from types import ModuleType

from lattice_am import algebra, memories, tnorms, topology
from lattice_am.errors import (
    AxiomError,
    ConvergenceError,
    FormatError,
    MissingCodeError,
    NotFittedError,
    RecallWarning,
    SetAsideWarning,
    TooLargeError,
    UncompiledWarning,
)
from lattice_am.kernels.cache import cache_directory
from lattice_am.kernels.threads import get_threads, set_threads
from lattice_am.memories import (
    CorrelationMemory,
    HopfieldMemory,
    ImplicativeMemory,
    KernelMemory,
    LatticeMemory,
    LeastSquaresMemory,
    MedianMemory,
    Memory,
    MorphologicalMemory,
    PotentialFieldMemory,
    ProjectionMemory,
    SimilarityMemory,
    SubspaceMemory,
    Trace,
    load,
)
from lattice_am.specs import get_algebra

__version__ = "0.2.0"

__all__ = [
    "AxiomError",
    "ConvergenceError",
    "CorrelationMemory",
    "FormatError",
    "HopfieldMemory",
    "ImplicativeMemory",
    "KernelMemory",
    "LatticeMemory",
    "LeastSquaresMemory",
    "MedianMemory",
    "Memory",
    "MissingCodeError",
    "MorphologicalMemory",
    "NotFittedError",
    "PotentialFieldMemory",
    "ProjectionMemory",
    "RecallWarning",
    "SetAsideWarning",
    "SimilarityMemory",
    "SubspaceMemory",
    "TooLargeError",
    "Trace",
    "UncompiledWarning",
    "algebra",
    "cache_directory",
    "get_algebra",
    "get_threads",
    "load",
    "memories",
    "relations",
    "set_threads",
    "tnorms",
    "topology",
]


def __getattr__(name: str) -> ModuleType:
    """Import the modules that recall does not need only when they are used."""
    if name in ("estimators", "experiments", "imaging", "laws", "nn", "plotting", "relations"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
