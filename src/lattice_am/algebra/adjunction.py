"""Adjunctions between complete lattices.

A dilation δ and an erosion ε are adjoint when δ(x) ≤ y ⇔ x ≤ ε(y). Everything here follows from
that one equivalence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lattice_am.arrays import Array
from lattice_am.lattice.base import Lattice


@dataclass(frozen=True)
class Adjunction:
    """Two maps that undo each other as far as the order allows: a dilation δ and an erosion ε.

    They satisfy δ(x) ≤ y exactly when x ≤ ε(y), as multiplying and dividing by a number do. `g @ f`
    composes two adjunctions.

    Args:
        dilate: δ, from `source` to `target`.
        erode: ε, from `target` to `source`.
        source: The lattice of x.
        target: The lattice of y.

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
        """Erode and then dilate, which can only lower a value.

        Args:
            y: Elements of `target`.

        Returns:
            δ(ε(y)), the greatest value of δ at or below y.

        Examples:
            >>> from lattice_am import tnorms
            >>> tnorms.get("product").adjunction(0.5).opening([0.25, 0.75])
            array([0.25, 0.5 ])
        """
        return self.dilate(self.erode(y))

    def closing(self, x: Any) -> Array:
        """Dilate and then erode, which can only raise a value.

        Args:
            x: Elements of `source`.

        Returns:
            ε(δ(x)), the least value of ε at or above x.

        Examples:
            >>> from lattice_am import tnorms
            >>> tnorms.get("lukasiewicz").adjunction(0.5).closing([0.25, 0.75])
            array([0.5 , 0.75])
        """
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
