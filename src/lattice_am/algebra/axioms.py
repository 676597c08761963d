"""The axioms as plain predicates, shared by the screen and by `laws`.

A predicate takes a `Comparison` and arrays of elements, and tells where the axiom holds. On floats
an inequality fails only if it fails by more than `TOLERANCE`.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lattice_am.algebra.lattice import Lattice
from lattice_am.arrays import Array, Mask

if TYPE_CHECKING:
    from lattice_am.algebra.base import Algebra

#: The error forgiven on floats: absolute up to magnitude 1, and relative beyond.
TOLERANCE = 1e-7


@dataclass(frozen=True)
class Comparison:
    """Compares elements of a lattice: exactly, or for floats within a tolerance."""

    lattice: Lattice
    tolerance: float = TOLERANCE

    def same(self, a: Any, b: Any) -> Mask:
        """Tell whether a = b, up to rounding."""
        a, b = np.asarray(a), np.asarray(b)
        if "f" not in (a.dtype.kind, b.dtype.kind):
            return self.lattice.equal(a, b)
        close = np.isclose(a, b, self.tolerance, self.tolerance)
        return self.lattice.equal(close, True)

    def leq(self, a: Any, b: Any) -> Mask:
        """Tell whether a ≤ b, up to rounding."""
        return self.lattice.leq(a, b) | self.same(self.lattice.join(a, b), b)


@dataclass(frozen=True)
class Axiom:
    """A statement about all tuples of elements.

    Attributes:
        name: What reports call it.
        statement: The statement, as text.
        holds: The predicate `holds(subject, compare, *elements)`.
        variables: The names of those elements.
        unless: Gives the reason why a subject need not satisfy it, or `None` if it must.
    """

    name: str
    statement: str
    holds: Callable[..., Mask]
    variables: tuple[str, ...]
    unless: Callable[[Any], str | None]

    def counterexample(
        self, subject: Any, compare: Comparison, elements: Array
    ) -> dict[str, Any] | None:
        """Try every tuple of `elements`, and return the first that fails."""
        holds = partial(self.holds, subject, compare)
        case = first_failure(holds, dict.fromkeys(self.variables, elements))
        return case and {name: value.tolist() for name, value in case.items()}


def first_failure(holds: Callable[..., Mask], pools: Mapping[str, Array]) -> dict[str, Any] | None:
    """Try a predicate on every choice of an element from each pool; return the first to fail."""
    sizes = [len(pool) for pool in pools.values()]
    grid = np.indices(sizes).reshape(len(sizes), math.prod(sizes))
    case = {name: pool[index] for (name, pool), index in zip(pools.items(), grid, strict=True)}
    failing = np.flatnonzero(~np.asarray(holds(*case.values())))
    return {name: values[failing[0]] for name, values in case.items()} if failing.size else None


def axiom(
    family: list[Axiom],
    name: str,
    statement: str,
    unless: Callable[[Any], str | None] = lambda _: None,
) -> Callable[[Callable[..., Mask]], Axiom]:
    """Add a predicate to a family of axioms."""

    def add(holds: Callable[..., Mask]) -> Axiom:
        variables = tuple(inspect.signature(holds).parameters)[2:]
        family.append(Axiom(name, statement, holds, variables, unless))
        return family[-1]

    return add


LATTICE_AXIOMS: list[Axiom] = []
ALGEBRA_AXIOMS: list[Axiom] = []


@axiom(LATTICE_AXIOMS, "lattice commutativity", "a ∨ b = b ∨ a, and likewise for ∧")
def _lattice_commutativity(L: Lattice, compare: Comparison, a: Array, b: Array) -> Mask:
    return compare.same(L.join(a, b), L.join(b, a)) & compare.same(L.meet(a, b), L.meet(b, a))


@axiom(LATTICE_AXIOMS, "lattice associativity", "(a ∨ b) ∨ c = a ∨ (b ∨ c), and likewise for ∧")
def _lattice_associativity(L: Lattice, compare: Comparison, a: Array, b: Array, c: Array) -> Mask:
    joins, meets = (compare.same(f(f(a, b), c), f(a, f(b, c))) for f in (L.join, L.meet))
    return joins & meets


@axiom(LATTICE_AXIOMS, "absorption", "a ∨ (a ∧ b) = a = a ∧ (a ∨ b)")
def _absorption(L: Lattice, compare: Comparison, a: Array, b: Array) -> Mask:
    return compare.same(L.join(a, L.meet(a, b)), a) & compare.same(L.meet(a, L.join(a, b)), a)


@axiom(LATTICE_AXIOMS, "order", "a ≤ b exactly when a ∨ b = b")
def _order(L: Lattice, compare: Comparison, a: Array, b: Array) -> Mask:
    return np.asarray(L.leq(a, b) == L.equal(L.join(a, b), b))


@axiom(LATTICE_AXIOMS, "bounds", "⊥ ≤ a ≤ ⊤")
def _bounds(L: Lattice, compare: Comparison, a: Array) -> Mask:
    bottom, top = L.bounds(a.dtype)
    return L.leq(bottom, a) & L.leq(a, top)


@axiom(
    LATTICE_AXIOMS,
    "total order",
    "a ≤ b or b ≤ a",
    lambda L: None if L.is_chain else "not declared a chain",
)
def _total_order(L: Lattice, compare: Comparison, a: Array, b: Array) -> Mask:
    return L.leq(a, b) | L.leq(b, a)


def _without_involution(lattice: Lattice) -> str | None:
    return None if lattice.has_involution else "no involution is given"


@axiom(LATTICE_AXIOMS, "involution", "¬¬a = a, and ¬(a ∨ b) = ¬a ∧ ¬b", _without_involution)
def _involution(L: Lattice, compare: Comparison, a: Array, b: Array) -> Mask:
    de_morgan = compare.same(L.negate(L.join(a, b)), L.meet(L.negate(a), L.negate(b)))
    return compare.same(L.negate(L.negate(a)), a) & de_morgan


def without_unit(algebra: Algebra) -> str | None:
    """Say why a law that needs a left unit does not apply, if it does not."""
    return "no left unit" if algebra.unit is None and not algebra.claims_t_norm else None


def without_associativity(algebra: Algebra) -> str | None:
    """Say why a law that needs associativity does not apply, if it does not."""
    return None if algebra.claims_t_norm or algebra.is_associative else "not associative"


def _without_commutativity(algebra: Algebra) -> str | None:
    return None if algebra.claims_t_norm or algebra.is_commutative else "not commutative"


def without_left_residual(algebra: Algebra) -> str | None:
    """Say why a law that needs the second residual does not apply, if it does not."""
    has_one = algebra.claims_t_norm or algebra.has_left_residual
    return None if has_one else "no left residual is given"


def _unchecked(algebra: Algebra, operation: Callable[..., Array], *operands: Array) -> Array:
    """Apply an operation to results that may have left the lattice; `closure` reports those."""
    lattice = algebra.lattice
    inside = [
        lattice.encoding.where(lattice.contains(x), x, lattice.bounds(x.dtype)[0]) for x in operands
    ]
    return np.asarray(operation(*inside))


@axiom(ALGEBRA_AXIOMS, "closure", "w ⊗ a is an element of the lattice")
def _closure(A: Algebra, compare: Comparison, w: Array, a: Array) -> Mask:
    return A.lattice.contains(np.asarray(A.product(w, a)))


@axiom(ALGEBRA_AXIOMS, "unit", "e ⊗ a = a, for the unit e", without_unit)
def _unit(A: Algebra, compare: Comparison, a: Array) -> Mask:
    encoding, claimed = A.lattice.encoding, 1.0 if A.claims_t_norm else A.unit
    unit = encoding.convert(np.asarray(claimed), encoding.common_dtype(a.dtype))
    return compare.same(A.product(np.broadcast_to(unit, a.shape), a), a)


@axiom(ALGEBRA_AXIOMS, "commutativity", "a ⊗ b = b ⊗ a", _without_commutativity)
def _commutativity(A: Algebra, compare: Comparison, a: Array, b: Array) -> Mask:
    return compare.same(A.product(a, b), A.product(b, a))


@axiom(ALGEBRA_AXIOMS, "monotonicity", "v ≤ w gives v ⊗ a ≤ w ⊗ a")
def _monotonicity(A: Algebra, compare: Comparison, v: Array, w: Array, a: Array) -> Mask:
    return ~A.lattice.leq(v, w) | compare.leq(A.product(v, a), A.product(w, a))


@axiom(ALGEBRA_AXIOMS, "associativity", "(a ⊗ b) ⊗ c = a ⊗ (b ⊗ c)", without_associativity)
def _associativity(A: Algebra, compare: Comparison, a: Array, b: Array, c: Array) -> Mask:
    return compare.same(
        _unchecked(A, A.product, A.product(a, b), c), _unchecked(A, A.product, a, A.product(b, c))
    )


@axiom(ALGEBRA_AXIOMS, "adjunction (residual not too large)", "(b / a) ⊗ a ≤ b")
def _residual_is_sound(A: Algebra, compare: Comparison, a: Array, b: Array) -> Mask:
    residual = np.asarray(A.residual(b, a))
    return A.lattice.contains(residual) & compare.leq(_unchecked(A, A.product, residual, a), b)


@axiom(ALGEBRA_AXIOMS, "adjunction (residual not too small)", "w ⊗ a ≤ b gives w ≤ b / a")
def _residual_is_greatest(A: Algebra, compare: Comparison, w: Array, a: Array, b: Array) -> Mask:
    return ~A.lattice.leq(A.product(w, a), b) | compare.leq(w, A.residual(b, a))


@axiom(ALGEBRA_AXIOMS, "left residual", r"w ⊗ a ≤ b exactly when a ≤ w \ b", without_left_residual)
def _left_residual(A: Algebra, compare: Comparison, w: Array, a: Array, b: Array) -> Mask:
    residual = np.asarray(A.left_residual(w, b))
    greatest = ~A.lattice.leq(A.product(w, a), b) | compare.leq(a, residual)
    return greatest & compare.leq(_unchecked(A, A.product, w, residual), b)
