"""Run serial kernels over blocks on a thread pool.

Numba's own parallel layers do not survive a fork or two callers at once. Short blocks also let
Ctrl-C through, since the calling thread takes blocks too and runs Python between them.
"""

from __future__ import annotations

import contextlib
import operator
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import cache

from lattice_am.io.resources import usable_cpus
from lattice_am.kernels import progress

# In kernel steps. Below the first, waking a thread costs more than it saves; the second keeps a
# block of the slowest operators to a fraction of a second.
_LEAST_SHARED_WORK = 2**20
MOST_BLOCK_WORK = 2**24

_requested: int | None = None
_caller = threading.local()


def set_threads(count: int | None) -> None:
    """Set how many threads the compiled loops use. Results do not depend on it.

    Args:
        count: 1 or more; `None` restores the default of `get_threads`.

    Examples:
        >>> set_threads(1)
        >>> get_threads()
        1
        >>> set_threads(None)
    """
    global _requested
    if count is not None and operator.index(count) < 1:
        raise ValueError(f"the thread count must be at least 1, or None; got {count}")
    _requested = count


def get_threads() -> int:
    """Return how many threads kernels use.

    The default is the number of CPUs that the process may use, or `NUMBA_NUM_THREADS` if that is
    fewer. joblib sets that variable in its workers, so they share the machine. Dask runs one task
    on each CPU, so in its workers the default is 1.
    """
    if _requested is not None:
        return _requested
    if limit := os.environ.get("NUMBA_NUM_THREADS"):
        return max(1, min(usable_cpus(), int(limit)))
    return 1 if _is_dask_worker() else usable_cpus()


@contextlib.contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Have the kernels that this thread calls use `count` threads, whatever `get_threads` says."""
    outer, _caller.threads = getattr(_caller, "threads", None), count
    try:
        yield
    finally:
        _caller.threads = outer


def _is_dask_worker() -> bool:
    if (distributed := sys.modules.get("distributed")) is None:
        return False
    from multiprocessing import current_process

    # `get_worker` answers only inside a task, and only once Dask is fully imported.
    with contextlib.suppress(ValueError, AttributeError):
        return distributed.get_worker() is not None
    return current_process().name.startswith("Dask Worker")


@cache
def _pool(helpers: int) -> Executor:
    # This import fails once the main thread has ended, when the library must still load.
    from concurrent.futures import ThreadPoolExecutor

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
    threads = getattr(_caller, "threads", None) or get_threads()
    size = max(1, min(-(-count // threads), int(MOST_BLOCK_WORK // cost)))
    starts = iter(range(0, count, size))
    failures: list[BaseException] = []

    def take_blocks(advance: progress.Advance, busy: threading.Lock) -> None:
        with busy, using_threads(1):
            try:
                for start in starts:
                    if failures:
                        return
                    stop = min(start + size, count)
                    work(start, stop)
                    advance(stop - start)
            except BaseException as failure:
                failures.append(failure)

    own, *helpers = (threading.Lock() for _ in range(threads))
    with progress.task(label, count) as advance:
        # Python refuses new work once the main thread has ended. The caller then does it all.
        with contextlib.suppress(RuntimeError):
            for busy in helpers:
                _pool(len(helpers)).submit(take_blocks, advance, busy)
        take_blocks(advance, own)
        # A helper that has not begun will find no block left, so only those at work are awaited.
        for busy in helpers:
            with busy:
                pass
        if failures:
            raise failures[0]
