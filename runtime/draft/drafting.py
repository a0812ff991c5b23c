"""From a brief to a recipe on disk."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from cutspec.dsl.diagnostics import error, tell, warn
from cutspec.dsl.recipe import Music
from cutspec.runtime.draft.brief import LONGEST, read_brief
from cutspec.runtime.draft.embedded.backend import Embedded
from cutspec.runtime.draft.holdings import Holdings
from cutspec.runtime.draft.montage import write_montage
from cutspec.runtime.draft.narration import read_paragraphs, write_narration
from cutspec.runtime.draft.phrases import listed, simpler
from cutspec.runtime.draft.roles import Backend, Material, Summary
from cutspec.runtime.draft.summary import summarise
from cutspec.runtime.draft.validating import make_solvable, validate
from cutspec.runtime.draft.writing import Sketch, recipe_text
from cutspec.runtime.files import AnyPath, full_path, write_text
from cutspec.runtime.library.finding import find_footage, missing
from cutspec.runtime.library.library import Library
from cutspec.runtime.library.loading import library_of
from cutspec.runtime.library.styles import learn


@dataclass(frozen=True)
class Draft:
    """What `draft` wrote."""

    recipe: Path
    sections: int
    shots: int
    seconds: float
    notes: tuple[str, ...]
    """What the recipe's opening comment says."""
    fallbacks: tuple[str, ...]
    """The steps that a server failed at."""


def draft(
    brief: str,
    footage: AnyPath | Sequence[AnyPath],
    music: AnyPath | None = None,
    out: AnyPath = "draft.cut",
    *,
    narrate: bool = False,
    script: AnyPath | None = None,
    reference: AnyPath | None = None,
    force: bool = False,
    server: str | None = None,
    model: str | None = None,
    key: str | None = None,
    timeout: float = 120,
) -> Draft:
    """Write a commented recipe for a brief. An existing one is replaced only with `force`.

    `server`, `model` and `key` default to CUTSPEC_SERVER, CUTSPEC_MODEL and CUTSPEC_KEY. Without a server, nothing
    leaves the machine.
    """
    if len(brief) > LONGEST:
        raise error(f"a brief may have at most {LONGEST:,} characters", help="give narration with `--script`")
    paths = [full_path(path) for path in ([footage] if isinstance(footage, str | PathLike) else footage)]
    song = Music(path=full_path(music)) if music else None
    sketch = Sketch(full_path(out), read_brief(brief), paths, song, full_path(reference) if reference else None)
    _check(sketch, force)
    paragraphs = read_paragraphs(full_path(script)) if script else None
    backend = choose_backend(server, model, key, timeout)
    if sketch.reference:
        learn(sketch.reference)
    material = gather(sketch, library_of(paths), backend)
    if narrate or paragraphs:
        write_narration(sketch, material, backend, paragraphs)
    else:
        write_montage(sketch, material, backend)
    trial = validate(sketch, make_solvable(sketch, material.holdings.library), material, backend)
    fallbacks = tuple(dict.fromkeys(backend.fallbacks))
    if fallbacks:
        sketch.notes.append(f"The server failed at {listed(fallbacks)}, so the embedded back end stepped in.")
    _refuse_to_replace(sketch.path, force)
    write_text(sketch.path, recipe_text(sketch))
    graph = trial.solved.problem.setting.graph
    seconds = round(float(graph.frames / graph.fps), 2)
    return Draft(sketch.path, len(sketch.sections), len(graph.slots), seconds, tuple(sketch.notes), fallbacks)


def summary_of(*paths: AnyPath) -> Summary:
    """What some footage shows, in the embedded back end's words."""
    return summarise(library_of([*map(full_path, paths)]), Embedded())


def choose_backend(server: str | None, model: str | None, key: str | None, timeout: float) -> Backend:
    """The server that the arguments or the environment name, and otherwise the embedded back end."""
    usual = os.environ.get("CUTSPEC_SERVER")
    if not (server := server or usual):
        if model or key:
            raise error("a model or a key needs a server", help="name one with `--server` or CUTSPEC_SERVER")
        return Embedded()
    from cutspec.runtime.draft.server.backend import Served
    from cutspec.runtime.draft.server.client import Client

    if not usual or server == usual:  # otherwise, the key in the environment is another server's
        key = key or os.environ.get("CUTSPEC_KEY")
    client = Client(server, model or os.environ.get("CUTSPEC_MODEL"), key, timeout)
    tell(f"the brief and small pictures of the footage go to {client.host}")
    return Served(client)


def gather(sketch: Sketch, library: Library, backend: Backend) -> Material:
    """Test what the brief names against the index, and note what is not there."""
    brief, summary, holdings = sketch.brief, summarise(library, backend), Holdings(library)
    holdings.learn([*brief.avoid, *brief.subjects, *(text for subject in brief.subjects for text in simpler(subject))])
    holdings.avoid(brief.avoid)
    sketch.avoid, sketch.seconds = list(brief.avoid), brief.seconds
    # A server reads the brief for itself, and may see what word lists cannot.
    if isinstance(backend, Embedded):
        _note_gaps(sketch, holdings)
    return Material(brief, summary, holdings)


def _note_gaps(sketch: Sketch, holdings: Holdings) -> None:
    found = {subject: holdings.ground(subject) for subject in sketch.brief.subjects}
    sketch.notes += [
        f'Loosened "{subject}" to "{text}", which is what the footage shows.'
        for subject, text in found.items()
        if text and text != subject
    ]
    if absent := listed([f'"{subject}"' for subject, text in found.items() if not text]):
        sketch.notes.append(f"Not found in the footage: {absent}.")
        warn(f"nothing in the footage clearly shows {absent}", help="`cutspec index --summary` says what it holds")


def _check(sketch: Sketch, force: bool) -> None:
    """Raise for every fault that shows before any analysis."""
    if sketch.path.suffix.lower() != ".cut" or sketch.path.is_dir():
        raise error(f'"{sketch.path.name}" is no name for a recipe', help='give a file name like "trip.cut"')
    _refuse_to_replace(sketch.path, force)
    if sketch.brief.seconds is not None and not 1 <= sketch.brief.seconds <= 3600:
        raise error("a draft may last from a second to an hour", help="change the length that the brief states")
    if not sketch.footage:
        raise error("there is no footage to use", help="name a folder with `--footage`")
    files = [path for path in (sketch.music.path if sketch.music else None, sketch.reference) if path]
    for path in [*sketch.footage, *files]:
        sketch.name_of(path)
    for path in sketch.footage:
        find_footage(path)
    for path in files:
        if not path.is_file():
            raise missing(path)


def _refuse_to_replace(path: Path, force: bool) -> None:
    if os.path.lexists(path) and not force:
        raise error(f'"{path.name}" exists already', help="name another with `-o`, or replace it with `--force`")
