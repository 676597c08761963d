"""Cut a cloud of points into equal cells, by halving it again and again."""

import numpy as np

from lattice_am.arrays import Array


def consecutive(count: int, most: int) -> Array:
    """Halve `count` numbers until no cell has over `most`: a cell to a row, with −1 for gaps.

    Rows 2r and 2r + 1 are the halves of one larger cell, and so on upward.
    """
    depth = ((count - 1) // most).bit_length()
    places = np.arange(-(-count // 2**depth) * 2**depth + 1) * count
    numbers = places // (len(places) - 1)
    return np.where(np.diff(numbers) > 0, numbers[:-1], -1).reshape(2**depth, -1)


def similar(points: Array, most: int, rng: np.random.Generator | None = None) -> Array:
    """Return cells like those of `consecutive`, of points that lie close together.

    Args:
        points: One in each row.
        most: The most in a cell.
        rng: Cuts each cell across the line between two random members, and so mostly across its
            longest side. Without it, a cut lies across the axis on which the members spread most.
    """
    places = consecutive(len(points), most)
    shape, places = places.shape, places.ravel()
    # A gap travels with the point that follows it.
    members = np.minimum.accumulate(np.where(places < 0, len(points), places)[::-1])[::-1]
    # Sums of small whole numbers are the same on every processor, and sort in linear time.
    cloud = (points - (low := points.min())) * (255 / (points.max() - low or 1.0))
    exact = np.float32 if points.shape[1] * 255**2 < 2**24 else np.float64
    cloud = np.rint(cloud.astype(exact, order="C")).take(members, axis=0)
    for level in range(shape[0].bit_length() - 1):
        cells = cloud.reshape(2**level, -1, cloud.shape[1])
        rows, size = np.arange(len(cells)), cells.shape[1]
        if rng is None:
            along = cells[rows, :, cells[:, :: -(-size // most)].var(axis=1).argmax(axis=1)]
        else:
            line = np.subtract(*cells[rows, rng.integers(size, size=(2, len(cells)))])[..., None]
            along = (cells @ line)[..., 0] * (127 / (np.abs(line).sum(axis=1) + 1))
        order = (np.argsort(along.astype(np.int16), kind="stable") + size * rows[:, None]).ravel()
        cloud, places = cloud.take(order, axis=0), places[order]
    return places.reshape(shape)
