"""The theorems about the projection memory and the potential field."""

from functools import partial

import numpy as np

from lattice_am import tnorms
from lattice_am.algebra.axioms import Proposition, law
from lattice_am.arrays import Array
from lattice_am.encoding import FRACTIONS
from lattice_am.laws.theorems.setting import Setting, about, needs_unit
from lattice_am.memories import PotentialFieldMemory, ProjectionMemory


def _needs_generator(s: Setting) -> str | None:
    has_one = isinstance(s.primal, tnorms.TNorm) and s.primal.generator is not None
    return None if has_one else "no additive generator is known"


THEOREMS: list[Proposition] = []
_FIELDS = about(PotentialFieldMemory), _needs_generator


@law(
    THEOREMS,
    "projection",
    "without masking, the projection memory is an opening that fixes every stored pattern",
    about(ProjectionMemory),
    needs_unit,
)
def _projection(s: Setting, X: Array, x: Array, y: Array) -> bool:
    project = partial(s.memory(ProjectionMemory, masking=False).fit(list(X)).recall, cap=False)
    once = project(x)
    # Anything between a cue and its projection has that same projection.
    raised = s.lattice.meet(x, s.nudged(once))
    return (
        s.leq(once, x)
        and s.leq(once, project(s.lattice.join(x, y)))
        and s.same(project(raised), once)
        and s.same(project(X), X)
    )


@law(THEOREMS, "descent", "the potential never rises along a recall", *_FIELDS)
def _descent(s: Setting, X: Array, x: Array) -> bool:
    for penalty, width in (("auto", "auto"), ("quadratic", "auto"), ("quadratic", 0.4)):
        memory = s.memory(PotentialFieldMemory, penalty=penalty, width=width)
        trace = memory.fit(list(FRACTIONS.as_floats(X))).trace(FRACTIONS.as_floats(x), steps=6)
        energy = memory.energy(np.array(trace.states))
        # Under "auto" each state chooses a field of its own, and only the cue's is the trace's.
        shared = slice(1 if penalty == "auto" else None)
        rises = any((np.diff(own) > 1e-12).any() for own in (trace.energy, energy[shared]))
        if rises or not np.allclose(trace.energy[shared], energy[shared]):
            return False
    return True


@law(
    THEOREMS,
    "attractors",
    "at the automatic width, a cue near a stored pattern is drawn to that pattern",
    *_FIELDS,
)
def _attractors(s: Setting, X: Array, x: Array) -> bool:
    stored = FRACTIONS.as_floats(X)
    memory = s.memory(PotentialFieldMemory, width="auto").fit(list(stored))
    # The closest two patterns set the width of every well.
    gaps = np.abs(stored[:, None] - stored).max(axis=2)
    cue = stored[0] + 1e-3 * gaps[gaps > 0].min(initial=1) * (FRACTIONS.as_floats(x) - stored[0])
    return np.array_equal(memory.trace(np.clip(cue, 0, 1)).states[-1], stored[0])
