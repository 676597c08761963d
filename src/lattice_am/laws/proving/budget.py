"""The bound on the work of one call, counted in steps so that any machine gives one answer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

#: The work of one call, in Z3's units, at an effort of 1.
CALL_WORK = 300_000_000
_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(eq=False)
class _Task:
    """One run of a `budgeted` function: its own work, and the tasks that it needed."""

    work: int = 0
    fell_short: bool = False
    needed: set["_Task"] = field(default_factory=set)
    value: Any = None


class Budget:
    """The work that a call may still do.

    Attributes:
        effort: The factor by which every bound is raised.
        shortfalls: How often work has run out so far, in the call or in one search.
    """

    def __init__(self, effort: float, on_work: Callable[[], object] = lambda: None) -> None:
        self.effort, self._on_work = effort, on_work
        self.spent, self._limit, self.shortfalls = 0, CALL_WORK * effort, 0
        self._running, self._paid = [_Task()], set[_Task]()

    @property
    def is_spent(self) -> bool:
        """Whether no work is left."""
        return self.spent >= self._limit

    def charge(self, work: int) -> None:
        """Count work that has been done."""
        self.spent += work
        self._running[-1].work += work
        self._on_work()

    def fall_short(self) -> None:
        """Note that a question was left open for lack of work."""
        self.shortfalls += 1
        self._running[-1].fell_short = True

    @contextmanager
    def share(self) -> Iterator[None]:
        """Allow a third of what is left, so that one hard question leaves work for the rest."""
        whole = self._limit
        self._limit = self.spent + (whole - self.spent) / 3
        try:
            yield
        finally:
            self._limit = whole

    def run(self, action: Callable[[], Any], earlier: list[_Task]) -> Any:
        """Return what an action gives. If an earlier run can be paid for, that is used."""
        tasks = {*earlier, *(part for task in earlier for part in task.needed)}
        price = sum(task.work for task in tasks - self._paid)
        if earlier and (not price or self.spent + price < self._limit):
            task, self.spent = earlier[0], self.spent + price
            self.shortfalls += any(part.fell_short for part in tasks)
        else:
            self._running.append(task := _Task())
            try:
                task.value = action()
            finally:
                self._running.pop()
            tasks, earlier[:] = {task, *task.needed}, earlier if self.is_spent else [task]
        self._running[-1].needed |= tasks
        self._paid |= tasks
        return task.value


_current: ContextVar[Budget | None] = ContextVar("budget", default=None)


def current() -> Budget:
    """Return the budget of the call in progress, or else a whole one."""
    return _current.get() or Budget(1)


@contextmanager
def spending(budget: Budget) -> Iterator[Budget]:
    """Charge to a budget all the work that is done inside this context."""
    token = _current.set(budget)
    try:
        yield budget
    finally:
        _current.reset(token)


def budgeted(function: _Function) -> _Function:
    """Remember a function's results, each with the work that it took.

    A later call is charged that work again, so no verdict depends on what was asked before it. A
    result for which the call's work ran out is not remembered.
    """

    @lru_cache(maxsize=2**13)
    def earlier(*_: Any, **__: Any) -> list[_Task]:
        return []

    @wraps(function)
    def remembering(*arguments: Any, **named: Any) -> Any:
        with spending(current()) as budget:
            runs = earlier(budget.effort, *arguments, **named)
            return budget.run(lambda: function(*arguments, **named), runs)

    return cast(_Function, remembering)
