"""The plot of a run's log."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..programs.program import Floats

# Columns about the population that share a panel with the leader's column before them.
_COMPANIONS = ("fitness_median", "depth_mean", "nodes_mean")
_MOST_LINES = 30


def _draw(panel: Axes, name: str, steps: Floats, values: Floats, lines: Floats) -> None:
    numbers = np.unique(lines)[:_MOST_LINES]
    color, alpha = "C1" if name in _COMPANIONS else "C0", max(0.25, max(1, len(numbers)) ** -0.5)
    style: dict[str, Any] = {"drawstyle": "steps-post", "linewidth": 1, "alpha": alpha}
    for number in numbers:
        own, label = lines == number, name if number == numbers[0] else None
        panel.plot(steps[own], values[own], color, label=label, marker="." if steps[-1] < 30 else "", **style)
    finite = np.abs(values[np.isfinite(values)])
    # One blank canvas scores a dfn of 30,000, which would flatten all the rest.
    if finite.size and finite.max() > 50 * np.median(finite) > 0:
        panel.set_yscale("symlog", linthresh=np.median(finite))
        panel.set_ylim(bottom=min(0, values.min()))


def plot_log(log: Path) -> bytes:
    """Return a PNG with a panel for each of the leader's columns, with a line for each island."""
    with log.open(encoding="utf-8") as file:
        names = file.readline().strip().split(",")
        rows = file.readlines()
    # A log that was deleted begins again with no rows.
    values = np.loadtxt(rows, delimiter=",", ndmin=2).T if rows else np.empty((len(names), 0))
    columns = dict(zip(names, values, strict=True))
    steps = columns.pop("generation")
    lines = 1000 * columns.pop("run", 0 * steps) + columns.pop("island", 0)
    count = len(set(columns) - set(_COMPANIONS))
    height = 0.8 + 1.4 * count
    figure = Figure(figsize=(8, height))
    figure.subplots_adjust(0.11, 0.5 / height, 0.98, 1 - 0.15 / height, hspace=0.12)
    panels = iter(figure.subplots(count, sharex=True, squeeze=False)[:, 0])
    for name, values in columns.items():
        if name not in _COMPANIONS:
            panel = next(panels)
            panel.set_ylabel(name)
            panel.grid(alpha=0.3)
        _draw(panel, name, steps, values, lines)
        if name in _COMPANIONS and rows:
            panel.legend(fontsize="small")
    panel.set_xlabel("generation")
    content = io.BytesIO()
    figure.savefig(content, dpi=110, format="png")
    return content.getvalue()
