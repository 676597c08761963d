"""Run serial kernels over blocks on a thread pool.

Numba's own parallel layers do not survive a fork or two callers at once. Short blocks also let
Ctrl-C through, since the calling thread takes blocks too and runs Python between them.
"""

import operator
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from lattice_am.kernels import progress

# In kernel steps. Below the first, waking a thread costs more than it saves; the second keeps a
# block of the slowest operators to a fraction of a second.
_LEAST_SHARED_WORK = 2**20
MOST_BLOCK_WORK = 2**24

_requested: int | None = None
_inside_block = threading.local()


def set_threads(count: int | None) -> None:
    """Set how many threads kernels use; `None` restores the default of `get_threads`."""
    global _requested
    if count is not None and operator.index(count) < 1:
        raise ValueError(f"the thread count must be at least 1, or None; got {count}")
    _requested = count


def get_threads() -> int:
    """Return how many threads kernels use.

    The default is the number of CPUs that the process may run on, or `NUMBA_NUM_THREADS` if that
    is fewer. joblib sets that variable in its workers, so they share the machine.
    """
    if _requested is not None:
        return _requested
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cpus, int(os.environ.get("NUMBA_NUM_THREADS") or cpus)))


@cache
def _pool(helpers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(helpers, "lattice_am")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def for_blocks(
    work: Callable[[int, int], object], count: int, cost: float, label: str = "computing"
) -> None:
    """Call `work(start, stop)` on blocks that cover `range(count)`; an item takes `cost` steps."""
    if count * cost < _LEAST_SHARED_WORK:
        if count:
            work(0, count)
        return
    threads = 1 if getattr(_inside_block, "active", False) else get_threads()
    size = max(1, min(-(-count // threads), int(MOST_BLOCK_WORK // cost)))
    starts = iter(range(0, count, size))
    abandoned = threading.Event()

    def take_blocks(advance: progress.Advance) -> None:
        outer, _inside_block.active = getattr(_inside_block, "active", False), True
        try:
            for start in starts:
                if abandoned.is_set():
                    return
                stop = min(start + size, count)
                work(start, stop)
                advance(stop - start)
        except BaseException:
            abandoned.set()
            raise
        finally:
            _inside_block.active = outer

    with progress.task(label, count) as advance:
        helpers = [_pool(threads - 1).submit(take_blocks, advance) for _ in range(threads - 1)]
        take_blocks(advance)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
