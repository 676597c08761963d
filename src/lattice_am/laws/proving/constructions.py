"""Operators on the real numbers that are defined by other operators, or by their laws alone."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product

from lattice_am.laws.proving.definitions import Definition, Formula
from lattice_am.laws.proving.polynomials import UndecidedError, compared
from lattice_am.laws.proving.prover import Scope
from lattice_am.laws.proving.reals import Real


def _unknown_inside(name: str, *arguments: Real) -> Real:
    """Return an unknown in (0, 1), for a value that is known only by what it satisfies."""
    if not all(x.is_standard for x in arguments):
        raise UndecidedError
    return arguments[0].unknown(0, 1, is_open=True).standing_for(name + " at ({}, {})", *arguments)


@dataclass(frozen=True)
class Generated(Definition):
    """The t-norm f⁽⁻¹⁾(f(a) + f(b)), for an f that has been proved to be a generator."""

    f: Formula

    def __str__(self) -> str:
        return f"the t-norm with the additive generator {self.f}"

    @property
    def is_rational(self) -> bool:
        return False

    def _value(self, scope: Scope, *arguments: Real) -> Real:
        a, b = arguments
        if a == 0 or b == 1:
            return a
        if b == 0 or a == 1:
            return b
        value = _unknown_inside("the generated t-norm, unless that is 0,", a, b)
        total = self.f(scope, a) + self.f(scope, b)
        if self.f(scope, a.infinitesimal()) < total:
            return a.of(0)
        a.path.assume(self.f(scope, value) == total)
        return value


@dataclass(frozen=True)
class OrdinalSum(Definition):
    """T-norms scaled into the squares [low, high)², and the minimum elsewhere."""

    summands: tuple[tuple[Fraction, Fraction, Definition], ...]

    def __str__(self) -> str:
        parts = (f"[{inner}] on [{low}, {high})" for low, high, inner in self.summands)
        return f"the ordinal sum of {' and '.join(parts)}"

    @property
    def parts(self) -> tuple[Definition, ...]:
        return tuple(inner for *_, inner in self.summands)

    def _value(self, scope: Scope, *arguments: Real) -> Real:
        for low, high, inner in self.summands:
            if all(low <= x < high for x in arguments):
                scaled = ((x - low) / (high - low) for x in arguments)
                return inner(scope, *scaled) * (high - low) + low
        return min(arguments)


@dataclass(frozen=True)
class Residuum(Definition):
    """I(a, b) = sup {z : T(a, z) ≤ b}, for a T that has been proved to rise with z."""

    conjunction: Definition

    def __str__(self) -> str:
        return f"(a, b) -> the supremum of the z at which [{self.conjunction}] at (a, z) is <= b"

    @property
    def parts(self) -> tuple[Definition, ...]:
        return (self.conjunction,)

    def _value(self, scope: Scope, *arguments: Real) -> Real:
        a, b = arguments
        T, step = partial(self.conjunction, scope, a), a.infinitesimal()
        z = _unknown_inside("the residuum, unless that is 0 or 1,", a, b)
        if T(a.of(1)) <= b:
            return a.of(1)
        if T(step) > b:
            return a.of(0)
        if T(1 - step) <= b:
            return a.of(1)
        a.path.assume(T(z - step) <= b < T(z + step))
        return z


@dataclass(frozen=True)
class AnyTNorm(Definition):
    """An operator of which it is known only that it is commutative and monotone, with unit 1.

    Attributes:
        name: Tells it from others in the same statement.
        is_lipschitz: Whether it also rises no faster than its arguments together.
    """

    name: str
    is_lipschitz: bool

    def __str__(self) -> str:
        return f"any commutative, monotone{', Lipschitz' * self.is_lipschitz} operator with unit 1"

    def _value(self, scope: Scope, *arguments: Real) -> Real:
        a, b = arguments
        if not (a.is_standard and b.is_standard):
            raise UndecidedError
        value, one = a.unknown(0, 1).standing_for(self.name + "({}, {})", a, b), a.of(1)
        earlier = a.path.memo.setdefault(self, [])
        for x, y, other in (*earlier, (a, one, a), (b, one, b)):
            for side, (u, v) in product((1, -1), ((x, y), (y, x))):
                rise, da, db = (side * gap.term for gap in (value - other, a - u, b - v))
                if self.is_lipschitz:
                    cases = [compared(rise - run, "<=") for run in (0, da, db, da + db)]
                else:
                    cases = [compared(rise, "<="), compared(da, ">"), compared(db, ">")]
                a.path.hint(f"(or {' '.join(cases)})")
        earlier.append((a, b, value))
        return value
