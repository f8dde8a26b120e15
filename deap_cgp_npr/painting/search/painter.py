"""The painting problem."""

import dataclasses
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

from deap import gp
from PIL import Image

from ...backends.choice import on_best_backend
from ...backends.threads import spread_map
from ...cgp.genome import Genome, Individual, initGenome
from ...documents import Document
from ...errors import InputError, check_choice, check_number
from ...imaging.files import Picture, Pixels, read_image
from ...language.language import Language
from ...problems.problem import Fitness, Problem
from ...programs.program import Program
from ..colors.palettes import Colors, Palette, read_palette, sampled
from ..easel.rendering import render
from ..easel.setup import Easel, Recipe
from ..marks.brushes import Brush, load_brushes
from ..output.replay import durations, frames
from ..photo.analysis import Analysis
from ..photo.boxes import FaceOrder, Faces, read_faces
from ..planning.vocabulary import ALL_OUTPUTS, adopted, from_formulas, whole_set
from ..settings.declarations import Settings
from ..settings.keywords import SettingKeywords
from ..settings.preset import PresetSource, preset_changes, read_preset
from ..styles.style import Style
from .encoding import GENOMES, StyleGenes
from .judge import Judge
from .objectives import Objectives, PictureFunction

_CARD_BATCH_PIXELS = 2**26


