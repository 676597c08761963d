"""The ways to make any conjunction, which `lattice_am.algebra` offers as its own."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from lattice_am.algebra.conjunction import Conjunction, conjunction_of
from lattice_am.engine.mending import ScalarFunction
from lattice_am.formulas.function import Function
from lattice_am.formulas.written import Formula, read_formula
from lattice_am.tnorms.families import Family
from lattice_am.tnorms.making import family_of
from lattice_am.tnorms.registry import register

__all__ = ["family", "from_formula", "from_function", "register"]


def from_formula(formula: Any, /, **params: float) -> Conjunction:
    """Make any conjunction on [0, 1] from its formula.

    Its unit, and whether it is commutative and associative, are found out by trying numbers. One
    that has no residual is refused when a memory or a relation first uses it.

    Args:
        formula: T(a, b), as text or as a SymPy expression. In a memory, a is the weight.
        **params: The values of its named parameters.

    Returns:
        The conjunction, which is a `TNorm` if it is found to be one.

    Examples:
        >>> from lattice_am import algebra
        >>> uninorm = algebra.from_formula("a*b / (a*b + (1 - a)*(1 - b))")
        >>> uninorm.unit, uninorm.is_associative, float(uninorm(0.75, 0.75))
        (0.5, True, 0.9)
    """
    typed = read_formula(formula, "ab", params)
    return conjunction_of(Formula(typed, params, as_t_norm=False))


def from_function(
    f: ScalarFunction, residuum: ScalarFunction | None = None, **params: float
) -> Conjunction:
    """Make any conjunction on [0, 1] from a Python function `f(a, b, *params)` of single numbers.

    Its properties are found out as `from_formula` finds them.

    Args:
        f: The operation. Numba compiles it if it can; if not, it runs as Python, with a warning.
        residuum: The greatest z with f(a, z) ≤ b, as a function of a and b. It is asked only where
            that is less than 1. Without it, bisection finds the residuals.
        **params: Values for the further arguments of both functions.

    Returns:
        The conjunction, which is a `TNorm` if it is found to be one.

    Examples:
        >>> skew = from_function(lambda a, b: a * b * b)
        >>> skew.unit, skew.is_commutative
        (None, False)
    """
    return conjunction_of(Function(f, residuum, params, as_t_norm=False))


def family(
    name: str,
    *,
    formula: Any = None,
    function: ScalarFunction | None = None,
    params: Mapping[str, tuple[float, float]],
) -> Family:
    """Make a family of conjunctions with parameters, from one of a formula and a function.

    Args:
        name: What specs call it, once it is registered.
        formula: T(a, b), as `from_formula` takes it.
        function: A Python function, as `from_function` takes it.
        params: The least and the greatest value of each parameter.

    Returns:
        The family. Call it to get a member, whose properties are found out for its own values.

    Examples:
        >>> powers = family("powers", formula="a * b^p", params={"p": (0.5, 4)})
        >>> powers(2).is_commutative, powers(1).is_commutative
        (False, True)
    """
    if (formula is None) == (function is None):
        raise ValueError("give exactly one of formula and function")
    make = partial(from_function, function) if function else partial(from_formula, formula)
    return family_of(name, make, params)
