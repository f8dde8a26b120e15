"""How many digits each constant needs, since rounding ruins a formula whose large terms cancel."""

from collections.abc import Sequence

import numpy as np
import sympy

from ..errors import InputError
from ..individuals.reading import Reading
from .algebra import for_arrays

_ALL_DIGITS, _POINTS = 17, 32


@np.errstate(all="ignore")
def digits_for(reading: Reading, outputs: Sequence[sympy.Expr], digits: int) -> dict[float, int]:
    """Return for each constant's size the fewest digits, from `digits` up, that keep the outputs' values."""
    usual = np.random.default_rng(0).uniform(-3, 3, (_POINTS, len(reading.columns)))
    columns = list(np.array(reading.typical or usual).T)
    # The share of their spread by which rounding one constant may move the values.
    share = 10.0 ** min(2 - digits, -1)
    needed = {abs(float(each)): digits for output in outputs for each in output.atoms(sympy.Float)}
    for output in outputs:
        exact = {each: np.float64(each) for each in output.atoms(sympy.Float)}
        if not exact:
            continue
        stand_ins = {each: sympy.Dummy(real=True) for each in (*map(sympy.Symbol, reading.columns), *exact)}
        try:
            function = for_arrays(list(stand_ins.values()), output.xreplace(stand_ins))
            values = np.zeros(len(columns[0]) if columns else 1) + function(*columns, *exact.values())
        except InputError:
            # A warp has values only on a grid.
            continue
        if not (finite := np.isfinite(values)).any():
            continue
        # Medians, since a point may lie near a pole.
        middle = np.median(values[finite])
        spread = np.median(abs(values[finite] - middle)) or np.ptp(values[finite]) or abs(middle)
        for constant, value in exact.items():
            while needed[abs(value)] < _ALL_DIGITS:
                rounded = exact | {constant: np.float64(f"{value:.{needed[abs(value)]}g}")}
                moved = abs(function(*columns, *rounded.values()) - values)[finite]
                if np.median(moved) <= spread * share:
                    break
                needed[abs(value)] += 1
    return needed
