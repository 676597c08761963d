"""The theorems about the memories over an algebra, each as a predicate on small arrays."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from lattice_am.laws.law import Law, drawn
from lattice_am.laws.search import Search
from lattice_am.laws.theorems import other_memories, recall, restoration
from lattice_am.laws.theorems.setting import Setting


def theorem_laws(s: Setting) -> Iterator[Law]:
    """Yield every theorem, with the reason for each that does not apply."""
    for group, choices in (
        (recall.THEOREMS, recall.CHOICES),
        (restoration.THEOREMS, restoration.CHOICES),
        (other_memories.THEOREMS, {}),
    ):
        for theorem in group:
            law = drawn(theorem, s, partial(s.case, **choices))
            whole = recall.ENUMERATIONS.get(law.name)
            yield _then_enumerated(law, partial(whole, s)) if whole else law


def _then_enumerated(law: Law, enumeration: Callable[[], Search | None]) -> Law:
    def search(seed: int, examples: int, share: float) -> Search:
        found = law.search(seed, examples, share)
        return found if found.failure else enumeration() or found

    return replace(law, search=search)
