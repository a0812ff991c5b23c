"""Finished frames: shots, then the transition, then what lies over them, then the fade."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path

import av

from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.render.canvas import Canvas
from cutspec.runtime.render.formats import Encoding
from cutspec.runtime.render.overlays import Overlay
from cutspec.runtime.render.pictures import shot_pictures
from cutspec.runtime.render.pieces import Piece, Showing
from cutspec.runtime.render.sprites import Stamp
from cutspec.runtime.render.transitions import blended, dimmed


class Painter:
    """Paints pieces that follow one another. A shot stays open from piece to piece, so it is decoded once."""

    def __init__(
        self,
        encodings: Sequence[Encoding],
        overlays: Sequence[Sequence[Overlay]],
        infos: Mapping[Path, MediaInfo],
        *,
        threads: int,
    ) -> None:
        self._canvases, self._fps = [encoding.canvas for encoding in encodings], encodings[0].fps
        self._overlays, self._infos, self._threads = overlays, infos, threads
        self._rough = all(encoding.quality == "draft" for encoding in encodings)
        self._open: dict[Showing, Generator[list[av.VideoFrame], None, None]] = {}
        self._stamps: dict[tuple[Overlay, Canvas], Stamp] = {}

    def frames(self, piece: Piece) -> Iterator[list[av.VideoFrame]]:
        """For each of the piece's frames, one picture an encoding."""
        overlays, coming = [piece.among(each) for each in self._overlays], piece.showings[-1]
        self._stamps = {
            (each, canvas): self._stamps.get((each, canvas)) or Stamp(each.sprite, each.left, each.top, canvas)
            for canvas, laid in zip(self._canvases, overlays, strict=True)
            for each in laid
        }
        for number, level in zip(piece.frames, piece.levels, strict=True):
            seen = [self._next(showing, number) for showing in piece.showings if number in showing.frames]
            pictures = []
            for canvas, laid, *shots in zip(self._canvases, overlays, *seen, strict=True):
                picture = shots[0]
                if coming.into and len(shots) == 2:
                    picture = blended(picture, shots[1], coming.into, number - coming.frames.start, canvas)
                for overlay in laid:
                    if opacity := overlay.opacity(number):
                        picture = canvas.copy(picture) if picture is shots[0] else picture
                        self._stamps[overlay, canvas].press(picture, opacity)
                pictures.append(picture if level == 1 else dimmed(picture, level, canvas))
            yield pictures

    def close(self) -> None:
        for pictures in self._open.values():
            pictures.close()

    def _next(self, showing: Showing, number: int) -> list[av.VideoFrame]:
        if showing not in self._open:
            info = self._infos[showing.shot.source] if showing.shot.source else None
            self._open[showing] = shot_pictures(
                showing, info, number, self._canvases, fps=self._fps, threads=self._threads, rough=self._rough
            )
        pictures = next(self._open[showing])
        if number == showing.frames[-1]:
            self._open.pop(showing).close()
        return pictures
