"""The fixed point nearest a state in the Euclidean distance.

Each pair of elements must lie above the curve z_i = w_ij ⊗ z_j. A round finds pairs that do not,
replaces each curve by a tangent, and projects on the tangents. If the curves are convex, no tangent
cuts off a fixed point, so each round brings the state nearer to every fixed point.
"""

import numpy as np

from lattice_am.arrays import Array
from lattice_am.kernels import progress
from lattice_am.kernels.halfspaces import Hildreth
from lattice_am.memories.restoration.fixed_points import FixedPoints
from lattice_am.memories.restoration.heights import Heights, is_finite
from lattice_am.weights import Product

# Short searches find enough pairs at first, and later rounds look further and sweep for longer.
# The limit comes to about a million sweeps in all.
_FIRST_VISITS, _GROWTH, _MOST_ROUNDS = 8, 1.25, 56
# The share of the squared error that is not worth another round.
_NEGLIGIBLE = 0.02
# The relative length of the chord that stands for a tangent: the root of float64's rounding.
_CHORD = 2.0**-26


def project(space: FixedPoints, start: Array, removed: float | None = None) -> Array:
    """Return the codes of the fixed point nearest some heights.

    Args:
        space: The fixed points.
        start: The heights.
        removed: If they are an estimate, the squared distance from the cue. The projection then
            ends when it is near enough, and otherwise when it is sure to have done no harm.
    """
    heights, violations = space.heights, space.violations()
    least, engine = heights.of(space.least), heights.finest
    if not is_finite(top := heights.of(engine.top[None]))[0]:
        # An element that is the bottom in every pattern has infinite weights, so it stays there.
        is_void = space.lattice.equal(space.patterns, space.bottom).all(axis=0)
        start = np.where(is_void, least, start)
    solver = Hildreth(start, least, top[0])
    # The last lift costs about ten times what the last round gained.
    patience, is_convex = _NEGLIGIBLE / 10, True
    if removed is None:
        # The smaller the pattern, the more digits of the projection itself come cheaply.
        patience *= min(1, len(start) / 2**18) ** 2
    with progress.task("projecting", None) as advance:
        for number in range(_MOST_ROUNDS):
            visits = int(_FIRST_VISITS * _GROWTH**number)
            pairs = violations.pairs(solver.z, number % 2 == 1, visits)
            pairs, planes, is_bent = _tangents(heights, violations.W, solver.z, pairs)
            solver.add(pairs, planes)
            gained = solver.sweep(sweeps := _FIRST_VISITS + visits // _FIRST_VISITS)
            error, is_convex = solver.gain + (removed or 0), is_convex and not is_bent
            advance(1)
            # Tangents to other curves can contradict each other, and then more rounds do harm.
            is_last = not is_convex and number >= _MOST_ROUNDS // 4
            if gained > patience * error and not is_last and 2 * number < _MOST_ROUNDS:
                continue
            # What is left of the violations is removed by lifting the state, as recall does.
            result = space.least_above(state := heights.codes(solver.z), violations)
            lift = heights.of(result) - heights.of(state)
            if removed is None and is_convex:
                # No fixed point lies below θ, which bounds how much of the gain the lift can undo.
                is_done = (lift * (2 * (solver.z - least) + lift)).sum() <= solver.gain
            else:
                is_done = np.square(lift).sum() <= _NEGLIGIBLE * error
            is_done |= lift.max() < 2 * heights.step or not space.exceeds(result, state).any()
            is_still = visits > min(len(start), 2**10) and gained <= _CHORD**2 * error * sweeps
            if is_done or is_last or is_still:
                break
            patience = min(patience, gained / (error or 1)) / 4
    # Under a generator the curves are smooth, and the other method would take n² steps.
    if is_convex or (is_done and space.is_full and engine.chart(np.dtype(np.float64))):
        return result
    candidates = result, space.settle(start, violations)
    return min(candidates, key=lambda codes: np.square(heights.of(codes) - start).sum())


def _tangents(heights: Heights, W: Product, z: Array, pairs: Array) -> tuple[Array, Array, bool]:
    """Return the pairs that violate, each with the p, q and c of a tangent p z_i − q z_j ≥ c.

    A pair can reach its curve by raising i or by lowering j, and takes the nearer of the tangents
    at those two points. The last result tells whether one cuts off the other point, which no
    tangent to a convex curve does.
    """
    of, codes, residual = heights.of, heights.unrounded, W.engine.inf_left_residual
    w, (zi, zj) = W.at(*pairs.T), (of(codes(z[side])) for side in pairs.T)

    def raised(inputs: Array) -> Array:
        return of(W.engine.sup_product.bounded(w, codes(inputs)))

    def lowered(outputs: Array) -> Array:
        return of(residual.bounded(w, codes(outputs))) if residual else zj - raised(zj) + outputs

    up, down = raised(zj), lowered(zi)
    chord = _CHORD * np.abs([zi, zj, up, down]).sum(axis=0) if w.dtype.kind == "f" else 1.0
    h = np.minimum(chord, np.maximum(up - zi, zj - down))
    ps, qs = normals = np.maximum(
        [[zj - (zj - h), lowered(zi + h) - down], [up - raised(zj - h), (zi + h) - zi]], 0
    )
    normals /= np.maximum(np.sqrt(ps * ps + qs * qs), np.finfo(np.float64).tiny)
    distances = ps[0] * (up - zi), qs[1] * (zj - down)
    p, q, distance = (np.where(distances[0] <= distances[1], *two) for two in (ps, qs, distances))
    violates = (up > zi) & (p + q > 0) & is_finite(np.array([zi, zj, up, down])).all(axis=0)
    is_bent = violates & (distance > np.minimum(p * (up - zi), q * (zj - down)) + chord)
    planes = np.column_stack([p, q, p * zi - q * zj + distance])
    return pairs[violates], planes[violates], bool(is_bent.any())
