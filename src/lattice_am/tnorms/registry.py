"""Conjunctions by name: the catalogue, what users register, and installed plugins."""

from typing import TypeVar, cast

from lattice_am import algebra
from lattice_am.algebra import Algebra, Conjunction
from lattice_am.registry import Registry, parse_spec
from lattice_am.tnorms.catalogue import ENTRIES
from lattice_am.tnorms.families import Family

_ALIASES = dict.fromkeys(("godel", "goedel", "min", "max-min"), "minimum")
_ALIASES |= dict.fromkeys(("goguen", "max-product"), "product")
_Named = TypeVar("_Named", bound=Conjunction | Family)


def register(tnorm: _Named, name: str | None = None) -> _Named:
    """Make an operator or a family available by name, wherever a spec is taken.

    Registering a name again replaces your earlier one, as re-running a notebook cell should. The
    names of the catalogue cannot be replaced.

    Args:
        tnorm: A t-norm, another conjunction, or a family.
        name: The name; by default its own.

    Returns:
        The operator or the family, under that name.

    Examples:
        >>> from lattice_am import tnorms
        >>> mine = register(tnorms.from_formula("a*b"), "mine")
        >>> tnorms.get("mine") is mine
        True
    """
    if not isinstance(tnorm, Conjunction | Family):
        raise TypeError(
            f"only a t-norm, a conjunction or a family can be registered, not {tnorm!r}"
        )
    key = TNORMS.key(name or tnorm.name or "")
    TNORMS.add(key, named := tnorm.named(key))
    return cast(_Named, named)


TNORMS: Registry[Conjunction | Family] = Registry("t-norm", "lattice_am.tnorms", register, _ALIASES)
TNORMS.items |= {name: entry.publish() for name, entry in ENTRIES.items()}

#: The library's algebras that are no t-norms.
NAMED_ALGEBRAS: dict[str, Algebra] = {
    "max-plus": algebra.MaxPlus(),
    "max-times": algebra.MaxTimes(),
    "min-max": cast(Algebra, TNORMS.items["minimum"]).dual,
    "widest-path": algebra.Heyting(algebra.ExtendedReals()),
    "minimax-path": algebra.Heyting(algebra.ExtendedReals()).dual,
    "gaines": algebra.Gaines(),
    "kleene-dienes": algebra.KleeneDienes(),
    "uninorm": algebra.IdempotentUninorm(),
    "boolean": algebra.Boolean(),
}
NAMED_ALGEBRAS |= {f"min-{name}": NAMED_ALGEBRAS[f"max-{name}"].dual for name in ("plus", "times")}
TNORMS.reserved |= {*ENTRIES, *NAMED_ALGEBRAS, "conjunction", "formula", "generator", "ordinal-sum"}


def names() -> list[str]:
    """List the t-norms and families that can be had by name.

    Returns:
        The names of the catalogue, of installed plugins, and of all that you have registered. A
        plugin that is broken is left out, with a warning.

    Examples:
        >>> names()[:3]
        ['drastic', 'einstein', 'lukasiewicz']
    """
    return TNORMS.names()


def lookup(name: str) -> Conjunction | Family:
    """Find a t-norm or a whole family by its name.

    Args:
        name: One of `names()`.

    Returns:
        The t-norm or the `Family`.

    Raises:
        ValueError: If nothing has that name; the message has the nearest names.

    Examples:
        >>> lookup("frank")
        <family frank: p in [0, inf]>
    """
    return TNORMS.lookup(name, NAMED_ALGEBRAS)


def by_name(spec: str) -> Conjunction:
    """Return the operator that a spec such as `"product"` or `"frank:2"` names."""
    name, unnamed, texts = parse_spec(spec.replace("∞", "inf"))
    found = lookup(name)
    try:
        positional, named = list(map(float, unnamed)), {k: float(v) for k, v in texts.items()}
    except ValueError:
        raise ValueError(f"the parameters in {spec!r} must be numbers") from None
    if isinstance(found, Family):
        return cast(Conjunction, found(*positional, **named))
    if len(positional) > len(found.params):
        raise ValueError(f"{found.name} takes {len(found.params) or 'no'} parameters; got {spec!r}")
    named |= zip(found.params, positional, strict=False)
    return found.with_params(**named) if named else found
