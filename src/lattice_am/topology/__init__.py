"""Who connects to whom in a sparse memory. Every element is always connected to itself."""

from lattice_am.topology.base import Topology
from lattice_am.topology.irregular import Adjacency, Similar, Strength
from lattice_am.topology.regular import Band, Blocks, Window
from lattice_am.topology.text import get

__all__ = ["Adjacency", "Band", "Blocks", "Similar", "Strength", "Topology", "Window", "get"]
