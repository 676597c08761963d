"""Searching [0, 1] for the failures of a statement that are too thin for a sample to hit.

A statement's *margin* at a point is how far it is from failing there. Points are drawn at every
distance from the edges and from the diagonal, and SciPy's differential evolution pushes those of
least margin further. Where a premise is an equation, points are also moved on to its roots. An
optimiser finds every rounding error, so what it finds is only a proposal, which must be confirmed.
"""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from typing import Any, cast

import numpy as np

from lattice_am.arrays import TOLERANCE, Array, Mask
from lattice_am.formulas.statements import Statement
from lattice_am.lattice.unit_interval import INTERVAL
from lattice_am.laws.law import Law
from lattice_am.laws.numerical import OnArrays
from lattice_am.laws.proving import budget
from lattice_am.laws.proving.reals import rational
from lattice_am.laws.sampling import NUDGE
from lattice_am.laws.search import Case, Search

# For each variable, the points that are drawn and the generations in which the logarithm of the
# least margin must fall by `_PROGRESS` for the search to go on.
_DRAWN, _PATIENCE, _PROGRESS = 2**13, 8, 0.2
_POPULATION, _ROOTS = 64, 2**10
# The search is over the logits of the variables. Beyond this one, a variable is 0 or 1.
_EDGE = 14
# More than the rounding error of a well-conditioned formula, and than the logarithm of any float.
_ROUNDING, _FAR = 2.0**-40, 2000
_PARTS = ast.Call | ast.IfExp
_IN_FLOATS = "only in floats, since in exact arithmetic it holds there"
_AT_A_ROOT = "the sides of its equation cross there, to within rounding"
_DENIALS: dict[type, type] = {ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.Eq: ast.NotEq}
_DENIALS |= {denial: relation for relation, denial in _DENIALS.items()}


@dataclass(frozen=True)
class _Measure:
    """A way to measure margins. No one way leads to every failure.

    Attributes:
        slack: By how much a comparison may be off and still hold.
        is_relative: Whether a difference is measured against the size of its sides.
        is_inward: Whether it shuns the edges and sides that are 0, where most laws are just met.
        is_sharp: Whether sides that are the same float count as equal.
        met: For some equations, the points at which they count as true.
    """

    slack: float = _ROUNDING
    is_relative: bool = False
    is_inward: bool = False
    is_sharp: bool = False
    met: Mapping[str, Mask] = field(default_factory=dict)


class _Margins(OnArrays):
    """Gives for a condition a number that is below 0 where it fails."""

    def __init__(self, names: Mapping[str, Any], measure: _Measure) -> None:
        super().__init__(INTERVAL, names, set())
        self._measure = measure
        #: Each equation that works against it, as a premise does, as the difference of its sides.
        self.equations: dict[str, ast.expr] = {}

    def compares(self, relation: type, left: ast.expr, right: ast.expr, truth: bool) -> Any:
        a, b, measure = self.number(left), self.number(right), self._measure
        relation = relation if truth else _DENIALS[relation]
        gap = np.abs(a - b) if relation in (ast.Eq, ast.NotEq) else b - a
        margin = measure.slack + (-gap if relation in (ast.Eq, ast.Gt, ast.GtE) else gap)
        if measure.is_relative:
            margin = margin / (measure.slack + np.abs(a) + np.abs(b))
        if measure.is_inward:
            margin = margin + ((margin > 0) & (a * b == 0))
        fails = np.isnan(a) | np.isnan(b)
        if measure.is_sharp and relation in (ast.Lt, ast.Gt, ast.NotEq):
            fails = fails | (a == b)
        if relation is ast.NotEq:
            text = ast.unparse(difference := ast.BinOp(left, ast.Sub(), right))
            self.equations[text], fails = difference, fails | measure.met.get(text, False)
        return np.where(fails, -1.0, np.nan_to_num(margin, nan=1, posinf=1, neginf=-1))

    def all(self, parts: Iterator[Any]) -> Any:
        return reduce(np.minimum, parts)

    def any(self, parts: Iterator[Any]) -> Any:
        return reduce(np.maximum, parts)


