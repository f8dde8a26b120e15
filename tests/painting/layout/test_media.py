import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw
from scipy import ndimage
from skimage import color
from support import photo

import deap_cgp_npr as cgp
from deap_cgp_npr.painting.easel.rendering import render
from deap_cgp_npr.painting.marks.shape import Mark
from deap_cgp_npr.painting.marks.surface import grain
from deap_cgp_npr.painting.output.replay import stroke_list
from deap_cgp_npr.painting.settings.preset import preset_names

MEDIA = [name for name in preset_names() if name != "thesis"]
DRAWN = ["ink", "pencil", "charcoal"]
# The middles of both eyes, the nose and the mouth, and the reach of each, in the photo's pixels.
FACES = {
    "child.jpg": ([(472, 152), (626, 158), (565, 262), (555, 336)], 36),
    "red-hat.jpg": ([(210, 330), (335, 353), (275, 410), (250, 455)], 30),
}


def greys(picture):
    return np.asarray(picture.convert("L"), float)


def details(picture):
    return ndimage.gaussian_filter(greys(picture), 2) - ndimage.gaussian_filter(greys(picture), 9)


@pytest.mark.parametrize("medium", MEDIA)
@pytest.mark.parametrize(("name", "black", "gain"), [("child.jpg", 0, 0.4), ("red-hat.jpg", 127, 0.5)])
def test_a_face_keeps_its_features_in_a_poor_exposure(shared, medium, name, black, gain):
    original = Image.open(shared / "photos" / name)
    painted = cgp.Style.load(medium).paint(original.point(lambda level: black + gain * level), 756)
    wanted, found = details(original), details(painted)
    places, reach = FACES[name]
    for x, y in places:
        a, b = (each[y - reach : y + reach, x - reach : x + reach].ravel() for each in (wanted, found))
        # A drawing has a line where a photo has a highlight.
        assert np.corrcoef(a, b)[0, 1] > (0.3 if medium in DRAWN else 0.5), (x, y)
        assert b.std() > 0.5 * a.std(), (x, y)


@pytest.mark.parametrize("medium", DRAWN)
def test_a_drawing_shows_pale_windows_in_a_pale_wall(medium):
    wall = Image.new("RGB", (300, 200), "#f0ece0")
    ImageDraw.Draw(wall).rectangle((0, 150, 300, 200), "#202020")
    for left in (40, 130, 220):
        ImageDraw.Draw(wall).rectangle((left, 40, left + 40, 100), "#d0d0c8")
    drawn = greys(cgp.Style.load(medium).changed(size=128).paint(wall, 600))
    assert drawn[70:210, 250:350].mean() < drawn[70:210, 180:240].mean() - 5
    assert drawn[70:210, 250:350].min() < 140


@pytest.mark.parametrize("medium", DRAWN)
@pytest.mark.parametrize("spot", [0, 25])
def test_a_drawing_of_an_empty_area_has_an_even_tone(medium, spot):
    style, tones = cgp.Style.load(medium).changed(size=192), []
    for shade in ("black", "#404040", "#805030", "#808080"):
        picture = Image.new("RGB", (300, 200), shade)
        picture.paste("white", (0, 200 - spot, spot, 200))
        drawn = greys(style.paint(picture, 600))
        tones.append(drawn[60:220, 220:380].mean())
        assert tones[-1] == pytest.approx(drawn[20:380, 520:590].mean(), abs=6), shade
    assert spot or tones[0] < tones[1] < tones[3]


@pytest.mark.parametrize("medium", DRAWN)
def test_a_drawing_of_white_has_no_strokes(medium):
    style, white = cgp.Style.load(medium).changed(size=64, touches=0), Image.new("RGB", (90, 60), "white")
    assert stroke_list(style.easel(white), style.program) == []
    assert np.ptp(greys(style.paint(white, 90))) < 8


