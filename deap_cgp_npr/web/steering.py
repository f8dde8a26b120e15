"""Changing how a run searches. Each change is in its checkpoint at once, so every tab sees the same."""

from ..documents import Document
from ..errors import InputError, check_choice, check_number, check_whole
from ..runs.painting_job import PaintingJob
from .session import Session

_FEWEST_MORE_GENERATIONS = 50


def steer(session: Session, given: Document) -> None:
    """`given` holds any of `weights`, `rate` and `generations`."""
    for name in given:
        check_choice("what to change", name, ("weights", "rate", "generations"))
    with session.lock, session.opened() as run:
        job, search, other = run.run_state.job, {}, None
        if "generations" in given:
            check_whole("generations", given["generations"], 0)
            search["generations"] = given["generations"]
        if "rate" in given:
            check_number("the mutation rate", given["rate"], 0, 1)
            search |= job.rate_changes(run.run_state.search, given["rate"])
        if "weights" in given:
            if not (isinstance(job, PaintingJob) and isinstance(given["weights"], dict)):
                raise InputError("only a painting's objectives have weights, which go by name")
            other = job.reweighted(given["weights"])
            # Other weights crown another picture, and evolving under them may lose this one.
            session.keep_best("Before other weights")
        run.change(other, **search)
        session.look_around()


def prepare_to_go_on(session: Session) -> None:
    """Keep the picture that evolving will replace, and give a run that has had its generations some more."""
    done = session.run_state.generation
    if done >= 0:
        session.keep_best(f"Generation {done}")
    if done >= session.run_state.search.generations:
        steer(session, {"generations": done + max(_FEWEST_MORE_GENERATIONS, done // 2)})
