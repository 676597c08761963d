"""Reading what a user hands over to be checked, and choosing members of families."""

import itertools
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lattice_am import algebra, memories, specs, tnorms
from lattice_am.algebra import Adjunction, Algebra, Lattice
from lattice_am.arrays import Array
from lattice_am.formulas.written import Written
from lattice_am.kernels.loops import Kernel
from lattice_am.kernels.scalars import Operator, Parameters
from lattice_am.laws.proving.definitions import unknown
from lattice_am.laws.proving.ranges import Range
from lattice_am.memories import Memory
from lattice_am.tnorms import Family, implications
from lattice_am.tnorms.builtin import Builtin
from lattice_am.tnorms.implications import Implication
from lattice_am.tnorms.negations import Negation
from lattice_am.tnorms.registry import TNORMS

_MOST_MEMBERS = 12


def resolve(subject: Any) -> Any:
    """Return the object that a spec, a name, a class of memory or a plain function stands for."""
    kinds = Lattice | Adjunction | Implication | Negation | Memory | Algebra | Family
    if isinstance(subject, kinds):
        return subject
    if isinstance(subject, type) and issubclass(subject, Memory):
        return memories.get(subject)
    if callable(subject) and not isinstance(subject, type):
        return tnorms.from_function(subject)
    if isinstance(subject, str) and subject in TNORMS:
        return tnorms.lookup(subject)
    kind, _, name = subject.partition(":") if isinstance(subject, str) else ("", "", "")
    if kind not in TNORMS and kind in memories.MEMORIES and not specs.is_library_spec(kind):
        return memories.get(subject)
    return implications.get(name) if kind == "implication" else specs.get_declared(subject)


def over_ranges(subject: Any, ranges: Mapping[str, tuple[float, float]]) -> Family:
    """Say over which values of its parameters a subject is to be checked.

    Args:
        subject: A family or its name, whose ranges are narrowed; or a formula with parameters,
            which may begin with `generator:` or `conjunction:`.
        ranges: The least and the greatest value of each parameter, by name.

    Returns:
        A `Family`, to pass to `check`, `decide` or `classify`.

    Examples:
        >>> from lattice_am import laws
        >>> bool(laws.decide("T(a, b) >= a * b", "hamacher"))
        False
        >>> bool(laws.decide("T(a, b) >= a * b", over_ranges("hamacher", {"p": (0, 1)})))
        True
    """
    if isinstance(subject, str) and subject not in TNORMS:
        kind, _, text = subject.rpartition(":")
        if kind == "generator":
            return tnorms.family(subject, generator=text, params=ranges)
        make = algebra.family if kind == "conjunction" else tnorms.family
        family: Family = make(subject, formula=text, params=ranges)
        return family
    family = resolve(subject)
    if not isinstance(family, Family):
        raise ValueError(f"{describe(family)} is no family, so it takes no range")
    for key, (low, high) in ranges.items():
        least, most = family.ranges.get(key, (math.inf, -math.inf))
        if not least <= low <= high <= most:
            raise ValueError(
                f"{family.name} takes {family.describe_ranges()}; got {key} in [{low:g}, {high:g}]"
            )
    return replace(family, ranges={**family.ranges, **ranges})


def describe(subject: Any) -> str:
    """Return what a report calls a subject."""
    if isinstance(subject, Family):
        ends = (end for pair in subject.ranges.values() for end in pair)
        left_out = " or ".join(sorted({str(end) for end in ends if not _counts(subject, end)}))
        note = left_out and f" (without the members at {left_out})"
        return f"{subject.name}, {subject.describe_ranges()}{note}"
    if isinstance(subject, Implication | Negation):
        return subject.name
    return getattr(subject, "spec", None) or repr(subject)


def _counts(family: Family, end: float) -> bool:
    """Tell whether an end of a range is checked: it is finite, or the formula has a limit there."""
    if math.isfinite(end):
        return True
    # With several parameters, a limit at infinity depends on the order in which it is taken.
    if len(family.ranges) > 1 or not isinstance(
        getattr(typical(family), "definition", None), Builtin | Written
    ):
        return False
    try:
        family(end)
    except ValueError:
        return False
    return True


def typical(subject: Any) -> Any:
    """Return a typical member of a family, and any other subject as it is."""
    return subject(**subject.typical) if isinstance(subject, Family) else subject


