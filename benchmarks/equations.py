"""Equations from the usual suites, with the ranges of their variables.

Those in even places helped to choose the search's settings, and the others did not.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt, tanh

Ranges = list[tuple[float, float]]
_ONE_TO_FIVE = (1.0, 5.0)

EQUATIONS: dict[str, tuple[Callable[..., Any], Ranges]] = {
    "Nguyen-3": (lambda x: x**5 + x**4 + x**3 + x**2 + x, [(-1, 1)]),
    "Nguyen-4": (lambda x: x**6 + x**5 + x**4 + x**3 + x**2 + x, [(-1, 1)]),
    "Nguyen-5": (lambda x: sin(x**2) * cos(x) - 1, [(-1, 1)]),
    "Nguyen-6": (lambda x: sin(x) + sin(x + x**2), [(-1, 1)]),
    "Nguyen-7": (lambda x: log(x + 1) + log(x**2 + 1), [(0, 2)]),
    "Nguyen-9": (lambda x, y: sin(x) + sin(y**2), [(0, 1)] * 2),
    "Nguyen-11": (lambda x, y: x**y, [(0, 1)] * 2),
    "Nguyen-10": (lambda x, y: 2 * sin(x) * cos(y), [(0, 1)] * 2),
    "Nguyen-12": (lambda x, y: x**4 - x**3 + y**2 / 2 - y, [(0, 1)] * 2),
    "Keijzer-3": (lambda x: 0.3 * x * sin(2 * pi * x), [(-3, 3)]),
    "Keijzer-4": (lambda x: x**3 * exp(-x) * cos(x) * sin(x) * (sin(x) ** 2 * cos(x) - 1), [(0, 10)]),
    "Keijzer-5": (lambda x, y, z: 30 * x * z / ((x - 10) * y**2), [(-1, 1), (1, 2), (-1, 1)]),
    "Keijzer-9": (lambda x: log(x + sqrt(x**2 + 1)), [(0, 100)]),
    "Keijzer-11": (lambda x, y: x * y + sin((x - 1) * (y - 1)), [(-3, 3)] * 2),
    "Keijzer-14": (lambda x, y: 8 / (2 + x**2 + y**2), [(-3, 3)] * 2),
    "Keijzer-13": (lambda x, y: 6 * sin(x) * cos(y), [(-3, 3)] * 2),
    "Korns-2": (lambda a, b, c, d, e: 0.23 + 14.2 * (d + b) / (3 * e), [(-50, 50)] * 5),
    "Keijzer-15": (lambda x, y: x**3 / 5 + y**3 / 2 - y - x, [(-3, 3)] * 2),
    "Korns-4": (lambda a, b, c, d, e: -2.3 + 0.13 * sin(c), [(-50, 50)] * 5),
    "Korns-3": (lambda a, b, c, d, e: -5.41 + 4.9 * (d - a + b / e) / (3 * e), [(-50, 50)] * 5),
    "Korns-8": (lambda a, b, c, d, e: 6.87 + 11 * sqrt(7.23 * a * d * e), [(0, 50)] * 5),
    "Korns-7": (lambda a, b, c, d, e: 213.80940889 * (1 - exp(-0.54723748542 * a)), [(0, 50)] * 5),
    "Korns-12": (lambda a, b, c, d, e: 2 - 2.1 * cos(9.8 * a) * sin(1.3 * e), [(-50, 50)] * 5),
    "Korns-11": (lambda a, b, c, d, e: 6.87 + 11 * cos(7.23 * a**3), [(-50, 50)] * 5),
    "Vladislavleva-1": (lambda x, y: exp(-((x - 1) ** 2)) / (1.2 + (y - 2.5) ** 2), [(0.3, 4)] * 2),
    "Vladislavleva-5": (
        lambda x, y, z: 30 * (x - 1) * (z - 1) / (y**2 * (x - 10)),
        [(0.05, 2), (1, 2), (0.05, 2)],
    ),
    "Vladislavleva-4": (lambda *x: 10 / (5 + sum((each - 3) ** 2 for each in x)), [(0.05, 6.05)] * 5),
    "Vladislavleva-7": (lambda x, y: (x - 3) * (y - 3) + 2 * sin((x - 4) * (y - 4)), [(0.05, 6.05)] * 2),
    "Vladislavleva-6": (lambda x, y: 6 * sin(x) * cos(y), [(0.1, 5.9)] * 2),
    "Vladislavleva-8": (
        lambda x, y: ((x - 3) ** 4 + (y - 3) ** 3 - (y - 3)) / ((y - 2) ** 4 + 10),
        [(0.05, 6.05)] * 2,
    ),
    "Feynman I.6.20": (lambda s, t: exp(-((t / s) ** 2) / 2) / (sqrt(2 * pi) * s), [(1, 3)] * 2),
    "Feynman I.8.14": (lambda a, b, c, d: sqrt((b - a) ** 2 + (d - c) ** 2), [_ONE_TO_FIVE] * 4),
    "Feynman I.10.7": (lambda m, v, c: m / sqrt(1 - v**2 / c**2), [_ONE_TO_FIVE, (1, 2), (3, 10)]),
    "Feynman I.12.11": (lambda q, e, b, v, t: q * (e + b * v * sin(t)), [_ONE_TO_FIVE] * 5),
    "Feynman I.13.12": (lambda m, n, r, s, g: g * m * n * (1 / s - 1 / r), [_ONE_TO_FIVE] * 5),
    "Feynman I.16.6": (lambda c, v, u: (u + v) / (1 + u * v / c**2), [_ONE_TO_FIVE] * 3),
    "Feynman I.18.4": (lambda m, n, r, s: (m * r + n * s) / (m + n), [_ONE_TO_FIVE] * 4),
    "Feynman I.24.6": (lambda m, w, v, x: m * (w**2 + v**2) * x**2 / 4, [(1, 3)] * 4),
    "Feynman I.30.3": (lambda i, t, n: i * sin(n * t / 2) ** 2 / sin(t / 2) ** 2, [_ONE_TO_FIVE] * 3),
    "Feynman I.27.6": (lambda d, e, n: 1 / (1 / d + n / e), [_ONE_TO_FIVE] * 3),
    "Feynman I.37.4": (lambda i, j, d: i + j + 2 * sqrt(i * j) * cos(d), [_ONE_TO_FIVE] * 3),
    "Feynman I.34.14": (
        lambda c, v, w: (1 + v / c) / sqrt(1 - v**2 / c**2) * w,
        [(3, 10), (1, 2), _ONE_TO_FIVE],
    ),
    "Feynman I.40.1": (lambda n, m, x, t, g, k: n * exp(-m * g * x / (k * t)), [_ONE_TO_FIVE] * 6),
    "Feynman I.44.4": (lambda n, k, t, v, w: n * k * t * log(w / v), [_ONE_TO_FIVE] * 5),
    "Feynman I.50.26": (lambda x, w, t, a: x * (cos(w * t) + a * cos(w * t) ** 2), [(1, 3)] * 4),
    "Feynman II.6.15b": (lambda e, p, t, r: 3 * p * cos(t) * sin(t) / (4 * pi * e * r**3), [(1, 3)] * 4),
    "Feynman II.11.3": (lambda q, e, m, v, w: q * e / (m * (v**2 - w**2)), [(1, 3)] * 3 + [(3, 5), (1, 2)]),
    "Feynman II.11.27": (lambda n, a, e, f: n * a / (1 - n * a / 3) * e * f, [(0, 1)] * 2 + [(1, 2)] * 2),
    "Feynman II.35.21": (lambda n, m, b, k, t: n * m * tanh(m * b / (k * t)), [_ONE_TO_FIVE] * 5),
    "Feynman III.4.32": (lambda h, w, k, t: 1 / (exp(h * w / (2 * pi * k * t)) - 1), [_ONE_TO_FIVE] * 4),
    "Feynman III.10.19": (lambda m, x, y, z: m * sqrt(x**2 + y**2 + z**2), [_ONE_TO_FIVE] * 4),
    "Feynman III.15.12": (lambda u, k, d: 2 * u * (1 - cos(k * d)), [_ONE_TO_FIVE] * 3),
}
TUNED, HELD_OUT = list(EQUATIONS)[::2], list(EQUATIONS)[1::2]


def table(name: str, seed: int, noise: float = 0.0, rows: int = 500) -> tuple[Any, Any, Any, Any]:
    """Return training rows, whose y has noise of that share of its spread, and as many clean test rows."""
    function, ranges = EQUATIONS[name]
    random = np.random.default_rng(seed)
    X = random.uniform(*np.transpose(ranges), (2 * rows, len(ranges)))
    y = function(*X.T)
    return X[:rows], y[:rows] + random.normal(0, noise * y[:rows].std(), rows), X[rows:], y[rows:]
