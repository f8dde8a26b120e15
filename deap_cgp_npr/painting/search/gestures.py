"""Changes to a manner that a person can see, which random steps in its 39 outputs seldom are."""

import random

from ...cgp.genome import Individual

# Each moves these outputs together, one way or the other.
_GESTURES = (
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


def gestured(genome: Individual, count: int) -> Individual:
    grid = genome.grid
    for gesture in random.sample(_GESTURES, count):
        places = [grid.first_offset + 2 * grid.output_names.index(name) for name in gesture]
        amount = random.choice((-1, 1)) * random.uniform(0.7, 1.1)
        # Away from the end of its range, where it would change nothing.
        amount *= -1 if genome[places[0]] * amount > 0.5 else 1
        for place, step in zip(places, gesture.values(), strict=True):
            genome[place] = min(1, max(-1, round(genome[place] + amount * step, 3)))
    return genome
