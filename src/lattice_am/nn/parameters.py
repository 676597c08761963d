"""The parameters of an algebra, which a call or a layer may give apart from it."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from torch import Tensor

from lattice_am.algebra import Algebra, Conjunction, Dual
from lattice_am.relations.kinds import primal
from lattice_am.specs import get_algebra
from lattice_am.tnorms.families import Family
from lattice_am.tnorms.registry import TNORMS

AlgebraLike: TypeAlias = Algebra | Family | str


def definition_of(algebra: Algebra) -> Any:
    """Return the definition of a conjunction or of its dual, and otherwise `None`."""
    return getattr(primal(algebra), "definition", None)


def ranges_of(algebra: Algebra) -> dict[str, tuple[float, float]]:
    """Return the least and the greatest value of each parameter."""
    if not isinstance(own := primal(algebra), Conjunction):
        return {}
    known = getattr(own.family, "ranges", {})
    return {name: known.get(name, (-math.inf, math.inf)) for name in own.params}


def is_regular(algebra: Algebra, name: str, p: Tensor) -> Tensor:
    """Tell where a parameter is in range, and at no limit where its family changes its formula."""
    low, high = ranges_of(algebra)[name]
    regular = p.isfinite() & (low <= p) & (p <= high)
    for limit in getattr(getattr(definition_of(algebra), "pattern", None), "limits", ()):
        regular &= p != limit
    return regular


def member(spec: Any, values: Mapping[str, float | None]) -> Algebra:
    """Return an algebra with these values of its parameters, which its spec may leave out.

    For a value that is not known, any member that has the family's own formula will do.
    """
    known = {name: value for name, value in values.items() if value is not None}
    if isinstance(spec, str) and values and spec in TNORMS:
        spec = TNORMS.lookup(spec)
    if isinstance(spec, Family) and values.keys() >= spec.ranges.keys():
        spec = spec(**spec.typical)
    try:
        found = get_algebra(spec)
    except ValueError:
        if not known or not isinstance(spec, str) or re.fullmatch(r"[\w .-]*", spec):
            raise
        found = get_algebra(spec + "".join(f"; {name}={x!r}" for name, x in known.items()))
    if unknown := values.keys() - ranges_of(found).keys():
        raise ValueError(f"{found!r} has no parameter {min(unknown)!r}")
    if not values:
        return found
    own: Any = primal(found)
    others = own.family.typical if own.family else own.params
    wanted = {name: known.get(name, others[name]) for name in values}
    if wanted.items() <= own.params.items():
        return found
    other = _with_params(own, own.name, own.family, *wanted.items())
    return other.dual if isinstance(found, Dual) else other


# The same values give the same object, so a user's operator is screened once for each.
@lru_cache(maxsize=256)
def _with_params(operator: Conjunction, _name: Any, _family: Any, *values: Any) -> Algebra:
    return operator.with_params(**dict(values))
