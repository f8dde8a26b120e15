"""A run as the page draws it."""

import json
import math
from pathlib import Path

from ..documents import Document
from ..runs.choices import Choice
from ..runs.folder import LOG
from .session import Session

_HISTORY_POINTS = 120


def _card(choice: Choice) -> Document:
    return {"key": choice.key, "name": choice.name, "step": choice.step}


def _history(log: Path) -> dict[str, list[str]]:
    # The last line may be half written.
    lines = log.read_text(errors="replace").split("\n")[:-1] if log.is_file() else []
    rows = [line.split(",") for line in lines[:1] + lines[1 :: 1 + len(lines) // _HISTORY_POINTS]]
    return {name: values for name, *values in zip(*rows, strict=False)}


def _search(session: Session) -> Document:
    job, values, history = session.run_state.job, session.found.values, _history(session.folder / LOG)
    return {
        "rate": job.rate(session.run_state.search),
        "objectives": [
            {
                "name": name,
                "weight": weight,
                "value": f"{values[name]:.3g}" if math.isfinite(values.get(name, math.nan)) else "",
                "history": history.get(name, []),
            }
            for name, weight in (job.options.get("weights") or dict.fromkeys(job.objectives)).items()
        ],
    }


def run_view(session: Session, choice: Choice, own_variations: bool) -> Document:
    """A variation is shown among its siblings, unless its own variations are asked for.

    All that is offered has the picture's mask, and the variations have all its changes.
    """
    index, masked = session.choices.index, choice.of_the_photo
    among_siblings = choice.varied_from is not None and not own_variations
    variations = session.variations((among_siblings and choice.varied_from) or choice.source_key)
    origin = [index.pictures[index.origin]] if index.origin in index.pictures else []
    gallery = session.gallery(masked) if session.run_state.generation >= 0 else []
    return {
        "edition": session.edition,
        "kind": session.run_state.job.kind,
        "picture": _card(choice)
        | session.bench.describe(choice)
        | {"unchanged": session.offer(choice.with_changes(masked)).key},
        "trail": list(map(_card, session.trail(choice))),
        "amongSiblings": among_siblings,
        "variations": [
            _card(session.offer(each.with_changes(choice.changes)))
            | {"step": each.step, "source": each.source_key}
            for each in variations
        ],
        "origin": list(map(_card, origin)),
        # The search may have dropped a picture by the time that it is picked, so the pick brings it back.
        "gallery": [
            _card(each) | {"recipe": json.dumps([each.source, each.changes, each.step])}
            for each in gallery
            if each.key != index.origin
        ],
        "styles": [
            _card(session.offer(each.with_changes(masked))) | {"name": each.name} | words
            for each, words in session.bench.bundled()
        ],
        "chosen": [
            _card(each)
            for each in sorted(index.pictures.values(), key=lambda each: each.chosen)
            if each.chosen
        ],
        "search": _search(session),
    }
