"""A drawing of an individual's active graph."""

import os
from collections import defaultdict
from typing import Any

from matplotlib.figure import Figure

from ..errors import InputError
from ..individuals.reading import Pset, Readable, graph, read

_MOST_NODES = 400
_COLORS = {"output": "#fbd9b5", "operation": "#ffffff", "input": "#cfe5f7", "constant": "#ececec"}
_FRAME = {"boxstyle": "round,pad=0.45", "ec": "0.3"}
_TEXT: dict[str, Any] = {"ha": "center", "va": "center", "parse_math": False, "usetex": False, "zorder": 4}
_ARROW = {"arrowstyle": "-|>", "color": "0.35", "shrinkA": 5, "shrinkB": 5}
_INCHES_PER_LETTER, _ROW_INCHES = 0.085, 0.5


def _places(nodes: list[int], arguments: dict[int, list[int]]) -> dict[int, tuple[int, float]]:
    """Return each node's layer, counted back from the outputs, and its height, near that of its readers."""
    readers: dict[int, list[tuple[int, float]]] = defaultdict(list)
    layers: dict[int, list[int]] = defaultdict(list)
    depth: dict[int, int] = {}
    for node in nodes:
        depth[node] = 1 + max((depth[reader] for reader, _ in readers[node]), default=-1)
        layers[depth[node]].append(node)
        for place, argument in enumerate(arguments[node]):
            readers[argument].append((node, place - (len(arguments[node]) - 1) / 2))
    places: dict[int, tuple[int, float]] = {}
    for layer, members in sorted(layers.items()):
        wishes = {
            node: sum(places[each][1] + side for each, side in readers[node]) / len(readers[node])
            if layer
            else -3.0 * node
            for node in members
        }
        heights: list[float] = []
        members.sort(key=wishes.__getitem__)
        for node in members:
            heights.append(max(wishes[node], heights[-1] + 1) if heights else wishes[node])
        drift = (sum(heights) - sum(wishes.values())) / len(members)
        places |= {node: (layer, height - drift) for node, height in zip(members, heights, strict=True)}
    return places


def draw_graph(individual: Readable, path: str | os.PathLike[str] | None = None, pset: Pset = None) -> Figure:
    """Return a Matplotlib figure of the graph, from inputs to outputs, and save it at any `path`.

    The path's suffix, such as `.svg`, `.pdf` or `.png`, gives the format. A node's first argument
    comes in at its top. A tree needs its `pset`.
    """
    reading = read(individual, pset)
    nodes, edges, labels = graph(reading)
    if len(nodes) > _MOST_NODES:
        raise InputError(f"the graph has {len(nodes):,} nodes, too many to read; use graph() or formulas()")
    arguments: dict[int, list[int]] = defaultdict(list)
    for reader, argument in edges:
        arguments[reader].append(argument)
    places, outputs = _places(nodes, arguments), len(reading.outputs)
    texts = {node: f"{label:.4g}" if isinstance(label, float) else label for node, label in labels.items()}
    step = 0.7 + _INCHES_PER_LETTER * max(map(len, texts.values()))
    points = {node: (-layer * step, -height * _ROW_INCHES) for node, (layer, height) in places.items()}
    left, bottom, right, top = (
        edge(each[axis] for each in points.values()) for edge in (min, max) for axis in (0, 1)
    )
    figure = Figure(figsize=(right - left + step, top - bottom + 2 * _ROW_INCHES))
    axes = figure.add_axes(
        (0, 0, 1, 1), xlim=(left - step / 2, right + step / 2), ylim=(bottom - _ROW_INCHES, top + _ROW_INCHES)
    )
    axes.set_axis_off()
    boxes = {}
    for node in nodes:
        kind = "constant" if isinstance(labels[node], float) else "operation" if arguments[node] else "input"
        frame = _FRAME | {"fc": _COLORS["output" if node < outputs else kind]}
        boxes[node] = axes.text(*points[node], texts[node], bbox=frame, **_TEXT)
    for node, sources in arguments.items():
        for place, source in enumerate(sources):
            # An arrow that passes other layers bends, so as not to run along their arrows.
            passes, side = places[source][0] - places[node][0] > 1, -1 if 2 * place + 1 < len(sources) else 1
            arrow = _ARROW | {"connectionstyle": f"arc3,rad={0.15 * passes * side}"}
            inlet = 0, 1 - (place + 0.5) / len(sources)
            axes.annotate("", inlet, (1, 0.5), boxes[node], boxes[source], arrow, zorder=2)
    if path is not None:
        figure.savefig(path, dpi=150)
    return figure
