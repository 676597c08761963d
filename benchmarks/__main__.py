"""Run the benchmarks: `python -m benchmarks [NAME...]`."""

import platform
import sys
from importlib.metadata import version

from threadpoolctl import threadpool_limits

import lattice_am as la
from benchmarks import processes, products, quality, recall, scaling

SECTIONS = {
    "products": products.against_peers,
    "shapes": products.shapes,
    "tnorms": products.other_tnorms,
    "band": recall.band,
    "full": recall.full,
    "field": recall.field,
    "patterns": scaling.pattern_counts,
    "calls": scaling.calls,
    "start": processes.start_up,
    "memory": processes.peak_memory,
    "choosing": quality.choosing,
    "similar": quality.similar,
    "faces": quality.faces,
    "saliency": quality.saliency,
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
