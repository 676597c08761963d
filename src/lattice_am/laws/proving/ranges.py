"""Ranges of real numbers, over which a claim is proved."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, product
from typing import Any, TypeAlias

from lattice_am.algebra.definition import format_number
from lattice_am.laws.proving.reals import rational

_SIMPLE = (
    "1/2 1/4 3/4 1 0 1/8 7/8 3/8 5/8 3/5 4/5 1/10 9/10 1/3 2/3 99/100 1/100 2 3/2 -1/2 -1 -2 5"
)
_NEARNESS = 64


def _as_written(value: Any) -> Any:
    return value if abs(value) == math.inf else rational(value)


def _as_text(value: Any) -> str:
    """Write a number exactly: in decimals if they end, and else as a fraction."""
    is_decimal = _as_written(float(value)) == value
    return format_number(value) if is_decimal else str(value)


@dataclass(frozen=True, order=True)
class Range:
    """The numbers from `low` to `high`, with or without each of those."""

    low: Any
    high: Any
    has_low: bool = True
    has_high: bool = True

    def __post_init__(self) -> None:
        # Or else the float 0.1 and the fraction 1/10 would be two ends, with a gap between them.
        for end in ("low", "high"):
            object.__setattr__(self, end, _as_written(getattr(self, end)))

    @property
    def is_empty(self) -> bool:
        """Whether it holds no number."""
        return self.is_point and not (self.has_low and self.has_high)

    @property
    def is_point(self) -> bool:
        """Whether it holds one number."""
        return bool(self.low == self.high)

    def __contains__(self, value: float | Fraction) -> bool:
        low, value, high = self.low, _as_written(value), self.high
        return low < value < high or (value, True) in ((low, self.has_low), (high, self.has_high))

    def split(self, cuts: Iterable[Any]) -> list["Range"]:
        """Return its ends, the cuts inside it, and the open ranges between those, in order."""
        ends = sorted({self.low, self.high, *(_as_written(cut) for cut in cuts if cut in self)})
        points = [Range(end, end) for end in ends if end in self]
        return sorted([*points, *(Range(*pair, False, False) for pair in pairwise(ends))])

    def without(self, points: Collection[Any]) -> tuple["Range", ...]:
        """Return the ranges that are left when some numbers are taken out, in order."""
        gone = [Range(point, point) for point in points]
        return _merged(part for part in self.split(points) if part not in gone)

    def simple_values(self) -> list[Fraction]:
        """Return some of its numbers that are easy to compute with by hand."""
        ends = [end for end in (self.low, self.high) if math.isfinite(end)]
        values = [*map(Fraction, _SIMPLE.split()), *ends]
        values += [sum(ends) / Fraction(2)] if len(ends) == 2 else [end * 2 for end in ends]
        return [value for value in dict.fromkeys(values) if value in self]

    def spread(self) -> list[Fraction]:
        """Return the numbers just inside its two ends, and one between."""
        low = self.low if math.isfinite(self.low) else min(self.high, 0) - _NEARNESS
        high = self.high if math.isfinite(self.high) else max(self.low, 0) + _NEARNESS
        step = Fraction(min(high - low, 1), _NEARNESS)
        return sorted({low + step, self.simple_values()[0], high - step})

    def simplest(self) -> Fraction:
        """Return the number inside it that has the least denominator, and then is nearest 0."""
        low, high = self.low, self.high
        if low < 0 < high:
            return Fraction(0)
        if high <= 0:
            return -Range(-self.high, -self.low).simplest()
        if (whole := math.floor(low)) + 1 < high:
            return Fraction(whole + 1)
        # The next term of a continued fraction.
        rest = Range(1 / (high - whole), 1 / (low - whole) if low > whole else math.inf)
        return Fraction(whole) + 1 / rest.simplest()

    def __str__(self) -> str:
        low, high = map(_as_text, (self.low, self.high))
        return low if self.is_point else f"{'(['[self.has_low]}{low}, {high}{')]'[self.has_high]}"


#: A range for each of some names.
Region: TypeAlias = tuple[tuple[str, Range], ...]
UNIT = Range(0, 1)
#: The values of a parameter at which a family tends to change its form.
CUTS = (0, 1)


def cells(region: Region) -> list[Region]:
    """Split each range of a region at its ends and at `CUTS`."""
    return [*product(*([(name, part) for part in whole.split(CUTS)] for name, whole in region))]


def at(values: Mapping[str, Any]) -> Region:
    """Return the region that is one point."""
    return tuple((name, Range(value, value)) for name, value in values.items())


def describe_ranges(name: str, ranges: Iterable[Range]) -> str:
    """Write as text the values of a parameter that lie in some ranges."""
    return " or ".join(f"{name} {'=' if r.is_point else 'in'} {r}" for r in _merged(ranges))


def _merged(ranges: Iterable[Range]) -> tuple[Range, ...]:
    """Join those of some disjoint ranges that touch."""
    joined: list[Range] = []
    for part in sorted(ranges):
        if joined and joined[-1].high == part.low and (joined[-1].has_high or part.has_low):
            joined[-1] = Range(joined[-1].low, part.high, joined[-1].has_low, part.has_high)
        else:
            joined.append(part)
    return tuple(joined)
