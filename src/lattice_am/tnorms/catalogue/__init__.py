"""The catalogue: one file for each t-norm or family, which is all that adding one takes."""

import importlib
import pkgutil

from lattice_am.tnorms.builtin import Entry

_entries: list[Entry] = [
    importlib.import_module(f"{__name__}.{module.name}").ENTRY
    for module in pkgutil.iter_modules(__path__)
]
ENTRIES = {entry.name: entry for entry in sorted(_entries, key=lambda e: e.p_range is not None)}
