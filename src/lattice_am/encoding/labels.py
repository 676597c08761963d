"""The labels of pandas frames and series: matched on the way in, and put back on the way out.

Nothing here imports pandas before the caller has, or before a saved memory needs it.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from lattice_am.arrays import Array, is_pandas

#: A `pandas.Index` for each of an array's last axes, or `None` for an axis without labels.
Axes: TypeAlias = Sequence[Any]

_NAMED_AT_MOST = 5


def axes_of(values: Any) -> Axes:
    """Return the labels of a frame or a series, or of the first in a list; for an array, none."""
    if isinstance(values, list | tuple) and values and not np.isscalar(values[0]):
        return next((item.axes for item in values if is_pandas(item)), [])
    return values.axes if is_pandas(values) else []


def align(values: Any, axes: Axes, name: str) -> Any:
    """Return a frame, a series or a list of them with its last axes in the order of `axes`.

    Anything without labels is returned as it is, and so is an axis where either side has only
    pandas' default numbering. Labels that cannot be matched one to one are a `ValueError`.
    """
    if isinstance(values, list | tuple) and axes_of(values):
        return [align(item, axes, f"{name}[{number}]") for number, item in enumerate(values)]
    if is_pandas(values):
        for axis, wanted in zip(reversed(range(values.ndim)), reversed(axes), strict=False):
            if wanted is not None and not values.axes[axis].equals(wanted):
                values = _reordered(values, axis, wanted, name)
    return values


def _text(label: Any) -> str:
    """Return a label as it is compared: a table's header holds 3, or a date, only as text."""
    if isinstance(label, tuple):
        return f"({', '.join(map(_text, label))})"
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def is_numbered(index: Any) -> bool:
    """Tell whether an index is only pandas' default numbering."""
    return bool(index.tolist() == list(range(len(index))))


def match(values: Any, stored: Axes, own: slice, name: str) -> tuple[Any, Axes]:
    """Align patterns or cues with the stored labels, and return the labels that then apply.

    Those are the stored ones, or where these are lacking or only numbering, the `own` axes' labels.
    """
    if not (given := axes_of(values)[own]):
        return values, stored
    values = align(values, stored or given, name)
    if len(stored) != len(given := axes_of(values)[own]):
        return values, stored or given
    pairs = zip(stored, given, strict=True)
    return values, [new if is_numbered(old) else old for old, new in pairs]


def _reordered(values: Any, axis: int, wanted: Any, name: str) -> Any:
    given = values.axes[axis]
    have, want = (list(map(_text, index.tolist())) for index in (given, wanted))
    if sorted(have) != sorted(want) and (is_numbered(given) or is_numbered(wanted)):
        return values
    order = places_of(want, have, name, "pass .to_numpy()")
    return values.take(order, axis=axis).set_axis(wanted, axis=axis)


def places_of(wanted: list[str], given: list[str], name: str, way_out: str) -> list[int]:
    """Return where each wanted label stands among those of `name`, if they match one to one."""
    if given == wanted:
        return list(range(len(given)))
    places = {label: place for place, label in enumerate(given)}
    if len(places) == len(given) == len(wanted) and places.keys() == set(wanted):
        return [places[label] for label in wanted]
    faults = [
        f"{verb} {', '.join(map(repr, sorted(found)[:_NAMED_AT_MOST]))}"
        for verb, found in (("lacks", {*wanted} - {*given}), ("adds", {*given} - {*wanted}))
        if found
    ]
    raise ValueError(
        f"the labels of {name} do not match: it {' and '.join(faults) or 'repeats a label'}; "
        f"rename them, or {way_out} to go by position"
    )


def attach(array: Array, axes: Axes) -> Any:
    """Return a vector as a series or a matrix as a frame, with these labels on its last axes."""
    import pandas as pd

    index, *columns = ([None, None, *axes])[-array.ndim :]
    if array.ndim == 1:
        return pd.Series(array, index)
    return pd.DataFrame(array, index, *columns) if array.ndim == 2 else array


def to_data(axes: Axes) -> list[Any]:
    """Return labels as JSON data; those that JSON lacks become text, and dates are marked."""

    def plain(label: Any) -> Any:
        if isinstance(label, tuple):
            return [plain(part) for part in label]
        is_json = isinstance(label, str | int) or (isinstance(label, float) and np.isfinite(label))
        return label if is_json else str(label)

    def listed(index: Any) -> Any:
        items = [plain(label) for label in index.tolist()]
        is_dates = isinstance(index.dtype, np.dtype) and index.dtype.kind == "M"
        return {"dates": items, "dtype": index.dtype.name} if is_dates else items

    return [None if index is None else listed(index) for index in axes]


def from_data(data: list[Any]) -> Axes:
    """Rebuild what `to_data` recorded."""

    def index(labels: Any) -> Any:
        import pandas as pd

        if isinstance(labels, dict):
            return pd.DatetimeIndex(np.array(labels["dates"], labels["dtype"]))
        return pd.Index([tuple(label) if isinstance(label, list) else label for label in labels])

    return [None if labels is None else index(labels) for labels in data]
