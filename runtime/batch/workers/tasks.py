"""The work that is handed out. Tasks and their outcomes travel as JSON, and `perform` runs them anywhere."""

import json
import logging
import platform
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from cutspec.dsl.diagnostics import CutspecError, Diagnostic, error, log
from cutspec.runtime.batch.receipts import is_rendered, note_rendered
from cutspec.runtime.batch.template import Template
from cutspec.runtime.batch.video import Video
from cutspec.runtime.batch.workers.sharing import Shared
from cutspec.runtime.edit.inputs import refuse_sources
from cutspec.runtime.edit.planning import plan
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.files import file_error, is_disk_full
from cutspec.runtime.library.finding import is_own_output
from cutspec.runtime.library.index import index_sources
from cutspec.runtime.progress import showing_progress
from cutspec.runtime.render.video import render


class Message(BaseModel):
    """Something that is sent between processes."""

    model_config = ConfigDict(defer_build=True)

    def text(self) -> str:
        """One line of ASCII. A file's name need not be valid Unicode, which only this encoder allows for."""
        return json.dumps(self.model_dump(), default=str)

    @classmethod
    def of(cls, text: str) -> Self:
        """The reverse of `text`."""
        return cls.model_validate(json.loads(text))


class Task(Message):
    """One piece of work."""

    step: Literal["index", "plan", "render"]
    scratch: Path
    """A folder in the cache that lasts for this run."""
    sources: tuple[Path, ...] = ()
    """To index."""
    recipe: Path = Path()
    folder: Path = Path()
    """The table's."""
    videos: tuple[Video, ...] = ()
    """To plan: all the variants of one row. To render: one video, which is planned if it has to be."""
    preview: bool = False
    cores: int = 1


class Outcome(Message):
    """How a task went."""

    errors: dict[int, str] = {}
    """By place in the task's videos."""
    fatal: tuple[Diagnostic, ...] = ()
    """A fault that is no one video's, such as a full disk. It ends the batch."""
    rendered: bool = False
    said: list[tuple[int, str]] = []
    """Warnings and notes, with their levels."""


def perform(text: str) -> str:
    """From a `Task` to its `Outcome`, both as text."""
    task, outcome = Task.of(text), Outcome()
    with _listening(outcome), showing_progress(False):
        if task.step == "index":
            with _noting(outcome, None):
                _need_shared(task.scratch, *task.sources)
                index_sources([path for path in task.sources if not is_own_output(path)])
        earlier: list[Timeline] = []
        for place, video in enumerate(task.videos):
            with _noting(outcome, place):
                template, shared = _opened(task.scratch, task.recipe, task.folder)
                recipe = template.expand(video.values)
                lock = plan(recipe, path=video.lock, solve=partial(shared.solve, earlier=earlier)).lock
                earlier.append(lock.timeline)
                if task.step == "render" and not is_rendered(task.recipe, lock, video):
                    refuse_sources(recipe, list(video.outputs))
                    render(video.timeline(lock), preview=task.preview, cores=task.cores)
                    note_rendered(task.recipe, lock, video)
                    outcome.rendered = True
    return outcome.text()


@lru_cache(maxsize=1)
def _opened(scratch: Path, recipe: Path, folder: Path) -> tuple[Template, Shared]:
    """Kept for all the tasks of one batch that this process takes."""
    _need_shared(scratch, recipe, folder)
    return Template(recipe, folder), Shared(scratch)


def _need_shared(*paths: Path) -> None:
    for path in paths:
        if not path.exists():
            hint = "on a cluster, the project and CUTSPEC_CACHE must be in a folder that all machines have at one path"
            raise error(f'the machine "{platform.node()}" cannot see "{path}"', help=hint)


@contextmanager
def _noting(outcome: Outcome, place: int | None) -> Iterator[None]:
    """No fault of the video at `place` stops the others; not even a bug."""
    try:
        yield
    except Exception as fault:
        if isinstance(fault, OSError):
            problem = file_error(fault)
        elif isinstance(fault, CutspecError):
            problem = fault
        else:
            problem = error(f"this is a bug in cutspec\n{traceback.format_exc()}")
        if place is None or is_disk_full(fault):
            outcome.fatal = problem.diagnostics
        else:
            outcome.errors[place] = str(problem)


@contextmanager
def _listening(outcome: Outcome) -> Iterator[None]:
    """Warnings and notes go into the outcome, for the batch's own process to show."""

    def hold(record: logging.LogRecord) -> bool:
        outcome.said.append((record.levelno, record.getMessage()))
        return False

    filters, level = log.filters, log.level
    log.filters = [hold]
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.filters = filters
        log.setLevel(level)
