"""Paint that covers the canvas as far as the brush is opaque, as oil and pastel do."""

from ....language.builtin import Value
from ....language.painting import mix, unit
from ..paint import Dab, Paint


class Blend(Paint):
    def blend(self, old: list[Value], new: list[Value], cover: Value, dab: Dab) -> list[Value]:
        return [mix(a, b, unit(cover)) for a, b in zip(old, new, strict=True)]


PAINT = Blend()
