import imagecodecs
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image, ImageOps

import lattice_am as la
from lattice_am import imaging
from tests.definitions import random_values


@pytest.mark.parametrize("suffix", [".png", ".TIF", ".pnm", ".npy"])
@pytest.mark.parametrize(
    "pixels",
    [
        np.uint16([[0, 255, 256, 1000, 65535]]),
        np.uint16([[[1000, 1001, 65535]]]),
        np.uint8([[0, 1, 1], [1, 0, 0]]),
        np.arange(36, dtype=np.uint8).reshape(3, 4, 3),
    ],
)
def test_writing_and_reading_keep_the_depth(pixels, suffix, tmp_path):
    imaging.write(path := tmp_path / f"é x{suffix}", pixels)
    np.testing.assert_array_equal(imaging.read(path), pixels, strict=True)


def test_floats_are_kept_or_become_sixteen_bits_and_depth_is_never_cut(tmp_path, rng):
    pixels = rng.random((4, 5, 3))
    for name, expected in (("a.tif", pixels), ("a.png", np.rint(pixels * 65535).astype(np.uint16))):
        imaging.write(tmp_path / name, pixels)
        np.testing.assert_array_equal(imaging.read(tmp_path / name), expected, strict=True)
    for name, message in (("b.jpg", "lose depth"), ("b.doc", "must end in")):
        with pytest.raises(ValueError, match=message):
            imaging.write(tmp_path / name, pixels)
    levels = random_values(rng, (4, 5, 3), np.uint8)
    for name in ("c.bmp", "c.webp"):
        imaging.write(tmp_path / name, levels)
        np.testing.assert_array_equal(imaging.read(tmp_path / name), levels)


def test_palettes_cmyk_and_alpha_show_their_colours(tmp_path):
    palette = Image.new("P", (1, 1), 1)
    palette.putpalette([0, 0, 0, 200, 100, 50])
    for image, name, expected in (
        (palette, "a.png", [200, 100, 50]),
        (palette, "a.gif", [200, 100, 50]),
        (Image.new("CMYK", (1, 1), (0, 255, 255, 0)), "b.tif", [255, 0, 0]),
        (Image.new("RGBA", (1, 1), (0, 100, 255, 51)), "c.png", [204, 224, 255]),
        (Image.new("RGBA", (1, 1), (0, 100, 255, 51)), "c.tif", [204, 224, 255]),
        (Image.new("LA", (1, 1), (0, 0)), "d.png", 255),
    ):
        image.save(tmp_path / name)
        assert imaging.read(tmp_path / name).tolist() == [[expected]]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_exif_orientation_is_applied(orientation, tmp_path):
    pixels, exif = np.uint8([[0, 40, 80], [120, 160, 200]]), Image.Exif()
    exif[274] = orientation
    for name in ("a.png", "a.tif"):
        Image.fromarray(pixels).save(tmp_path / name, exif=exif)
    tifffile.imwrite(
        tmp_path / "b.tif", pixels * np.uint16(257), extratags=[(274, 3, 1, orientation)]
    )
    with Image.open(tmp_path / "a.png") as image:
        expected = np.asarray(ImageOps.exif_transpose(image)).tolist()
    assert orientation != 6 or expected == [[120, 0], [160, 40], [200, 80]]
    assert (
        imaging.read(tmp_path / "a.png").tolist()
        == imaging.read(tmp_path / "a.tif").tolist()
        == expected
    )
    assert (imaging.read(tmp_path / "b.tif") // 257).tolist() == expected


def test_deep_tiff_layouts(tmp_path):
    colour = np.uint16([[[1, 300, 60000], [2, 400, 50000]]])
    for pixels, options, expected in (
        (colour.transpose(2, 0, 1), {"photometric": "rgb", "planarconfig": "separate"}, colour),
        (colour, {"photometric": "rgb", "compression": "lzw", "byteorder": ">"}, colour),
        (
            np.dstack([colour, 0 * colour[..., 0]]),
            {"photometric": "rgb", "extrasamples": [0]},
            colour,
        ),
        (np.uint8([[1, 2]]), {"bigtiff": True, "byteorder": ">"}, np.uint8([[1, 2]])),
        (colour[..., 1], {"photometric": "miniswhite"}, ~colour[..., 1]),
    ):
        tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
        np.testing.assert_array_equal(imaging.read(tmp_path / "a.tif"), expected, strict=True)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"P5 2 1 15\n\x05\x0f", np.uint8([[85, 255]])),
        (b"P2\r\n# typed\r\n2 1\r\n15\r\n5 # note\r\n15", np.uint8([[85, 255]])),
        (b"P1 2 1 10", np.uint8([[0, 255]])),
        (b"P5 2 1 1000\n\x00\xc8\x03\xe8", np.uint16([[13107, 65535]])),
        (b"P3 1 1 1000\n0 200 1000\n", np.uint16([[[0, 13107, 65535]]])),
    ],
)
def test_the_maximum_of_a_pnm_file_is_white(content, expected, tmp_path):
    (tmp_path / "a.pnm").write_bytes(content)
    np.testing.assert_array_equal(imaging.read(tmp_path / "a.pnm"), expected, strict=True)