def _at_each_parameter(combine: Operator) -> Kernel:
    def kernel(out: Array, a: Array, b: Array, p: Array, _: Parameters) -> None:
        for i in range(out.size):
            out[i] = combine(a[i], b[i], (p[i],))

    return kernel


@dataclass(frozen=True)
class Members:
    """A family of the catalogue, given by a typical member, with its own p for each element."""

    typical: Algebra
    p: Array

    def product(self, a: Array, b: Array) -> Array:
        """Return T(a, b)."""
        return self._apply(self.typical.engine(self.p).sup_product, a, b)

    def left_residual(self, a: Array, b: Array) -> Array:
        """Return I(a, b)."""
        return self._apply(self.typical.engine(self.p).inf_left_residual, a, b)

    @property
    def dual(self) -> "Members":
        """The t-conorms."""
        return Members(self.typical.dual, self.p)

    def _apply(self, fold: Any, a: Array, b: Array) -> Array:
        arrays = np.array(np.broadcast_arrays(a, b, self.p), order="C")
        out = np.empty(arrays.shape[1:])
        fold.run(_at_each_parameter, fold.operators[:1], out.ravel(), *arrays.reshape(3, -1))
        return out


@dataclass(frozen=True)
class Operators:
    """Subjects under the names by which a law calls them. Some may be families."""

    named: Mapping[str, Any]

    @property
    def families(self) -> dict[str, Family]:
        """Those that are families."""
        return {name: s for name, s in self.named.items() if isinstance(s, Family)}

    @property
    def typical(self) -> dict[str, float]:
        """Typical values of the families' parameters, each named as an unknown."""
        families = self.families.items()
        return {unknown(k, name): v for name, f in families for k, v in f.typical.items()}

    def public_names(self, taken: Collection[str] = ()) -> dict[str, str]:
        """Return what users call each unknown: p, or p_T if p would be ambiguous or is `taken`."""
        own = [(key, name) for name, family in self.families.items() for key in family.ranges]
        keys = [key for key, _ in own]
        return {
            unknown(key, name): key
            if keys.count(key) == 1 and key not in taken
            else unknown(key, name)
            for key, name in own
        }

    def member(self, values: Mapping[str, Any]) -> "Operators":
        """Return the same operators, with each family's member at these values of the unknowns."""
        members = {
            name: family(**{key: float(values[unknown(key, name)]) for key in family.ranges})
            for name, family in self.families.items()
        }
        return Operators({**self.named, **members})

    @property
    def movable(self) -> dict[str, tuple[float, float]]:
        """The ranges of the unknowns, if all families are of the catalogue, and else nothing."""
        families = self.families
        if not all(isinstance(typical(f).definition, Builtin) for f in families.values()):
            return {}
        ranges = {unknown(k, name): r for name, f in families.items() for k, r in f.ranges.items()}
        return ranges if all(low < high for low, high in ranges.values()) else {}

    def members(self, values: Mapping[str, Array]) -> "Operators":
        """Return the same operators, with each family at an array of values of its unknown."""
        own = {k: Members(typical(f), values[unknown("p", k)]) for k, f in self.families.items()}
        return Operators({**self.named, **own})

    def probes(
        self, is_wanted: Callable[[Any], bool] = lambda _: True, turns: Collection[float] = ()
    ) -> list[dict[str, float]]:
        """Return values that span the ranges: typical ones, the ends, the turns, and others."""
        columns = {
            unknown(key, name): _spanning(family, key, turns)
            for name, family in self.families.items()
            for key in family.ranges
        }
        rows = sorted(itertools.product(*(range(len(c)) for c in columns.values())), key=max)
        values = ({k: columns[k][i] for k, i in zip(columns, row, strict=True)} for row in rows)
        return [*itertools.islice(filter(is_wanted, values), _MOST_MEMBERS * len(columns))]


def _spanning(family: Family, key: str, turns: Collection[float]) -> list[float]:
    low, high = family.ranges[key]
    ends = [end for end in (low, high) if _counts(family, end)]
    inside = [value for value in (1, 0, 0.5, -0.5, 5, -5) if low < value < high]
    whole = Range(low, high, False, False)
    middle = [x for part in (whole, *whole.split(turns)) for x in part.simple_values()[-1:]]
    return list(dict.fromkeys(map(float, [family.typical[key], *ends, *inside, *middle])))
