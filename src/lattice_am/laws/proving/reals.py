"""Unknown real numbers that ordinary Python arithmetic, `min`, `max` and `if` can work on.

A number may also hold infinitesimals: positive quantities that tend to 0. A comparison of such
numbers gives the answer that holds once they are small enough, which is how limits are stated.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from lattice_am.laws.proving.enclosures import enclosed_sign
from lattice_am.laws.proving.paths import ANY_SIGN, Path, Signs
from lattice_am.laws.proving.polynomials import (
    Term,
    UndecidedError,
    cancelled,
    coefficients,
    normal,
)

_NEGATIVE, _ZERO, _POSITIVE = (frozenset({sign}) for sign in (-1, 0, 1))
# What SymPy spends on each term of a comparison, in Z3's units.
_WORK_OF_A_MONOMIAL = 300


class UndefinedError(ArithmeticError):
    """An operation has no real value: x / 0, log 0, or the root of a negative number."""


def rational(value: float | Fraction) -> Fraction:
    """Return a number as it is written: 0.1 is one tenth."""
    return Fraction(value if isinstance(value, Fraction | int) else repr(float(value)))


@dataclass(frozen=True, eq=False)
class Real:
    """A real number on one path. Comparing it may split the path."""

    path: Path
    term: Term

    def of(self, value: Any) -> "Real":
        """Return a number or a term as a number on the same path."""
        if isinstance(value, Real):
            return value
        is_term = isinstance(value, sympy.Basic)
        return Real(self.path, value if is_term else sympy.Rational(rational(value)))

    def __add__(self, other: Any) -> "Real":
        return self.of(self.term + self.of(other).term)

    def __mul__(self, other: Any) -> "Real":
        return self.of(self.term * self.of(other).term)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Real":
        return self.of(-self.term)

    def __sub__(self, other: Any) -> "Real":
        return self + -self.of(other)

    def __rsub__(self, other: Any) -> "Real":
        return self.of(other).__sub__(self)

    def __truediv__(self, other: Any) -> "Real":
        if self.of(other) == 0:
            raise UndefinedError
        return self.of(self.term / self.of(other).term)

    def __rtruediv__(self, other: Any) -> "Real":
        return self.of(other) / self

    def __abs__(self) -> "Real":
        return -self if self < 0 else self

    def __lt__(self, other: Any) -> bool:
        return self._compared(other, _NEGATIVE)

    def __gt__(self, other: Any) -> bool:
        return self._compared(other, _POSITIVE)

    def __eq__(self, other: Any) -> Any:
        return self._compared(other, _ZERO)

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def __ne__(self, other: Any) -> Any:
        return not self._compared(other, _ZERO)

    def _compared(self, other: Any, wanted: Signs) -> bool:
        """Tell whether this number less another has one of these signs."""
        path, right = self.path, self.of(other).term
        known, difference = len(path.facts), self.term - right
        outcome = self._has_sign(difference, wanted)
        if known == len(path.facts) and not any(map(self._infinitesimals, (self.term, right))):
            path.settle(self.term, wanted if outcome else ANY_SIGN - wanted, right)
        return outcome

    def _has_sign(self, term: Term, wanted: Signs) -> bool:
        numerator, denominator = cancelled(term)
        self.path.solver.charge(_WORK_OF_A_MONOMIAL * (len(numerator.args) + len(denominator.args)))
        # The denominator divides a product of divisors, and none of those is 0.
        if wanted != _ZERO and numerator != 0 and self._is(denominator, _NEGATIVE):
            wanted = frozenset(-sign for sign in wanted)
        return self._is(numerator, wanted)

    def _is(self, polynomial: Term, wanted: Signs) -> bool:
        path = self.path
        if not (small := self._infinitesimals(polynomial)):
            if (sign := enclosed_sign(polynomial, path.enclosures)) is None:
                return path.has_sign(polynomial, wanted)
            path.has_sign(polynomial, frozenset({sign}), given=True)
            return sign in wanted
        # The lowest power that is present decides. Of several infinitesimals it is not known which
        # is the least, so all the powers that no lower one divides must agree.
        leading: dict[tuple[int, ...], int] = {}
        for powers, coefficient in coefficients(polynomial, small).items():
            is_outweighed = any(all(np.less_equal(lower, powers)) for lower in leading)
            if not is_outweighed and not self._is(coefficient, _ZERO):
                leading[powers] = 1 if self._is(coefficient, _POSITIVE) else -1
        signs = set(leading.values()) or {0}
        return signs <= wanted if len(signs) == 1 else path.either()

    def _infinitesimals(self, term: Term) -> tuple[Term, ...]:
        symbols = term.free_symbols if self.path.infinitesimals else ()
        return tuple(symbol for symbol in self.path.infinitesimals if symbol in symbols)

    @property
    def is_standard(self) -> bool:
        """Whether it holds no infinitesimal."""
        return not self._infinitesimals(normal(self.term))

    def infinitesimal_factors(self) -> Iterator[tuple["Real", int]]:
        """Yield each infinitesimal that divides its numerator or denominator, with the power."""
        for small in self._infinitesimals(normal(self.term)):
            above, below = (min(coefficients(part, (small,)))[0] for part in cancelled(self.term))
            if above != below:
                yield self.of(small), above - below

    def limit(self, vanishing: Sequence[Term] | None = None) -> "Real | float":
        """Return what it tends to as these infinitesimals, or all, vanish; ±∞ is a float."""
        present = self._infinitesimals(normal(self.term))
        if not (small := tuple(h for h in present if vanishing is None or h in vanishing)):
            return self.of(normal(self.term))
        above, below = (coefficients(part, small) for part in cancelled(self.term))
        lowest = sorted(above | below) if len(small) == 1 else [(0,) * len(small)]
        for powers in lowest:
            numerator, denominator = (self.of(part.get(powers, 0)) for part in (above, below))
            if denominator != 0:
                return numerator / denominator
            if numerator != 0:
                return math.inf if self > 0 else -math.inf
        raise UndecidedError

    def unknown(
        self, low: Any = None, high: Any = None, *, is_open: bool = False, is_image: bool = False
    ) -> "Real":
        """Return a new unknown, within any bounds given; an image is a function of this number."""
        value = self.of(self.path.unknown(self.term if is_image else None))
        signs = _POSITIVE if is_open else _POSITIVE | _ZERO
        for bound, side in ((low, 1), (high, -1)):
            if bound is not None:
                self.path.has_sign(normal((side * (value - bound)).term), signs, given=True)
        return value

    def standing_for(self, template: str, *arguments: "Real") -> "Real":
        """Return this unknown, having said for a reader of the proof what it stands for."""
        self.path.note(f"{{}} is {template}", self.term, *(x.term for x in arguments))
        return self

    def infinitesimal(self) -> "Real":
        """Return a new positive quantity that tends to 0."""
        return self.of(self.path.infinitesimal())
