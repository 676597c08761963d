"""Fuzzy implications: ways to say "if a then b" of two degrees of truth.

An implication I(a, b) falls with a, rises with b, and agrees with ordinary logic where both are 0
or 1. `get` has `lukasiewicz`, `godel`, `goguen`, `reichenbach`, `kleene-dienes`, `rescher`,
`yager`, `weber` and `fodor`, and three functions build others from a t-norm.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from lattice_am.algebra.conjunction import TNorm
from lattice_am.algebra.display.equations import Equation
from lattice_am.arrays import Array
from lattice_am.tnorms import making, registry
from lattice_am.tnorms.negations import Negation, on_unit_interval, standard


@dataclass(frozen=True)
class Implication:
    """A fuzzy "if a then b", I(a, b). Call it on floats or levels.

    Args:
        name: What reports call it.
        formula: Computes it on arrays of float64, and broadcasts.
        equation: What a notebook shows, if anything.

    Examples:
        >>> float(get("reichenbach")(0.5, 0.5))
        0.75
    """

    name: str
    formula: Callable[[Array, Array], Array] = field(compare=False, repr=False)
    equation: Equation | None = field(default=None, compare=False, repr=False)

    def __call__(self, a: Any, b: Any) -> Array:
        """Return I(a, b).

        Args:
            a: The premises, in [0, 1].
            b: Conclusions that broadcast with them.

        Returns:
            The implication of each pair.
        """
        return on_unit_interval(self.formula, a, b)

    def _repr_latex_(self) -> str | None:
        # A residuum shows itself, and SymPy looks for its closed form only then.
        own = getattr(self.formula, "_repr_latex_", lambda: None)
        return self.equation.display() if self.equation else own()


def r_implication(tnorm: TNorm | str) -> Implication:
    """Make the implication that is a t-norm's residuum: the greatest z with T(a, z) ≤ b.

    Args:
        tnorm: T, or its spec.

    Returns:
        The implication.

    Examples:
        >>> float(r_implication("product")(0.5, 0.25))
        0.5
    """
    t = making.get(tnorm)
    return Implication(f"R({t.spec})", t.residuum)


def sn_implication(tnorm: TNorm | str, negation: Negation = standard) -> Implication:
    """Make the implication "not a, or b": S(N(a), b).

    Args:
        tnorm: The t-norm whose t-conorm is S, or its spec.
        negation: N.

    Returns:
        The implication.

    Examples:
        >>> float(sn_implication("lukasiewicz")(0.75, 0.5))
        0.75
    """
    t = making.get(tnorm)
    equation = _composed("S(N(a), b)", t.conorm_equation, negation.equation)
    return Implication(f"SN({t.spec}, {negation.name})", partial(_material, t, negation), equation)


def ql_implication(
    tnorm: TNorm | str, negation: Negation = standard, conorm_of: TNorm | str | None = None
) -> Implication:
    """Make the operation "not a, or both a and b" of quantum logic: S(N(a), T(a, b)).

    Args:
        tnorm: T, or its spec.
        negation: N.
        conorm_of: The t-norm whose t-conorm is S; by default T itself.

    Returns:
        The operation. It may rise with a, and is then no implication; `laws.check` tells.

    Examples:
        >>> float(ql_implication("product", conorm_of="lukasiewicz")(0.5, 0.5))
        0.75
    """
    t, s = making.get(tnorm), making.get(conorm_of or tnorm)
    name = f"QL({t.spec}, {negation.name}, {s.spec})"
    equation = _composed("S(N(a), T(a, b))", s.conorm_equation, negation.equation, t.equation)
    return Implication(name, partial(_quantum, t, s, negation), equation)


def _composed(formula: str, *parts: Equation | None) -> Equation:
    return Equation("I(a, b)", formula, uses=tuple(filter(None, parts)))


def _material(s: TNorm, negation: Negation, a: Array, b: Array) -> Array:
    return s.conorm(negation(a), b)


def _quantum(t: TNorm, s: TNorm, negation: Negation, a: Array, b: Array) -> Array:
    return _material(s, negation, a, t(a, b))


def _rescher(a: Array, b: Array) -> Array:
    return np.where(a <= b, 1.0, 0.0)


def _yager(a: Array, b: Array) -> Array:
    return np.asarray(b**a)


def _weber(a: Array, b: Array) -> Array:
    return np.where(a < 1, 1.0, b)


#: How each is computed, and its formula.
_NAMED: dict[str, tuple[Callable[[Array, Array], Array], str]] = {
    "lukasiewicz": (r_implication("lukasiewicz").formula, "min(1, 1 - a + b)"),
    "godel": (r_implication("minimum").formula, "1 if a <= b else b"),
    "goguen": (r_implication("product").formula, "1 if a <= b else b / a"),
    "reichenbach": (sn_implication("product").formula, "1 - a + a * b"),
    "kleene-dienes": (sn_implication("minimum").formula, "max(1 - a, b)"),
    "rescher": (_rescher, "1 if a <= b else 0"),
    "yager": (_yager, "b ** a"),
    "weber": (_weber, "1 if a < 1 else b"),
    "fodor": (r_implication("nilpotent-minimum").formula, "1 if a <= b else max(1 - a, b)"),
}


def names() -> list[str]:
    """List the implications that `get` knows.

    Returns:
        Their names.

    Examples:
        >>> names()[:3]
        ['lukasiewicz', 'godel', 'goguen']
    """
    return list(_NAMED)


def get(name: str) -> Implication:
    """Return an implication by its name.

    Args:
        name: One of `names()`, in any letter case.

    Returns:
        The implication.

    Examples:
        >>> get("Gödel")(0.5, [0.25, 0.75])
        array([0.25, 1.  ])
    """
    for known, (formula, text) in _NAMED.items():
        if registry.TNORMS.key(known) == registry.TNORMS.key(name):
            return Implication(known, formula, Equation("I(a, b)", text))
    raise ValueError(f"no implication is named {name!r}; the names are {', '.join(_NAMED)}")
