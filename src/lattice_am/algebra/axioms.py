"""How a law is stated, and the axioms, which the screen and `laws` share.

An axiom's predicate takes its subject and arrays of elements, and tells where the axiom holds. On
floats an inequality fails only if it fails by more than `TOLERANCE`.
"""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from lattice_am.arrays import TOLERANCE, Array, Mask
from lattice_am.lattice.base import Lattice

#: An `Algebra`. That class screens itself with these axioms, and so cannot be imported here.
_Algebra: TypeAlias = Any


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


#: Says why a law does not apply to a subject, or gives `None` if it does.
Condition: TypeAlias = Callable[[Any], str | None]
_Predicate = TypeVar("_Predicate", bound=Callable[..., Any])


@dataclass(frozen=True)
class Proposition:
    """A law as it is stated, for any subject of some kind. `law` makes one.

    Attributes:
        name: What reports call it.
        statement: What it says, for a reader.
        needs: The conditions under which a subject must obey it.
        claim: What it says on [0, 1], in the language of `laws.decide`, if that can say it.
        holds: The predicate `holds(subject, *values)`. Without one, the claim is evaluated.
        variables: The names of those values, which also say what to draw for each.
    """

    name: str
    statement: str
    needs: tuple[Condition, ...] = ()
    claim: str = ""
    holds: Any = None
    variables: tuple[str, ...] = ()

    def unless(self, subject: Any) -> str | None:
        """Say why a subject need not obey it, or return `None` if it must."""
        return next(filter(None, (condition(subject) for condition in self.needs)), None)

    def counterexample(self, subject: Any, elements: Array) -> dict[str, Any] | None:
        """Try every tuple of `elements`, and return the first that fails."""
        case = first_failure(partial(self.holds, subject), dict.fromkeys(self.variables, elements))
        return case and {name: value.tolist() for name, value in case.items()}


def law(
    group: list[Proposition], name: str, statement: str = "", *needs: Condition, claim: str = ""
) -> Callable[[_Predicate], _Predicate]:
    """Add a law to a group. Use it as a decorator of the predicate, unless a claim says it all."""
    group.append(stated := Proposition(name, statement or claim, needs, claim))

    def with_predicate(holds: _Predicate) -> _Predicate:
        _, *variables = inspect.signature(holds).parameters
        group[group.index(stated)] = replace(stated, holds=holds, variables=tuple(variables))
        return holds

    return with_predicate


def first_failure(holds: Callable[..., Mask], pools: Mapping[str, Array]) -> dict[str, Any] | None:
    """Try a predicate on every choice of an element from each pool; return the first to fail."""
    sizes = [len(pool) for pool in pools.values()]
    grid = np.indices(sizes).reshape(len(sizes), math.prod(sizes))
    case = {name: pool[index] for (name, pool), index in zip(pools.items(), grid, strict=True)}
    failing = np.flatnonzero(~np.asarray(holds(*case.values())))
    return {name: values[failing[0]] for name, values in case.items()} if failing.size else None


LATTICE_AXIOMS: list[Proposition] = []
ALGEBRA_AXIOMS: list[Proposition] = []


@law(
    LATTICE_AXIOMS,
    "lattice commutativity",
    "a ∨ b = b ∨ a, and likewise for ∧",
    claim="max(a, b) == max(b, a) and min(a, b) == min(b, a)",
)
def _lattice_commutativity(L: Lattice, a: Array, b: Array) -> Mask:
    compare = Comparison(L)
    return compare.same(L.join(a, b), L.join(b, a)) & compare.same(L.meet(a, b), L.meet(b, a))


@law(
    LATTICE_AXIOMS,
    "lattice associativity",
    "(a ∨ b) ∨ c = a ∨ (b ∨ c), and likewise for ∧",
    claim="max(max(a, b), c) == max(a, max(b, c)) and min(min(a, b), c) == min(a, min(b, c))",
)
def _lattice_associativity(L: Lattice, a: Array, b: Array, c: Array) -> Mask:
    joins, meets = (Comparison(L).same(f(f(a, b), c), f(a, f(b, c))) for f in (L.join, L.meet))
    return joins & meets


@law(
    LATTICE_AXIOMS,
    "absorption",
    "a ∨ (a ∧ b) = a = a ∧ (a ∨ b)",
    claim="max(a, min(a, b)) == a == min(a, max(a, b))",
)
def _absorption(L: Lattice, a: Array, b: Array) -> Mask:
    compare = Comparison(L)
    return compare.same(L.join(a, L.meet(a, b)), a) & compare.same(L.meet(a, L.join(a, b)), a)


@law(
    LATTICE_AXIOMS,
    "order",
    "a ≤ b exactly when a ∨ b = b",
    claim="a <= b and max(a, b) == b or not a <= b and max(a, b) != b",
)
def _order(L: Lattice, a: Array, b: Array) -> Mask:
    return np.asarray(L.leq(a, b) == L.equal(L.join(a, b), b))


@law(LATTICE_AXIOMS, "bounds", "⊥ ≤ a ≤ ⊤", claim="0 <= a <= 1")
def _bounds(L: Lattice, a: Array) -> Mask:
    bottom, top = L.bounds(a.dtype)
    return L.leq(bottom, a) & L.leq(a, top)


@law(
    LATTICE_AXIOMS,
    "total order",
    "a ≤ b or b ≤ a",
    lambda L: None if L.is_chain else "not declared a chain",
    claim="a <= b or b <= a",
)
def _total_order(L: Lattice, a: Array, b: Array) -> Mask:
    return L.leq(a, b) | L.leq(b, a)


