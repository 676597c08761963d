"""Which axes of a call's operands belong together: their sizes must agree, and their labels.

A layout names an operand's axes by letters, as `einsum` does, and lists alternatives after a bar:
`"kj|k"` is a matrix or a vector.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from lattice_am.arrays import Shape, is_pandas
from lattice_am.encoding import labels

#: The letter of the axis along which one element lies, as the two ends of an interval do.
ELEMENT = "e"


class Signature(NamedTuple):
    """The operands that a function takes.

    Attributes:
        layouts: The layout of each.
        expected: The same in words, for a message.
    """

    layouts: tuple[str, ...]
    expected: str


PRODUCT = Signature(("ik|k", "kj|k"), "matrices or vectors that can be multiplied")
SQUARE = Signature(("ii",), "a square matrix")
SQUARE_AND_VECTOR = Signature(("ii", "i"), "a square matrix and a vector of its size")
EQUATIONS = Signature(("ik", "ij|i"), "a matrix A, and a vector or a matrix b with as many rows")
EQUATION = Signature(("ik", "i"), "a matrix A, and a vector b with an element for each row")


def _letters(layout: str, ndim: int) -> str | None:
    return next((letters for letters in layout.split("|") if len(letters) == ndim), None)


@lru_cache(maxsize=256)
def sizes_of(signature: Signature, shapes: tuple[Shape, ...]) -> dict[str, int]:
    """Return the size of each axis, or raise a `ValueError` that names the shapes."""
    sizes: dict[str, int] = {}
    for layout, shape in zip(signature.layouts, shapes, strict=True):
        letters = _letters(layout, len(shape))
        if letters is None or any(
            sizes.setdefault(letter, size) != size
            for letter, size in zip(letters, shape, strict=True)
        ):
            raise ValueError(f"expected {signature.expected}; got {' and '.join(map(str, shapes))}")
    return sizes


def aligned(
    signature: Signature, given: dict[str, Any], element_ndim: int
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Put frames and series in one order along each axis; return them, and each axis's labels."""
    operands, known = dict(given), dict[str, Any]()
    for layout, (name, values) in zip(signature.layouts, given.items(), strict=True):
        if not (axes := labels.axes_of(values)):
            continue
        ndim = len(axes) + (not is_pandas(values))
        if (letters := _letters(layout, ndim - element_ndim)) is None:
            continue
        letters = (letters + ELEMENT * element_ndim)[-len(axes) :]
        for axis, letter in enumerate(letters):
            wanted = known.setdefault(letter, axes[axis])
            only = [wanted if other == axis else None for other in range(len(axes))]
            title = name if letters.count(letter) == 1 else f"the columns of {name}, and its rows,"
            values = operands[name] = labels.align(values, only, title)
            # Where one side had only pandas' default numbering, the other's labels hold.
            found = labels.axes_of(values)[axis]
            if len(found) == len(wanted) and labels.is_numbered(wanted):
                known[letter] = found
    return operands, known
