"""Run the benchmarks: `python -m benchmarks [NAME...]`."""

import platform
import sys
from importlib.metadata import version

from threadpoolctl import threadpool_limits

import lattice_am as la
from benchmarks import (
    chains,
    conjunctions,
    corners,
    every_tnorm,
    field,
    learning,
    nearest,
    peers,
    pointwise,
    processes,
    products,
    quality,
    recall,
    relations,
    restoration,
    scaling,
    tensors,
)

SECTIONS = {
    "products": products.against_peers,
    "shapes": products.shapes,
    "tnorms": products.other_tnorms,
    "archimedean": every_tnorm.large_products,
    "pairs": pointwise.pairs,
    "conjunctions": conjunctions.own_uninorm,
    "tuples": corners.tuples,
    "morphology": corners.flat_morphology,
    "chains": chains.every_tnorm,
    "relations": relations.against_scipy,
    "witnesses": learning.witness_times,
    "least-squares": learning.least_squares,
    "gradients": tensors.gradients,
    "gradients-memory": tensors.peak_memory,
    "band": recall.band,
    "full": recall.full,
    "any-tnorm": every_tnorm.full_recall,
    "sparse-tnorms": every_tnorm.sparse_recall,
    "restoration-times": restoration.times,
    "field": recall.field,
    "field-search": field.times,
    "nearest": nearest.nearest,
    "peers": peers.against_peers,
    "patterns": scaling.pattern_counts,
    "calls": scaling.calls,
    "other-calls": every_tnorm.other_calls,
    "start": processes.start_up,
    "commands": processes.commands,
    "memory": processes.peak_memory,
    "right": quality.right_pattern,
    "acceptance": field.acceptance,
    "leaderboard": quality.leaderboard,
    "choosing": quality.choosing,
    "similar": quality.similar,
    "faces": quality.faces,
    "saliency": quality.saliency,
    "restoration": restoration.accuracy,
    "restoration-levels": restoration.levels,
    "restoration-rivals": restoration.rivals,
    "restoration-topologies": restoration.topologies,
    "restoration-fading": restoration.fading,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - SECTIONS.keys():
        sys.exit(f"no benchmark is named {min(unknown)}; the names are {', '.join(SECTIONS)}")
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba"))
    print(f"{la.get_threads()} threads, Python {platform.python_version()}, {packages}")
    with threadpool_limits(la.get_threads()):
        for name in sys.argv[1:] or SECTIONS:
            print(f"\n## {name}\n", flush=True)
            SECTIONS[name]()
