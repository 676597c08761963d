"""Einstein's product: Hamacher's t-norm at p = 2."""

from lattice_am.tnorms.builtin import Builtin
from lattice_am.tnorms.catalogue import hamacher

_MEMBER = hamacher.ENTRY.with_values({"p": 2})
ENTRY = Builtin(
    "einstein",
    _MEMBER.arithmetic,
    _MEMBER.dual_arithmetic,
    formula="a*b / (2 - a - b + a*b)",
    implication="b*(2 - a) / (a + b - a*b)",
    plain_generator="log((2 - t) / t)",
    generator_texts=("log1p(2 * (1 - t) / t)", "2 / (1 + exp(u))"),
)
