"""Levenberg-Marquardt on a program's constants, with the mix of its outputs solved anew at each step."""

import numpy as np

from ..compiling.cache import plain_kernel
from ..programs.program import CONSTANT, Floats, Ints, read_constant, write_constant
from .normal import ALL, FIXED, MIX, SHIFTS, Rows, Work, linearize, part

_INVERSE, _STEP, _OLD = -5, -4, -3
# An unknown with less than this share of its own is a mix of the earlier ones, and stays as it is.
_INDEPENDENT = 1e-13
# A predicted loss that has fallen below this share has lost its digits.
_PREDICTABLE = 1e-7


@part
def eliminate(work: Work, level: int, unknown: int, earlier: int, damping: float) -> float:
    """Factor one equation against the `earlier` ones; return how far its unknown would lower the loss."""
    equations, factors, last = work.equations[level], work.numbers, work.equations.shape[1]
    pivot, right = equations[unknown, unknown] * (1 + damping), equations[unknown, last]
    for j in range(earlier):
        value = equations[unknown, j]
        for k in range(j):
            value -= factors[k, unknown] * factors[j, k]
        # The upper triangle keeps each factor before its division.
        factors[j, unknown], factors[unknown, j] = value, value * factors[_INVERSE, j]
        pivot -= value * factors[unknown, j]
        right -= factors[unknown, j] * factors[j, last]
    is_free = pivot > _INDEPENDENT * equations[unknown, unknown]
    factors[_INVERSE, unknown], factors[unknown, last] = 1 / pivot if is_free else 0.0, right
    return right * factors[_INVERSE, unknown] * right


@part
def lone_step(work: Work, unknown: int) -> float:
    """Return the step of the unknown that was eliminated last."""
    return work.numbers[unknown, work.equations.shape[1]] * work.numbers[_INVERSE, unknown]


@part
def _solve(work: Work, level: int, linear: int, unknowns: int, damping: float) -> float:
    """Find the step, and return how far it should lower the loss."""
    gain, numbers = 0.0, work.numbers
    for unknown in range(unknowns):
        gain += eliminate(work, level, unknown, unknown, damping if unknown >= linear else 0.0)
    for unknown in range(unknowns - 1, -1, -1):
        numbers[_STEP, unknown] = lone_step(work, unknown)
        for later in range(unknown + 1, unknowns):
            numbers[_STEP, unknown] -= numbers[later, unknown] * numbers[_STEP, later]
    return gain


@part
def _move_mix(work: Work, mix: Floats, level: int, linear: int, share: float) -> None:
    size = linear // len(mix)
    for group in range(len(mix)):
        for term in range(size):
            step = share * work.numbers[_STEP, group * size + term]
            mix[group, term] += step
            if term:
                mix[group, 0] -= step * work.numbers[SHIFTS + level, group * size + term]


@part
def settle(work: Work, rows: Rows, table: Ints, mix: Floats, tolerance: float) -> float:
    """Fit the offsets and gains in `mix`, until a step gains under the share `tolerance`; return the loss."""
    best, share, linear = np.inf, 1.0, 0
    for attempt in range(30):
        loss, linear, _ = linearize(work, rows, table, mix, MIX, attempt > 0, table[:0])
        if loss < best:
            gain = _solve(work, MIX, linear, linear, 0.0)
            if not gain < np.inf:
                return np.inf
            is_known = work.is_squares and loss - gain > _PREDICTABLE * loss
            if not is_known and (gain <= tolerance * loss or loss > best * (1 - tolerance)):
                return loss
            _move_mix(work, mix, MIX, linear, 1.0)
            if is_known:
                return loss - gain
            best, share = loss, 1.0
        elif attempt:
            is_last = work.is_squares or share < 0.01
            _move_mix(work, mix, MIX, linear, -share if is_last else -0.75 * share)
            if is_last:
                break
            share /= 4
        else:
            break
    return best


@part
def _visit(work: Work, table: Ints, mix: Floats, linear: int, share: float, saving: bool) -> None:
    """Save the unknowns, or else set them to the saved ones and that share of the constants' step."""
    size, unknown, old = linear // len(mix), linear, work.numbers[_OLD]
    for place in range(linear):
        if saving:
            old[place] = mix[place // size, place % size]
        mix[place // size, place % size] = old[place]
    for row in range(len(table)):
        if table[row, 0] == CONSTANT and not work.nodes[row, FIXED]:
            if saving:
                old[unknown] = read_constant(table[row])
            write_constant(table[row], old[unknown] + (share * work.numbers[_STEP, unknown] if share else 0))
            unknown += 1


@part
def tune(
    work: Work, rows: Rows, table: Ints, mix: Floats, loss: float, steps: int, tolerance: float, goal: float
) -> float:
    """Lower the `loss` that `settle` has just given by Levenberg-Marquardt, in place, and return it.

    for up to `steps` steps:
        solve the damped normal equations; stop if they promise under `tolerance`, or cannot reach `goal`
        move the constants, and settle the mix again
        if the loss fell, damp less; otherwise move back and damp more
    """
    damping, has_moved, linear, unknowns = 1e-4, True, 0, 0
    for _ in range(steps):
        if has_moved:
            _, linear, unknowns = linearize(work, rows, table, mix, ALL, has_moved, table[:0])
            _visit(work, table, mix, linear, 0.0, has_moved)
        gain = _solve(work, ALL, linear, unknowns, damping)
        if unknowns == linear or not gain > 0.1 * tolerance * loss or loss - 2 * gain > goal:
            break
        _visit(work, table, mix, linear, 1.0, False)
        _move_mix(work, mix, ALL, linear, 1.0)
        trial = settle(work, rows, table, mix, tolerance)
        has_moved = trial < loss
        if has_moved:
            is_slow, loss, damping = trial > loss * (1 - tolerance), trial, damping / 30
            if is_slow:
                break
        else:
            _visit(work, table, mix, linear, 0.0, has_moved)
            damping = max(damping * 100, 1e-9)
    return loss


@plain_kernel
def fit(work: Work, rows: Rows, table: Ints, mix: Floats, steps: int, tolerance: float) -> float:
    """Fit the mix, and for up to `steps` the table's constants, in place; return the summed loss."""
    loss = settle(work, rows, table, mix, tolerance)
    return tune(work, rows, table, mix, loss, steps, tolerance, np.inf) if loss < np.inf else np.inf
