"""What the machine, or the container on it, gives this process: memory and CPUs."""

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lattice_am.errors import TooLargeError

# Asking the system costs more than a small recall does.
_ALWAYS_FITS = 2**24
# What is left serves temporaries and the user's own data.
_USABLE_SHARE = 0.8

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For versions 2 and 1 of Linux's control groups: the limit, the use, and the cached files in it.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ("active_file", "inactive_file")),
    (
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
)


def format_bytes(count: float) -> str:
    """Write a size in decimal units.

    Examples:
        >>> format_bytes(5_242_880)
        '5.2 MB'
    """
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if count < 1000 or unit == "TB":
            break
        count /= 1000
    return f"{count:.0f} B" if unit == "B" else f"{count:,.1f} {unit}"


def _words(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8", "surrogateescape").split()
    except OSError:
        return []


def _control_groups(controller: str) -> Iterator[Path]:
    """Yield the folder of this process's group and those of all above it, whose limits bind too.

    A container often sees its own group as the root, and none of the path to it.
    """
    for line in _words(_MEMBERSHIP):
        controllers, _, group = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            own = Path(group.lstrip("/"))
            yield from (_GROUPS / controllers / folder for folder in (own, *own.parents))


def _room_in_groups() -> Iterator[int]:
    for group in _control_groups("memory"):
        for limit_file, use_file, cached in _MEMORY_FILES:
            limit = _words(group / limit_file)
            if limit and limit[0].isdecimal():
                words = _words(group / "memory.stat")
                counts = dict(zip(words[::2], words[1::2], strict=False))
                used = sum(map(int, _words(group / use_file)))
                # The kernel drops cached files before it kills anything.
                yield max(0, int(limit[0]) - used + sum(int(counts.get(k, 0)) for k in cached))


def available_bytes() -> int:
    """Return how much memory one result may take now."""
    import psutil

    return int(_USABLE_SHARE * min([psutil.virtual_memory().available, *_room_in_groups()]))


@cache
def _cpu_quotas() -> list[int]:
    quotas = (
        _words(group / "cpu.max")
        or _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        for group in _control_groups("cpu")
    )
    return [math.ceil(int(q[0]) / int(q[1])) for q in quotas if len(q) == 2 and q[0].isdecimal()]


def usable_cpus() -> int:
    """Return how many CPUs this process can keep busy, given its affinity and any quota."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cpus, *_cpu_quotas()])


def require_memory(nbytes: float, what: str, alternative: str) -> None:
    """Raise `TooLargeError`, with the size and an alternative, unless `nbytes` more would fit."""
    if nbytes > _ALWAYS_FITS and nbytes > (available := available_bytes()):
        raise TooLargeError(
            f"{what} would take {format_bytes(nbytes)}, and {format_bytes(available)} is "
            f"available; {alternative}"
        )
