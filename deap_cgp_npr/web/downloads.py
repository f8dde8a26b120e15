"""Writing the picture on view as the file that the user asked for."""

from collections.abc import Mapping
from pathlib import Path

from ..documents import as_meant
from ..errors import InputError, check_choice, check_whole
from ..imaging.files import check_format, write_image
from ..imaging.films import check_film
from ..painting.easel.rendering import MAX_OUTPUT_SIZE
from ..painting.output import exports
from ..painting.output.printing import USUAL_DPI, USUAL_PEN, Print
from ..painting.output.stills import Still
from ..runs.choices import Choice
from .bench import Bench
from .library import slug
from .paintings import PaintingBench

_FILMS = ("gif", "mp4", "webp")
# For each kind of download: what its name ends in, and the formats that it can have.
_KINDS = {
    "picture": ("", ("jpg", "png", "tif", "webp")),
    "vectors": ("", ("svg",)),
    "pen": ("-pen", ("svg",)),
    "time-lapse": ("-time-lapse", _FILMS),
    "film": ("-film", _FILMS),
    "strokes": ("-strokes", ("json",)),
    "file": ("", ("json", "txt")),
}


def file_name(title: str, choice: Choice, order: Mapping[str, str]) -> str:
    check_choice("the kind of download", order.get("kind"), _KINDS)
    ending, formats = _KINDS[order["kind"]]
    check_choice("the format", order.get("format"), formats)
    variation = choice.step if choice.step.startswith(("Variation", "No.")) else ""
    return (
        f"{slug(title) or 'picture'}-{slug(f'{choice.name} {variation}').lower()}{ending}.{order['format']}"
    )


def _size(order: Mapping[str, str]) -> tuple[int, Print | None]:
    if order.get("print_size"):
        check_whole("dpi", dpi := as_meant(order.get("dpi") or USUAL_DPI), 1, 10_000)
        paper = Print.read(order["print_size"], dpi)
        return (1 if order["format"] == "svg" else paper.pixels(MAX_OUTPUT_SIZE)), paper
    check_whole("the size", size := as_meant(order.get("size", exports.TIME_LAPSE_SIZE)), 1, MAX_OUTPUT_SIZE)
    return size, None


def write(bench: Bench, choice: Choice, order: Mapping[str, str], path: Path, clip: Path | None) -> None:
    """`order` has the `kind` and `format`, and a `size` in pixels or a `print_size` with its `dpi`."""
    kind, (size, paper) = order["kind"], _size(order)
    if kind == "file":
        path.write_bytes(bench.text(choice))
    elif kind == "picture":
        check_format(path, size)
        write_image(bench.render(choice, size), path, **{"dpi": (paper.dpi,) * 2} if paper else {})
    elif not isinstance(bench, PaintingBench):
        raise InputError("an expression has no strokes; save it as a picture, or as text")
    elif kind == "film":
        if clip is None:
            raise InputError("choose a clip to paint")
        bench.style(choice).film(clip, path, size if "size" in order else None)
    else:
        easel, style = bench.easel(choice)
        if kind == "strokes":
            exports.write_stroke_list(easel, style.program, path)
        elif kind == "time-lapse":
            check_film(path, size)
            exports.write_time_lapse(
                easel, style.program, path, size, exports.time_lapse_durations(path.suffix)
            )
        else:
            Still(size, paper, USUAL_PEN if kind == "pen" else None).write(easel, style.program, path)
