"""The ways to get a t-norm: by spec, formula, generator, function, ordinal sum or family."""

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from numbers import Real
from typing import Any

import numpy as np

from lattice_am.algebra import Algebra, Conjunction, UnitInterval
from lattice_am.algebra.conjunction import TNorm, conjunction_of
from lattice_am.algebra.screen import ADVICE
from lattice_am.engine.mending import ScalarFunction
from lattice_am.errors import AxiomError
from lattice_am.formulas.function import Function
from lattice_am.formulas.written import Formula, Generated, read_formula
from lattice_am.tnorms import registry
from lattice_am.tnorms.families import Family, typical_values
from lattice_am.tnorms.ordinal import OrdinalSum, Summand

_LOOKS_LIKE_A_NAME = re.compile(r"[\w .-]*")


def get(spec: Algebra | str) -> TNorm:
    """Return the t-norm that a *spec*, a short text, names.

    Args:
        spec: A name (`"product"`), a member of a family (`"frank:2"`), a formula (`"a*b"`, or with
            parameters `"formula:a*b/max(a,b,p); p=0.5"`), or a generator (`"generator:(1-t)/t"`). A
            t-norm is returned as it is.

    Returns:
        The t-norm.

    Raises:
        AxiomError: If it names an algebra that is no t-norm. A formula is checked only when a
            memory or a relation first uses it.

    Examples:
        >>> float(get("product")(0.5, 0.5))
        0.25
    """
    found = read(spec, offered_as_t_norm=True)
    if isinstance(found, TNorm):
        return found
    lacks = {
        "unit (1 ⊗ a = a)": np.any(found.unit != 1),
        "commutativity": not found.is_commutative,
        "associativity": not found.is_associative,
    }
    failed = " and ".join(law for law, fails in lacks.items() if fails)
    if found.lattice != UnitInterval():
        reason = "its lattice is not [0, 1] in the usual order"
    else:
        reason = f"it fails {failed}" if failed else "it was not made by lattice_am.tnorms"
    raise AxiomError(f"{spec!r} is not a t-norm: {reason}; {ADVICE}")


def read(spec: Any, *, offered_as_t_norm: bool) -> Algebra:
    """Return the algebra of a spec. A formula is offered as a t-norm, or is what it is found."""
    if not isinstance(spec, str):
        if isinstance(found := spec() if isinstance(spec, Family) else spec, Algebra):
            return found
        hint = "; wrap a function in tnorms.from_function" if callable(spec) else ""
        raise TypeError(f"expected a t-norm or a spec such as 'product', not {spec!r}{hint}")
    if isinstance(named := registry.TNORMS.items.get(spec), Algebra):
        return named
    head, _, rest = spec.partition(":")
    match name := registry.TNORMS.key(head):
        case "formula" | "generator" | "conjunction":
            return _from_text(
                "conjunction" if name == "formula" and not offered_as_t_norm else name, rest
            )
        case "ordinal-sum":
            return _first_made(rest, ordinal_sum(json.loads(rest)))
        case _ if name in registry.NAMED_ALGEBRAS and not rest:
            return registry.NAMED_ALGEBRAS[name]
        case _ if _LOOKS_LIKE_A_NAME.fullmatch(name):
            return registry.by_name(spec)
    return read(f"formula:{spec}", offered_as_t_norm=offered_as_t_norm)


# The same spec gives the same object, which is surveyed and screened once.
@lru_cache(maxsize=256)
def _from_text(kind: str, text: str) -> Conjunction:
    formula, params = text.split(";")[0], _assignments(text)
    if kind == "generator":
        return from_generator(formula, **params)
    typed = read_formula(formula, "ab", params)
    return conjunction_of(Formula(typed, params, as_t_norm=kind == "formula"))


# A summand's name may be registered anew, so the text alone does not say what is meant.
@lru_cache(maxsize=256)
def _first_made(text: str, made: TNorm) -> TNorm:
    return made


def _assignments(text: str) -> dict[str, float]:
    pairs = (part.partition("=") for part in text.split(";")[1:] if part.strip())
    try:
        return {name.strip(): float(value) for name, _, value in pairs}
    except ValueError:
        raise ValueError(
            f"give parameters after the formula, as in '...; p=2'; got {text!r}"
        ) from None


def from_formula(formula: Any, /, **params: float) -> TNorm:
    """Make a t-norm from its formula.

    SymPy looks for the residuum and the generator when they are first needed. Without a closed
    form, the residuum is found by compiled bisection.

    Args:
        formula: T(a, b), as text or as a SymPy expression.
        **params: The values of its named parameters. Where they leave the formula undefined, it is
            replaced by its limit, if that can be found.

    Returns:
        The t-norm. A memory refuses it if it is seen to break an axiom, and `laws.check` can prove
        that it breaks none.

    Examples:
        >>> einstein = from_formula("a*b / (2 - a - b + a*b)")
        >>> float(einstein(0.5, 0.5))
        0.2
    """
    return TNorm(Formula(read_formula(formula, "ab", params), params, as_t_norm=True))


