"""What is checked before a render starts, so that it loses nothing and fails early."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from cutspec.compiler.dressing import Track
from cutspec.dsl.diagnostics import CutspecError, error
from cutspec.runtime.edit.timeline import Shot, Timeline
from cutspec.runtime.media.container import require_file
from cutspec.runtime.media.cube import grade_filters
from cutspec.runtime.media.info import MediaInfo, info_of
from cutspec.runtime.media.probe import probe


def files_of(timeline: Timeline) -> list[Path]:
    """Every file that a render reads. All of them are there."""
    dressing = timeline.dressing
    named = [
        *(path for shot in timeline.shots for path in (shot.source, shot.grade)),
        *(image.source for image in dressing.images),
        *(title.font for title in dressing.titles),
        *(sentence.file for sentence in dressing.speech),
        dressing.music.source if dressing.music else None,
    ]
    files = [path for path in dict.fromkeys(named) if path]
    for path in files:
        require_file(path)
    return files


def probe_sources(shots: Sequence[Shot], music: Track | None) -> dict[Path, MediaInfo]:
    for grade in dict.fromkeys(shot.grade for shot in shots if shot.grade):
        grade_filters(grade)
    infos = {source: info_of(source) for source in dict.fromkeys(shot.source for shot in shots if shot.source)}
    for source, info in infos.items():
        if not info.has_picture:
            raise error(f'"{source}" has no picture', help="name a video or a photo")
    if music:
        infos[music.source] = info_of(music.source)
        if infos[music.source].audio_stream is None:
            raise error(f'"{music.source}" has no sound', help="name a song, or a video with a sound track")
    return infos


def check_targets(timeline: Timeline, sources: Iterable[Path]) -> None:
    """An output may replace an empty file or an earlier output that the edit does not use; nothing else."""
    taken = set()
    for path in (target.path for target in timeline.targets):
        if path.resolve() in taken:
            raise error(f'two outputs are named "{path}"', help="give each `output` its own name")
        taken.add(path.resolve())
        if not path.exists():
            continue
        if any(path.samefile(source) for source in sources):
            raise error(f'the output "{path}" is a source of this edit', help="give the output another name")
        if not _replaceable(path):
            raise error(
                f'"{path}" exists, and cutspec did not make it',
                help="give the output another name, or move that file away",
            )


def _replaceable(path: Path) -> bool:
    try:
        return (path.is_file() and path.stat().st_size == 0) or probe(path).own_output
    except CutspecError:
        return False