@pytest.mark.parametrize("name", ["a.gif", "a.tif", "a.png"])
def test_no_frame_is_dropped_silently(name, tmp_path):
    first, *rest = (Image.new("L", (3, 2), level) for level in (10, 20, 30))
    first.save(path := tmp_path / name, save_all=True, append_images=rest)
    with pytest.raises(ValueError, match="3 frames"):
        imaging.read(path)
    assert imaging.read(path, frame=2).max() == 30
    assert [image.max() for image in imaging.read_all(path).values()] == [10, 20, 30]


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".pgm", ".npy", ".bmp"])
def test_a_truncated_or_foreign_file_is_named(suffix, tmp_path, rng):
    imaging.write(path := tmp_path / f"a{suffix}", random_values(rng, (64, 64), np.uint8))
    whole = path.read_bytes()
    for content in (whole[: len(whole) // 2], whole[:9], b"", b"MMM, some text"):
        path.write_bytes(content)
        with pytest.raises(la.FormatError, match=path.name):
            imaging.read(path)


def test_images_that_follow_one_another_in_a_pnm_file_are_frames(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 2 1 255\nP5P2 1 1 255\n7\nP5 1 1 65535\n\1\0")
    assert [f.tolist() for f in imaging.read_frames(tmp_path / "a.pgm")] == [
        [[80, 53]],
        [[7]],
        [[256]],
    ]


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_a_pnm_file_that_is_cut_in_a_later_header_is_refused(end, tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 2 1 255" + end + b"\1\2P5 2")
    with pytest.raises(la.FormatError, match="header"):
        imaging.read_frames(tmp_path / "a.pgm")


def test_what_would_lose_depth_or_frames_is_refused(tmp_path):
    deep = np.full((2, 8, 8, 3), 1000, np.uint16)
    (tmp_path / "a.png").write_bytes(imagecodecs.apng_encode(deep))
    (tmp_path / "a.jp2").write_bytes(imagecodecs.jpeg2k_encode(deep[0]))
    tifffile.imwrite(tmp_path / "a.tif", deep[..., 0], imagej=True, truncate=True)
    for path in tmp_path.iterdir():
        with pytest.raises(la.FormatError, match=r"16 bits|known kind|ImageJ"):
            imaging.read_frames(path)


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 100000 100000 255\n\0")
    Image.new("1", (12000, 12000)).save(tmp_path / "a.png")
    for name in ("a.pgm", "a.png"):
        with pytest.raises(la.TooLargeError, match="pixels"):
            imaging.read(tmp_path / name)


def test_a_folder_as_people_have_it(tmp_path):
    imaging.write(tmp_path / "img 10.PNG", np.full((2, 3), 51, np.uint8))
    imaging.write(tmp_path / "Img 2 é.tif", np.full((2, 3, 3), [1, 2, 3], np.uint16))
    np.save(tmp_path / "img 3.npy", np.ones((2, 2, 3, 3), bool))
    for clutter in (".DS_Store", "._img 10.PNG", "Thumbs.db", "README", "notes.txt"):
        (tmp_path / clutter).write_text("no image")
    (tmp_path / "old.png").mkdir()
    images = imaging.read_all(tmp_path)
    names = [name.removeprefix(str(tmp_path))[1:] for name in images]
    assert names == ["Img 2 é.tif", "img 3.npy[0]", "img 3.npy[1]", "img 10.PNG"]
    corners = np.array([image[0, 0] for image in images.values()])
    np.testing.assert_array_equal(
        corners, np.uint16([[1, 2, 3], *[[65535] * 3] * 2, [13107] * 3]), strict=True
    )

    imaging.write(tmp_path / "wide.png", np.zeros((2, 9), np.uint8))
    with pytest.raises(ValueError, match=r"é.tif is 3x2, .*wide.png is 9x2.*--size 3x2"):
        imaging.read_all(tmp_path)
    assert {image.shape for image in imaging.read_all(tmp_path, (4, 5), colour=False).values()} == {
        (4, 5)
    }


def test_every_public_format_file_shows_what_pillow_shows(shared):
    files = [
        f for f in sorted((shared / "data/formats").glob("*/*")) if f.suffix not in ("", ".md")
    ]
    files = [f for f in files if "LICENSE" not in f.name and "README" not in f.name]
    assert len(files) > 180
    for file in files:
        pixels = imaging.read_frames(file)[0]
        with Image.open(file) as image:
            is_deep = pixels.dtype == np.uint16
            if image.mode.startswith("I"):
                expected = np.asarray(image) / 257
                if "transparency" in image.info:
                    expected[np.asarray(image) == image.info["transparency"]] = 255
            else:
                shown = ImageOps.exif_transpose(image).convert("RGBA")
                expected = np.asarray(
                    Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown)
                )[..., :3]
        assert is_deep == ("16" in file.stem[-3:]), file
        difference = np.atleast_3d(pixels / (257 if is_deep else 1)) - np.atleast_3d(expected)
        assert np.abs(difference).max() <= 2 * is_deep + 1, file


@pytest.mark.parametrize("end", [b"\n", b"\r", b"\r\n"])
@pytest.mark.parametrize("comment", [b"", b" # P2 7 7"])
@pytest.mark.parametrize(
    ("lines", "pixels", "expected"),
    [
        ([b"P2", b"3 2", b"1000", b"0 200 1000"], b"0 0 0", [[0, 13107, 65535], [0, 0, 0]]),
        ([b"\xef\xbb\xbfP2", b"2 1", b"15"], b"5\t15", [[85, 255]]),
        ([b"P3", b"1", b"1", b"1000", b"0", b"200"], b"1000", [[[0, 13107, 65535]]]),
        ([b"P1", b"2 2", b"10"], b"0 1", [[0, 255], [255, 0]]),
        ([b"P4", b"2 1"], b"\x80", [[0, 255]]),
        ([b"P5", b"2 1", b"255"], b"\n\r", [[10, 13]]),
        ([b"P6", b"1 1", b"1000"], b"\0\0\0\xc8\3\xe8", [[[0, 13107, 65535]]]),
    ],
)
def test_a_pnm_file_may_have_any_line_ends(lines, pixels, expected, comment, end, tmp_path):
    (path := tmp_path / "a").write_bytes(b"".join(x + comment + end for x in lines) + pixels)
    assert imaging.read(path).tolist() == expected


@pytest.mark.parametrize("rest", [b"9 1", b"9 1 2 3", b"9 1 10", b"9 1 2.5", b"9 1 -2", b"0 0 0"])
def test_a_pnm_file_whose_values_do_not_fit_its_header_is_refused(rest, tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P2 2 1 " + rest)
    with pytest.raises(la.FormatError, match=r"a\.pgm"):
        imaging.read(tmp_path / "a.pgm")


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u4", "u8", "f4", "f8"])
def test_a_tiff_of_any_numbers_gives_them(dtype, tmp_path):
    lowest = 0 if dtype[0] == "u" else -7
    for numbers in (np.array([[lowest, 3, 127]], dtype), np.full((2, 2, 3), 100, dtype)):
        kind = "rgb" if numbers.ndim == 3 else "minisblack"
        tifffile.imwrite(path := tmp_path / "a.tif", numbers, byteorder=">", photometric=kind)
        np.testing.assert_array_equal(imaging.read(path), numbers, strict=True)
        imaging.write(path, numbers)
        np.testing.assert_array_equal(imaging.read(path), numbers)


def test_plain_integers_in_several_files_get_one_scale(tmp_path):
    for name, number in (("a.tif", 200), ("b.tif", 4000)):
        tifffile.imwrite(tmp_path / name, np.int16([[number, 0]]))
    images = np.array(list(imaging.read_all(tmp_path).values()))
    np.testing.assert_array_equal(images, np.uint16([[[200, 0]], [[4000, 0]]]), strict=True)
    tifffile.imwrite(path := tmp_path / "c.tif", np.uint32([[0, 2**32 - 1]]))
    assert imaging.read_all(path)[str(path)].tolist() == [[0, 1]]


def test_gray_webp_is_gray(tmp_path, rng):
    imaging.write(path := tmp_path / "a.webp", gray := random_values(rng, (16, 16), np.uint8))
    np.testing.assert_array_equal(imaging.read(path), gray, strict=True)
    Image.fromarray(gray).save(path, quality=80)
    with Image.open(path) as lossy:
        np.testing.assert_array_equal(imaging.read(path), np.asarray(lossy)[..., 1], strict=True)


def test_an_orientation_behind_the_pixels_of_a_png_is_found(tmp_path):
    (exif := Image.Exif())[274] = 2
    Image.fromarray(np.uint8([[10, 20]])).save(path := tmp_path / "a.png", exif=exif)
    whole = path.read_bytes()
    tag, pixels, end = (whole.index(name) - 4 for name in (b"eXIf", b"IDAT", b"IEND"))
    path.write_bytes(whole[:tag] + whole[pixels:end] + whole[tag:pixels] + whole[end:])
    assert imaging.read(path).tolist() == [[20, 10]]


@pytest.mark.parametrize("pixels", [np.uint8([[[1, 2, 3]], [[4, 5, 6]]]), np.uint16([[1, 300]])])
def test_pillow_reads_our_pnm_files(pixels, tmp_path):
    imaging.write(path := tmp_path / "a.pnm", pixels)
    with Image.open(path) as image:
        np.testing.assert_array_equal(image, pixels)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_morphological_result_is_written_as_the_levels_it_counts(dtype, tmp_path, rng):
    X = random_values(rng, (3, 4, 5), dtype)
    result = la.MorphologicalMemory().fit(X).recall(X[0])
    imaging.write(tmp_path / "a.png", result)
    np.testing.assert_array_equal(imaging.read(tmp_path / "a.png"), X[0], strict=True)
    for beyond in (result + np.iinfo(dtype).max, -result):
        with pytest.raises(ValueError, match=r"np\.clip"):
            imaging.write(tmp_path / "a.png", beyond)
        imaging.write(tmp_path / "a.tif", beyond)
        np.testing.assert_array_equal(imaging.read(tmp_path / "a.tif"), beyond, strict=True)


@pytest.mark.parametrize("pattern", [[[-1, 1]], [-1.0, 1.0], pd.DataFrame([[False, True]])])
def test_two_values_are_written_as_black_and_white(pattern, tmp_path):
    imaging.write(tmp_path / "a.png", pattern)
    assert imaging.read(tmp_path / "a.png").tolist() == [[0, 255]]


def test_a_file_that_is_an_image_counts_whatever_its_suffix(tmp_path):
    kinds = ("GIF", "PNG", "BMP", "TIFF", "PPM", "WEBP", "TGA", "PCX")
    for number, kind in enumerate(kinds):
        Image.new("L", (4, 4), number).save(tmp_path / f"face{number}.smile", kind)
    for name, text in (("cars", "BMW and others"), ("plan", "P1 is first"), ("a.csv", "1,2\n")):
        (tmp_path / name).write_text(text * 30)
    assert [image.max() for image in imaging.read_all(tmp_path).values()] == list(range(len(kinds)))

    cut = (tmp_path / "face1.smile").read_bytes()[:20]
    for content in (cut, imagecodecs.jpeg2k_encode(np.zeros((8, 8), np.uint8))):
        (tmp_path / "face9").write_bytes(content)
        with pytest.raises(la.FormatError, match="face9"):
            imaging.read_all(tmp_path)
