"""Starting, mutating and crossing manners, with the public operators."""

import random

import numpy as np

from ...cgp.genome import Individual
from ...cgp.variation import cxAlong, cxOutputs, mutConstants, mutOutputs, mutPoint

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


def start(genome: Individual, spread: float) -> Individual:
    grid = genome.grid
    mutOutputs(genome, 0, 1)
    for name, first in zip(grid.output_names, range(grid.first_offset, grid.length, 2), strict=True):
        offset = random.gauss(0, spread)
        # Touches change a painting most, but show only once they are laid and stand out.
        offset = 1.5 * offset + spread if name in ("touch_laid", "touch_tone") else offset
        offset *= 1.5 if name == "touch_length" else 1
        genome[first : first + 2] = min(1, max(-1, round(offset, 3))), 0
    return genome


def mutate(individual: Individual, indpb: float, strength: float) -> tuple[Individual]:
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


def mate(ind1: Individual, ind2: Individual) -> tuple[Individual, Individual]:
    first, second = (getattr(each, "errors", None) for each in (ind1, ind2))
    if first is None or second is None or random.random() >= _JOININGS:
        return cxOutputs(ind1, ind2)
    leads = (second - first).reshape(-1, 2)
    gains = leads[:, 0] - leads[:, 1]
    split = int(np.argmax(abs(gains)))
    low, high = (ind1, ind2) if gains[split] > 0 else (ind2, ind1)
    return cxAlong(low, high, _ACROSS_HALVES[split], _REACH)
