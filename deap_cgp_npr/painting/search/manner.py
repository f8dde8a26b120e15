"""The genome of a manner, which is varied with the public operators."""

import random
from collections.abc import Mapping

import numpy as np
from deap import gp

from ...cgp.genome import Individual
from ...cgp.grid import Grid
from ...cgp.variation import cxAlong, cxOutputs, mutConstants, mutOutputs, mutPoint
from ...language.painting import PRIMITIVES, WITH_FOCUS
from ..layout.layers import STROKE_TERMINALS
from ..planning.vocabulary import MANNER_OUTPUTS, painting_set
from .genome_kind import GenomeKind

FUNCTIONS = ("add", "sub", "mul", "neg", "abs", "min", "max", "avg", "round", "sin")
# A mutation nudges about this many of a manner's constants, by one of these steps.
_NUDGES, _STEPS = 4.0, (0.15, 0.4, 0.8)
# It also rewires about this many outputs, with gains of about this size.
_REWIRINGS, _NEW_GAIN = 0.6, 0.5
# It makes about this many plain again, so that only what earns its place stays.
_FORGETTINGS = 0.25
# A gain smaller than this would only clutter its formula.
_FAINT = 0.06
# The terminals that tell apart the halves in which brushwork is judged, and their usual size in a half.
_ACROSS_HALVES, _REACH = ("yellowness", "lightness", "height"), 0.65
# The share of crossings that join two parents along one of those.
_JOININGS = 0.6


# Changes that a person can see, which small random steps seldom are. Each moves these outputs together.
_MACROMUTATIONS = (
    {"body_length": 0.7, "detail_length": 0.6, "touch_length": 0.6, "curve": 0.3},
    {"body_width": 0.6, "detail_width": 0.55, "touch_width": 0.6, "detail_laid": -0.5},
    {"touch_laid": 0.9, "touch_tone": 0.5, "touch_opacity": 0.3},
    {"line_laid": 0.8, "line_width": 0.4, "line_opacity": 0.4},
    {"body_opacity": 0.6, "detail_opacity": 0.5, "body_laid": 0.4},
    {"body_tone": 0.5, "detail_tone": 0.5, "relief": 0.6},
    {"body_brush": 0.7, "detail_brush": 0.7, "touch_brush": 0.7},
    {"body_light": 0.35, "detail_light": 0.3, "touch_light": 0.4},
    {"swirl": 0.8, "curve": 0.5},
    {"slant": 0.9, "angle": 0.4},
    {"scatter": 0.7, "cross": 0.6},
    {"broken": 0.8},
    {"warmth": 0.6},
    {"vivid": 0.7},
)


def macromutate(genome: Individual, count: int) -> Individual:
    """Make that many large changes to a manner, each one way or the other."""
    grid = genome.grid
    for steps in random.sample(_MACROMUTATIONS, count):
        places = [grid.first_offset + 2 * grid.output_names.index(name) for name in steps]
        amount = random.choice((-1, 1)) * random.uniform(0.7, 1.1)
        # Away from the end of its range, where it would change nothing.
        amount *= -1 if genome[places[0]] * amount > 0.5 else 1
        for place, step in zip(places, steps.values(), strict=True):
            genome[place] = min(1, max(-1, round(genome[place] + amount * step, 3)))
    return genome


class Manner(GenomeKind):
    outputs, has_manner = MANNER_OUTPUTS, True
    lacks = frozenset({*WITH_FOCUS, *PRIMITIVES} - {*FUNCTIONS})

    def grid(self, nodes: int, has_focus: bool, pset: gp.PrimitiveSetTyped | None) -> Grid:
        return Grid(painting_set(pset, STROKE_TERMINALS, FUNCTIONS), MANNER_OUTPUTS, nodes, scaled=True)

    def start(self, genome: Individual, spread: float, wiring: Mapping[str, str]) -> Individual:
        grid = genome.grid
        mutOutputs(genome, 0, 1)
        for name, first in zip(grid.output_names, range(grid.first_offset, grid.length, 2), strict=True):
            offset = random.gauss(0, spread)
            # Touches change a painting most, but show only once they are laid and stand out.
            offset = 1.5 * offset + spread if name in ("touch_laid", "touch_tone") else offset
            offset *= 1.5 if name == "touch_length" else 1
            genome[first : first + 2] = min(1, max(-1, round(offset, 3))), 0
        return genome

    def mutate(self, individual: Individual, indpb: float, strength: float) -> tuple[Individual]:
        grid = individual.grid
        constants = individual.genes[grid.first_offset :]
        before, gains = constants.copy(), constants[1::2]
        mutPoint(individual, indpb)
        constants[:] = before
        mutOutputs(individual, _NEW_GAIN, min(1, _REWIRINGS * min(2, max(1, strength)) / grid.outputs))
        unused = gains == 0
        mutConstants(individual, random.choice(_STEPS), min(1, _NUDGES * strength**0.85 / len(constants)))
        # A gain on a wire that nothing chose is a leap, which only a search for new manners wants.
        gains[unused & (strength <= 1) | (abs(gains) < _FAINT)] = 0
        for first in range(0, len(constants), 2):
            if random.random() < _FORGETTINGS / grid.outputs:
                constants[first : first + 2] = 0
        # Past these an output no longer changes, and more digits would only clutter its formula.
        constants[:] = np.round(constants.clip(-1, 1), 3)
        return (individual,)

    def mate(self, ind1: Individual, ind2: Individual) -> tuple[Individual, Individual]:
        first, second = (getattr(each, "errors", None) for each in (ind1, ind2))
        if first is None or second is None or random.random() >= _JOININGS:
            return cxOutputs(ind1, ind2)
        leads = (second - first).reshape(-1, 2)
        gains = leads[:, 0] - leads[:, 1]
        split = int(np.argmax(abs(gains)))
        low, high = (ind1, ind2) if gains[split] > 0 else (ind2, ind1)
        return cxAlong(low, high, _ACROSS_HALVES[split], _REACH)
