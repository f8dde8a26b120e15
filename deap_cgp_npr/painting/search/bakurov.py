"""Bakurov's genome, whose six outputs are a stroke's scale, rotation, brush and colour."""

from collections.abc import Mapping

from deap import gp

from ...cgp.genome import Individual
from ...cgp.grid import Grid
from ...errors import check_choice
from ...language.painting import OUTPUTS, TERMINALS, WITH_FOCUS
from ..layout.layers import STROKE_TERMINALS
from ..planning.vocabulary import painting_set
from .genome_kind import GenomeKind


class Bakurov(GenomeKind):
    outputs, lacks, has_manner = OUTPUTS, frozenset(STROKE_TERMINALS), False

    def grid(self, nodes: int, has_focus: bool, pset: gp.PrimitiveSetTyped | None) -> Grid:
        return Grid(pset or painting_set(None, WITH_FOCUS if has_focus else TERMINALS), OUTPUTS, nodes)

    def start(self, genome: Individual, spread: float, wiring: Mapping[str, str]) -> Individual:
        grid = genome.grid
        for output, terminal in wiring.items():
            check_choice("an output to start", output, grid.output_names)
            check_choice("a terminal to start from", terminal, grid.language.inputs)
            genome[grid.first_output + grid.output_names.index(output)] = grid.language.inputs.index(terminal)
        return genome
