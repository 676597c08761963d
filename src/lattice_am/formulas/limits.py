"""What a formula becomes at values of its parameters where it is undefined, as Frank's is at p = 1.

SymPy proposes the limit, and it is taken only if the formula, in high precision, is seen to come
to it. That is no proof, so `laws` proves it again before it proves anything of such a member.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from lattice_am.algebra.screen.breakpoints import MOST_ON_A_LINE
from lattice_am.formulas.expression import FUNCTIONS, Expression, constants_of_formula, names_in
from lattice_am.lattice.samples import SPREAD, between

#: SymPy cannot take a limit that depends on which of a and b is greater, as these often do.
_USUAL_LIMITS = ("min(a, b)", "a * b", "max(0, a + b - 1)", "min(a, b) if max(a, b) == 1 else 0")
_DIGITS, _NEAR, _FAR = 175, 1e-80, 1e-40
# An error that falls as slowly as 1 / log p is halved from far to near, and is then this small.
_EXACT, _SHRINKING, _SMALL = 1e-12, 0.6, 0.01
_VAST, _SIMPLE = 1e100, 10**6
#: A formula that has a value at (x, x), for one of these, is not replaced by a limit.
SIMPLE_POINTS = (0.5, 0.25, 0.875)


@lru_cache(maxsize=256)
def limit_at(formula: Expression, values: tuple[float, ...]) -> Expression:
    """Return the formula, or its limit if it is undefined at these values and has one.

    Examples:
        >>> from lattice_am.formulas.expression import parse
        >>> limit_at(parse("(1 - t^p) / p", "t", "p"), (0.0,)).text
        '-log(t)'

    Raises:
        ValueError: If a value is infinite, and no limit is found.
    """
    parameters = formula.names[len(formula.names) - len(values) :]
    for index, (name, value) in enumerate(zip(parameters, values, strict=True)):
        is_used = name in names_in(formula.tree)
        if is_used and (math.isinf(value) or not _is_defined(formula, values)):
            limit = next(_limits(formula, values, index), None)
            if limit is None and math.isinf(value):
                raise ValueError(
                    f"no limit of {formula.text} is found at {name} = {value}; give a finite value"
                )
            formula = limit or formula
    return formula


def as_meant(value: float) -> Fraction:
    """Return the simple fraction that a float is the rounding of, such as 1/3, or its decimal."""
    decimal = Fraction(repr(value))
    return simple if float(simple := decimal.limit_denominator(_SIMPLE)) == value else decimal


def _points(formula: Expression, values: Sequence[float]) -> Iterator[tuple[Any, ...]]:
    """Yield arguments all over the open square or interval, and between the formula's constants."""
    constants = {c for c in constants_of_formula(formula, values) if 0 < c < 1}
    axis = np.r_[SPREAD[2::4], between(sorted(constants)[:MOST_ON_A_LINE])]
    return itertools.product(axis, repeat=len(formula.names) - len(values))


def _is_defined(formula: Expression, values: Sequence[float]) -> bool:
    """Tell whether it gets by, somewhere, without dividing by 0. A NaN can hide inside `max`."""
    axis = np.r_[SPREAD[2::4], SIMPLE_POINTS]
    for point in itertools.product(axis, repeat=len(formula.names) - len(values)):
        try:
            with np.errstate(all="ignore", divide="raise", invalid="raise"):
                formula.function(*point, *map(np.float64, values))
        except FloatingPointError:
            continue
        return True
    return False


def _limits(formula: Expression, values: tuple[float, ...], index: int) -> Iterator[Expression]:
    """Yield what the formula is seen to tend to in one parameter: from above, then from below."""
    import mpmath

    from lattice_am.formulas import derivation

    mp = mpmath.MPContext()
    mp.dps = _DIGITS
    function, value = formula.function_in(_saturating(mp)), values[index]
    name, points = formula.names[index - len(values)], [*_points(formula, values)]
    usual = [Expression(text, formula.names) for text in _USUAL_LIMITS if len(points[0]) == 2]

    def beside(step: float) -> Any:
        moved = [*map(mp.mpf, values)]
        moved[index] = -1 / mp.mpf(step) if math.isinf(value) else moved[index] + step
        return np.array([float(function(*map(mp.mpf, point), *moved)) for point in points])

    for side in (-math.copysign(1, value),) if math.isinf(value) else (1, -1):
        try:
            near, far = beside(side * _NEAR), beside(side * _FAR)
        except (ArithmeticError, TypeError, ValueError):
            continue
        end = value if math.isinf(value) else as_meant(value)
        derived = partial(derivation.limit_candidates, formula, name, end, side)
        # A guess can agree at every point that is tried and yet be wrong, so guesses come last.
        for form in itertools.chain(derived(), usual, derived(of_pieces=True)):
            limit = form(*np.transpose(points), *values)
            with np.errstate(invalid="ignore"):
                error, earlier = abs(near - limit), abs(far - limit)
            if ((error <= _EXACT) | (error < np.minimum(_SHRINKING * earlier, _SMALL))).all():
                yield form


def _saturating(mp: Any) -> Any:
    """Return an mpmath context that holds exponents to `_VAST`, so that a tower of powers ends."""

    def held(x: Any) -> Any:
        return max(-_VAST, min(x, _VAST))

    def power(base: Any, exponent: Any) -> Any:
        # mpmath would take a vast exponent for a whole number, and multiply it out.
        return mp.exp(held(exponent * mp.log(base))) if base > 0 else base ** held(exponent)

    def call(name: str, x: Any) -> Any:
        return getattr(mp, name, abs)(x if name.startswith(("a", "log", "sqrt")) else held(x))

    own = {name: partial(call, name) for name in FUNCTIONS} | {"log": mp.log}
    return SimpleNamespace(**own, mpf=mp.mpf, power=power)
