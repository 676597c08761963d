"""The most elements of a cue that some fixed point keeps.

Element j *violates* i if w_ij ⊗ x_j > x_i. A set of elements extends to a fixed point exactly when
none of them violates another. If W ∘ W = W, violation is a partial order, and the sets are its
antichains.
"""

import numpy as np

from lattice_am.arrays import Array, Mask
from lattice_am.memories.restoration.fixed_points import FixedPoints

#: Up to this many elements, a maximum antichain is found exactly.
MOST_EXACT = 1024
_GROUPS = 16
# Peeling stops once each element has been compared with this many others in one round.
_MOST_COMPARED = 2**11


def keep_most(space: FixedPoints, cue: Array, candidates: Mask) -> Mask:
    """Choose as many of the candidates as can be found that do not violate each other."""
    if not (space.is_transitive and np.count_nonzero(candidates) <= MOST_EXACT):
        return _peel(space, cue, candidates)
    elements = np.flatnonzero(candidates)
    kept = np.zeros_like(candidates)
    kept[elements] = maximum_antichain(space.violation_matrix(cue, elements))
    return kept


def maximum_antichain(order: Mask) -> Mask:
    """Return a largest set in which a transitive relation holds between no two, nor one and itself.

    By Dilworth's and König's theorems, it is what a least vertex cover of the relation's bipartite
    graph leaves untouched.
    """
    from scipy.optimize import linear_sum_assignment

    eligible = ~order.diagonal()
    edges = order & eligible & eligible[:, None]
    # SciPy's sparse matching is many times slower on the dense graphs of long chains.
    columns_in_order, partners = linear_sum_assignment(edges.T, maximize=True)
    row_of_column = np.where(edges[partners, columns_in_order], partners, -1)
    # The cover is the columns that alternating paths from unmatched rows reach, and the other rows.
    rows = ~np.isin(np.arange(len(order)), row_of_column)
    columns = np.zeros_like(rows)
    frontier: Array = np.flatnonzero(rows)
    while len(frontier):
        reached = edges[frontier].any(axis=0) & ~columns
        columns |= reached
        frontier = row_of_column[reached]
        rows[frontier] = True
    return np.asarray(eligible & rows & ~columns)


def _peel(space: FixedPoints, cue: Array, candidates: Mask) -> Mask:
    """Drop the elements that are in the most violations, then those in half as many, and so on.

    An element's violations are estimated by how many of some random groups of kept elements it is
    in conflict with. First the groups grow, and then fewer conflicts are tolerated.
    """
    rng, kept = np.random.default_rng(0), candidates.copy()
    size, tolerated = space.spacing, _GROUPS // 2
    while kept.any():
        drawn = rng.permutation(np.flatnonzero(kept))[: size * _GROUPS]
        conflicts = np.zeros(len(cue), np.uint8)
        for group in np.array_split(drawn, min(_GROUPS, len(drawn))):
            conflicts += space.conflicts(cue, group)
        conflicts *= kept
        if len(drawn) < min(int(kept.sum()), _MOST_COMPARED * space.spacing):
            size *= 2 if conflicts.max() > tolerated // 2 else 4
        else:
            tolerated = min(tolerated, int(conflicts.max())) * 2 // 3
        kept &= conflicts <= tolerated
        if not tolerated:
            break
    return kept
