"""Where a formula or a function changes from one piece to another, and which piece owns the edge.

Both are seen by running it on numbers that watch the comparisons made with them. Such a number is
lost in `math.sqrt` and its kin, and then only the constants are known.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from lattice_am.arrays import Array
from lattice_am.lattice.samples import between

#: A scalar function of two numbers.
Binary: TypeAlias = Callable[[Any, Any], Any]

MAX_BREAKPOINTS = 128
MOST_ON_A_LINE, _CELLS = 24, 16
_LOCATED, _DISTINCT, _BESIDE = 2.0**-50, 2.0**-40, 2.0**-30
# Below this a power of x can be lost beside 1, and a comparison turns by rounding alone.
_ABSORBED = 2.0**-9
_COMPARISONS = (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal)


class _Watched(NDArrayOperatorsMixin):
    """A number known at both ends of a tiny step. A comparison that turns on the step is a tie."""

    def __init__(self, ends: Any, outcomes: list[bool]) -> None:
        self.ends, self._outcomes = np.asarray(ends, np.float64), outcomes

    def __array_ufunc__(self, ufunc: Any, _method: str, *operands: Any, **_: Any) -> Any:
        values = [x.ends if isinstance(x, _Watched) else x for x in operands]
        if ufunc is np.absolute:
            self._outcomes.append(values[0][0] > 0)
        if ufunc not in _COMPARISONS:
            return _Watched(ufunc(*values), self._outcomes)
        first, last = np.sign(np.subtract(*values))
        self._outcomes.append(first > 0)
        return bool(ufunc(0.0 if abs(first - last) > 0 else first, 0.0))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __float__(self) -> float:
        return float(self.ends[0])


def _watch(function: Binary, a: Any, b: Any) -> tuple[float | None, list[bool]]:
    """Return a function's value, if it can be had, and how its comparisons came out."""
    outcomes: list[bool] = []
    # The user's code may fail in any way on what is no float.
    with contextlib.suppress(Exception), np.errstate(all="ignore"):
        return float(function(_Watched(a, outcomes), _Watched(b, outcomes))), outcomes
    return None, outcomes


def value_on_edge(function: Binary, left: float, right: float, b: float) -> float | None:
    """Return f(left, b) by the piece that owns the edge between `left` and `right`.

    So `a**2 + b**2 >= 1` is told from `> 1`, though no float lies on that circle.
    """
    return _watch(function, (left, right), (b, b))[0]


def find(function: Binary, constants: Iterable[float]) -> tuple[float, ...]:
    """Return the constants in (0, 1), and where comparisons turn on the diagonal and the top edges.

    Examples:
        >>> [round(x, 9) for x in find(lambda a, b: min(a, b) if a + b > 1.25 else 0, [1.25, 0.1])]
        [0.1, 0.25, 0.625]
    """
    lines = (
        _turns(lambda x: _watch(function, (x, x), (x, x))[1], _DISTINCT),
        _turns(lambda x: _watch(function, (x, x), (1, 1))[1], _ABSORBED),
        _turns(lambda x: _watch(function, (1, 1), (x, x))[1], _ABSORBED),
    )
    turns = sorted(x for line in lines for x in islice(line, MOST_ON_A_LINE))
    points = [0.0, 1.0]
    for x in (*constants, *turns):
        if 0 < x < 1 and len(points) < MAX_BREAKPOINTS + 2:
            points += [float(x)] if min(abs(x - known) for known in points) > _DISTINCT else []
    return tuple(sorted(points[2:]))


def _turns(outcomes: Callable[[float], list[bool]], start: float) -> Iterator[float]:
    """Yield a point just before each change, from `start` on, in how the comparisons come out."""

    def split(low: float, before: list[bool], high: float, after: list[bool]) -> Iterator[float]:
        if before != after and high - low <= _LOCATED:
            yield low
        elif before != after:
            inside = outcomes(middle := (low + high) / 2)
            yield from split(low, before, middle, inside)
            yield from split(middle, inside, high, after)

    grid = [(x, outcomes(x)) for x in np.linspace(start, 1 - _DISTINCT, _CELLS + 1)]
    for first, second in pairwise(grid):
        yield from split(*first, *second)


def around(breakpoints: Sequence[float]) -> Array:
    """Return the breakpoints, a point close on each side of each, and points between them."""
    beside = np.add.outer(breakpoints, [-_BESIDE, 0, _BESIDE]).clip(0, 1)
    return np.unique(np.r_[beside.ravel(), between(breakpoints)])
