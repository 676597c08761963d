"""Let an application watch long work. Unasked, only `shown` work prints anything."""

import warnings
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


def shown(is_wanted: bool) -> AbstractContextManager[None]:
    """Show the work inside this context as a bar, unless an application is watching it."""
    return watching((_watcher.get() or bar) if is_wanted else None)


@contextmanager
def bar(label: str, total: int | None) -> Iterator[Advance]:
    """Show a bar after a second of work, and only where a person can see it."""
    from tqdm import TqdmWarning

    # In a notebook without ipywidgets, this import warns that it falls back on text.
    with warnings.catch_warnings(action="ignore", category=TqdmWarning):
        from tqdm.auto import tqdm

    with tqdm(desc=label, total=total, delay=1, leave=False, disable=None, miniters=0) as shown:
        yield shown.update
