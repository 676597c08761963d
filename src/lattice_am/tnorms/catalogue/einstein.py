"""Einstein's product: Hamacher's t-norm at p = 2."""

from lattice_am.tnorms.builtin import Entry
from lattice_am.tnorms.catalogue import hamacher

ENTRY = Entry(
    "einstein",
    hamacher.ENTRY.operators,
    latex=r"\frac{a b}{2 - a - b + a b}",
    residuum_latex=r"\frac{b (2 - a)}{a + b - a b}",
    generator=("log1p(2 * (1 - t) / t)", "2 / (1 + exp(u))"),
    fixed_p=2.0,
)
