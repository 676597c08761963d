"""Refuse an allocation that the machine cannot hold, before it is made."""

import psutil

from lattice_am.errors import TooLargeError

# Asking the system costs more than a small recall does.
_ALWAYS_FITS = 2**24
# What is left serves temporaries and the user's own data.
_USABLE_SHARE = 0.8


def format_bytes(count: float) -> str:
    """Write a size in decimal units.

    Examples:
        >>> format_bytes(5_242_880)
        '5.2 MB'
    """
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if count < 1000 or unit == "TB":
            break
        count /= 1000
    return f"{count:.0f} B" if unit == "B" else f"{count:,.1f} {unit}"


def available_bytes() -> int:
    """Return how much memory one result may take now."""
    return int(_USABLE_SHARE * psutil.virtual_memory().available)


def require_memory(nbytes: float, what: str, alternative: str) -> None:
    """Raise `TooLargeError`, with the size and an alternative, unless `nbytes` more would fit."""
    if nbytes > _ALWAYS_FITS and nbytes > (available := available_bytes()):
        raise TooLargeError(
            f"{what} would take {format_bytes(nbytes)}, and {format_bytes(available)} is "
            f"available; {alternative}"
        )
