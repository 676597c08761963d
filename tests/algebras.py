"""Algebras beyond t-norms, for the tests that every one of them must pass."""

from lattice_am import algebra as a
from lattice_am import get_algebra

DIAMOND = a.FiniteLattice.from_covers([("0", "x"), ("0", "y"), ("x", "1"), ("y", "1")])
PENTAGON = a.FiniteLattice.from_covers([(0, 1), (1, 2), (2, 4), (0, 3), (3, 4)])
#: An integral residuated chain in which 1 ⊗ 2 = 0 and 2 ⊗ 1 = 1.
NON_COMMUTATIVE = a.TableAlgebra(
    a.Chain(4), [[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 2, 2], [0, 1, 2, 3]]
)

OTHERS = {
    **{
        name: get_algebra(name)
        for name in ("max-plus", "max-times", "gaines", "uninorm", "boolean")
    },
    "kleene-dienes": a.KleeneDienes(),
    "diamond": a.Heyting(DIAMOND),
    "pentagon": a.Gaines(PENTAGON),
    "non-commutative": NON_COMMUTATIVE,
    "chain": a.LukasiewiczChain(5),
    "powerset": a.Heyting(a.Powerset(20)),
    "product": a.ProductAlgebra(a.LukasiewiczChain(3), a.Boolean()),
    "intervals": a.IntervalAlgebra(get_algebra("product")),
    "marginal": a.Gaines(a.MarginalRGB()),
    "lexicographic": a.Gaines(a.LexicographicRGB()),
    "reference": a.Gaines(a.ReferenceRGB((200, 10, 30))),
}
