"""The form of a catalogue entry: operators, formulas for display, and a source."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from lattice_am.tnorms.base import Operators, TNorm
from lattice_am.tnorms.families import Family
from lattice_am.tnorms.generator import Generator

KLEMENT_MESIAR_PAP = "Klement, Mesiar and Pap, Triangular Norms (2000)"


@dataclass(frozen=True)
class Entry:
    """One t-norm or family of the catalogue.

    Attributes:
        name: What specs call it.
        operators: Its scalar operators; a family's take the parameter p.
        latex: T(a, b).
        residuum_latex: I(a, b) for a > b, or `None` if it has no residuum.
        generator: The text of an additive generator f(t) and of its inverse in u.
        is_continuous: Whether T is continuous.
        p_range: The range of a family's parameter.
        limits: The t-norms that a family becomes at values of p where its formulas fail.
        special_generators: Generators for values of p where only the generator's formula fails.
        source: Where it was published.
        fixed_p: The parameter of a named t-norm that borrows a family's operators.
    """

    name: str
    operators: Operators
    latex: str
    residuum_latex: str | None
    generator: tuple[str, str] | None = None
    is_continuous: bool = True
    p_range: tuple[float, float] | None = None
    limits: Mapping[float, "Entry"] = field(default_factory=dict)
    special_generators: Mapping[float, tuple[str, str] | None] = field(default_factory=dict)
    source: str = KLEMENT_MESIAR_PAP
    fixed_p: float = np.nan

    def publish(self) -> TNorm | Family:
        """Return the t-norm or the family that this entry describes."""
        if self.p_range is None:
            return Builtin(self, {})
        return Family(self.name, {"p": self.p_range}, lambda params: Builtin(self, params))


class Builtin(TNorm):
    """A t-norm of the catalogue."""

    def __init__(self, entry: Entry, params: dict[str, float]) -> None:
        self.name, self.params, self.source = entry.name, params, entry.source
        self._entry, self._p = entry, params.get("p", entry.fixed_p)
        self._form = entry.limits.get(self._p, entry)
        self.is_verified = self.is_residuated = self._form.residuum_latex is not None

    def build_operators(self) -> Operators:
        if self._form.p_range is None and np.isnan(self._form.fixed_p):
            return self._form.operators
        return replace(self._form.operators, parameters=(np.float64(self._p),))

    @cached_property
    def generator(self) -> Generator | None:
        texts = self._form.special_generators.get(self._p, self._form.generator)
        return Generator.of(*texts, self.params) if texts else None

    @property
    def is_continuous(self) -> bool:
        return self._form.is_continuous

    @property
    def latex(self) -> str:
        return self._form.latex

    @property
    def residuum_latex(self) -> str | None:
        return self._form.residuum_latex

    def identity(self) -> tuple[Any, ...]:
        return "catalogue", self._entry.name, *self.params.values()

    @property
    def catalogue_spec(self) -> str:
        """Its spec in the catalogue, whatever it has been named since."""
        return Builtin(self._entry, dict(self.params)).spec

    def __reduce__(self) -> tuple[Callable[..., TNorm], tuple[Any, ...], dict[str, Any]]:
        return _restore, (self._entry.name, dict(self.params)), {"name": self.name}

    def __repr__(self) -> str:
        return f"tnorms.get({self.catalogue_spec!r})"


def _restore(name: str, params: dict[str, float]) -> TNorm:
    from lattice_am.tnorms.catalogue import ENTRIES

    published = ENTRIES[name].publish()
    return published(**params) if isinstance(published, Family) else published
