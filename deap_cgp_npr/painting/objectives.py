"""What a painting is judged by."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from ..errors import InputError, check_choice, check_number
from ..imaging.files import Pixels
from ..imaging.measures import MEASURES

PictureFunction = Callable[[Pixels], float]

# Ralph's bell curve, as measured on paintings.
_TARGETS = {"mean": 3.1, "sd": 0.75}


class Objectives:
    """The measures with a weight above 0, as distances from their targets, all to be minimised."""

    def __init__(
        self,
        weights: Mapping[str, float],
        targets: Mapping[str, float],
        tolerances: Mapping[str, float],
        functions: Mapping[str, PictureFunction],
    ) -> None:
        for name, function in functions.items():
            if name in MEASURES or not callable(function):
                raise InputError(
                    f"the objective {name!r} needs a name of its own and a function of the picture"
                )
        known = [*MEASURES, *functions]
        for kind, values in (("weight", weights), ("target", targets), ("tolerance", tolerances)):
            for name, value in values.items():
                check_choice(f"an objective with a {kind}", name, known)
                check_number(f"the {kind} of {name}", value, -math.inf if kind == "target" else 0)
        sizes = dict.fromkeys(functions, 1.0) | dict(weights)
        # DEAP cannot hold a weight of 0.
        self.names = tuple(name for name in known if sizes.get(name))
        if not self.names:
            raise InputError("every weight is 0; give at least one objective a weight")
        self.weights = tuple(-float(sizes[name]) for name in self.names)
        self.targets, self.tolerances = _TARGETS | dict(targets), tolerances
        self.functions = {name: functions[name] for name in self.names if name in functions}

    def __call__(self, measures: tuple[float, ...], picture: Any) -> tuple[float, ...]:
        """Return the fitness. Only users' functions need the picture."""
        values = dict(zip(MEASURES, measures, strict=True))
        values |= {name: float(function(picture.copy())) for name, function in self.functions.items()}
        return tuple(self._distance(name, values[name]) for name in self.names)

    def _distance(self, name: str, value: float) -> float:
        if not math.isfinite(value):
            return math.inf
        if name in self.targets:
            value = abs(value - self.targets[name])
        return max(0.0, value - self.tolerances[name]) if self.tolerances.get(name) else value
