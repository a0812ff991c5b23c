"""The making of the pieces and the sound tracks that the store lacks."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.progress import progress
from cutspec.runtime.render.checks import probe_sources
from cutspec.runtime.render.encoding import picture_writer
from cutspec.runtime.render.formats import Encoding, SoundEncoding
from cutspec.runtime.render.master import write_tracks
from cutspec.runtime.render.overlays import Overlay
from cutspec.runtime.render.painting import Painter
from cutspec.runtime.render.pieces import Piece
from cutspec.runtime.render.store import Store
from cutspec.runtime.render.workers import Tick, run_jobs, share_cores


@dataclass(frozen=True, eq=False)
class Output:
    """One target, and the names in the store of what it is joined from."""

    encoding: Encoding
    overlays: Sequence[Overlay]
    pieces: Sequence[str]
    sound_encoding: SoundEncoding
    sound: str


@dataclass(frozen=True)
class _Task:
    piece: Piece
    names: dict[Output, str]
    """For the outputs that lack it."""


def make(
    timeline: Timeline, pieces: Sequence[Piece], outputs: Sequence[Output], store: Store, cores: int | None
) -> None:
    have = store.claim(name for output in outputs for name in (*output.pieces, output.sound))
    sounds = {output.sound: output.sound_encoding for output in outputs if output.sound not in have}
    tasks = []
    for number, piece in enumerate(pieces):
        lacking = {output.pieces[number]: output for output in outputs if output.pieces[number] not in have}
        have.update(lacking)
        if lacking:
            tasks.append(_Task(piece, {output: name for name, output in lacking.items()}))
    if not tasks and not sounds:
        return
    shots = [showing.shot for task in tasks for showing in task.piece.showings]
    shots += [shot for shot in timeline.shots if sounds and shot.sound is not None]
    infos = probe_sources(shots, timeline.dressing.music if sounds else None)
    runs = _runs(tasks, share_cores(len(tasks), cores)[0])
    workers, threads = share_cores(len(runs), cores)
    jobs = [partial(_encode_run, run, infos, store, threads) for run in runs]
    if sounds:
        jobs.insert(0, partial(_encode_sounds, timeline, infos, sounds, store))
    with progress("Rendering", sum(len(task.piece.frames) for task in tasks) or None) as advance:
        run_jobs(jobs, max(workers, share_cores(len(jobs), cores)[0]), advance)


def _runs(tasks: Sequence[_Task], workers: int) -> list[list[_Task]]:
    """Neighbours that share a shot stay together, which spares a seek. Runs get shorter as the work runs out, and
    the longest come first, so that all workers end together."""
    runs: list[list[_Task]] = []
    left, room = sum(len(task.piece.frames) for task in tasks), 0.0
    for task in tasks:
        last, length = runs[-1][-1] if runs else None, len(task.piece.frames)
        follows = last and last.piece.frames.stop == task.piece.frames.start and list(last.names) == list(task.names)
        if last and follows and last.piece.showings[-1] is task.piece.showings[0] and length <= room:
            runs[-1].append(task)
        else:
            runs.append([task])
            room = left / (1.5 * workers)
        left, room = left - length, room - length
    return sorted(runs, key=lambda run: run[0].piece.frames.start - run[-1].piece.frames.stop)


def _encode_run(run: Sequence[_Task], infos: Mapping[Path, MediaInfo], store: Store, threads: int, tick: Tick) -> None:
    names = {name for task in run for name in task.names.values()}
    if all(store.path(name).exists() for name in names) and store.claim(names) == names:
        tick(sum(len(task.piece.frames) for task in run))  # another process has made them meanwhile
        return
    outputs = list(run[0].names)
    encodings, overlays = [output.encoding for output in outputs], [output.overlays for output in outputs]
    with closing(Painter(encodings, overlays, infos, threads=threads)) as painter:
        for task in run:
            with ExitStack() as stack:
                writers = []
                for output, name in task.names.items():
                    draft = stack.enter_context(store.writing(name))
                    writers.append(stack.enter_context(picture_writer(draft, output.encoding, threads)))
                for pictures in painter.frames(task.piece):
                    for write, picture in zip(writers, pictures, strict=True):
                        write(picture)
                    tick(1)


def _encode_sounds(
    timeline: Timeline, infos: Mapping[Path, MediaInfo], sounds: Mapping[str, SoundEncoding], store: Store, tick: Tick
) -> None:
    with ExitStack() as stack:
        tracks = {stack.enter_context(store.writing(name)): encoding for name, encoding in sounds.items()}
        write_tracks(timeline, infos, tracks, lambda: tick(0))
