"""Parametric families of t-norms, or of other conjunctions."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from lattice_am.algebra.definition import format_number


@dataclass(frozen=True)
class Family:
    """Operators of one form that differ in the values of parameters. Call it to get a member.

    `lookup` gives a family of the catalogue, and `family` makes your own.

    Attributes:
        name: What specs call it.
        ranges: The least and greatest value of each parameter.
        build: Makes the member for values that are in range.

    Examples:
        >>> from lattice_am import tnorms
        >>> frank = tnorms.lookup("frank")
        >>> frank(2), frank(p=2) == frank(2)
        (tnorms.get('frank:2'), True)
    """

    name: str
    ranges: Mapping[str, tuple[float, float]] = field(hash=False)
    build: Callable[[dict[str, float]], Any] = field(hash=False)

    def __call__(self, *values: float, **named: float) -> Any:
        """Make a member.

        Args:
            *values: The values of the parameters, in the order of `ranges`.
            **named: Values by name.

        Returns:
            The operator with those values.

        Raises:
            ValueError: If a value is missing or out of range.
        """
        given = dict(zip(self.ranges, values, strict=False)) | named
        if given.keys() != self.ranges.keys() or len(values) + len(named) != len(given):
            example = ",".join(map(format_number, self.typical.values()))
            raise ValueError(
                f"{self.name} takes {self.describe_ranges()}, as in '{self.name}:{example}'"
            )
        # Adding zero turns −0.0 into 0.0, which is the same member.
        params = {name: float(given[name]) + 0.0 for name in self.ranges}
        for name, (low, high) in self.ranges.items():
            if not low <= params[name] <= high:
                raise ValueError(
                    f"{self.name} takes {self.describe_ranges()}; got {name} = {given[name]}"
                )
        return _member(self, *params.values())

    def named(self, name: str) -> "Family":
        """Give the family another name.

        Args:
            name: The name.

        Returns:
            A copy with that name, which its members take too.
        """
        return replace(self, name=name)

    @property
    def typical(self) -> dict[str, float]:
        """Values inside the ranges, for examples and pictures."""
        return typical_values(self.ranges)

    def describe_ranges(self) -> str:
        """Say which values the parameters may take.

        Returns:
            The ranges as text.

        Examples:
            >>> from lattice_am import tnorms
            >>> tnorms.lookup("frank").describe_ranges()
            'p in [0, inf]'
        """
        return ", ".join(
            f"{name} in [{format_number(low)}, {format_number(high)}]"
            for name, (low, high) in self.ranges.items()
        )

    def __repr__(self) -> str:
        return f"<family {self.name}: {self.describe_ranges()}>"

    def _repr_latex_(self) -> str | None:
        equation = self(**self.typical).family_equation
        ranges = (f"{low} <= {name} <= {high}" for name, (low, high) in self.ranges.items())
        return equation.display(*ranges) if equation else None


# The same values give the same object, which derives its residuum and loads its kernels once.
@lru_cache(maxsize=256)
def _member(family: Family, *values: float) -> Any:
    member = family.build(dict(zip(family.ranges, values, strict=True)))
    member.name, member.family = family.name, family
    return member


def typical_values(ranges: Mapping[str, tuple[float, float]]) -> dict[str, float]:
    """Return a value inside each range."""
    return {name: _inside(low, high) for name, (low, high) in ranges.items()}


def _inside(low: float, high: float) -> float:
    if low < 2 < high:
        return 2.0
    middle = (low + high) / 2
    # Formulas are often 0/0 at 0 and at 1.
    middle = (middle + high) / 2 if middle in (0, 1) else middle
    return {math.inf: low + 1, -math.inf: high - 1}.get(middle, middle)
