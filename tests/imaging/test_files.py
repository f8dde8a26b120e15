import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from support import photo

import deap_cgp_npr as cgp
from deap_cgp_npr.imaging.files import open_image


def difference(a, b):
    return np.abs(np.asarray(a, float) - b).mean()


def test_rotation_sixteen_bits_and_transparency(tmp_path):
    pixels, exif = photo(), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(pixels)).save(tmp_path / "turned.png", exif=exif)
    assert (cgp.read_image(tmp_path / "turned.png") == pixels).all()
    Image.fromarray(pixels[:, :, 0].astype(np.uint16) * 257).save(tmp_path / "deep.png")
    assert (cgp.read_image(tmp_path / "deep.png") == pixels[:, :, :1]).all()
    Image.new("RGBA", (2, 2), (0, 0, 255, 51)).save(tmp_path / "clear.png")
    assert cgp.read_image(tmp_path / "clear.png")[0, 0].tolist() == [204, 204, 255]


def test_arrays_and_images_read_like_files():
    pixels = photo()
    for form in (
        pixels,
        pixels / 255,
        pixels.astype(int),
        pixels.astype(np.uint16) * 257,
        Image.fromarray(pixels),
    ):
        assert (cgp.read_image(form) == pixels).all()
    with pytest.raises(cgp.InputError, match="from 0 to 1"):
        cgp.read_image(pixels.astype(float))


@pytest.mark.parametrize(
    ("name", "twin", "tolerance"),
    [
        ("Landscape_6.jpg", "Landscape_1.jpg", 4),
        ("coffee_p3.jpg", "coffee_srgb.png", 3),
        ("coffee_progressive.jpg", "coffee_srgb.png", 3),
        ("basi2c08.png", "basn2c08.png", 0),
    ],
)
def test_pictures_as_cameras_and_editors_save_them(shared, name, twin, tolerance):
    assert (
        difference(*(cgp.read_image(shared / "image-formats" / each) for each in (name, twin))) <= tolerance
    )


def test_cmyk_goes_through_its_profile(shared):
    path = shared / "image-formats/coffee_cmyk_tagged.jpg"
    with Image.open(path) as image:
        profiles = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        assert (cgp.read_image(path) == ImageCms.profileToProfile(image, *profiles, outputMode="RGB")).all()


def test_every_sample_format_gives_a_picture_with_contrast(shared):
    paths = [path for path in (shared / "image-formats").glob("*.*") if path.suffix != ".txt"]
    assert len(paths) > 15
    for path in paths:
        pixels = cgp.read_image(path)
        assert (pixels.dtype, pixels.shape[2]) == (np.uint8, 3)
        assert pixels.std() > 20, path


def test_unreadable_files_name_the_cause(tmp_path):
    (tmp_path / "text.png").write_text("hello")
    (tmp_path / "cut.png").write_bytes(cgp.sample_photo().read_bytes()[:5000])
    for name, message in [
        ("text.png", "not a picture"),
        ("cut.png", "truncated"),
        ("none.png", "No such file"),
    ]:
        with pytest.raises(cgp.InputError, match=f"{name}.*{message}"):
            cgp.read_image(tmp_path / name)


def grey_tiff(path, values, bits, photometric=1):
    """Write the plainest TIFF, since Pillow writes few of these."""
    data = values.tobytes()
    if bits == 12:
        data = np.packbits(
            np.unpackbits(values.astype(">u2").view(np.uint8)).reshape(-1, 16)[:, 4:]
        ).tobytes()
    tags = {256: values.shape[1], 257: len(values), 258: bits, 259: 1, 262: photometric, 273: 8, 277: 1}
    tags |= {278: len(values), 279: len(data), 339: {"u": 1, "i": 2, "f": 3}[values.dtype.kind]}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    path.write_bytes(
        b"II*\0" + struct.pack("<I", 8 + len(data)) + data + struct.pack("<H", len(tags)) + entries + bytes(4)
    )
    return path


