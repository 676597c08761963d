"""The theorems about the memories over an algebra, each as a predicate on small arrays."""

from collections.abc import Iterator

from lattice_am.laws.law import Law
from lattice_am.laws.theorems import other_memories, recall, restoration
from lattice_am.laws.theorems.setting import Setting


def theorem_laws(setting: Setting) -> Iterator[Law]:
    """Yield every theorem, with the reason for each that does not apply."""
    groups = recall.THEOREMS, restoration.THEOREMS, other_memories.PROJECTION, other_memories.FIELD
    return (law(setting) for group in groups for law in group)
