"""The ways in which the page begins a run. Each returns the new run's name."""

from ..backends.threads import side_by_side
from ..imaging.files import Pixels
from ..painting.styles.style import Style
from ..runs.breeding import descendants
from ..runs.choices import Choice
from ..runs.painting_job import PaintingJob
from ..runs.run import input_file
from ..runs.state import RunState
from . import media
from .bench import ExpressionBench
from .paintings import PaintingBench
from .session import Session
from .studio import Studio


def _start(studio: Studio, title: str, job: PaintingJob, style: str = "", **inputs: bytes) -> str:
    style = style or f"Evolved {media.medium_title(job.options['preset']).lower()}"
    return studio.start(title, RunState(job, job.search()), style, inputs=inputs)


def from_photo(
    studio: Studio, title: str, photo: Pixels, look: tuple[str, Style] | None
) -> tuple[str, str | None]:
    """`look` is a style to show it in, with its name. That picture's address is returned too."""
    options = media.exploring(look[1] if look else None)
    job, file = side_by_side(lambda: PaintingJob(options, {"photo": photo}), lambda: input_file(photo))
    name = _start(studio, title, job, photo=file)
    session = studio.session(name)
    if look is None:
        session.write_cover(session.find(None))
        return name, None
    assert isinstance(session.bench, PaintingBench)
    choice = Choice(session.bench.source_of(look[1]), {}, look[0])
    session.keep(choice)
    return name, choice.key


def _continued(studio: Studio, name: str, session: Session, choice: Choice) -> str:
    session.keep(choice)
    studio.continue_from(name, session, choice)
    return name


def refine(studio: Studio, title: str, session: Session, choice: Choice) -> str:
    bench, style_name = session.bench, f"{choice.name.removesuffix(', refined')}, refined"
    if isinstance(bench, PaintingBench):
        style = bench.style(choice)
        name = _start(
            studio, title, bench.job_for(choice, media.refining(style), style.settings.size), style_name
        )
    else:
        assert isinstance(bench, ExpressionBench)
        run_state = descendants(session.run_state, bench.individual(choice))
        name = studio.start(title, run_state, style_name, has_population=True)
    return _continued(studio, name, session, choice)


def explore(studio: Studio, title: str, session: Session, choice: Choice, bench: PaintingBench) -> str:
    style = bench.style(choice)
    job = bench.job_for(choice, media.exploring(style), style.settings.size)
    return _continued(studio, _start(studio, title, job), session, choice)


def like(
    studio: Studio,
    title: str,
    session: Session,
    choice: Choice,
    bench: PaintingBench,
    painting_title: str,
    painting: Pixels,
    keep_colors: bool,
) -> str:
    options = media.exploring(bench.style(choice), like=True) | {"keep_colors": keep_colors, "palette": None}
    job = bench.job_for(choice, options, None, like=painting)
    return _continued(studio, _start(studio, title, job, f"Like {painting_title}"), session, choice)
