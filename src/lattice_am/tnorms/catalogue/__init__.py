"""The catalogue: one file for each t-norm or family, which is all that adding one takes."""

import copyreg
import importlib
import pkgutil

from lattice_am.tnorms.builtin import Builtin

_entries: list[Builtin] = [
    importlib.import_module(f"{__name__}.{module.name}").ENTRY
    for module in pkgutil.iter_modules(__path__)
]
ENTRIES = {t.entry: t for t in sorted(_entries, key=lambda t: t.p_range is not None)}


def _restore(entry: str, params: dict[str, float]) -> Builtin:
    return ENTRIES[entry].with_values(params) if params else ENTRIES[entry]


# Its operators are closures, so an entry of the catalogue is pickled by name.
copyreg.pickle(Builtin, lambda t: (_restore, (t.entry, dict(t.params))))
