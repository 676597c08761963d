"""The array types that every layer shares, and checks that know nothing of lattices."""

import math
import sys
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
ChannelAxis: TypeAlias = int | Literal["auto"] | None

#: The error forgiven on floats: absolute up to magnitude 1, and relative beyond.
TOLERANCE = 1e-7
# On arrays up to this size, `min` takes longer to start than `argmin` takes in all.
_SHORT = 2**10

_NUMPY_NUMBERS = {type(np.dtype(code)) for code in "?bhilqBHILQefd"}
_READY = {np.dtype(code) for code in "?bhilqBHILQfd"}
_PLAIN_IMAGE_MODES = ("1", "L", "RGB", "RGBA", "I", "I;16", "I;16L", "I;16B", "F")
#: By an attribute that shows it, what other libraries' arrays mean beside their numbers.
_MEANINGS = {
    "nnz": "absent entries, which may not mean 0; use .toarray() if they do",
    "is_multigraph": "nodes and edges, which only relations, from_weights and Adjacency take",
    "coords": "named axes; use .to_pandas() to go by label, or .to_numpy() by position",
    "columns": "named columns; use .to_pandas() to go by label, or .to_numpy() by position",
    "units": "units; pass its bare numbers, all in one unit",
    "unit": "units; pass its bare numbers, all in one unit",
    "keys": "keys, which are not its values; pass an array",
}


def first_offender(values: Array, is_wrong: Mask) -> str:
    """Describe the first wrong value and where it is."""
    index = tuple(int(i) for i in np.argwhere(is_wrong)[0])
    return f"{values[index].tolist()}" + (f" at index {index}" if index else "")


def extremes(array: Array) -> tuple[Any, Any]:
    """Return the least and the greatest element of an array that has some; a NaN is both."""
    if array.size > _SHORT:
        return array.min(), array.max()
    return array.item(array.argmin()), array.item(array.argmax())


def is_pandas(values: Any) -> bool:
    """Tell whether this is a pandas frame or series, without importing pandas to find out."""
    pandas = sys.modules.get("pandas")
    return hasattr(values, "axes") and isinstance(
        values, (pandas.DataFrame, pandas.Series) if pandas else ()
    )


def is_graph(values: Any) -> bool:
    """Tell whether this is a NetworkX graph, without importing NetworkX to find out."""
    networkx = sys.modules.get("networkx")
    return networkx is not None and isinstance(values, networkx.Graph)


def as_numbers(values: Any, name: str, *, allow_nan: bool = False) -> Array:
    """Return an array of real numbers in the machine's byte order.

    Whatever would lose a meaning on the way, such as a mask or a unit, is refused. The labels of
    a frame are the caller's to match beforehand.
    """
    array = values if type(values) is np.ndarray and values.dtype != object else _bare(values, name)
    if array.dtype not in _READY:
        array = _converted(array, name)
    if array.dtype.kind == "f" and not allow_nan and array.size and math.isnan(array.min()):
        advice = "mark its missing elements with known=" if "cue" in name else "replace it"
        raise ValueError(f"{name} holds {first_offender(array, np.isnan(array))}; {advice}")
    return array


def unmasked(values: Any) -> tuple[Any, Mask | None]:
    """Fill the gaps that a masked array or `pd.NA` marks, in the same dtype, and return where."""
    if type(values) is np.ndarray and values.dtype != object:
        return values, None
    if hasattr(values, "recordmask"):
        return values.data, np.ma.getmaskarray(values)
    if (pandas := sys.modules.get("pandas")) and values is pandas.NA:
        return False, np.array(True)
    if pandas and isinstance(values, pandas.api.extensions.ExtensionArray):
        values = pandas.Series(values)
    if is_pandas(values):
        # In a column of NumPy's floats a NaN may be an accident, so it marks no gap.
        dtypes = [values.dtype] if values.ndim == 1 else values.dtypes
        is_nullable = [d == np.object_ or hasattr(d, "numpy_dtype") for d in dtypes]
        if not any(is_nullable) or not (gaps := values.isna().to_numpy() & is_nullable).any():
            return values, None
        if values.ndim == 1:
            return values.mask(gaps, values.dtype.type(0)), gaps
        return values.apply(lambda column: unmasked(column)[0]), gaps
    items = values.tolist() if isinstance(values, np.ndarray) else values
    if not isinstance(items, list | tuple) or set(map(type, items)) <= {bool, int, float}:
        return values, None
    pairs = [unmasked(item) for item in items]
    if all(gaps is None for _, gaps in pairs):
        return values, None
    masks = [np.zeros(np.shape(item), bool) if gaps is None else gaps for item, gaps in pairs]
    return [item for item, _ in pairs], _stacked(masks, "the cue")


