"""Adjunctions between complete lattices.

A dilation δ and an erosion ε are adjoint when δ(x) ≤ y ⇔ x ≤ ε(y). Everything here follows from
that one equivalence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lattice_am.algebra.lattice import Lattice
from lattice_am.arrays import Array


@dataclass(frozen=True)
class Adjunction:
    """A dilation from `source` to `target`, and the erosion that is adjoint to it.

    Examples:
        >>> from lattice_am import tnorms
        >>> halve = tnorms.get("product").adjunction(0.5)
        >>> float(halve.dilate(0.5)), float(halve.erode(0.25)), float(halve.opening(0.75))
        (0.25, 0.5, 0.5)
    """

    dilate: Callable[[Any], Array]
    erode: Callable[[Any], Array]
    source: Lattice
    target: Lattice

    def opening(self, y: Any) -> Array:
        """Return δ(ε(y)), the greatest dilated value below y."""
        return self.dilate(self.erode(y))

    def closing(self, x: Any) -> Array:
        """Return ε(δ(x)), the least eroded value above x."""
        return self.dual.opening(x)

    @property
    def dual(self) -> "Adjunction":
        """The same pair between the opposite lattices, where the erosion is the dilation."""
        return Adjunction(self.erode, self.dilate, self.target.dual, self.source.dual)

    def __matmul__(self, first: "Adjunction") -> "Adjunction":
        """Compose: `g @ f` dilates by f and then by g, and erodes in the other order."""
        if first.target != self.source:
            raise ValueError(f"cannot compose: {first.target!r} is not {self.source!r}")
        return Adjunction(
            lambda x: self.dilate(first.dilate(x)),
            lambda y: first.erode(self.erode(y)),
            first.source,
            self.target,
        )
