"""The weights of a lattice memory, in whichever form its topology calls for.

Each form records by implicative learning, w_ij = ⋀_ξ y_i^ξ / x_j^ξ, and applies
y_i = θ_i ∨ ⋁_j w_ij ⊗ x_j: equations (5) and (1) of the SCAFIM paper.
"""

from lattice_am.memories.networks.base import Lessons, Network
from lattice_am.memories.networks.choice import record
from lattice_am.memories.networks.dense import Dense
from lattice_am.memories.networks.factored import Factored

__all__ = ["Dense", "Factored", "Lessons", "Network", "record"]
