"""The form of a catalogue entry: operators, formulas, and a source."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np

from lattice_am.algebra.base import lazy
from lattice_am.algebra.conjunction import TNorm
from lattice_am.algebra.definition import Definition
from lattice_am.algebra.display.equations import Equation
from lattice_am.engine import Arithmetic
from lattice_am.formulas.expression import Expression, parse
from lattice_am.formulas.generator import Generator
from lattice_am.tnorms.families import Family


@dataclass(eq=False, repr=False)
class Builtin(Definition):
    """A t-norm of the catalogue, or the pattern of a family, whose operators take p.

    Attributes:
        entry: Its name in the catalogue, whatever it has been named since.
        formula: T(a, b) in the formula language, from which `laws` proves the axioms.
        implication: The residuum I(a, b) for a > b, or `None` if it has none.
        generator_texts: An additive generator f(t) and its inverse in u, as they are computed.
        plain_generator: That generator as it is shown, if it is computed in a less legible form.
        p_range: The range of a family's parameter.
        limits: The t-norms that a family becomes at values of p where its formulas fail.
        special_generators: Generators for values of p where only the generator's formula fails.
        pattern: For a member of a family, the entry of the whole family.
    """

    entry: str
    arithmetic: Arithmetic
    dual_arithmetic: Arithmetic = field()
    level_arithmetic: Arithmetic | None = None
    _: KW_ONLY
    formula: str = field()
    implication: str | None
    generator_texts: tuple[str, str] | None = None
    plain_generator: str | None = None
    is_continuous: bool = True
    p_range: tuple[float, float] | None = None
    limits: Mapping[float, "Builtin"] = field(default_factory=dict)
    special_generators: Mapping[float, tuple[str, str]] = field(default_factory=dict)
    source: str = "Klement, Mesiar and Pap, Triangular Norms (2000)"
    params: Mapping[str, float] = field(default_factory=dict)
    pattern: "Builtin | None" = None

    def __post_init__(self) -> None:
        self.name = self.entry
        self.is_verified = self.is_residuated = self.implication is not None

    def publish(self) -> TNorm | Family:
        """Return the t-norm or the family that this entry describes."""
        if self.p_range is None:
            return TNorm(self)
        return Family(self.entry, {"p": self.p_range}, self.member)

    def member(self, params: dict[str, float]) -> TNorm:
        """Return the family's t-norm at a value of p."""
        return TNorm(self.with_values(params))

    def with_values(self, params: Mapping[str, float]) -> "Builtin":
        whole, p = self.pattern or self, np.float64(params["p"])
        form = whole.limits.get(p) or replace(
            whole,
            arithmetic=replace(whole.arithmetic, parameters=(p,)),
            dual_arithmetic=replace(whole.dual_arithmetic, parameters=(p,)),
            generator_texts=whole.special_generators.get(p, whole.generator_texts),
            plain_generator=None if p in whole.special_generators else whole.plain_generator,
        )
        return replace(
            form, entry=whole.entry, source=whole.source, params=dict(params), pattern=whole
        )

    @lazy
    def generator(self) -> Generator | None:
        if self.generator_texts is None:
            return None
        return replace(Generator.of(*self.generator_texts, self.params), plain=self.plain_generator)

    @lazy
    def residuum_formula(self) -> Expression | None:
        names = ["p"] if self.p_range else [*self.params]
        return parse(self.implication, "ab", names) if self.implication else None

    @property
    def family_equation(self) -> Equation:
        cases = "".join(f"({t.formula}) if p == {p} else " for p, t in self.limits.items())
        return Equation("T(a, b)", cases + self.formula)

    def identity(self) -> tuple[Any, ...]:
        return "catalogue", self.entry, *self.params.values()

    @property
    def catalogue_spec(self) -> str:
        """Its spec in the catalogue."""
        return self.spec(self.entry)

    def __repr__(self) -> str:
        return f"tnorms.get({self.catalogue_spec!r})"