def _without_involution(lattice: Lattice) -> str | None:
    return None if lattice.has_involution else "no involution is given"


@law(
    LATTICE_AXIOMS,
    "involution",
    "¬¬a = a, and ¬(a ∨ b) = ¬a ∧ ¬b",
    _without_involution,
    claim="1 - (1 - a) == a and 1 - max(a, b) == min(1 - a, 1 - b)",
)
def _involution(L: Lattice, a: Array, b: Array) -> Mask:
    compare = Comparison(L)
    de_morgan = compare.same(L.negate(L.join(a, b)), L.meet(L.negate(a), L.negate(b)))
    return compare.same(L.negate(L.negate(a)), a) & de_morgan


def without_unit(algebra: _Algebra) -> str | None:
    """Say why a law that needs a left unit does not apply, if it does not."""
    return "no left unit" if algebra.unit is None and not algebra.claims_t_norm else None


def without_associativity(algebra: _Algebra) -> str | None:
    """Say why a law that needs associativity does not apply, if it does not."""
    return None if algebra.claims_t_norm or algebra.is_associative else "not associative"


def _without_commutativity(algebra: _Algebra) -> str | None:
    return None if algebra.claims_t_norm or algebra.is_commutative else "not commutative"


def without_left_residual(algebra: _Algebra) -> str | None:
    """Say why a law that needs the second residual does not apply, if it does not."""
    has_one = algebra.claims_t_norm or algebra.has_left_residual
    return None if has_one else "no left residual is given"


def _unchecked(algebra: _Algebra, operation: Callable[..., Array], *operands: Array) -> Array:
    """Apply an operation to results that may have left the lattice; `closure` reports those."""
    lattice = algebra.lattice
    inside = [
        lattice.encoding.where(lattice.contains(x), x, lattice.bounds(x.dtype)[0]) for x in operands
    ]
    return np.asarray(operation(*inside))


@law(ALGEBRA_AXIOMS, "closure", "w ⊗ a is an element of the lattice", claim="0 <= T(w, a) <= 1")
def _closure(A: _Algebra, w: Array, a: Array) -> Mask:
    L: Lattice = A.lattice
    return L.contains(np.asarray(A.product(w, a)))


@law(ALGEBRA_AXIOMS, "unit", "e ⊗ a = a, for the unit e", without_unit, claim="T(1, a) == a")
def _unit(A: _Algebra, a: Array) -> Mask:
    encoding, claimed = A.lattice.encoding, 1.0 if A.claims_t_norm else A.unit
    unit = encoding.convert(np.asarray(claimed), encoding.common_dtype(a.dtype))
    return Comparison(A.lattice).same(A.product(np.broadcast_to(unit, a.shape), a), a)


@law(
    ALGEBRA_AXIOMS,
    "commutativity",
    "a ⊗ b = b ⊗ a",
    _without_commutativity,
    claim="T(a, b) == T(b, a)",
)
def _commutativity(A: _Algebra, a: Array, b: Array) -> Mask:
    return Comparison(A.lattice).same(A.product(a, b), A.product(b, a))


@law(
    ALGEBRA_AXIOMS,
    "monotonicity",
    "v ≤ w gives v ⊗ a ≤ w ⊗ a",
    claim="v <= w -> T(v, a) <= T(w, a)",
)
def _monotonicity(A: _Algebra, v: Array, w: Array, a: Array) -> Mask:
    L: Lattice = A.lattice
    return ~L.leq(v, w) | Comparison(L).leq(A.product(v, a), A.product(w, a))


@law(
    ALGEBRA_AXIOMS,
    "associativity",
    "(a ⊗ b) ⊗ c = a ⊗ (b ⊗ c)",
    without_associativity,
    claim="T(T(a, b), c) == T(a, T(b, c))",
)
def _associativity(A: _Algebra, a: Array, b: Array, c: Array) -> Mask:
    return Comparison(A.lattice).same(
        _unchecked(A, A.product, A.product(a, b), c), _unchecked(A, A.product, a, A.product(b, c))
    )


@law(ALGEBRA_AXIOMS, "adjunction (residual not too large)", "(b / a) ⊗ a ≤ b")
def _residual_is_sound(A: _Algebra, a: Array, b: Array) -> Mask:
    L: Lattice = A.lattice
    residual = np.asarray(A.residual(b, a))
    product = _unchecked(A, A.product, residual, a)
    return L.contains(residual) & Comparison(L).leq(product, b)


@law(ALGEBRA_AXIOMS, "adjunction (residual not too small)", "w ⊗ a ≤ b gives w ≤ b / a")
def _residual_is_greatest(A: _Algebra, w: Array, a: Array, b: Array) -> Mask:
    L: Lattice = A.lattice
    return ~L.leq(A.product(w, a), b) | Comparison(L).leq(w, A.residual(b, a))


@law(ALGEBRA_AXIOMS, "left residual", r"w ⊗ a ≤ b exactly when a ≤ w \ b", without_left_residual)
def _left_residual(A: _Algebra, w: Array, a: Array, b: Array) -> Mask:
    L: Lattice = A.lattice
    compare = Comparison(L)
    residual = np.asarray(A.left_residual(w, b))
    greatest = ~L.leq(A.product(w, a), b) | compare.leq(a, residual)
    return greatest & compare.leq(_unchecked(A, A.product, w, residual), b)
