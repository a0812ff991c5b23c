"""Keys: the frames that CLIP sees, which is where most of the analysis's time goes."""

from collections.abc import Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.analysis.clip.picture import PictureEmbedder
from cutspec.runtime.analysis.images import Image, brightest
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.media.picture import Box, Picture

_STRETCH = 0.9
"""Seconds of cells that share a key, at least."""
_LONGEST = 3.5
"""Seconds for which a key may stand for a picture that does not change."""
_NEW = 0.3
"""The share of the picture that must change to earn a key after a second; a quarter of it, after two."""
_BACKLOG = 32
_SCALER = "bicubic+full_chroma_int"
"""Colour at half width, which is the scaler's default, moves an embedding more than 8-bit weights do."""


@dataclass(frozen=True)
class Candidate:
    """A cell that may become a key."""

    time: float
    box: Box
    thumbnail: Image
    lettered: bool
    """Whether text stands where titles do. Credits that roll past are nothing new."""


class ClipView:
    """What CLIP is shown of a source's frames: the middle square of the picture, as in its training."""

    def __init__(self, info: MediaInfo, side: int) -> None:
        self._info, self._side = info, side
        self._pictures: dict[Box, Picture] = {}

    def __call__(self, image: av.VideoFrame, box: Box) -> NDArray[np.uint8]:
        if box not in self._pictures:
            left, top, right, bottom = box
            half = min((right - left) * self._info.width, (bottom - top) * self._info.height) / 2
            x, y = (left + right) / 2, (top + bottom) / 2
            across, down = half / self._info.width, half / self._info.height
            square = max(x - across, 0), max(y - down, 0), min(x + across, 1), min(y + down, 1)
            side = self._side
            self._pictures = {box: Picture(self._info, side, side, box=square, pixels="rgb24", scaler=_SCALER)}
        return np.array(self._pictures[box](image).to_ndarray(), np.uint8)


class Keys:
    """Divides each shot into stretches of about a second, and embeds the middle of each that shows something
    new. The embedding runs in `pool` while decoding goes on."""

    def __init__(self, info: MediaInfo, embedder: PictureEmbedder, pool: Executor) -> None:
        self._view, self._embedder, self._pool = ClipView(info, embedder.side), embedder, pool
        self._stretch: list[Candidate] = []
        self._images: dict[int, av.VideoFrame] = {}
        """The decoded frames of the stretch, by their place in it, from its middle on."""
        self._last: Candidate | None = None
        self._pending: list[Future[NDArray[np.float32]]] = []
        self._embeddings: list[NDArray[np.float16]] = []
        self.cells: list[int] = []
        """The cell of each key."""
        self.of_cell: list[int] = []
        """The key that stands for each cell."""

    def add(self, cell: Candidate, image: av.VideoFrame, *, cut: bool) -> None:
        """Take the next cell and its first frame."""
        if self._stretch and (cut or cell.time - self._stretch[0].time > _STRETCH):
            self._close()
        if cut:
            self._last = None
        self._images[len(self._stretch)] = image
        self._stretch.append(cell)
        self._images.pop(len(self._stretch) // 2 - 1, None)

    def finish(self) -> NDArray[np.float16]:
        """(keys, D) embeddings."""
        self._close()
        self._embeddings += self._collect(0)
        return np.stack(self._embeddings)

    def _close(self) -> None:
        middle = len(self._stretch) // 2
        if self._is_new(cell := self._stretch[middle]):
            self._last = cell
            self.cells.append(len(self.of_cell) + middle)
            self._pending.append(self._pool.submit(self._embedder, self._view(self._images[middle], cell.box)))
            self._embeddings += self._collect(_BACKLOG)
        self.of_cell += [len(self.cells) - 1] * len(self._stretch)
        self._stretch, self._images = [], {}

    def _is_new(self, cell: Candidate) -> bool:
        if self._last is None or cell.time - self._last.time > _LONGEST:
            return True
        if cell.lettered or self._last.lettered:
            return cell.lettered != self._last.lettered
        changed = brightest(cv2.absdiff(cell.thumbnail, self._last.thumbnail)) > 16
        return bool(changed.mean() * (cell.time - self._last.time) ** 2 > _NEW)

    def _collect(self, leave: int) -> Iterator[NDArray[np.float16]]:
        while len(self._pending) > leave:
            yield self._pending.pop(0).result().astype(np.float16)
