"""The one pass over a source's frames."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.analysis.bars import Bars
from cutspec.runtime.analysis.cells import CELL, CELL_SECONDS, Cells, Looks, Sample, is_black, looks, measure
from cutspec.runtime.analysis.clip.picture import PictureEmbedder
from cutspec.runtime.analysis.cuts import mark_cuts
from cutspec.runtime.analysis.images import Image, fitted
from cutspec.runtime.analysis.keys import Candidate, Keys
from cutspec.runtime.analysis.lettering import TITLE_SHARE
from cutspec.runtime.media.container import damaged
from cutspec.runtime.media.frames import Frame, Frames
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.media.photo import read_photo
from cutspec.runtime.media.picture import Box, Picture

_UNSEEN = Looks(0, 0, 0, 0)
_LOOK_SECONDS = 0.45
"""What needs a larger picture is measured at each cut and then this far apart."""
_AHEAD = 4
"""Cells that may wait to be measured. Each holds a decoded frame."""


@dataclass(frozen=True)
class Scan:
    """What was measured of a source, before it is divided into shots."""

    cells: Cells
    box: Box
    duration: float
    promised: float
    """The duration that the file states."""
    key_cells: NDArray[np.intp]
    """(K,) the cell whose picture each key is."""
    key: NDArray[np.intp]
    """(N,) the key that stands for each cell."""
    embeddings: NDArray[np.float16]


@dataclass
class _Run:
    """The frames of one cell."""

    first: Frame
    picture: Image
    cut: bool
    end: float = 0
    black: bool = False
    damaged: bool = False
    looks: Looks = _UNSEEN


def scan(info: MediaInfo, embedder: PictureEmbedder, pool: Executor, reached: Callable[[float], None]) -> Scan:
    """Measure a source. CLIP runs in `pool`; `reached` is told each cell's time, and may raise to stop."""
    video = None if info.is_photo else Frames(info)
    frames = video or [Frame(0, math.inf, read_photo(info.path, min(info.width, info.height) / embedder.side))]
    width, height = fitted(info.width, info.height, 160 * 90)
    larger = Picture(info, 2 * width, 2 * height, pixels="gray", scaler="area")
    bars, keys, cells = Bars(2 * width, 2 * height), Keys(info, embedder, pool), bytearray()

    def close(run: _Run, sample: Sample, other: Sample | None) -> None:
        cell = measure(sample, other)
        cell["cut"], cell["black"], cell["damaged"], cell["looks"] = run.cut, run.black, run.damaged, run.looks
        cells.extend(cell.tobytes())

    before: Sample | None = None
    current: tuple[_Run, Sample] | None = None
    looked = 0.0
    for run in _read_ahead(_runs(frames, Picture(info, width, height, pixels="rgba", scaler="area", rough=True))):
        time, image = run.first.time, run.first.image
        if current is None or run.cut or time - looked > _LOOK_SECONDS:
            looked, picture = time, larger(image).to_ndarray()
            bars.add(picture)
            sample = Sample.of(time, run.picture, bars.box)
            run.looks = looks(sample, picture)
        else:
            sample, run.looks = Sample.of(time, run.picture, bars.box), current[0].looks
        keys.add(Candidate(time, sample.box, sample.thumbnail, run.looks.title > 2 * TITLE_SHARE), image, cut=run.cut)
        if current:
            close(*current, before if run.cut else sample)
            before = None if run.cut else current[1]
        current = run, sample
        reached(time)
    if current is None:
        raise damaged(info.path, "no frame of it can be decoded")
    close(*current, before)
    embeddings, end = keys.finish(), current[0].end
    return Scan(
        np.frombuffer(cells, CELL),
        bars.box,
        end,
        video.promised if video else end,
        np.array(keys.cells),
        np.array(keys.of_cell),
        embeddings,
    )


def _read_ahead(runs: Iterator[_Run]) -> Iterator[_Run]:
    """Decoding and the search for cuts get a thread of their own, or one long source would leave cores idle."""
    with ThreadPoolExecutor(1) as reader:
        coming = deque(reader.submit(next, runs, None) for _ in range(_AHEAD))
        while run := coming.popleft().result():
            coming.append(reader.submit(next, runs, None))
            yield run


def _runs(frames: Iterable[Frame], glance: Picture) -> Iterator[_Run]:
    """The frames grouped into cells. `glance` makes the small picture in which cuts are sought."""
    run = None
    # FFmpeg writes four channels much faster than three.
    seen = ((frame, cv2.cvtColor(glance(frame.image).to_ndarray(), cv2.COLOR_RGBA2RGB)) for frame in frames)
    for frame, picture, cut in mark_cuts(seen):
        half_frame = min(frame.end - frame.time, CELL_SECONDS) / 2
        if run is None or cut or frame.time - run.first.time + half_frame > CELL_SECONDS:
            if run is not None:
                run.damaged |= frame.damaged  # frames may be missing before it
                yield run
            run = _Run(frame, picture, cut)
        run.end = frame.end
        run.black |= is_black(picture)
        run.damaged |= frame.damaged
    if run is not None:
        yield run
