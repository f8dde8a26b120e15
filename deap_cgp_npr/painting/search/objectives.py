"""What a painting is judged by."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

from ...errors import InputError, check_choice, check_number
from ...imaging.files import Pixels
from ...imaging.measures import MEASURES
from ...imaging.nima import load_nima
from ...imaging.ssim import check_ssim_size, ssim

PictureFunction = Callable[[Pixels], float]

BRUSHWORK_MEASURES = ("brushwork", "forms", "hues", "weakness")
_BUILT_IN = (*MEASURES, *BRUSHWORK_MEASURES, "ssim", "nima")
# Ralph's bell curve as measured on paintings, and the best that the other two can be.
_TARGETS = {"mean": 3.1, "sd": 0.75, "ssim": 1.0, "nima": 10.0}


class Objectives:
    """The measures with a weight above 0, as distances from their targets, all to be minimised."""

    def __init__(
        self,
        weights: Mapping[str, float],
        targets: Mapping[str, float],
        tolerances: Mapping[str, float],
        functions: Mapping[str, PictureFunction],
        photo: Pixels,
    ) -> None:
        for name, function in functions.items():
            if name in _BUILT_IN or not callable(function):
                needs = "a name of its own and a function of the picture"
                raise InputError(f"the objective {name!r} needs {needs}")
        known = [*_BUILT_IN, *functions]
        for kind, values in (("weight", weights), ("target", targets), ("tolerance", tolerances)):
            for name, value in values.items():
                check_choice(f"an objective with a {kind}", name, known)
                check_number(f"the {kind} of {name}", value, -math.inf if kind == "target" else 0)
        sizes = dict.fromkeys(_BUILT_IN, 0.0) | dict.fromkeys(functions, 1.0) | dict(weights)
        # DEAP cannot hold a weight of 0.
        self.names = tuple(name for name in known if sizes.get(name))
        if not self.names:
            raise InputError("every weight is 0; give at least one objective a weight")
        self.all_weights, self.weights = sizes, tuple(-float(sizes[name]) for name in self.names)
        self.targets, self.tolerances = _TARGETS | dict(targets), tolerances
        self.functions = {name: functions[name] for name in self.names if name in functions}
        # Users' functions are not known to be safe on threads.
        self.thread_safe = not self.functions
        if "ssim" in self.names:
            check_ssim_size(*photo.shape[:2])
            self.functions["ssim"] = functools.partial(ssim, photo)
        if "nima" in self.names:
            self.functions["nima"] = load_nima()

    def __call__(self, values: dict[str, float], picture: Any) -> tuple[float, ...]:
        """Return the fitness. Only `functions` need the picture."""
        values = values | {name: float(function(picture.copy())) for name, function in self.functions.items()}
        return tuple(self._distance(name, values[name]) for name in self.names)

    def _distance(self, name: str, value: float) -> float:
        if not math.isfinite(value):
            return math.inf
        if name in self.targets:
            value = abs(value - self.targets[name])
        return max(0.0, value - self.tolerances[name]) if self.tolerances.get(name) else value
