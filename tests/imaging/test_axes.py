"""Which axes are an image's is decided by one rule, can be stated, and is refused where unclear."""

import json
import pickle

import numpy as np
import pytest
from scipy import ndimage

import lattice_am as la
from lattice_am import imaging, relations

CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 1]], bool)


def recalled(spec):
    def call(image, **axis):
        others = [np.flip(image), 1 - image]
        memory = la.memories.get(spec).fit([image, *others], **axis)
        return memory.recall(image * (image > 0.4))

    return call


#: Each takes an image and gives one, and needs to know its rows and columns.
USES = {
    **{
        spec: lambda image, spec=spec, **axis: imaging.corrupt(image, spec, seed=1, **axis)
        for spec in ("occlusion", "background", "lower-black", "gain:0.5+lower-gray", "lower-other")
    },
    "fill": lambda image, **axis: imaging.replace_lower(image, fill=1 - image, **axis),
    "ssim": lambda image, **axis: np.full(image.shape, imaging.ssim(image, image**2, **axis)),
    "morphology": lambda image, **axis: relations.morphology(CROSS, "minimum", **axis).erode(image),
    **{
        spec: recalled(f"implicative:topology={spec}")
        for spec in ("window:3", "band:5", "band:5:F", "blocks:7:F")
    },
}


@pytest.mark.parametrize("name", USES)
@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5, 9])
def test_channels_may_come_first_or_last_and_must_be_stated_if_many(name, channels, rng):
    use, last = USES[name], rng.random((9, 8, channels))
    first, expected = np.moveaxis(last, -1, 0), use(last, channel_axis=-1)
    for image, axis in ((last, -1), (first, 0)):
        np.testing.assert_allclose(np.moveaxis(use(image, channel_axis=axis), axis, -1), expected)
        if channels <= 4:
            np.testing.assert_array_equal(use(image), use(image, channel_axis=axis))
        else:
            with pytest.raises(ValueError, match="give channel_axis="):
                use(image)
    if channels == 1:
        np.testing.assert_allclose(use(last[..., 0]), expected[..., 0])


@pytest.mark.parametrize("name", USES)
def test_two_possible_ends_and_a_middle_axis_are_refused(name, rng):
    with pytest.raises(ValueError, match="give channel_axis="):
        USES[name](rng.random((3, 8, 3)))
    with pytest.raises(ValueError, match="axes of one image"):
        USES[name](rng.random((3, 8, 8)), channel_axis=1)


@pytest.mark.parametrize(
    ("shape", "axis"), [((6, 7, 5), -1), ((9, 6, 7), None), ((5, 6, 7, 3), "auto")]
)
def test_a_structure_spans_the_rows_and_columns_of_bands_and_of_stacks(shape, axis, rng):
    image, plane = rng.random(shape), (-2, -1) if axis is None else (-3, -2)
    expected = ndimage.maximum_filter(image, size=3, mode="constant", axes=plane)
    pair = relations.morphology(np.ones((3, 3), bool), "minimum", channel_axis=axis)
    np.testing.assert_array_equal(pair.dilate(image), expected)


@pytest.mark.parametrize("channels", [1, 3])
def test_saliency_and_masks_follow_the_channels(channels, rng):
    last, known = rng.random((2, 9, 8, channels)), rng.random((9, 8)) < 0.5
    first, maps = np.moveaxis(last, -1, 1), rng.random((2, 9, 8))
    np.testing.assert_array_equal(imaging.saliency(first[0]), imaging.saliency(last[0]))
    for extras in ({}, {"saliency_maps": maps}):
        field = la.PotentialFieldMemory(penalty="quadratic")
        a, b = (
            field.with_params().fit(X, **extras).trace(X[0] ** 2, known=known)
            for X in (last, first)
        )
        np.testing.assert_allclose(a.states[1], np.moveaxis(b.states[1], 0, -1), 1e-6)


@pytest.mark.parametrize("axis", [0, -1, None])
def test_a_memory_keeps_the_axis_that_was_stated(axis, tmp_path, rng):
    X = rng.random((2, 5, 6, 7))
    whole = la.ImplicativeMemory("minimum", "band:3:F").fit(X, channel_axis=axis)
    memory = la.ImplicativeMemory(topology="band:3:F").fit(X[:1], channel_axis=axis)
    memory.partial_fit(X[1:]).set_params(tnorm="minimum").save(tmp_path / "m.npz")
    memory = pickle.loads(pickle.dumps(la.load(tmp_path / "m.npz")))
    np.testing.assert_array_equal(memory.weights(), whole.weights())


@pytest.mark.parametrize(
    ("spec", "shape", "axis"),
    [
        ("window:3", (6, 7, 5), -1),
        ("window:3", (3, 6, 7), -1),
        ("band:3:F", (3, 5, 3), -1),
        ("band:3:F", (3, 6, 7), None),
        ("blocks:4", (2, 3, 4, 3), None),
    ],
)
def test_a_file_that_does_not_give_the_axis_keeps_its_connections(spec, shape, axis, tmp_path, rng):
    memory = la.ImplicativeMemory(topology=spec).fit(rng.random((2, *shape)), channel_axis=axis)
    memory.save(path := tmp_path / "m.npz")
    with np.load(path) as file:
        metadata, patterns = json.loads(file["metadata"].item()), file["patterns"]
    del metadata["channel_axis"]
    np.savez(path, metadata=json.dumps(metadata).encode(), patterns=patterns)
    np.testing.assert_array_equal(la.load(path).weights(), memory.weights())