def test_ink_is_one_colour_in_ordered_directions():
    style = cgp.Style.load("ink")
    ramp = np.tile(np.linspace((0, 0, 40), (215, 235, 255), 300).astype(np.uint8), (200, 1, 1))
    strokes = stroke_list(style.easel(ramp), style.program)
    assert len({each["color"] for each in strokes}) == 1
    counts = np.bincount([int(each["angle"] % 180 // 10) for each in strokes])
    assert np.sort(counts)[-8:].sum() > 0.95 * len(strokes)
    tones = greys(style.paint(ramp, 900))[100:500].reshape(400, 3, -1).mean(axis=(0, 2))
    assert np.diff(tones).min() > 10


@pytest.mark.parametrize("medium", [*MEDIA, "swirls"])
def test_a_grey_photo_stays_grey(medium):
    painting = cgp.Style.load(medium).changed(size=64).paint(Image.fromarray(photo()).convert("L"), 150)
    assert not np.ptp(np.asarray(painting), axis=2).any()


@pytest.mark.parametrize("asked", [{"palette": "navy,gold"}, {"canvas": "pink"}, {"tint": 0.5}])
def test_a_grey_photo_takes_the_colours_that_are_asked_for(asked):
    style = cgp.Style.load("pastel").changed(size=64, **asked)
    assert np.ptp(np.asarray(style.paint(Image.fromarray(photo()).convert("L"), 150)), axis=2).mean() > 3


def test_a_wash_is_continuous_has_a_hard_edge_and_leaves_the_paper():
    scene = Image.new("RGB", (300, 200), "white")
    ImageDraw.Draw(scene).ellipse((70, 20, 230, 180), "#4070c0")
    style = cgp.Style.load("watercolor").changed(size=192)
    painted = style.changed(surface="none").paint(scene, 900)
    assert painted.getpixel((60, 300)) == ImageColor.getrgb(style.settings.canvas)
    assert len(stroke_list(style.easel(scene), style.program)) < 40
    steps = np.abs(np.diff(greys(painted)[300]))
    assert steps[280:620].max() < 12 < steps[190:230].max()
    # Pigment settles in the grain, and bare paper shows much less of it.
    grains = [
        ndimage.laplace(greys(style.paint(scene, 2000))[600:700, x : x + 100]).std() for x in (950, 150)
    ]
    assert grains[0] > 1.5 * grains[1] > 0


def test_washes_are_laid_as_a_plain_painter_lays_them():
    style = cgp.Style.load("watercolor").changed(size=501, tone=0, saturation=1, brightness=0)
    easel = style.easel(photo(96, 64))
    plan, canvas = easel.plan(style.program)[1], easel.terminals.values[6:9].astype(float)
    y, x = np.indices(canvas.shape[1:]) + 0.5
    for mark in plan.table.T[: plan.count].astype(float):
        texels = easel.shapes[int(mark[Mark.BRUSH])].texels[1:-1, 1:-1, None].view(np.uint8).astype(float)
        scale = texels.shape[1] / (mark[Mark.LENGTH] * 501)
        row, column = (
            (places - center) * scale + side / 2
            for places, center, side in (
                (y, mark[Mark.Y] * 334, len(texels)),
                (x, mark[Mark.X] * 501, texels.shape[1]),
            )
        )
        inside = (row > 0) & (row < len(texels)) & (column > 0) & (column < texels.shape[1])
        shore, *shares = texels[row[inside].astype(int), column[inside].astype(int)].T
        inland = (shore - 64) / 16
        rim = 1 + 1.5 * mark[Mark.RELIEF] * ((1 - 0.3 * inland).clip(0, 1) ** 4 - 0.1)
        cover = (inland / scale + 0.5).clip(0, 1) * (shore > 0) * rim * mark[Mark.LOAD]
        canvas[:, inside] /= (
            1 + (1 - mark[Mark.COLOR : Mark.COLOR + 3, None]) * np.array(shares) / 128 * cover
        )
    difference = np.abs(np.moveaxis(canvas, 0, 2) * 255 - render(easel, style.program))
    assert plan.count > 10
    assert np.median(difference) < 0.6
    assert difference.mean() < 3


def test_one_stroke_of_oil_holds_more_than_one_hue():
    flat = Image.new("RGB", (60, 40), "#6080b0")
    spreads = []
    for streaks in (1, 0):
        style = cgp.Style.load("oil").changed(
            size=64, strokes=30, tone=0, relief=0, surface="none", streaks=streaks
        )
        spreads.append(color.rgb2lab(np.asarray(style.paint(flat, 600)))[:, :, 1:].std(axis=(0, 1)).max())
    assert spreads[0] > 0.6 > 0.1 > spreads[1]


def test_a_dry_medium_catches_on_the_grain_of_the_output_size():
    style, dark = cgp.Style.load("charcoal").changed(size=64), photo(60, 40)
    for size in (1500, 2100):
        drawn, peaks = greys(style.paint(dark, size)), grain("paper", size, size * 2 // 3, 0, size * 2 // 3)
        assert drawn[peaks > 0.3].mean() < drawn[peaks < -0.3].mean() - 15


def test_dots_come_from_a_few_pigments():
    style = cgp.Style.load("pointillist").changed(size=128, pigments=4, finish=0)
    easel = style.easel(photo(128, 90))
    dots, pigments = (
        np.array([ImageColor.getrgb(each) for each in colors]) / 255 + veil
        for colors, veil in (
            ([each["color"] for each in stroke_list(easel, style.program)], 0.1),
            (easel.paints, 0),
        )
    )
    hues, pure = (each / each.sum(axis=1, keepdims=True) for each in (dots, pigments))
    assert len(pure) == 4
    assert (np.linalg.norm(hues[:, None] - pure, axis=2).min(axis=1) < 0.03).mean() > 0.8


@pytest.mark.parametrize("stored", ["../version1/pencil.json", None])
def test_the_stroke_list_has_the_colours_as_painted(stored, request):
    style = cgp.Style.load(request.path.parent / stored if stored else "pencil").changed(size=64)
    colors = np.array(
        [ImageColor.getrgb(each["color"]) for each in stroke_list(style.easel(photo()), style.program)]
    )
    assert np.ptp(colors, axis=1).max() <= 1


@pytest.mark.parametrize("medium", MEDIA)
@pytest.mark.parametrize("shape", [(1, 1), (2, 90), (40, 3)])
def test_any_shape_of_photo_paints_and_scores(medium, shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    painter = cgp.Painter(pixels, medium, size=48, strokes=200)
    genome = painter.initGenome(cgp.Genome, 0.5)
    assert np.isfinite(painter(genome)).all()
    assert max(painter.render(genome, 70).size) == 70


def test_fine_lines_give_one_tone_at_any_size():
    style = cgp.Style.load("ink").changed(size=128)
    tones = [greys(style.paint(photo(), size)).mean() for size in (300, 900, 2700)]
    assert np.ptp(tones) < 14
