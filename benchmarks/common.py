"""Timing, printing and the images."""

import os
import time
from pathlib import Path

import numpy as np

from lattice_am import imaging

GRAY = ("airplane", "baboon", "barbara", "boat", "bridge", "couple", "goldhill", "peppers")


def seconds(work, budget=1.0):
    """Return the best time of at least three runs, after one that warms up."""
    work()
    times, deadline = [], time.perf_counter() + budget
    while len(times) < 3 or time.perf_counter() < deadline:
        times.append(once(work)[0])
    return min(times)


def once(work):
    """Return the time and the result of one run."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def show_time(value):
    """Write seconds with three digits."""
    scale, unit = next((s for s in ((1, "s"), (1e-3, "ms")) if value >= s[0]), (1e-6, "µs"))
    return f"{value / scale:,.0f} {unit}" if value >= 100 * scale else f"{value / scale:.3g} {unit}"


def show_ratio(value):
    """Write a ratio with two or three digits."""
    return f"{float(f'{value:.3g}'):,g} ×" if value >= 10 else f"{value:.2f} ×"


def header(*names):
    """Start a Markdown table."""
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    """Print a row of a Markdown table."""
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def data(name):
    """Return a folder of the public data, or `None` after saying why not."""
    if root := os.environ.get("LATTICE_AM_DATA"):
        return Path(root, "data", name)
    print(f"(LATTICE_AM_DATA is not set, so there is no {name} data)")
    return None


def photographs(size=512):
    """Return eight gray photographs: the classic ones if they are at hand, or the bundled ones."""
    if (folder := data("gray512")) is None:
        return np.array(list(imaging.sample_images(size).values()))
    files = [folder / f"{name}.png" for name in GRAY]
    return np.array(list(imaging.read_all(files, (size, size)).values()))