@pytest.mark.parametrize(
    ("dtype", "bits", "white", "photometric"),
    [
        ("<u2", 16, 65535, 0),
        ("<u2", 12, 4095, 1),
        ("<i2", 16, 32767, 1),
        ("<u4", 32, 2**32 - 1, 1),
        ("<i4", 32, 2**31 - 1, 1),
        ("<i4", 32, 65535, 1),
        ("<i4", 32, 255, 1),
        ("<f4", 32, 255, 1),
        ("<f4", 32, 1, 1),
        ("<f4", 32, 1, 0),
    ],
)
def test_grey_tiffs_of_every_depth(tmp_path, dtype, bits, white, photometric):
    grey = photo()[:, :, 1]
    values = ((grey if photometric else 255 - grey) * (white / 255)).astype(dtype)
    assert (
        difference(cgp.read_image(grey_tiff(tmp_path / "a.tif", values, bits, photometric))[:, :, 0], grey)
        < 0.5
    )


@pytest.mark.parametrize(
    ("dtype", "low", "high"), [("<f4", 0, 8), ("<f4", -1, 1), ("<i2", -900, 900), ("<u4", 0, 10**6)]
)
def test_a_grey_tiff_with_no_clear_white_is_refused(tmp_path, dtype, low, high):
    values = np.linspace(low, high, 64).reshape(8, 8).astype(dtype)
    with pytest.raises(cgp.InputError, match=r"a\.tif holds values from.*which is white"):
        cgp.read_image(grey_tiff(tmp_path / "a.tif", values, 8 * values.itemsize))


def test_a_wrong_exif_tag_does_not_hide_the_orientation(tmp_path):
    # The resolution, which must be a fraction, is given as text.
    entries = struct.pack("<HHII", 0x0112, 3, 1, 6) + struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + entries + bytes(4)
    Image.fromarray(np.rot90(photo())).save(tmp_path / "a.jpg", exif=exif, quality=98)
    assert difference(cgp.read_image(tmp_path / "a.jpg"), photo()) < 5


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_every_orientation_is_applied_once(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(photo()).save(tmp_path / f"a.{suffix}", exif=exif)
    with Image.open(tmp_path / f"a.{suffix}") as image:
        expected = np.asarray(ImageOps.exif_transpose(image))
    for form in (tmp_path / f"a.{suffix}", open_image(tmp_path / f"a.{suffix}", "a")):
        np.testing.assert_array_equal(cgp.read_image(form), expected)


def test_lab_and_a_palette_with_partial_alpha_are_read_silently(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()
    Image.fromarray(photo()).convert("LAB").save(tmp_path / "lab.tif", icc_profile=profile)
    assert difference(cgp.read_image(tmp_path / "lab.tif"), photo()) < 2
    image = Image.new("P", (2, 2))
    image.putpalette([0, 0, 255, 9, 9, 9])
    image.save(tmp_path / "palette.png", transparency=bytes([51, 128]))
    assert cgp.read_image(tmp_path / "palette.png")[0, 0].tolist() == [204, 204, 255]


@pytest.mark.parametrize("name", ["arrow.heic", "paris_icc_exif_xmp.avif"])
def test_a_truncated_heic_or_avif_is_refused(shared, tmp_path, name):
    content = (shared / "image-formats" / name).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) * 3 // 4])
    with pytest.raises(cgp.InputError, match="truncated"):
        cgp.read_image(tmp_path / name)


@pytest.mark.parametrize(
    ("high", "white"), [(1.5, 1), (1.51, None), (32, None), (32.1, 255), (280, 255), (281, None)]
)
def test_floats_are_shares_or_levels_by_their_range(tmp_path, high, white):
    path = grey_tiff(tmp_path / "a.tif", np.array([[0, 0.4 * high, high]], "<f4"), 32, 1)
    if white:
        assert cgp.read_image(path)[0, 1, 0] == round(0.4 * high / white * 255)
    else:
        with pytest.raises(cgp.InputError, match="which is white"):
            cgp.read_image(path)