def from_generator(generator: Any, /, **params: float) -> TNorm:
    """Make the t-norm T(a, b) = f⁻¹(f(a) + f(b)), which is 0 where that sum passes f(0).

    Args:
        generator: f(t), as text or as a SymPy expression. It must fall strictly, to f(1) = 0.
        **params: The values of its named parameters.

    Returns:
        The t-norm.

    Raises:
        ValueError: If f is seen to be no generator.

    Examples:
        >>> float(from_generator("1 - t")(0.75, 0.5))
        0.25
    """
    return TNorm(Generated(read_formula(generator, "t", params), params))


def from_function(
    f: ScalarFunction, residuum: ScalarFunction | None = None, **params: float
) -> TNorm:
    """Make a t-norm from a Python function `f(a, b, *params)` of single numbers.

    Args:
        f: The operation. Numba compiles it if it can; if not, it runs as Python, with a warning.
        residuum: I(a, b), which is asked only for a > b. Without it, bisection finds the residuum.
        **params: Values for the further arguments of both functions.

    Returns:
        The t-norm. It keeps a copy of the functions and of all that they read.

    Examples:
        >>> mine = from_function(lambda a, b: a * b)
        >>> mine.unit, mine.is_commutative
        (1.0, True)
    """
    return TNorm(Function(f, residuum, params, as_t_norm=True))


def ordinal_sum(*summands: Any) -> TNorm:
    """Glue t-norms together: each acts, scaled, where both arguments lie in its own interval.

    Everywhere else the result is the minimum.

    Args:
        *summands: Triples `(low, high, tnorm)`, one by one or in a list. The intervals must not
            overlap.

    Returns:
        The t-norm.

    Examples:
        >>> t = ordinal_sum((0, 0.5, "product"), (0.5, 1, "lukasiewicz"))
        >>> t([0.25, 0.25, 0.75], [0.25, 0.75, 0.875])
        array([0.125, 0.25 , 0.625])
    """
    is_list = len(summands) == 1 and all(isinstance(item, tuple | list) for item in summands[0])
    return TNorm(OrdinalSum([_summand(item) for item in (summands[0] if is_list else summands)]))


def _summand(item: Any) -> Summand:
    match item:
        case (Real() as low, Real() as high, tnorm) | (
            tnorm,
            Real() as low,
            Real() as high,
        ):
            return Summand(float(low), float(high), get(tnorm))
    raise ValueError(f"a summand is (low, high, tnorm), such as (0, 0.5, 'product'); got {item!r}")


def family(
    name: str,
    *,
    formula: Any = None,
    generator: Any = None,
    function: ScalarFunction | None = None,
    residuum: ScalarFunction | None = None,
    params: Mapping[str, tuple[float, float]],
) -> Family:
    """Make a family of t-norms with parameters. All its members share their compiled code.

    Give one of `formula`, `generator` and `function`.

    Args:
        name: What specs call it. After `register(family)`, `"name:2"` works wherever a spec does.
        formula: T(a, b), as `from_formula` takes it.
        generator: f(t), as `from_generator` takes it.
        function: A Python function, as `from_function` takes it.
        residuum: The residuum of `function`, if you know it.
        params: The least and the greatest value of each parameter.

    Returns:
        The family. Call it to get a member.

    Examples:
        >>> power = family("power", generator="1 - t**p", params={"p": (0.1, 10)})
        >>> power(2).spec
        'power:2'
    """
    if sum(form is not None for form in (formula, generator, function)) != 1:
        raise ValueError("give exactly one of formula, generator and function")
    if residuum is not None and function is None:
        raise ValueError("a residuum goes with a function; for a formula it is derived")
    if function is not None:
        return family_of(name, partial(from_function, function, residuum), params)
    make = partial(from_generator, generator) if formula is None else partial(from_formula, formula)
    return family_of(name, make, params)


def family_of(
    name: str, make: Callable[..., Conjunction], params: Mapping[str, tuple[float, float]]
) -> Family:
    """Return the family of what `make(**values)` gives."""
    ranges = {key: (float(low), float(high)) for key, (low, high) in params.items()}
    if not ranges or not all(low <= high for low, high in ranges.values()):
        raise ValueError(f"params must give each parameter a range (low, high); got {params!r}")
    prototype = make(**typical_values(ranges))
    return Family(name, {key: ranges[key] for key in prototype.params}, prototype.rebuilt)
