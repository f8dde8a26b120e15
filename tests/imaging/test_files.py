import io

import numpy as np
import pytest
from PIL import Image, ImageCms
from support import photo

import deap_cgp_npr as cgp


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
