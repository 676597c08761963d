"""The old home of names that are now in `lattice_am.encoding`."""

from typing import Any


def read_operands(encoding: Any, **given: Any) -> Any:
    """See `Encoding.read_operands`."""
    arrays, fitted = encoding.read_operands(**given)
    return arrays, fitted.write