def _converted(array: Array, name: str) -> Array:
    if array.dtype.kind not in "buif":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    if array.itemsize > 8:
        raise ValueError(f"{name} is {array.dtype}; convert it with .astype(np.float64)")
    native = array.dtype.newbyteorder("=")
    return array.astype(np.float32 if native == np.float16 else native)


def _bare(values: Any, name: str) -> Array:
    if isinstance(values, np.ndarray) and values.dtype == object and values.ndim:
        values = values.tolist()
    if isinstance(values, list | tuple):
        if set(map(type, values)) <= {bool, int, float}:
            return np.array(values)
        labels = [part.axes for part in values if is_pandas(part)]
        if any(not a.equals(b) for axes in labels for a, b in zip(axes, labels[0], strict=False)):
            raise ValueError(f"the items of {name} have different labels; join them in one frame")
        return _stacked([_bare(part, name) for part in values], name)
    if is_pandas(values):
        if values.ndim == 1:
            return _column(values, name)
        if len(dtypes := set(values.dtypes)) == 1 and type(dtypes.pop()) in _NUMPY_NUMBERS:
            return np.asarray(values)
        columns = [_column(column, f"column {key!r} of {name}") for key, column in values.items()]
        return _stacked(columns, name).T
    if not isinstance(values, int | float | np.generic):
        _refuse_hidden_meaning(values, name)
    return np.asarray(values)


def _column(series: Any, name: str) -> Array:
    series = series.convert_dtypes() if series.dtype == object else series
    if series.dtype.kind not in "buif":
        raise ValueError(f"{name} holds {series.dtype}, not numbers; drop it, or make it the index")
    if series.hasnans and series.dtype.kind != "f":
        return np.asarray(series.to_numpy(np.float64, na_value=np.nan))
    return np.asarray(series.to_numpy(getattr(series.dtype, "numpy_dtype", None)))


def _stacked(parts: list[Array], name: str) -> Array:
    if len(shapes := {part.shape: None for part in parts}) > 1:
        raise ValueError(f"the items of {name} differ in shape: {', '.join(map(str, shapes))}")
    stack = np.array(parts)
    # Unsigned integers may be levels, whose scale a mixture does not have.
    is_mixed = stack.dtype.kind == "u" and any(part.dtype != stack.dtype for part in parts)
    return stack.astype(np.int64) if is_mixed and stack.itemsize < 8 else stack


def _refuse_hidden_meaning(values: Any, name: str) -> None:
    if hasattr(values, "recordmask") and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; fill them with .filled(value)")
    if hasattr(values, "getpalette") and values.mode not in _PLAIN_IMAGE_MODES:
        raise ValueError(f"{name} is an image of mode {values.mode}; use .convert('RGB')")
    for attribute, meaning in _MEANINGS.items():
        if hasattr(values, attribute):
            raise ValueError(f"{name} is a {type(values).__name__} with {meaning}")


def positions(elements: Array, values: Array) -> Array:
    """Return where in the list `elements` each of `values` stands, or −1."""
    width = elements[0].size
    dtype = np.result_type(elements, values)

    def as_keys(array: Array) -> Array:
        # Adding zero turns −0.0 into 0.0, whose bytes differ.
        rows = np.ascontiguousarray(array.reshape(-1, width) + dtype.type(0), dtype)
        return rows[:, 0] if width == 1 else rows.view(f"V{width * dtype.itemsize}")[:, 0]

    known, wanted = as_keys(elements), as_keys(values)
    order = np.argsort(known, kind="stable")
    found = order[np.searchsorted(known, wanted, sorter=order) % len(known)]
    shape = values.shape[: values.ndim - elements.ndim + 1]
    return np.where(known[found] == wanted, found, -1).reshape(shape)
