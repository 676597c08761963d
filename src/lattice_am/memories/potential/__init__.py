"""The potential-field memory, after Ge, Li and Lee, Pattern Recognition (2016).

The paper gives the network and the outline: saliency-weighted kernels whose minima are the stored
patterns, and self-synapses set from the gradient. The equations here are this project's own
construction to that outline.
"""

from lattice_am.memories.potential.memory import PotentialFieldMemory
from lattice_am.memories.potential.motion import Motion
from lattice_am.memories.potential.network import Network, Trajectory
from lattice_am.memories.potential.rule import FieldTrace

__all__ = ["FieldTrace", "Motion", "Network", "PotentialFieldMemory", "Trajectory"]
