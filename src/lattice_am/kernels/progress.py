"""Let an application watch long work; the library itself prints nothing."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Advance: TypeAlias = Callable[[int], object]
#: Takes a label and a total (`None` if unknown), and gives a context in which to count work done.
Watcher: TypeAlias = Callable[[str, int | None], AbstractContextManager[Advance]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Send the progress of work done inside this context to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def task(label: str, total: int | None) -> Iterator[Advance]:
    """Announce a piece of work, and give the function that counts it. Inner tasks stay silent."""
    watcher = _watcher.get()
    if watcher is None:
        yield lambda _amount: None
    else:
        with watcher(label, total) as advance, watching(None):
            yield advance
