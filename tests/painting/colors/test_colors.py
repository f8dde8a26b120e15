import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw
from skimage import color, data
from support import genomes, photo

import deap_cgp_npr as cgp
from deap_cgp_npr.imaging.oklab import from_oklab, to_oklab
from deap_cgp_npr.painting.colors.palettes import read_palette

MUTED = ("#2f3a45", "#6b7f8c", "#a89f8c", "#8a5a44", "#e6dfcf")


def share_near_a_paint(picture):
    paints = color.rgb2lab(np.uint8([list(map(ImageColor.getrgb, MUTED))]))[0]
    return (
        np.linalg.norm(color.rgb2lab(np.asarray(picture))[:, :, None] - paints, axis=3).min(axis=2) < 10
    ).mean()


def likeness(picture, pixels):
    greys = [
        np.asarray(each.convert("L").resize((48, 48))).ravel() for each in (picture, Image.fromarray(pixels))
    ]
    return np.corrcoef(greys)[0, 1]


def test_oklab_has_its_published_values_and_goes_back():
    np.testing.assert_allclose(
        to_oklab(np.array([1.0, 0, 0])[:, None])[:, 0], [0.628, 0.225, 0.126], atol=1e-3
    )
    colors = np.random.default_rng(0).uniform(size=(3, 500))
    np.testing.assert_allclose(from_oklab(to_oklab(colors)), colors, atol=1e-4)


@pytest.mark.parametrize("pixels", [data.astronaut(), data.coffee()])
def test_a_palette_is_kept_to_and_the_subject_too(pixels):
    painter = cgp.Painter(pixels, palette=MUTED)
    picture = painter.render(painter.initGenome(cgp.Genome), 900)
    assert share_near_a_paint(picture) > 0.85
    assert likeness(picture, pixels) > 0.9
    assert share_near_a_paint(cgp.Style.load("oil").changed(palette=MUTED).paint(pixels, 900)) > 0.85


def test_no_manner_finds_a_colour_outside_the_palette():
    painter = cgp.Painter(photo(), size=100, palette="navy,blue,white", relief=0)
    for genome in genomes(painter.grid, 5):
        red, green, blue = np.moveaxis(np.asarray(painter.render(genome), int), 2, 0)
        assert (red == green).all()
        assert (blue >= np.maximum(red, 127)).all()


def test_a_palette_reads_the_same_in_every_form(tmp_path):
    swatches = Image.new("RGB", (540, 140), "white")
    for number, paint in enumerate(MUTED):
        ImageDraw.Draw(swatches).rectangle([20 + 102 * number, 20, 110 + 102 * number, 110], paint)
        ImageDraw.Draw(swatches).text((30 + 102 * number, 115), paint, "black")
    swatches.save(tmp_path / "swatches.png")
    swatches.save(tmp_path / "swatches.jpg", quality=90)
    levels = list(map(ImageColor.getrgb, MUTED))
    for form in (
        ", ".join(MUTED),
        " ".join(each[1:].upper() for each in MUTED),
        ";".join(f"rgb{each}" for each in levels),
        levels,
        np.uint8(levels),
        str(tmp_path / "swatches.png"),
    ):
        assert sorted(read_palette(form)) == sorted(MUTED)
    found = sorted(map(ImageColor.getrgb, read_palette(tmp_path / "swatches.jpg")))
    np.testing.assert_allclose(found, sorted(levels), atol=3)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("target", [data.rocket(), data.astronaut()[::-1, :, ::-1]])
def test_a_colour_target_is_met_at_once_and_keeps_the_subject(target, seed):
    painter = cgp.Painter(data.coffee(), size=160, color_target=target, seed=seed)
    picture = painter.render(painter.initGenome(cgp.Genome, 0.3))
    means = [color.rgb2lab(np.asarray(each)).mean(axis=(0, 1)) for each in (picture, target, data.coffee())]
    assert np.linalg.norm(means[0] - means[1]) < 0.3 * np.linalg.norm(means[2] - means[1])
    assert likeness(picture, data.coffee()) > 0.75


def test_skin_stays_warm_under_a_green_target():
    target = np.asarray(
        Image.merge("RGB", [Image.fromarray(data.coffee()[:, :, each]) for each in (1, 0, 2)])
    )
    painter = cgp.Painter(data.astronaut(), color_target=target)
    lab = color.rgb2lab(np.asarray(painter.render(painter.initGenome(cgp.Genome), 512)))
    assert lab[115:150, 195:255, 1].mean() > -5
    assert lab[:, :, 1].mean() < -15


@pytest.mark.parametrize(
    "options", [{"palette": MUTED}, {"color_target": data.rocket()}, {"like": data.rocket()}]
)
def test_a_style_file_carries_its_colours(options, tmp_path):
    painter = cgp.Painter(photo(), size=60, strokes=100, **options)
    (genome,) = genomes(painter.grid, 1)
    painter.style(genome).save(tmp_path / "style.json")
    assert cgp.Style.load(tmp_path / "style.json").paint(photo(), 150) == painter.render(genome, 150)


@pytest.mark.parametrize("size", [(1, 1), (900, 3), (40, 40)])
@pytest.mark.parametrize("shade", ["black", "white", "teal"])
def test_a_blank_picture_can_be_the_photo_or_the_painting(size, shade):
    blank = Image.new("RGB", size, shade)
    for pixels, options in (
        (blank, {"like": photo()}),
        (blank, {"palette": MUTED}),
        (photo(), {"like": blank}),
    ):
        painter = cgp.Painter(pixels, size=48, strokes=30, **options)
        assert np.isfinite(painter(genomes(painter.grid, 1)[0])).all()


@pytest.mark.parametrize(
    ("text", "paints"),
    [
        ("Light Blue, dark slate gray", "#add8e6 #2f4f4f"),
        ("orange red;ivory,", "#ff4500 #fffff0"),
        ("orange red\r\nivory\r\n", "#ff4500 #fffff0"),
        ("orange red rgb(0, 0, 9)", "#ffa500 #ff0000 #000009"),
        ("FFEEDD aabbcc red #123, rgba(0, 0, 9, 255)", "#ffeedd #aabbcc #ff0000 #112233 #000009"),
    ],
)
def test_words_between_commas_are_one_name(text, paints):
    assert read_palette(text) == tuple(paints.split())


@pytest.mark.parametrize("palette", ["navy blue,ivory", ["navy blue", "ivory"]])
def test_two_names_with_no_comma_get_a_question(palette):
    with pytest.raises(cgp.InputError, match=r"do you mean navy or blue\?"):
        read_palette(palette)


@pytest.mark.parametrize("clear", ["#00000000", "#f008", "rgba(9, 9, 9, 128)", (9, 9, 9, 0)])
@pytest.mark.parametrize("use", [lambda each: {"canvas": each}, lambda each: {"palette": [each, "red"]}])
def test_a_colour_with_transparency_is_refused(clear, use):
    with pytest.raises(cgp.InputError, match="opaque"):
        cgp.Style.load("oil").changed(**use(clear))


@pytest.mark.parametrize("text", ["Light blue", "ADD8E6", "#add8e6ff"])
def test_a_canvas_reads_as_a_paint_does(text):
    assert cgp.Style.load("oil").changed(canvas=text).settings.canvas == "#add8e6"
