"""The old home of names that are now in `lattice_am.encoding`."""

from typing import Any

from lattice_am.arrays import Array
from lattice_am.encoding import Encoding, holds_signs

__all__ = ["Encoding", "holds_signs", "join_stacks", "read_operands"]
setattr(Encoding, "of", staticmethod(lambda lattice, *a, **k: lattice.encoding.fit(*a, **k)))  # noqa: B010
setattr(Encoding, "carrier", property(lambda self: self))  # noqa: B010


def join_stacks(lattice: Any, stacks: Any, name: str) -> Array:
    """See `Encoding.join`."""
    joined: Array = lattice.encoding.join(stacks, name)
    return joined


def read_operands(encoding: Any, **given: Any) -> Any:
    """See `Encoding.read_operands`."""
    arrays, fitted = encoding.read_operands(**given)
    return arrays, fitted.write
