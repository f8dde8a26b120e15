"""Paint that darkens the canvas toward its own colour, as ink and graphite do."""

from ....language.builtin import Value
from ....language.painting import unit
from ..paint import Dab, Paint


class Glaze(Paint):
    only_darkens = True

    def blend(self, old: list[Value], new: list[Value], cover: Value, dab: Dab) -> list[Value]:
        # A cover above 1 overshoots, as pigment does where it gathers.
        return [unit(a - unit(a - b) * cover) for a, b in zip(old, new, strict=True)]


PAINT = Glaze()
