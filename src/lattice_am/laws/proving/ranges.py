"""Ranges of real numbers, over which a claim is proved."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, pairwise, product
from typing import Any, TypeAlias

from lattice_am.laws.proving.reals import rational

_SIMPLE = (
    "1/2 1/4 3/4 1 0 1/8 7/8 3/8 5/8 3/5 4/5 1/10 9/10 1/3 2/3 99/100 1/100 2 3/2 -1/2 -1 -2 5"
)
_NEARNESS = 64


def _as_written(value: Any) -> Any:
    return value if abs(value) == math.inf else rational(value)


@dataclass(frozen=True, order=True)
class Range:
    """The numbers from `low` to `high`, with or without each of those."""

    low: Any
    high: Any
    has_low: bool = True
    has_high: bool = True

    @property
    def is_point(self) -> bool:
        """Whether it holds one number."""
        return bool(self.low == self.high)

    def __contains__(self, value: float | Fraction) -> bool:
        low, value, high = map(_as_written, (self.low, value, self.high))
        return low < value < high or (value, True) in ((low, self.has_low), (high, self.has_high))

    def split(self, cuts: Iterable[Any]) -> list["Range"]:
        """Return its ends, the cuts inside it, and the open ranges between those, in order."""
        ends = sorted({self.low, self.high, *(cut for cut in cuts if cut in self)})
        points = [Range(end, end) for end in ends if end in self]
        return sorted([*points, *(Range(*pair, False, False) for pair in pairwise(ends))])

    def without(self, points: Collection[Any]) -> tuple["Range", ...]:
        """Return the ranges that are left when some numbers are taken out, in order."""
        return _merged(p for p in self.split(points) if not (p.is_point and p.low in points))

    def simple_values(self) -> list[Fraction]:
        """Return some of its numbers that are easy to compute with by hand."""
        ends = [rational(end) for end in (self.low, self.high) if math.isfinite(end)]
        values = [*map(Fraction, _SIMPLE.split()), *ends]
        values += [sum(ends) / Fraction(2)] if len(ends) == 2 else [end * 2 for end in ends]
        return [value for value in dict.fromkeys(values) if value in self]

    def spread(self) -> list[float]:
        """Return the numbers just inside its two ends, and one between."""
        low = self.low if math.isfinite(self.low) else min(self.high, 0) - _NEARNESS
        high = self.high if math.isfinite(self.high) else max(self.low, 0) + _NEARNESS
        step = min(high - low, 1) / _NEARNESS
        return sorted({low + step, float(self.simple_values()[0]), high - step})

    def simplest(self) -> Fraction:
        """Return the number inside it that has the least denominator, and then is nearest 0."""
        low, high = _as_written(self.low), _as_written(self.high)
        if low < 0 < high:
            return Fraction(0)
        if high <= 0:
            return -Range(-self.high, -self.low).simplest()
        candidates = (Fraction(math.floor(low * q) + 1, q) for q in count(1))
        return next(value for value in candidates if value < high)

    def __str__(self) -> str:
        low, high = (f"{float(end):.15g}" for end in (self.low, self.high))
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
