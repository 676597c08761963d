"""What kind of algebra this is, where the method or the tolerance depends on it."""

from lattice_am import tnorms
from lattice_am.algebra import (
    Algebra,
    Dual,
    ExtendedReals,
    Heyting,
    NonNegativeReals,
)
from lattice_am.algebra.compound import factors_of, has_intervals
from lattice_am.lattice.base import upright
from lattice_am.registry import normalise
from lattice_am.tnorms.builtin import Builtin

#: Names of algebras on [0, 1], each with the spec that has the same operations on the reals, and
#: the constants that the two share.
_ON_THE_REALS = {
    "max-min": ("widest-path", ()),
    "min-max": ("minimax-path", ()),
    "max-product": ("max-times", ("bottom", "unit")),
}


def on_the_reals(spec: object) -> tuple[str, tuple[str, ...]] | None:
    """Return what extends a spec such as `"max-min"` beyond [0, 1], if anything does."""
    return _ON_THE_REALS.get(normalise(spec)) if isinstance(spec, str) else None


def primal(algebra: Algebra) -> Algebra:
    """Return an algebra, or the one that it is the dual of."""
    return algebra.primal if isinstance(algebra, Dual) else algebra


def ends(algebra: Algebra) -> Algebra:
    """Return the algebra of the ends of intervals; any other is returned as it is."""
    return factors_of(algebra)[0] if has_intervals(algebra) else algebra


def is_drastic(algebra: Algebra) -> bool:
    """Tell whether it is the one t-norm of the catalogue that has no residuum, or its dual.

    The catalogue vouches for its product, so only its residuals need be refused.
    """
    if algebra.is_verified:
        return False
    return isinstance(getattr(primal(algebra), "definition", None), Builtin)


def takes_meets(algebra: Algebra) -> bool:
    """Tell whether the product is the meet."""
    return isinstance(primal(algebra), Heyting) or primal(algebra) == tnorms.get("minimum")


def adds(algebra: Algebra) -> bool:
    """Tell whether the product adds real numbers, so that its terms can cancel."""
    return algebra.has_unbounded_powers and isinstance(upright(algebra.lattice), ExtendedReals)


def multiplies(algebra: Algebra) -> bool:
    """Tell whether the product multiplies numbers, so that a small value is as exact as any."""
    is_max_times = isinstance(upright(algebra.lattice), NonNegativeReals)
    return is_max_times or algebra == tnorms.get("product")


def require_chain(algebra: Algebra, consequence: str) -> None:
    """Refuse an algebra of which two elements may be incomparable."""
    if not algebra.lattice.is_chain:
        raise ValueError(f"{algebra.lattice!r} is not a chain, so {consequence}")


def why_no_matrix_monoid(algebra: Algebra) -> str | None:
    """Say why (A ∘ B) ∘ C may differ from A ∘ (B ∘ C), if it may."""
    if not algebra.is_associative:
        return f"{algebra!r} is not associative"
    if not algebra.has_left_residual:
        return f"{algebra!r} has no left residual, so its product may not distribute over joins"
    return None
