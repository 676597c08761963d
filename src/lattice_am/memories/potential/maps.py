"""Saliency maps: computed or given, and turned into weights."""

from typing import Any, cast

import numpy as np

from lattice_am.arrays import Array, ChannelAxis, Shape, as_numbers, is_pandas
from lattice_am.encoding import Encoding, Fractions
from lattice_am.encoding.axes import channel_axis_of
from lattice_am.kernels import progress
from lattice_am.rules.patterns import TrainingSet

#: No element counts for less than this share of the peak, or recall would ignore it.
FLOOR = 0.02


def require_method(method: Any) -> None:
    """Check the `saliency` parameter."""
    if method is not None and not callable(method) and str(method) != "auto":
        if not isinstance(method, str):
            raise ValueError("saliency is a name, a function or None; give maps to fit instead")
        from lattice_am.imaging.salience import method_name

        method_name(method)


def _checked(values: Any, shape: Shape, name: str, axis: ChannelAxis = "auto") -> Array:
    """Return one map with a peak of 1, in a form that broadcasts to a pattern."""
    array = as_numbers(values, name).astype(np.float64)
    # A map may lack the channels, at either end.
    forms = {0: (1, *shape[1:]), 2: (*shape[:2], 1)} if len(shape) == 3 else {}
    fits = [a for a, form in forms.items() if array.shape in (form, form[:a] + form[a + 1 :])]
    if fits and array.shape != shape:
        array = array.reshape(
            forms[fits[0] if len(fits) == 1 else channel_axis_of(shape, axis) or 0]
        )
    elif array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, but a pattern has {shape}")
    if array.min() < 0 or array.max() == np.inf:
        raise ValueError(f"{name} must be finite and not negative")
    return (array / (array.max() or 1)).astype(np.float32)


def read(given: Any, patterns: Array) -> Array:
    """Check the user's own maps, one for each pattern."""
    listed = list(as_numbers(given, "saliency_maps") if is_pandas(given) else given)
    if len(listed) != len(patterns):
        raise ValueError(f"there are {len(patterns)} patterns, but {len(listed)} saliency maps")
    maps = [_checked(m, patterns.shape[1:], f"saliency_maps[{i}]") for i, m in enumerate(listed)]
    return np.array(np.broadcast_arrays(*maps))


class Saliency:
    """The weights of the patterns' elements. It keeps in the memory's arrays the maps it computes.

    Args:
        method: The `saliency` parameter.
        is_needed: Whether recall reads every map. If not, a named method runs only when asked.
    """

    def __init__(self, data: TrainingSet, method: Any, is_needed: bool) -> None:
        self._patterns, self._encoding, shape = data.patterns, data.encoding, data.shape
        self._method = _automatic(data.encoding) if method == "auto" else method
        given = data.arrays.get("saliency_maps")
        self.is_uniform = given is None and self._method is None
        known = data.arrays.get("saliency", ()) if given is None else read(given, data.patterns)
        self._maps = {n: _checked(m, shape, "the saliency") for n, m in enumerate(known)}
        if given is None and not self.is_uniform:
            if is_needed or callable(method):
                data.arrays["saliency"] = self._all()
                self._maps = dict(enumerate(data.arrays["saliency"]))
            elif method != "auto":
                # A method that does not suit these patterns fails now, and not in some recall.
                self.of(0)

    def _map(self, index: int) -> Array:
        if index not in self._maps:
            pattern, axis = self._patterns[index], self._encoding.stated_axis
            if self._encoding.span is None and not callable(self._method):
                pattern = cast(Fractions, self._encoding).to_unit(pattern)
            found = _compute(self._method, pattern, axis)
            self._maps[index] = _checked(found, pattern.shape, "the saliency", axis)
        return self._maps[index]

    def _all(self) -> Array:
        maps = []
        with progress.task("finding saliency", len(self._patterns)) as advance:
            for index in range(len(self._patterns)):
                maps.append(self._map(index))
                advance(1)
        return np.array(np.broadcast_arrays(*maps))

    def of(self, index: int) -> Array:
        """Return the positive weights of one pattern, flat."""
        floored = np.maximum(self._map(index), np.float32(FLOOR))
        return np.broadcast_to(floored, self._patterns.shape[1:]).ravel()

    @property
    def weights(self) -> Array:
        """Those of every pattern, one to a row."""
        count, size = len(self._patterns), self._patterns[0].size
        if self.is_uniform:
            return np.ones((count, size), np.uint8)
        floored = np.broadcast_to(np.maximum(self._all(), np.float32(FLOOR)), self._patterns.shape)
        return np.ascontiguousarray(floored).reshape(count, size)


def _automatic(encoding: Encoding) -> str | None:
    """Choose a method for gray and RGB images, and none for other patterns."""
    shape = encoding.shape
    if len(shape) == 3 and {shape[0], shape[2]} & {1, 3}:
        axis = encoding.channel_axis
        return "barrier" if axis is not None and shape[axis] in (1, 3) else None
    return "barrier" if len(shape) == 2 and encoding.channel_axis is None else None


def _compute(method: Any, pattern: Array, channel_axis: ChannelAxis) -> Any:
    if callable(method):
        return method(pattern.copy())
    from lattice_am.imaging.salience import saliency

    return saliency(pattern, method, channel_axis=channel_axis)
