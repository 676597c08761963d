"""From a spec, such as `"max-plus"` or `"frank:2"`, to an algebra."""

from lattice_am import algebra
from lattice_am.algebra import Algebra, Lattice
from lattice_am.tnorms import general, making
from lattice_am.tnorms.catalogue import ENTRIES
from lattice_am.tnorms.registry import NAMED_ALGEBRAS, TNORMS


def get_algebra(spec: Algebra | str) -> Algebra:
    """Return the algebra that a *spec*, a short text such as `"max-plus"` or `"frank:2"`, names.

    Args:
        spec: The name of an algebra, or any spec that `tnorms.get` takes. A formula gives whatever
            conjunction it is found to be, as `algebra.from_formula` does. An algebra is returned as
            it is.

    Returns:
        The algebra.

    Raises:
        ValueError: If nothing has that name; the message has the nearest names.

    Examples:
        >>> float(get_algebra("max-plus").product(2.0, 3.0))
        5.0
    """
    if isinstance(spec, Lattice):
        raise TypeError(f"a lattice needs a product: use Gaines({spec!r}) or Heyting({spec!r})")
    return making.read(spec, offered_as_t_norm=False)


def get_declared(spec: Algebra | str) -> Algebra:
    """Return a spec's algebra for checking: a formula is held to the axioms of a t-norm.

    One that begins with `conjunction:` is held only to those of a conjunction.
    """
    return making.read(spec, offered_as_t_norm=True)


def is_library_spec(spec: object) -> bool:
    """Tell whether a spec names the same algebra in every process."""
    if not isinstance(spec, str):
        return False
    return spec in ENTRIES or TNORMS.key(spec.partition(":")[0]) in (*ENTRIES, *NAMED_ALGEBRAS)


# The package `algebra` offers these too. It lies below the catalogue, and imports nothing of it.
Algebra._of_spec = get_algebra
algebra.family, algebra.register = general.family, general.register
algebra.from_formula, algebra.from_function = general.from_formula, general.from_function