class Painter(Problem):
    """Scores a genome by the painting that it makes of `photo`: a path, Pillow image or array.

    `preset` is a medium's name, a file or a mapping. `size` is the working long side in pixels, `strokes`
    their number, and `stroke_length` the longest as a share of the long side; they and the other `settings`
    default to the preset's. `brushes` is a folder, or names of bundled brushes. `mask` is a picture that is
    white on the subject. `seed` chooses the strokes' places, and `nodes` is the size of a genome's graph.
    `backend` is `"auto"`, `"cpu"` or `"cuda"`. `faces` is as for `Style.paint`.

    `like` is a painting whose brushwork to aim for, in its colours unless `keep_colors`. `color_target` is a
    picture whose colours to take. `palette` is the only paints to use: colours, text that lists them, or a
    picture of swatches.

    `start` is a style to refine. It gives the settings, brushes, colours and seed, `initGenome` paints as it
    does, and its brushwork is the aim. With `reach`, a painting further from it than that has the worst
    fitness; at 2.5 the look is clearly the same.

    `weights`, `targets` and `tolerances` go by objective; `objectives` adds named functions of the `uint8
    (height, width, 3)` picture, to be minimised. `pset` is `primitive_set("painting")` with primitives of
    your own.
    """

    __slots__ = (
        "_code",
        "_easel",
        "_judge",
        "_pictures",
        "_preset",
        "_source",
        "_start",
        "analysis",
        "grid",
        "kind",
    )

    def __init__(
        self,
        photo: Picture | Analysis,
        preset: PresetSource = "oil",
        size: int | None = None,
        strokes: int | None = None,
        stroke_length: float | None = None,
        color_target: Picture | None = None,
        backend: str = "auto",
        seed: int | None = None,
        *,
        like: Picture | None = None,
        keep_colors: bool = False,
        palette: Palette | None = None,
        brushes: str | os.PathLike[str] | Sequence[str | Brush] | None = None,
        weights: Mapping[str, float] | None = None,
        targets: Mapping[str, float] | None = None,
        tolerances: Mapping[str, float] | None = None,
        objectives: Mapping[str, PictureFunction] | None = None,
        pset: gp.PrimitiveSetTyped | None = None,
        nodes: int | None = None,
        mask: Picture | None = None,
        faces: Faces = "auto",
        start: Style | Document | None = None,
        reach: float | None = None,
        **settings: Unpack[SettingKeywords],
    ) -> None:
        self._source: Document = {"preset": preset_changes(preset), "keep_colors": bool(keep_colors)}
        self._preset = data = read_preset(self._source["preset"], like is not None)
        Problem.__init__(self, whole_set(pset), (), len(ALL_OUTPUTS))
        origin = self._origin(start, reach, pset)
        changes = dict(settings, size=size, strokes=strokes, stroke_length=stroke_length)
        chosen = origin.settings.changed(changes)
        self._choose_genome(None if start is None else origin, nodes, chosen.focus > 0, pset)
        target, painting = (None if each is None else read_image(each) for each in (color_target, like))
        own_brushes = origin.brushes if brushes is None else load_brushes(brushes)
        colors = self._colors(origin.colors, palette, target, painting)
        recipe = Recipe(self.language, chosen, own_brushes, colors, origin.seed if seed is None else seed)
        self.analysis = recipe.analysis(photo, mask, faces)
        # Copies, workers and a stored run are given the faces, so that none of them searches again.
        settled = FaceOrder(known=self.analysis.faces) if recipe.needs_faces else read_faces(faces)
        self._source["faces"] = settled.to_json()
        self._easel = easel = Easel(self.analysis, recipe, backend)
        weights = data["weights"] | dict(weights or {})
        tolerances = data["tolerances"] | dict(tolerances or {})
        judged = Objectives(weights, targets or {}, tolerances, objectives or {}, easel.terminals.aim_pixels)
        self.weights, has_manner = judged.weights, self.kind.has_manner
        first = None if start is None else origin.program
        self._judge = Judge(easel, judged, painting, None if has_manner else target, has_manner, first, reach)
        self._pictures = {"color_target": target, "mask": self.analysis.mask, "like": painting}
        self._code = {"objectives": objectives, "pset": pset and Language.of(pset).frozen_pset}

    def _choose_genome(
        self, start: Style | None, nodes: int | None, has_focus: bool, pset: gp.PrimitiveSetTyped | None
    ) -> None:
        check_choice("genome", self.search["genome"], GENOMES)
        self._start = genes = None if start is None else StyleGenes(start)
        self.kind = genes.kind if genes else GENOMES[self.search["genome"]]
        nodes = max(self.search["nodes"], genes.nodes if genes else 0) if nodes is None else nodes
        self.grid = self.kind.grid(nodes, has_focus, pset)

    def _colors(
        self, own: Colors, palette: Palette | None, target: Pixels | None, like: Pixels | None
    ) -> Colors:
        keeps = self._source["keep_colors"]
        if like is not None and not self.kind.has_manner:
            advice = "choose another preset than thesis"
            raise InputError(f"Bakurov's genome cannot take a painting's manner; {advice}")
        if keeps and (like is None or target is not None or palette is not None):
            needs = "a painting to be like, and no palette or colour target"
            raise InputError(f"keeping the photo's colours needs {needs}")
        # Bakurov's colour target is only an objective, which the program must find its way to.
        source = None if keeps or not self.kind.has_manner else like if target is None else target
        paints = own.paints if palette is None else read_palette(palette)
        return Colors(paints, own.samples if source is None else sampled(source))

    def _origin(
        self, start: Style | Document | None, reach: float | None, pset: gp.PrimitiveSetTyped | None
    ) -> Style:
        """Return the style to start from: the one given, or else the preset's plain one."""
        if start is None:
            if reach is not None:
                raise InputError("reach is measured from a style; give one as start")
            brushes = load_brushes(list(map(Brush.from_json, self._preset["brushes"])))
            plain, settings = from_formulas([], self.language), Settings.of(self._preset["settings"])
            return Style(self.language, settings, brushes, Colors(), 0, plain)
        if not isinstance(start, Style | dict):
            raise InputError(f"start is {start!r}; give a Style, as from Style.load")
        check_number("reach", 0 if reach is None else reach, 0)
        document = start.document() if isinstance(start, Style) else start
        self._source |= {"start": document, "reach": reach}
        return Style.from_document(document, "to start from", pset)

    def description(self) -> dict[str, Any]:
        """Return the arguments that JSON can hold, with no setting or weight left to the preset."""
        easel, objectives = self._easel, self._judge.objectives
        chosen = {
            "backend": easel.backend,
            "seed": easel.recipe.seed,
            "nodes": self.grid.nodes,
            "brushes": [brush.to_json() for brush in easel.recipe.brushes],
            "palette": list(easel.recipe.colors.paints) or None,
            "weights": objectives.all_weights,
            "targets": objectives.targets,
            "tolerances": objectives.tolerances,
        }
        return dataclasses.asdict(easel.recipe.settings) | self._source | chosen

    @property
    def objectives(self) -> tuple[str, ...]:
        """The names of a fitness's values, in order."""
        return self._judge.objectives.names

    @property
    def search(self) -> dict[str, Any]:
        """How the preset searches: its `generations`, `offspring`, `mutation_rate` and the rest."""
        return self._preset["search"]

    def initGenome(self, individual_class: type[Individual], spread: float = 0.0) -> Individual:
        """Return a genome of `individual_class` that paints the plain painting. Its graph has no say yet.

        `spread` moves each output's offset by about that much; 0.5 gives a manner of its own.
        Bakurov's genome is random, but for the outputs that its preset wires to a terminal.
        With a `start` it paints as that does, and `spread` mutates it.
        """
        check_number("spread", spread, 0)
        genome = initGenome(individual_class, self.grid)
        if self._start:
            self._start.given_to(genome)
            return self.mutate(genome, strength=4 * spread)[0] if spread else genome
        return self.kind.start(genome, spread, self.search["start"])

    def mutate(
        self, individual: Individual, indpb: float | None = None, strength: float = 1.0
    ) -> tuple[Individual]:
        """Apply `mutPoint` to the `individual`'s graph, and small steps to its manner.

        `indpb` is by default the preset's rate. The steps are `mutOutputs` and `mutConstants`; `strength`
        multiplies how many constants change.
        """
        check_number("strength", strength, 0)
        indpb = self.search["mutation_rate"] if indpb is None else indpb
        return self.kind.mutate(individual, indpb, strength)

    def mate(self, ind1: Individual, ind2: Individual) -> tuple[Individual, Individual]:
        """Cross `ind1` and `ind2` by `cxAlong` if each suits another half of the picture, or by `cxOutputs`.

        Bakurov's genomes are crossed by `cxNodes`.
        """
        return self.kind.mate(ind1, ind2)

    def key(self, individual: Genome) -> Program:
        return adopted(individual, self.language)

    def render(self, individual: Genome, size: int | None = None) -> Image.Image:
        """Return the `individual`'s painting with a long side of `size`; by default, as it was scored."""
        return render(self._easel, adopted(individual, self.language), size)

    def replay(self, individual: Genome, size: int) -> list[Image.Image]:
        """Return the `individual`'s painting after more and more strokes, with a long side of `size`."""
        return list(frames(self._easel, adopted(individual, self.language), size, len(durations())))

    def style(self, individual: Genome) -> Style:
        """Return the individual with this painter's settings and colours, to save or use on other photos."""
        return Style(**vars(self._easel.recipe), program=adopted(individual, self.language))

    def score(self, programs: Sequence[Program]) -> list[Fitness]:
        easel, cost = self._easel, self._easel.cost(len(programs))
        parts = on_best_backend(easel.backend, easel.instructions, cost, programs, self._score)
        return [each for part in parts for each in part]

    def _score(self, programs: Sequence[Program], on_card: bool) -> list[Fitness]:
        easel, judge = self._easel, self._judge
        if not on_card:
            seconds = easel.seconds() if judge.objectives.thread_safe else 0
            return spread_map(lambda program: judge(*easel.paint(program)), programs, seconds)
        step = max(1, _CARD_BATCH_PIXELS // (easel.width * easel.height + 4 * easel.tables.sites.shape[1]))
        batches = (programs[first : first + step] for first in range(0, len(programs), step))
        return [each for batch in batches for each in judge.on_card(*easel.paint_on_card(batch))]

    def _initializer(self) -> Callable[..., None]:
        arguments: dict[str, Any] = self.description() | self._pictures | self._code
        arguments["brushes"] = self._easel.recipe.brushes
        return functools.partial(Painter.__init__, photo=self._easel.photo, **arguments)
