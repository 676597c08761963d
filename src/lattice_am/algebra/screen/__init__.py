"""The screen: a quick trial of an algebra's laws, before anything computes with it.

It tries the predicates of `axioms` on the operations as they are compiled, and on [0, 1] looks for
a jump. That cannot see a fault that lies between its points or that compiling mends, so it first
asks the algebra for its own `violations`, which a user's formula or function finds by a `survey`.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Protocol
from weakref import WeakValueDictionary

import numpy as np

from lattice_am.algebra.axioms import ALGEBRA_AXIOMS, LATTICE_AXIOMS
from lattice_am.algebra.screen.survey import LEFT_CONTINUITY, Product, Violation, first_jump
from lattice_am.arrays import Array
from lattice_am.errors import AxiomError
from lattice_am.lattice.base import Lattice
from lattice_am.lattice.samples import ELEMENTS, between, few_elements
from lattice_am.lattice.unit_interval import UnitInterval

__all__ = ["ADVICE", "Violation", "screen"]

ADVICE = "algebra.from_formula, algebra.from_function and LatticeMemory take other conjunctions"


class Screened(Product, Protocol):
    """What the screen itself asks of an `Algebra`, which calls it and so lies above it."""

    is_verified: bool
    claims_t_norm: bool

    @property
    def lattice(self) -> Lattice: ...

    @property
    def parts(self) -> Sequence["Screened"]: ...

    def violations(self) -> Iterator[Violation]: ...


_passed: WeakValueDictionary[int, Screened] = WeakValueDictionary()


def _assignments(case: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value!r}" for name, value in case.items())


def screen(algebra: Screened, data: Array) -> None:
    """Raise `AxiomError` if an algebra is quickly seen to break a law that it claims.

    It tries every triple of a few elements: the bounds, a sample of the lattice or of `data`, and
    points between the breakpoints. `Algebra.engine` calls it.
    """
    if algebra.is_verified or id(algebra) in _passed:
        return
    for part in algebra.parts:
        screen(part, data)
    if found := [*algebra.violations()] or [*islice(_violations(algebra, data), 1)]:
        may_be_conjunction = algebra.claims_t_norm and getattr(algebra, "is_residuated", True)
        verdict = f"is no t-norm ({ADVICE})" if may_be_conjunction else "cannot be used"
        faults = "; and ".join(f"{law}, at {_assignments(case)}" for law, case in found)
        raise AxiomError(f"{algebra!r} {verdict}: it fails {faults}")
    _passed[id(algebra)] = algebra


def _violations(algebra: Screened, data: Array) -> Iterator[Violation]:
    elements = few_elements(algebra.lattice, ELEMENTS, data)
    if algebra.breakpoints:
        inner = between(algebra.breakpoints)
        elements = np.r_[elements, inner[:: -(-len(inner) // ELEMENTS)]]

    def broken(axioms: Any, subject: Any) -> Iterator[Violation]:
        for law in axioms:
            if not law.unless(subject) and (found := law.counterexample(subject, elements)):
                yield f"{law.name} ({law.statement})", found

    yield from broken(LATTICE_AXIOMS, algebra.lattice)
    if isinstance(algebra.lattice, UnitInterval) and (jump := first_jump(algebra)):
        yield f"left-continuity ({LEFT_CONTINUITY})", jump
    yield from broken(ALGEBRA_AXIOMS, algebra)
