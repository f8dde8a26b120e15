"""The sites of a watercolour: washes shaped by the picture's regions, from the lightest to the darkest.

A wash divides the light by 1 + its **density**. Its **tone** is the logarithm of that.

    lack = the tones that the paper should get
    for each round, from broad and pale to fine and dark:
        wet where enough tone lacks, and sort those pixels by hue
        make each connected patch of one hue a mark with a shape of its own, and take it from the lack
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ....errors import InputError
from ...colors.clusters import group_sums, outlier
from ...colors.grading import graded, planned_grading
from ...colors.wash_tones import wash_tones
from ...marks.brushes import Brush
from ...marks.textures import PER_STEP, SHORE
from ...photo.analysis import FINE_SIZE
from ...photo.fields import Field, blur, edge_tensor, noise, smooth_within_edges, spread_over
from ...photo.scale import View
from ...settings.declarations import MAX_STROKES, Settings
from .. import sites as site
from ..placement import Arrangement, Offsets, Placement, in_each_view
from ..sites import BODY, DETAIL, Group, Sites, ranks, sites_at
from ..traced import with_touches_and_lines

_MARGIN = 5
# Its shapes' texels are densities, which only this paint reads.
_PAINT = "wash"
# How far a wash on skin fades toward its shore.
_SOFT_SKIN = 0.55
# Hues this far apart get washes of their own. Drying water makes a bloom where a noise passes this level.
_OTHER_HUE, _BLOOM = 0.4, 1.15
# The share of its looseness that a wash loses on the subject, and the strokes for which the rounds are made.
_HELD_BY_CARE, _USUAL_STROKES = 0.8, 2000


class _Round(NamedTuple):
    """Lengths are in pixels of the fine picture, and tones are logarithms of the light."""

    detail: float  # the smallest shapes that it follows
    least: float  # it wets only what lacks this much tone
    most: float  # and adds at most this much
    flow: float  # how far colours run into each other within a wash
    hues: int
    on_skin: float  # the share of `least` that skin need not lack


_ROUNDS = (
    _Round(2.6, 0.09, 0.3, 16, 3, 0.9),
    _Round(2.2, 0.17, 0.42, 11, 4, 0.55),
    _Round(1.7, 0.21, 0.6, 7, 3, 0.55),
    _Round(1.1, 0.22, 0.8, 4, 2, 0.45),
    _Round(0.6, 0.2, 1.3, 1.2, 1, 0.35),
)


def _hue_groups(lack: Field, is_wet: NDArray[np.bool_], count: int) -> NDArray[np.integer]:
    """Number the wet pixels from 1 by their hue, in groups that are clearly apart."""
    hues = np.array([lack[0] - lack[1], 0.5 * (lack[0] + lack[1]) - lack[2]]) / (lack.mean(axis=0) + 0.25)
    some = hues[:, ::5, ::5][:, is_wet[::5, ::5]]
    if count < 2 or not some.size:
        return is_wet.astype(np.int8)
    centers = some.mean(axis=1, keepdims=True)
    for _ in range(count - 1):
        far, gap = outlier(some, centers, 0.97)
        if gap > _OTHER_HUE:
            centers = np.column_stack([centers, far])
        for _ in range(4):
            sums, total = group_sums(some, centers, np.ones(some.shape[1]))
            centers = sums / np.maximum(total, 1)
    distances = [np.square(hues - each[:, None, None].astype(np.float32)).sum(axis=0) for each in centers.T]
    return (1 + np.argmin(distances, axis=0)) * is_wet


def _inland(is_wet: NDArray[np.bool_], wobble: Field) -> Field:
    """Return about how many pixels each lies from the shore, for those near it."""
    wet = is_wet.astype(np.float32)
    near, far = blur(wet, 1.0), blur(wet, 2.4)
    inside, outside = np.maximum(far - 0.62, 0), np.maximum(0.3 - far, 0)
    return 2.6 * (near - 0.5) + 9 * inside - 7 * outside * (near < 0.3) + wobble


class _Sheet:
    """The paper, with what its washes still lack."""

    def __init__(self, view: View, settings: Settings, random: np.random.RandomState) -> None:
        self.analysis = analysis = view.analysis
        self.view, self.settings, self.random = view, settings, random
        self.shapes: list[Brush] = []
        self.lack, self.side = wash_tones(analysis, settings, view.colors), analysis.fine_size
        self.shape, self.unit = self.lack.shape[1:], self.side / FINE_SIZE
        subject = settings.focus * np.array(
            [analysis.features * bool(analysis.faces), analysis.skin, analysis.care]
        )
        self.features, self.skin, self.care = analysis.finely(subject)
        # Each view paints all that it sees and then fades into the next, so that they meet with no shore.
        self.share, self.spacing = analysis.finely(np.array([view.share, view.spacing]))
        self.is_seen = blur(self.share, 1.2) > 0
        self.reserved = blur(self.features, 3 * self.unit).clip(0, 0.5) * 2
        # Where the picture has no edge, a wash may fade away.
        slope = np.sqrt(np.abs(edge_tensor(blur(self.lack.mean(axis=0, keepdims=True), 1.5 * self.unit)))) / 8
        self.edges = blur((slope * self.unit / 0.022).astype(np.float32), self.unit).clip(0, 1)
        # The brush stops short of the paper's edge.
        y, x = (np.minimum(each, each[::-1]) for each in map(np.arange, analysis.whole.fine.shape[1:]))
        inside = (np.minimum.outer(y, x) / analysis.whole.fine_size - settings.margin) * FINE_SIZE / 1.5
        self.inside = (
            analysis.cropped(inside, self.shape) + 1.3 * self.noise(90) + (0 if settings.margin else np.inf)
        )

    def noise(self, cell: float) -> Field:
        return noise(self.shape, max(1, cell * self.unit), self.random)

    def painted(self) -> tuple[list[Group], list[Brush]]:
        """Paint every round; return their washes with the touches and lines, and the washes' shapes."""
        groups, broader = [], self.view.broader**self.settings.focus
        for number, each in enumerate(_ROUNDS, 1):
            detail, flow = max(each.detail, _ROUNDS[-1].detail * broader), max(each.flow, broader**2)
            sites = self.paint(each._replace(detail=detail, flow=flow), number == len(_ROUNDS))
            sites[site.RANK] = ranks(-sites[site.RANK]) * (number > 1)
            groups.append(Group(BODY if number < 3 else DETAIL, sites, self.view))
        return with_touches_and_lines(groups, [], self.view, self.settings, self.random), self.shapes

    def paint(self, this: _Round, is_last: bool) -> Sites:
        """Return the sites of one round's washes, and add their shapes to `shapes`."""
        unit, loose = self.unit, 1 - _HELD_BY_CARE * self.care
        fineness = (_USUAL_STROKES / self.settings.strokes) ** 0.3
        tone = self.lack.mean(axis=0)
        lack = smooth_within_edges(self.lack, tone, 2 * this.detail * unit * fineness, 0.1)
        lack = blur(lack, this.detail * unit * fineness * 0.6).clip(0)
        tone = 0.6 * lack.mean(axis=0) + 0.4 * lack.max(axis=0)
        least = this.least * (1 + 0.16 * loose * (self.noise(45) + 0.6 * self.noise(9)))
        least *= 1 - this.on_skin * self.skin
        if is_last:
            least = least * (2 - 1.45 * self.features - 0.4 * self.care)
        is_inside = self.inside > 1.5 * self.noise(60) + 0.5 * self.noise(7)
        groups = _hue_groups(lack, (tone > least) & is_inside & self.is_seen, this.hues)
        # A face is one wash in each round, or paper would show between its hues.
        if (on_face := (self.skin > 0.3) & (groups > 0)).any():
            groups[on_face] = np.bincount(groups[on_face]).argmax()
        added = lack * np.minimum(1, this.most / (tone + 1e-6))
        uneven = self._unevenness(loose)
        softness = (1 - self.edges) * (0.55 + 0.9 * self.noise(60) + 1.2 * self.care).clip(0, 1)
        # Skin is painted wet in wet, since a hard edge there is a wrinkle.
        softness = np.maximum(softness, _SOFT_SKIN * self.skin)
        wobble = loose * 0.3 * (self.noise(3.5) + self.noise(11)) * min(1, this.detail / 2)
        # Neighbours overlap here, and leave a sliver of paper there.
        wobble += loose * self.edges * (0.45 * self.noise(28) - 0.35) * min(1, this.detail / 2)
        found = []
        for group in range(1, int(groups.max()) + 1):
            if not (is_wet := groups == group).any():
                continue
            # Taken from well inside the wash, since its shore has the neighbours' colours.
            weights = is_wet * (blur(is_wet.astype(np.float32), 1.5 * unit) ** 4 + 1e-3)
            tones = spread_over(added, weights, this.flow * unit)
            fade = (2 * blur((tone > least).astype(np.float32), 0.55 * this.flow * unit) - 1).clip(0, 1)
            tones *= 1 - softness * (1 - fade) * (not is_last)
            # The brush goes around teeth and the whites of eyes.
            tones -= (tones - lack).clip(0) * self.reserved
            patches = ndimage.label(is_wet)[0]
            areas = np.bincount(patches.ravel())
            for number, box in enumerate(ndimage.find_objects(patches), 1):
                care, spacing = self.features[box].max(), self.spacing[box].min()
                if areas[number] > (this.detail * unit * fineness * spacing) ** 2 * (22 - 16 * care):
                    window = tuple(slice(max(0, each.start - _MARGIN), each.stop + _MARGIN) for each in box)
                    fields = tones[:, *window], uneven[:, *window], wobble[window]
                    found.append(self._wash(window, patches[window] == number, *fields))
        return np.concatenate([sites_at(np.zeros(0, complex), 1, 1), *found], axis=1)

    def _unevenness(self, loose: Field) -> Field:
        """Return what multiplies each channel's tone in one round."""
        # Pigment gathers unevenly, and drying water pushes it into blooms.
        blooms = self.noise(70) + 0.25 * self.noise(14) + 0.1 * self.noise(4)
        uneven = 1 + loose * (0.2 * self.noise(55) + 0.09 * self.noise(16) + 0.04 * self.noise(5))
        in_bloom = -0.25 - 0.5 * (blooms - _BLOOM).clip(0, 0.5)
        uneven += loose * np.where(blooms > _BLOOM, in_bloom, 0.3 * np.exp(7 * (blooms - _BLOOM).clip(max=0)))
        # Its pigments part a little, into warmer and cooler.
        parting = loose**2 * (0.13 * self.noise(40) + 0.04 * self.noise(9))
        return uneven.clip(0.3) * (1 + np.array([-1, -0.1, 1], np.float32)[:, None, None] * parting)

    def _wash(
        self, window: tuple[slice, ...], is_wet: NDArray[np.bool_], tones: Field, uneven: Field, wobble: Field
    ) -> Sites:
        height, width = self.shape
        inland = _inland(is_wet, wobble)
        self.lack[:, *window] -= tones * (inland + 0.5).clip(0, 1)
        density = np.expm1((tones * uneven).clip(0) * self.share[window])
        (top, left), (rows, columns) = (each.start for each in window), is_wet.shape
        sites = sites_at(np.array([complex(left + columns / 2, top + rows / 2)]), width, height)
        # Its colour is that of its pigment at about full strength, and its load says how thin that is.
        mean, most = density[:, is_wet].mean(axis=1), density[:, is_wet].max(axis=1)
        usual = np.maximum(mean, most / 1.95) + 1e-4
        color = 1 - 0.75 * usual / usual.max()
        shown = np.array(graded(color, *planned_grading(self.settings))).clip(0, 0.97)
        load = (usual / (1 - shown)).max()
        shares = density / (load * (1 - shown))[:, None, None]
        texels = np.dstack([SHORE + PER_STEP * inland, *(128 * shares)])
        texels[:, :, 0] *= inland > -2.7
        image = np.rint(texels).clip(0, 255).astype(np.uint8)
        # Its border has no pigment, or a wash that reaches its view's edge would rule a line there.
        level = np.pad(image.view(np.int32)[:, :, 0], 1)
        self.shapes.append(Brush("wash", Image.fromarray(image[:, :, 0]), texels=level))
        under = self.view.colors[:, *site.site_pixels(sites, self.analysis)]
        sites[site.OWN : site.OWN + 3] = color[:, None] - under
        sites[site.LENGTH], sites[site.BREADTH] = columns / self.side, rows / self.side
        sites[site.SHAPE], sites[site.HELD], sites[site.FAINT] = len(self.shapes), 1, 1 - load
        sites[site.PLAIN] = 0.8 * self.features[window][is_wet].mean()
        sites[site.RANK] = (mean.mean() * (0.05 + self.care[window]))[is_wet].sum()
        return sites


