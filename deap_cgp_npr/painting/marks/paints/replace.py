"""Bakurov's paint, which takes the canvas's place wherever the brush touches."""

import numpy as np

from ....language.builtin import Value
from ..paint import Dab, Paint


class Replace(Paint):
    is_opaque = True

    def blend(self, old: list[Value], new: list[Value], cover: Value, dab: Dab) -> list[Value]:
        return [np.where(dab.opacity > 0, b, a) for a, b in zip(old, new, strict=True)]


PAINT = Replace()
