"""What Z3 is told of a function that is no polynomial: that it rises, and bounds on constants."""

import math
from collections.abc import Callable
from typing import Any

from lattice_am.laws.proving.enclosures import INTERVALS, enclosure, rational_bounds
from lattice_am.laws.proving.polynomials import Term, compared, normal
from lattice_am.laws.proving.reals import Real, UndefinedError

_LARGEST_ARGUMENT = 10**100
# Relating two points of a graph costs SymPy about as much as this work costs Z3.
_WORK_OF_A_PAIR = 4000


def unknown_value(text: str, x: Real, on_intervals: Callable[[Any], Any]) -> Real:
    """Return an unknown for a value at x, such as "log({})", enclosed if x is a constant."""
    interval = enclosure(x.term, x.path.enclosures)
    try:
        is_moderate = interval is not None and abs(interval).b < _LARGEST_ARGUMENT
        image = on_intervals(interval) if is_moderate else None
    except ValueError:  # The interval reaches outside the function's domain.
        image = None
    if not isinstance(image, INTERVALS.mpf):
        return x.unknown(is_image=True).standing_for(text, x)
    value = x.unknown(*rational_bounds(image) or (), is_image=True)
    x.path.enclosures[value.term] = image
    return value.standing_for(f"{text}, with bounds from interval arithmetic", x)


class Graph:
    """The points met so far on the graph of a strictly rising function."""

    def __init__(self, on: Real, name: str, *points: tuple[Any, Any]) -> None:
        self._on = on
        known = {normal(on.of(x).term): normal(on.of(y).term) for x, y in points}
        self._points: dict[Term, Term] = on.path.memo.setdefault(name, known)

    def image(self, x: Real) -> Real | None:
        """Return the value at x, if x has been met."""
        y = self._points.get(normal(x.term))
        return None if y is None else self._on.of(y)

    def preimage(self, y: Real) -> Real | None:
        """Return the argument that gave y, if y has been met."""
        return next((y.of(x) for x, v in self._points.items() if v == normal(y.term)), None)

    def add(self, x: Real, y: Real) -> None:
        """Add a point, and tell Z3 that it is in order with each of the others."""
        if normal(x.term) in self._points:
            return
        constants = x.path.enclosures.keys()
        for other_x, other_y in self._points.items():
            run, rise = x.term - other_x, y.term - other_y
            # Between constants, the enclosures say more.
            if not run.free_symbols | rise.free_symbols <= constants:
                x.path.solver.charge(_WORK_OF_A_PAIR)
                x.path.hint(*(f"(= {compared(run, r)} {compared(rise, r)})" for r in "<>"))
        self._points[normal(x.term)] = normal(y.term)


def rising(
    function: Callable[[Real], Real],
    slope: Callable[[Real], Real],
    x: Real,
    ends: dict[float, float],
    name: Any = None,
) -> Real:
    """Apply a continuous, strictly rising function to a number that may hold infinitesimals.

    Args:
        function: The function, on numbers that hold none.
        slope: Its derivative on those, which raises `UndefinedError` where there is none.
        x: The number.
        ends: Its limits at the open ends of its domain.
        name: Tells it from other functions, if `function` is made anew for each call.
    """
    key = name or function, normal(x.term)
    if key not in x.path.memo:
        centre = x.limit()
        value: Real | None
        if isinstance(centre, float):
            value = _beside(x, ends[centre], -1 if centre > 0 else 1)
        elif x.is_standard:
            value = function(centre)
        elif 0 in ends and centre == 0:
            value = _beside(x, ends[0], 1)
        else:
            target = rising(function, slope, centre, {}, name)
            value = _along_slope(slope, x, centre, target) if x.path.uses_slopes else None
            if value is None:
                value = _beside(x, target, 1 if x > centre else -1 if x < centre else 0)
        x.path.memo[key] = value
    result: Real = x.path.memo[key]
    return result


def _beside(on: Real, target: Real | float, side: int) -> Real:
    """Return a number that tends to a target from one side."""
    step = side * on.infinitesimal()
    return -1 / step if isinstance(target, float) and math.isinf(target) else step + target


def _along_slope(slope: Callable[[Real], Real], x: Real, centre: Real, target: Real) -> Real | None:
    """Return f(c) + (x − c)(f′(c) + η), where η tends to 0 from a side that is not known."""
    try:
        return target + (x - centre) * (slope(centre) + x.infinitesimal() - x.infinitesimal())
    except UndefinedError:
        return None
