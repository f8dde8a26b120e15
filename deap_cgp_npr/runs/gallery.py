"""Choosing good and visibly different results from a run."""

from collections.abc import Sequence
from typing import Any

from ..evolution.diversity import DiversityArchive
from ..individuals.lowering import Evolvable
from .job import Job

PICTURES = 12


def choose(job: Job, first: Evolvable, candidates: Sequence[Any], count: int = PICTURES) -> list[Any]:
    """Return `first`, and then the best of the kinds that differ most from it and from each other."""
    everyone = [first, *candidates]
    measures = dict(zip(map(id, everyone), job.kinds(everyone), strict=True))
    is_member = measures[id(first)] is not None
    archive = DiversityArchive(count - (not is_member), lambda each: measures[id(each)], job.visible)
    archive.update(candidates, keep=first)
    return [first, *archive[is_member:]]