class Washes(Placement):
    own_settings = ("margin",)
    looser = Offsets(detail_laid=-0.9, detail_width=0.7, body_width=0.9, line_laid=-0.5)
    finer = Offsets(detail_laid=0.6, body_width=-0.15, line_laid=0.7, line_width=-0.7)

    def arrange(self, views: list[View], settings: Settings, random: np.random.RandomState) -> Arrangement:
        groups, shapes = list[Group](), list[Brush]()
        for own, own_shapes in in_each_view(lambda *each: [_Sheet(*each).painted()], views, settings, random):
            for _, sites, _ in own:
                sites[site.SHAPE] += len(shapes) * sites[site.HELD]
            groups, shapes = groups + own, shapes + own_shapes
        return Arrangement(groups, shapes)

    def check(self, settings: Settings) -> None:
        super().check(settings)
        if settings.paint != _PAINT:
            raise InputError(f"the placement washes needs the paint {_PAINT}")

    def implied(self, changes: Mapping[str, object]) -> dict[str, object]:
        if "placement" in changes:
            return {"paint": _PAINT}
        needs_strokes = "passes" in changes or changes.get("paint", _PAINT) != _PAINT
        return {"placement": "passes"} if needs_strokes else {}

    def for_pen(self, settings: Settings) -> Settings:
        """A pen cannot lay washes, so it hatches. The preset watercolor's numbers become those of ink."""
        strokes = min(MAX_STROKES, round(4500 * settings.strokes / _USUAL_STROKES))
        length = max(0.001, 0.085 * (settings.stroke_length / 0.55))
        return settings.changed({"placement": "hatching", "strokes": strokes, "stroke_length": length})


PLACEMENT = Washes()
