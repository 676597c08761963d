"""One small memory of each kind. Running this module writes any that `formats` lacks."""

from pathlib import Path

import numpy as np

import lattice_am as la
from lattice_am import algebra, tnorms
from lattice_am.io import archive
from lattice_am.topology import Adjacency, Band

FORMATS = Path(__file__).with_name("formats")
LEVELS = (np.arange(3 * 4 * 5).reshape(3, 4, 5) ** 3 % 251).astype(np.uint8)
FLOATS, CODES = LEVELS / 256, LEVELS % 4
COLOURS = np.stack([LEVELS, LEVELS[::-1], ~LEVELS], axis=-1)
DIAMOND = algebra.FiniteLattice.from_covers(["0x", "0y", "x1", "y1"])
TABLE = [[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 2, 2], [0, 1, 2, 3]]

#: Each makes an empty memory, and comes with its patterns and targets.
KINDS = {
    "full": (la.ImplicativeMemory, LEVELS, None),
    "dual-band": (lambda: la.ImplicativeMemory("minimum", Band(3, "F"), dual=True), LEVELS, None),
    "similar": (lambda: la.ImplicativeMemory("frank:5", "similar:3"), FLOATS, None),
    "strength": (lambda: la.ImplicativeMemory(topology="strength:0.7"), LEVELS, None),
    "adjacency": (lambda: la.ImplicativeMemory(topology=Adjacency(np.tri(20))), LEVELS, None),
    "targets": (lambda: la.ImplicativeMemory(threshold=False), LEVELS, LEVELS[:, 0]),
    "formula": (lambda: la.ImplicativeMemory("a*b/(2-a-b+a*b)"), FLOATS, None),
    "generator": (
        lambda: la.ImplicativeMemory(tnorms.from_generator("(1-t)^p", p=2)),
        FLOATS,
        None,
    ),
    "ordinal-sum": (
        lambda: la.ImplicativeMemory(tnorms.ordinal_sum((0, 0.6, "product"))),
        FLOATS,
        None,
    ),
    "finite": (lambda: la.LatticeMemory(algebra.Heyting(DIAMOND), "blocks:5"), CODES, None),
    "table": (lambda: la.LatticeMemory(algebra.TableAlgebra(algebra.Chain(4), TABLE)), CODES, None),
    "colours": (
        lambda: la.LatticeMemory(algebra.Gaines(algebra.ReferenceRGB()), "window:3"),
        COLOURS,
        None,
    ),
    "morphological": (lambda: la.MorphologicalMemory(dual=True), LEVELS, None),
    "projection": (lambda: la.ProjectionMemory("gaines", masking=True), LEVELS, None),
    "correlation": (la.CorrelationMemory, LEVELS, LEVELS[:, 0]),
    "potential-field": (lambda: la.PotentialFieldMemory(penalty="robust"), COLOURS, FLOATS),
    "weights": (
        lambda: la.LatticeMemory.from_weights(FLOATS[0], "product", FLOATS[1, :, 0]),
        FLOATS[2],
        None,
    ),
}


def fitted(name):
    make, X, Y = KINDS[name]
    return make() if name == "weights" else make().fit(X, Y)


def cue(name):
    damaged = KINDS[name][1][1].copy()
    damaged.flat[::4] = 0
    return damaged


if __name__ == "__main__":
    for name in KINDS:
        if not (path := FORMATS / f"v{archive.VERSION}" / f"{name}.npz").exists():
            memory = fitted(name)
            memory.notes = {"cue": cue(name).tolist(), "recall": memory.recall(cue(name)).tolist()}
            path.parent.mkdir(parents=True, exist_ok=True)
            memory.save(path)
