"""How a theorem about memories is stated, and the conditions under which it applies."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from lattice_am.algebra.axioms import without_associativity, without_unit
from lattice_am.laws.drawing import Choose, cannot_draw, one_of
from lattice_am.laws.law import Law
from lattice_am.laws.search import Case, Search, one_by_one, simplified
from lattice_am.laws.theorems.setting import AXES, Setting
from lattice_am.memories import Memory

#: Says why a theorem does not apply in a setting, or gives `None` if it does.
Condition: TypeAlias = Callable[[Setting], str | None]
Predicate: TypeAlias = Callable[..., bool]


class Theorems(list[Callable[[Setting], Law]]):
    """The theorems about one kind of memory, each as what makes its law in a setting.

    Args:
        about: The kind of memory.
        *conditions: Those that every one of them has.
        **choices: For each argument that is no array, what gives its values in a setting.
    """

    def __init__(
        self, about: type[Memory], *conditions: Condition, **choices: Callable[[Setting], Any]
    ) -> None:
        self._about, self._conditions, self._choices = about, conditions, choices

    def add(self, name: str, statement: str, *own: Condition) -> Callable[[Predicate], Predicate]:
        """Add a predicate `holds(setting, **case)`, of arrays that `AXES` names and of choices."""

        def enrol(predicate: Predicate) -> Predicate:
            self.append(partial(self._law, name, statement, (*self._conditions, *own), predicate))
            return predicate

        return enrol

    def _law(
        self, name: str, text: str, needs: Sequence[Condition], predicate: Predicate, s: Setting
    ) -> Law:
        _, *arguments = inspect.signature(predicate).parameters

        def holds(**case: Any) -> bool:
            return predicate(s, **{k: np.asarray(v) if k in AXES else v for k, v in case.items()})

        def draw(choose: Choose) -> Case:
            arrays = s.case([k for k in arguments if k in AXES], choose)
            others = (k for k in arguments if k not in AXES)
            return arrays | {k: one_of(choose, self._choices[k](s)) for k in others}

        def search(seed: int, examples: int, *_: float) -> Search:
            return simplified(holds, one_by_one(holds, draw, seed, examples))

        reasons = (condition(s) for condition in (self._needs_memories, *needs))
        return Law(name, text, holds, search, next(filter(None, reasons), None))

    def _needs_memories(self, s: Setting) -> str | None:
        if s.prototype is not None and not isinstance(s.prototype, self._about):
            return f"it is about {self._about.__name__}"
        return cannot_draw(s.lattice) or s.refusal


def needs_unit(s: Setting) -> str | None:
    """Require a left unit."""
    return without_unit(s.algebra)


def needs_monoid(s: Setting) -> str | None:
    """Require a left unit and an associative product."""
    return without_unit(s.algebra) or without_associativity(s.algebra)
