"""The styles that come with the package."""

import json
from pathlib import Path

_STYLES = Path(__file__).with_name("bundled")


def style_names() -> list[str]:
    return sorted(path.stem for path in _STYLES.glob("*.json"))


def bundled_path(name: str) -> Path:
    return _STYLES / f"{name}.json"


def about(name: str) -> str:
    return json.loads(bundled_path(name).read_bytes())["about"]
