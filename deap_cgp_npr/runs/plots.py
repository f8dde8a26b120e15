"""The plot of a run's log."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure


def plot_log(log: Path, picture: Path) -> None:
    """Draw a panel for each column of the log, against its first."""
    with log.open(encoding="utf-8") as file:
        first, *names = file.readline().strip().split(",")
        steps, *columns = np.loadtxt(file, delimiter=",", ndmin=2).T
    figure = Figure(figsize=(8, 0.8 + 1.3 * len(names)), layout="constrained")
    panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
    for panel, name, values in zip(panels, names, columns, strict=True):
        panel.plot(steps, values, drawstyle="steps-post", linewidth=1, marker="." if len(steps) < 30 else "")
        # One blank canvas scores a dfn of 30,000, which would flatten all the rest.
        if values.max() > 50 * np.median(values) > 0:
            panel.set_yscale("symlog", linthresh=np.median(values))
        panel.set_ylabel(name)
        panel.set_ylim(bottom=min(0, values.min()))
        panel.grid(alpha=0.3)
    panels[0].set_title("The leader's objectives (lower is better)")
    panels[-1].set_xlabel(first)
    figure.savefig(picture, dpi=110)
