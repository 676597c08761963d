"""Exact algebra on quotients of polynomials with rational coefficients, and their text for Z3."""

import math
from functools import lru_cache
from typing import Any, TypeAlias

import sympy

#: A SymPy expression that holds only symbols, rationals, sums, products and whole powers.
Term: TypeAlias = Any

_MOST_MONOMIALS, _HIGHEST_DEGREE = 30_000, 200
_cached = lru_cache(maxsize=2**14)


class UndecidedError(Exception):
    """The question is beyond the prover, or beyond the work that it may spend."""


def _polynomials(*terms: Term) -> list[Any]:
    symbols = sorted(set().union(*(term.free_symbols for term in terms)), key=str)
    for count, degree in map(_size, terms):
        if degree > _HIGHEST_DEGREE:
            raise UndecidedError
        if min(count, math.comb(degree + len(symbols), degree)) > _MOST_MONOMIALS:
            raise UndecidedError
    ring = sympy.ring(symbols, sympy.QQ)[0]
    return [ring.from_expr(term) for term in terms]


@_cached
def _size(term: Term) -> tuple[int, int]:
    """Bound the number of monomials and the degree that expanding a polynomial would give."""
    if term.is_Atom:
        return 1, int(term.is_Symbol)
    counts, degrees = zip(*map(_size, term.args), strict=True)
    if term.is_Pow:
        return counts[0] ** min(int(term.exp), _HIGHEST_DEGREE), degrees[0] * int(term.exp)
    return (sum(counts), max(degrees)) if term.is_Add else (math.prod(counts), sum(degrees))


@_cached
def cancelled(term: Term) -> tuple[Term, Term]:
    """Return the numerator and the denominator in lowest terms, expanded."""
    if term.is_Rational:
        return term, sympy.S.One
    numerator, denominator = _polynomials(*term.as_numer_denom())
    return tuple(part.as_expr() for part in numerator.cancel(denominator))


def normal(term: Term) -> Term:
    """Return the one form that all equal terms share."""
    numerator, denominator = cancelled(term)
    return numerator / denominator


@_cached
def primitive(polynomial: Term) -> tuple[int, Term]:
    """Return a sign, and the one polynomial that stands for all multiples of this one."""
    (element,) = _polynomials(polynomial)
    return (1 if element.LC > 0 else -1), element.monic().clear_denoms()[1].as_expr()


@_cached
def factors(term: Term) -> tuple[tuple[Term, int], ...]:
    """Return the irreducible polynomials and whole numbers, with powers, that make up ±term."""
    found: list[tuple[Term, int]] = []
    for part, side in zip(cancelled(term), (1, -1), strict=True):
        constant, polynomials = sympy.factor_list(part) if part.free_symbols else (part, [])
        primes = sympy.factorrat(abs(constant), limit=100).items()
        found += [(sympy.S(base), side * int(power)) for base, power in (*polynomials, *primes)]
    return tuple(found)


@_cached
def coefficients(polynomial: Term, symbols: tuple[Term, ...]) -> dict[tuple[int, ...], Term]:
    """Return the coefficient of each product of powers of some symbols, the lowest first."""
    return dict(sorted(sympy.Poly(polynomial, *symbols).as_dict().items()))


@_cached
def smt(polynomial: Term) -> str:
    """Write a polynomial in SMT-LIB."""
    if polynomial.is_Rational:
        size = abs(polynomial.p)
        text = str(size) if polynomial.is_Integer else f"(/ {size} {polynomial.q})"
        return f"(- {text})" if polynomial < 0 else text
    if polynomial.is_Symbol:
        return str(polynomial.name)
    parts = [polynomial.base] * polynomial.exp if polynomial.is_Pow else polynomial.args
    return f"({'+' if polynomial.is_Add else '*'} {' '.join(map(smt, parts))})"


def compared(term: Term, relation: str) -> str:
    """Write in SMT-LIB that a term, whose denominator is not 0, is in this relation to 0."""
    numerator, denominator = map(smt, cancelled(term))
    is_enough = relation in ("=", "distinct") or denominator.isdecimal()
    return f"({relation} {numerator if is_enough else f'(* {numerator} {denominator})'} 0)"