@dataclass(frozen=True)
class Optimiser:
    """A search on arrays of points, which have a row for each variable and then each parameter.

    Attributes:
        law: The statement as a law, which confirms a failure.
        statement: The statement.
        names: Gives its operators and numbers, for the rows of some points by name.
        has_formula: Whether it can be evaluated exactly.
        ranges: Those of the parameters that are moved too.
    """

    law: Law
    statement: Statement
    names: Callable[[Case], Mapping[str, Any]]
    has_formula: bool
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def holds(self, /, **case: Any) -> Any:
        """Tell whether it holds in a case, which may stand for a root beside it."""
        holds = self.law.holds(**case)
        if np.ndim(holds) or not (holds and self._equations):
            return holds
        point = np.array([[case[name]] for name in self.statement.variables], float)
        return bool(self._at_roots(point)[0, 0] >= 0)

    def run(self, seed: int, examples: int, share: float) -> Search:
        """Try the law's own sample, and then search."""
        found = self.law.search(seed, examples, share)
        if found.failure is not None:
            truth = self._exactly(found.failure)
            return replace(found, is_refutation=truth is False, cause=_IN_FLOATS if truth else "")
        pushed = self.search(seed, share)
        return pushed if pushed.failure else replace(found, count=found.count + pushed.count)

    def search(self, seed: int, share: float = 1) -> Search:
        """Search. The count is of the points that met the premises."""
        rng, size = np.random.default_rng(seed), share * len(self._rows)
        logits = self._drawn(rng, round(size * _DRAWN))
        # Only a formula can tell a true tie from one that rounding has made.
        sharp = _Measure(is_sharp=self.has_formula)
        margin, unmet = self._margins(self._points(logits), sharp)
        # An equation that holds at every point is as close at one as at another.
        is_flat = np.abs(margin).max() < TOLERANCE
        measures = sharp, _Measure(is_inward=True), _Measure(is_relative=True)
        starts = []
        for measure in measures[:1] if is_flat else measures:
            closest = self._points(self._pushed(logits, measure, rng, round(size * _PATIENCE)))
            if failure := self._confirmed(closest[:, :1], measure):
                return failure
            unmet = np.r_[unmet, self._margins(closest, sharp)[1]]
            starts.append(closest)
        if not self.ranges and self._equations:
            margin, unmet_at_roots = self._at_roots(roots := self._roots(np.hstack(starts), rng))
            if (margin < 0).any():
                point, cause = roots[:, [margin.argmin()]], _AT_A_ROOT
                return self._confirmed(point, sharp) or Search(1, self._case(point), cause=cause)
            unmet = np.r_[unmet, unmet_at_roots]
        return Search(int(np.sum(unmet < 0)))

    @property
    def _rows(self) -> tuple[str, ...]:
        return *self.statement.variables, *self.ranges

    def _points(self, logits: Array) -> Array:
        points = _unit(logits)
        for row, (low, high) in enumerate(self.ranges.values(), -len(self.ranges)):
            # At an end of its range a family has another formula.
            odds = np.exp(logits[row])
            unbounded = (low if low > -np.inf else -1 / odds) + (high if high < np.inf else odds)
            points[row] = high - (high - low) / (1 + odds) if high - low < np.inf else unbounded
        return points

    def _on(self, points: Array, measure: _Measure) -> _Margins:
        values = dict(zip(self._rows, points, strict=True))
        return _Margins({**self.names(values), **values}, measure)

    def _margins(self, points: Array, measure: _Measure) -> Array:
        """Return the statement's margin, and one that is below 0 where its premises are met."""
        on, statement = self._on(points, measure), self.statement
        margin = on.is_so(statement.tree, not statement.is_denial)
        unmet = on.is_so(statement.premise_tree, False) if statement.premises else -1.0
        return np.array(np.broadcast_arrays(margin, unmet, points[0])[:2])

    def _case(self, point: Array) -> Case:
        return dict(zip(self._rows, point[:, 0].tolist(), strict=True))

    def _drawn(self, rng: np.random.Generator, count: int) -> Array:
        """Draw logits, in clusters of every size around every point of the diagonal."""
        clusters = (
            rng.logistic(0, 2, count) + 8 * rng.random(count) ** 4 * rng.normal(size=(size, count))
            for size in (len(self.statement.variables), len(self.ranges))
        )
        return np.clip(np.vstack([*clusters]), -_EDGE - 1, _EDGE + 1)

    def _pushed(self, logits: Array, measure: _Measure, rng: Any, patience: int) -> Array:
        """Push the closest of some logits toward failure, and return them with the best first."""
        from scipy import optimize

        def score(logits: Array) -> Any:
            margin, unmet = self._margins(points := self._points(logits), measure)
            if measure.is_inward:
                own = points[: len(self.statement.variables)]
                margin /= np.prod(own * (1 - own) + TOLERANCE, axis=0)
            # A failure comes first, and a point that does not meet the premises last.
            level = np.where(margin > 0, np.log(margin), margin - _FAR)
            return np.where(unmet > 0, _FAR + np.log(unmet), level)

        def has_stalled(intermediate_result: Any) -> bool:
            best.append(intermediate_result.fun)
            return len(best) > patience and best[-1 - patience] - best[-1] < _PROGRESS

        best: list[float] = []
        groups, scores = (np.array_split(x, _POPULATION) for x in (logits.T, score(logits)))
        # SciPy's stubs know neither a vectorised score nor a callback that stops the search.
        found = cast(Any, optimize).differential_evolution(
            score,
            [(-_EDGE - 1, _EDGE + 1)] * len(logits),
            init=np.array([x[s.argmin()] for x, s in zip(groups, scores, strict=True)]),
            maxiter=16 * patience,
            callback=has_stalled,
            recombination=0.9,
            tol=0,
            rng=rng,
            polish=False,
            updating="deferred",
            vectorized=True,
        )
        return np.asarray(found.population.T)

    def _confirmed(self, point: Array, measure: _Measure) -> Search | None:
        """Return a failure at a point, or at its simplest rounding, unless floats cause it."""
        rounded = np.hstack([*(np.round(point, digits) for digits in range(1, 13)), point])
        failing = rounded[:, self._margins(rounded, measure)[0] < 0]
        for column in sorted({0, len(failing.T) - 1}) if failing.size else ():
            case = self._case(failing[:, [column]])
            if (truth := self._exactly(case)) is False:
                return Search(1, case, is_refutation=True)
            if truth is None and not self.ranges:
                is_plain = self._margins_around(failing[:, [column]], {})[0, 0] < 0
                if is_plain and not self.law.holds(**case):
                    return Search(1, case)
        return None

    def _exactly(self, case: Case) -> bool | None:
        # The attempt at a proof may have used up the call's work, and one point needs little.
        with budget.spending(budget.Budget(1)):
            return self.law.holds_exactly({name: rational(float(x)) for name, x in case.items()})

    def _margins_around(self, points: Array, met: Mapping[str, Mask]) -> Array:
        """Return the greatest margins at and beside some points, with wide slack for rounding."""
        around = np.concatenate([points[:, None], *_beside(points, NUDGE).swapaxes(0, 1)], axis=1)
        return np.asarray(self._margins(around, _Measure(TOLERANCE, met=met)).max(axis=1))

    @cached_property
    def _equations(self) -> dict[str, ast.expr]:
        on = self._on(np.zeros(len(self.statement.variables)), _Measure())
        on.is_so(self.statement.tree, not self.statement.is_denial)
        return on.equations

    def _values(self, formula: ast.expr, points: Array) -> Array:
        return np.broadcast_to(self._on(points, _Measure()).number(formula), points.shape[1:])

    def _roots(self, closest: Array, rng: np.random.Generator) -> Array:
        """Move points to a root of each equation in turn, each by one variable, if it has one.

        Drawn points look as far as an edge, and the closest ones at every shorter distance.
        """
        from scipy.optimize.elementwise import find_root

        def gap(equation: ast.expr, x: Array, k: Array) -> Array:
            return self._values(equation, np.where(moves[:, k], x, points[:, k]))

        points = np.hstack([_unit(self._drawn(rng, _ROOTS)), closest])
        for equation in self._equations.values():
            k = np.arange(points.shape[1])
            moves = np.arange(len(points))[:, None] == rng.integers(len(points), size=len(k))
            far = np.sort([rng.random(len(k)), rng.integers(2, size=len(k))], axis=0)
            near = (points * moves).sum(axis=0) + np.outer([-1, 1], _ROUNDING ** rng.random(len(k)))
            ends = np.where(k < _ROOTS, far, near.clip(0, 1))
            found = find_root(partial(gap, equation), (*ends,), args=(k,), maxiter=64)
            points = np.where(moves & found.success, found.x, points)
        return np.unique(points, axis=1)

    def _at_roots(self, points: Array) -> Array:
        """Return the margins at the points that are roots of some equation, and 1 at the others.

        A root need be no float. It is where the sides cross as one variable moves. The floats
        beside it stand for it only if nothing in the statement jumps there.
        """
        near, far = _beside(points, _ROUNDING), _beside(points, NUDGE)
        parts = (node for node in ast.walk(self.statement.tree) if isinstance(node, _PARTS))
        values = (self._values(node, near) for node in (*parts, *self._equations.values()))
        jumps = np.any([np.ptp(x, axis=(0, 1)) > TOLERANCE for x in values], axis=0)
        met = {}
        for text, gap in self._equations.items():
            low, high = np.sort(self._values(gap, far), axis=0)
            crosses = (low < -_ROUNDING) & (high > _ROUNDING)
            met[text] = (crosses & (self._values(gap, near).prod(axis=0) <= 0)).any(axis=0) & ~jumps
        is_root = np.any([*met.values()], axis=0)
        return np.where(is_root, self._margins_around(points, met), 1)


def _unit(logits: Array) -> Array:
    return np.asarray(np.clip(0.5 + np.tanh(logits / 2) / (2 * np.tanh(_EDGE / 2)), 0, 1))


def _beside(points: Array, step: float) -> Array:
    """Return the points moved by a step. New axes 1 and 2 are its sign and its variable."""
    steps = step * np.multiply.outer(np.eye(len(points)), [-1, 1]).swapaxes(1, 2)
    return np.asarray(np.clip(points[:, None, None] + steps[..., None], 0, 1))
