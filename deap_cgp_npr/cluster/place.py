"""What this process knows of the launch that it is part of.

It is not kept in the environment, where the script's own children would take it for theirs.
"""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Place:
    launched: bool = False
    # At the origin: the `Pool` of workers.
    pool: Any = None
    # On a worker: whether it is importing the script, and what that raised.
    importing: bool = False
    import_error: BaseException | None = None
    # On a worker: the pickled functions that it has been sent, by their keys.
    functions: dict[bytes, bytes] = field(default_factory=dict)


here = Place()
