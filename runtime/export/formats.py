"""Exports, by the extension of their file."""

from collections.abc import Callable
from pathlib import Path

from cutspec.dsl.diagnostics import error, warn
from cutspec.dsl.hints import either
from cutspec.runtime.edit.inputs import refuse_sources
from cutspec.runtime.edit.planning import Plan
from cutspec.runtime.edit.staleness import require_media
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.export import edl, fcp7, fcpxml, otio, subtitles
from cutspec.runtime.export.arranging import arrange
from cutspec.runtime.export.omissions import omissions
from cutspec.runtime.export.tracks import Tracks
from cutspec.runtime.files import file_error, is_disk_full, write_text

Writer = Callable[[Timeline, Path], str]
"""From an edit, and the file that it is to be exported to, to that file's text."""


def _for_editing(write: Callable[[Tracks], str], *lacks: str) -> Writer:
    """A format for an editing program. `lacks` is as for `omissions`."""

    def writer(timeline: Timeline, out: Path) -> str:
        tracks = arrange(timeline, out)
        text = write(tracks)
        if left := omissions(timeline, tracks, lacks):
            warn(f'"{out.name}" leaves out: {"; ".join(left)}', help="`cutspec render` gives the finished video")
        return text

    return writer


FORMATS: dict[str, Writer] = {
    ".otio": _for_editing(otio.write, "levels", "frame size"),
    ".xml": _for_editing(fcp7.write),
    ".fcpxml": _for_editing(fcpxml.write),
    ".edl": _for_editing(edl.write, "levels", "frame size", "markers", "rates"),
    ".srt": lambda timeline, _: subtitles.srt(timeline),
    ".vtt": lambda timeline, _: subtitles.vtt(timeline),
}


def writer_for(out: Path) -> Writer:
    """By the file's extension."""
    if writer := FORMATS.get(out.suffix.lower()):
        return writer
    raise error(f'cannot export to "{out.name}"', help=f"end it in {either(FORMATS)}; `cutspec render` writes videos")


def export(plan: Plan, out: Path) -> Path:
    """Write `out`, which may replace an earlier export but nothing that the edit is made from."""
    writer, timeline = writer_for(out), plan.lock.timeline
    require_media(plan.lock, plan.path.parent)
    try:
        if plan.recipe:
            refuse_sources(plan.recipe, [out])
        if out.exists() and any(path.exists() and out.samefile(path) for path in (plan.path, *plan.lock.files)):
            raise error(f'the output "{out.name}" would replace a source', help="give the output another name")
        write_text(out, writer(timeline, out))
    except OSError as fault:
        if is_disk_full(fault):
            raise file_error(fault) from fault
        raise error(f'cannot write "{out}": {fault.strerror}', help="check that you can write there") from fault
    return out
