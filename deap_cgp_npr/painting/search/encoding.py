"""From a style back to a genome, so that any style can be bred."""

from typing import NamedTuple

from ...cgp.genome import Individual
from ...errors import InputError
from ...programs.formulas import formula_names
from ...programs.program import CONSTANT, INPUT, argument_rows, as_table, constant_value
from ..planning.vocabulary import ALL_OUTPUTS
from ..styles.style import Style
from .bakurov import Bakurov
from .genome_kind import GenomeKind
from .manner import Manner

GENOMES: dict[str, GenomeKind] = {"manner": Manner(), "bakurov": Bakurov()}
# Nodes beyond those that a style uses, in which something new can grow.
_SPARE_NODES = 8
_BY_HAND = "this style has formulas that no genome can hold, as after editing by hand, so it cannot be bred"


class _Scaled(NamedTuple):
    """`offset + gain * row`. With no gain there is no row."""

    offset: float
    gain: float
    row: int | None


def genome_kind_of(style: Style) -> GenomeKind | None:
    """Return the first kind of genome that has all the outputs that the style sets."""
    given = set(formula_names(style.formulas)) & set(ALL_OUTPUTS)
    return next((each for each in GENOMES.values() if given <= set(each.outputs)), None)


class StyleGenes:
    """A style's formulas, taken apart. They fit on the grid of their `kind`, if it has `nodes` nodes."""

    def __init__(self, style: Style) -> None:
        self._language, self._rows = style.language, as_table(style.program, style.language).tolist()
        if (kind := genome_kind_of(style)) is None:
            raise InputError(_BY_HAND)
        roots = dict(zip(ALL_OUTPUTS, (row[1] for row in self._rows[-len(ALL_OUTPUTS) :]), strict=True))
        self.kind, rows = kind, map(roots.__getitem__, kind.outputs)
        self._outputs = [self._scaled(row) if kind.has_manner else _Scaled(0, 1, row) for row in rows]
        used = [each.row for each in self._outputs if each.row is not None]
        for row in used:
            used += [each for each in argument_rows(self._rows[row], self._language) if each not in used]
        self._used = sorted(set(used))
        self._functions = [row for row in self._used if self._rows[row][0] >= 0]
        self.nodes = len(self._functions) + _SPARE_NODES
        names = set(map(self._name, self._used))
        if None in names or not names.isdisjoint(self.kind.lacks):
            raise InputError(_BY_HAND)

    def _name(self, row: int) -> str | None:
        """Return the name of the row's function or terminal. A number has none, and no gene to hold it."""
        code, column = self._rows[row][:2]
        if code == CONSTANT:
            return None
        return self._language.inputs[column] if code == INPUT else self._language.operations[code].name

    def _with_number(self, name: str, row: int) -> tuple[float, int] | None:
        """Return the number and the other argument, if the row is that function of a number."""
        code, *arguments = self._rows[row][:3]
        if code == self._language.opcodes[name]:
            for number, other in (arguments, arguments[::-1]):
                if self._rows[number][0] == CONSTANT:
                    return constant_value(self._rows[number]), other
        return None

    def _scaled(self, row: int) -> _Scaled:
        if self._rows[row][0] == CONSTANT:
            return _Scaled(constant_value(self._rows[row]), 0, None)
        if found := self._with_number("add", row):
            inner = self._scaled(found[1])
            return inner._replace(offset=found[0] + inner.offset)
        return _Scaled(0, *self._with_number("mul", row) or (1, row))

    def given_to(self, genome: Individual) -> Individual:
        """Make the genome paint as the style does. Its inactive genes stay as they are."""
        grid, own = genome.grid, genome.grid.language
        addresses: dict[int, int] = {}
        if len(self._functions) > grid.nodes:
            raise InputError(f"nodes is {grid.nodes}; this style needs at least {len(self._functions)}")
        # Spread out, so that each has unused nodes before it to be rewired to.
        count = len(self._functions)
        places = {row: (n + 1) * grid.nodes // count - 1 for n, row in enumerate(self._functions)}
        for row in self._used:
            if (name := str(self._name(row))) not in (own.opcodes if row in places else own.inputs):
                raise InputError(f"the style uses {name}, which this painter's genomes do not have")
            if row in places:
                arguments = [addresses[each] for each in argument_rows(self._rows[row], self._language)]
                first = places[row] * grid.node_genes
                genome.genes[first : first + 1 + len(arguments)] = own.opcodes[name], *arguments
            addresses[row] = grid.terminals + places[row] if row in places else own.inputs.index(name)
        for number, (offset, gain, source) in enumerate(self._outputs):
            if source is not None:
                genome[grid.first_output + number] = addresses[source]
            if grid.scaled:
                genome.genes[grid.first_offset + 2 * number :][:2] = offset, gain
        return genome


def can_be_bred(style: Style) -> bool:
    try:
        StyleGenes(style)
    except InputError:
        return False
    return True
