"""Analysing many sources, with every core busy whether they are one long film or hundreds of clips."""

import errno
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import contextmanager, nullcontext
from contextvars import copy_context
from pathlib import Path
from threading import Event, Lock

import av
import cv2
from threadpoolctl import threadpool_limits

from cutspec.dsl.diagnostics import CutspecError, Diagnostic, error
from cutspec.runtime.analysis.clip.picture import PictureEmbedder, picture_embedder
from cutspec.runtime.analysis.footage import describe
from cutspec.runtime.analysis.scan import Scan, scan
from cutspec.runtime.cores import usable_cores
from cutspec.runtime.library.store import Entry
from cutspec.runtime.media.container import VIDEO_LIMIT, damaged
from cutspec.runtime.media.info import info_of
from cutspec.runtime.progress import progress

_NOT_THE_FILES_FAULT = (errno.ENOMEM, errno.EMFILE, errno.ENFILE)
"""Nothing is remembered of a source that fails in one of these ways."""
_MOST_SOURCES = 4
"""At once. Each holds about sixteen decoded frames, and its decoder a dozen more."""
_LARGE_VIDEO, _LARGE_PHOTO = 16e6, 64e6
"""Pixels. Sources with more take turns, to spare the memory."""
_large_turn = Lock()


def analyse_sources(paths: Sequence[Path], finished: Callable[[Path, Entry], None]) -> None:
    """Call `finished` for each source as soon as it is done, from any thread."""
    embedder, stop = picture_embedder(), Event()
    cores = usable_cores()
    sizes = {path: path.stat().st_size + 1 for path in paths}
    with (
        _one_thread_each(),
        progress("Analysing footage", sum(sizes.values())) as advance,
        ThreadPoolExecutor(cores) as clip,
        ThreadPoolExecutor(min(cores, _MOST_SOURCES)) as decoders,
    ):

        def work(path: Path) -> None:
            shown = 0.0

            def reached(share: float) -> None:
                nonlocal shown
                if stop.is_set():
                    raise CancelledError
                advance((share - shown) * sizes[path])
                shown = share

            reached(0)
            finished(path, _analyse(path, embedder, clip, reached))
            reached(1)

        try:
            largest_first = sorted(paths, key=sizes.__getitem__, reverse=True)
            for job in as_completed([decoders.submit(copy_context().run, work, path) for path in largest_first]):
                job.result()
        finally:
            stop.set()


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Keep libraries to the calling thread, so that no sum depends on how many cores share it."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(before)


def _analyse(
    path: Path, embedder: PictureEmbedder, pool: ThreadPoolExecutor, reached: Callable[[float], None]
) -> Entry:
    """A fault of the file's own becomes part of its entry, so that it is not decoded again."""
    try:
        info = info_of(path)
        if not info.has_picture:
            raise error(f'"{path}" has sound but no picture', help=f"if it should have one: {VIDEO_LIMIT}")
        length = float(info.duration or 1)
        is_large = info.width * info.height > (_LARGE_PHOTO if info.is_photo else _LARGE_VIDEO)
        with _large_turn if is_large else nullcontext():
            scanned = scan(info, embedder, pool, lambda time: reached(min(time / length, 1)))
    except (CutspecError, av.FFmpegError) as failure:
        if getattr(failure.__cause__ or failure, "errno", None) in _NOT_THE_FILES_FAULT:
            raise error(f'cannot analyse "{path}": {failure.__cause__ or failure}') from failure
        refusal = failure if isinstance(failure, CutspecError) else damaged(path, "its pictures cannot be scaled")
        fault = refusal.diagnostics[0]
        return Entry(None, Diagnostic(f"{fault.message}; it is left out", help=fault.help))
    return Entry(describe(info, scanned), _damage(path, scanned))


def _damage(path: Path, scanned: Scan) -> Diagnostic | None:
    hint = "if you have the original, copy it again"
    if scanned.duration < scanned.promised - max(0.5, 0.01 * scanned.promised):
        lengths = f"{scanned.duration:.1f}s of its {scanned.promised:.1f}s"
        return Diagnostic(f'"{path}" breaks off after {lengths}; that part is used', help=hint)
    if scanned.cells["damaged"].any():
        first = scanned.cells["time"][scanned.cells["damaged"]][0]
        return Diagnostic(f'"{path}" has damaged frames, first at {first:.1f}s; the rest is used', help=hint)
    return None
