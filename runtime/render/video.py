"""A timeline to video files.

The picture is cut into pieces, which are encoded side by side and joined by stream copy. The sound is mixed once,
for all targets. Both are kept in the cache, and only what is not there is made.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av

from cutspec.dsl.diagnostics import error, warn
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.files import atomic, cache_root, content_hash, digest, is_disk_full
from cutspec.runtime.render.checks import check_targets, files_of
from cutspec.runtime.render.formats import Encoding, encoding_for, sound_encoding_for
from cutspec.runtime.render.hardware import with_hardware
from cutspec.runtime.render.join import join
from cutspec.runtime.render.making import Output, make
from cutspec.runtime.render.master import sound_key
from cutspec.runtime.render.overlays import captions_of, overlays_of
from cutspec.runtime.render.pieces import pieces_of
from cutspec.runtime.render.store import Store, open_store


def render(timeline: Timeline, *, preview: bool = False, cores: int | None = None) -> list[Path]:
    """Write every target and return their paths. None is touched until all are complete.

    A preview is at most 360 pixels on its shorter side, and is encoded quickly. `cores` limits how many are used.
    """
    encodings = [encoding_for(target, timeline.fps, preview=preview) for target in timeline.targets]
    paths, files = [target.path for target in timeline.targets], files_of(timeline)
    with _writing(paths[0]):
        check_targets(timeline, files)
    with _writing(cache_root()), open_store() as store, ExitStack() as stack:
        drafts = []
        for path in paths:
            stack.enter_context(_writing(path))
            drafts.append(stack.enter_context(atomic(path)))
            drafts[-1].touch()
        with _writing(cache_root()):
            hashes = {path: content_hash(path) for path in files}
            fastest = [with_hardware(encoding) for encoding in encodings]
            try:
                outputs = _made(timeline, fastest, hashes, store, preview, cores)
            except av.FFmpegError as fault:
                if fastest == encodings:
                    raise
                warn(f"the hardware encoder failed ({fault.strerror}), so the video is encoded in software")
                outputs = _made(timeline, encodings, hashes, store, preview, cores)
        for path, draft, output in zip(paths, drafts, outputs, strict=True):
            with _writing(path):
                join([store.path(name) for name in output.pieces], store.path(output.sound), draft, output.encoding)
    return paths


def _made(
    timeline: Timeline,
    encodings: Sequence[Encoding],
    hashes: Mapping[Path, str],
    store: Store,
    preview: bool,
    cores: int | None,
) -> list[Output]:
    pieces, captions, heard = list(pieces_of(timeline)), captions_of(timeline), sound_key(timeline, hashes)
    outputs = []
    for target, encoding in zip(timeline.targets, encodings, strict=True):
        overlays = overlays_of(timeline, captions, encoding.canvas, store)
        names = [f"{piece.key(encoding, overlays, hashes)}.piece" for piece in pieces]
        sound = sound_encoding_for(target, preview=preview)
        outputs.append(Output(encoding, overlays, names, sound, f"{digest(heard, sound)}.sound"))
    make(timeline, pieces, outputs, store, cores)
    return outputs


@contextmanager
def _writing(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        hint = "free some space on that disk" if is_disk_full(fault) else "check that it is a place you can write to"
        raise error(f'cannot write to "{place}": {fault.strerror}', help=hint) from fault
