"""The pictures of a shot, frame by frame, on every canvas."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from itertools import repeat

import av
import cv2
import numpy as np

from cutspec.runtime.edit.timeline import TIME_SLACK, Shot
from cutspec.runtime.media.cube import grade_filters
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.media.photo import read_photo
from cutspec.runtime.media.picture import Picture
from cutspec.runtime.media.seek import frames_at
from cutspec.runtime.render.canvas import Canvas, Plane, even, paste, planes
from cutspec.runtime.render.framing import closing_in, crop_boxes, fitted_rect
from cutspec.runtime.render.pieces import Showing

_BACKDROP_SIDE, _BACKDROP_BLUR, _BACKDROP_LEVEL = 192, 5, 0.7
"""A backdrop is blurred at this size, by this many pixels, and dimmed to this level."""


def shot_pictures(
    showing: Showing,
    info: MediaInfo | None,
    first: int,
    canvases: Sequence[Canvas],
    *,
    fps: Fraction,
    threads: int,
    rough: bool = False,
) -> Generator[list[av.VideoFrame], None, None]:
    """One picture a canvas, for each frame from the timeline's `first`. `info` is None for a card.

    The source is decoded once, however many canvases there are. `rough` trades detail for speed.
    """
    shot, frames = showing.shot, range(first, showing.frames.stop)
    if info is None:
        yield from repeat([canvas.plain(shot.card or "black") for canvas in canvases], len(frames))
        return
    views = [_View(showing, info, canvas, fps, rough) for canvas in canvases]
    moments = (moment_of(shot, frame, fps) for frame in frames)
    if info.is_photo:
        photos = [read_photo(info.path, view.shrink) for view in views]
        yield from ([view.of(photo, number) for view, photo in zip(views, photos, strict=True)] for number in frames)
        return
    with closing(frames_at(info, moments, threads=threads, rough=rough and _halved(info, canvases))) as decoded:
        for number, frame in zip(frames, decoded, strict=True):
            yield [view.of(frame, number) for view in views]


def middle_pictures(
    shots: Sequence[Shot], info: MediaInfo | None, canvas: Canvas, fps: Fraction
) -> Iterator[av.VideoFrame]:
    """A rough picture of the middle of each of some shots of one source, in time order, from one decoding."""
    if info is None:
        yield from (canvas.plain(shot.card or "black") for shot in shots)
        return
    views = [_View(Showing(shot, range(shot.start, shot.end), None, None), info, canvas, fps, True) for shot in shots]
    if info.is_photo:
        photo = read_photo(info.path, min(view.shrink for view in views))
        yield from (view.of(photo, shot.middle) for view, shot in zip(views, shots, strict=True))
        return
    moments = (moment_of(shot, shot.middle, fps) for shot in shots)
    with closing(frames_at(info, moments, rough=_halved(info, [canvas]))) as decoded:
        yield from (view.of(frame, shot.middle) for view, shot, frame in zip(views, shots, decoded, strict=True))


def moment_of(shot: Shot, frame: int, fps: Fraction) -> Fraction:
    """The time in a shot's source that a frame of the timeline shows."""
    return shot.source_in + (frame - shot.start) * shot.speed / fps + TIME_SLACK


def _halved(info: MediaInfo, canvases: Sequence[Canvas]) -> bool:
    return all(2 * canvas.height <= info.height for canvas in canvases)


class _View:
    """One shot on one canvas. A box that moves is cut, between pixels, from a picture of all that it ever covers."""

    def __init__(self, showing: Showing, info: MediaInfo, canvas: Canvas, fps: Fraction, rough: bool) -> None:
        shot, aspect = showing.shot, info.width / info.height
        self._canvas, self._fit, self._first, self._is_photo = canvas, shot.fit, showing.frames.start, info.is_photo
        self._rect = fitted_rect(shot, aspect, canvas)
        self._inner = replace(canvas, width=self._rect[2], height=self._rect[3])
        size = np.array(self._rect[2:])
        boxes = crop_boxes(shot, showing.frames, aspect, size[0] / size[1])
        if info.is_photo:
            boxes = closing_in(shot, boxes, float(len(boxes) / fps))
        low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        width, height = map(even, size * (high - low) / (boxes[-1, 2:] - boxes[-1, :2]))
        self._boxes = None if (width, height) == self._rect[2:] else (boxes - np.tile(low, 2)) / np.tile(high - low, 2)
        left, top, right, bottom = np.hstack([low, high]).round(6).tolist()
        self.shrink = (right - left) * info.width / width
        """How many times smaller than the source it is drawn."""
        self._convert = Picture(
            info,
            width,
            height,
            box=(left, top, right, bottom),
            pixels=canvas.pixels,
            scaler="bilinear" if rough else "bicubic",
            grade=grade_filters(shot.grade) if shot.grade else (),
        )
        self._source: av.VideoFrame | None = None

    def of(self, frame: av.VideoFrame, number: int) -> av.VideoFrame:
        if frame is not self._source:
            self._source, self._converted = frame, self._convert(frame)
            self._planes = planes(self._converted) if self._boxes is not None else []
            if self._is_photo:  # doubled once, so that each frame's quick bilinear sampling does not shimmer
                self._planes = [cv2.resize(p, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC) for p in self._planes]
        picture = self._converted
        if self._boxes is not None:
            picture = self._inner.new()
            for whole, plane in zip(self._planes, planes(picture), strict=True):
                _cut_out(whole, self._boxes[number - self._first], plane)
        if self._inner == self._canvas:
            return picture
        ground = _backdrop(picture, self._canvas) if self._fit == "blur" else self._canvas.plain("black")
        paste(picture, ground, self._rect)
        return ground


def _cut_out(whole: Plane, box: Sequence[float], into: Plane) -> None:
    left, top, right, bottom = np.multiply(box, whole.shape[::-1] * 2)
    across, down = (right - left) / into.shape[1], (bottom - top) / into.shape[0]
    to_whole = np.array([[across, 0, left + (across - 1) / 2], [0, down, top + (down - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpAffine(whole, to_whole, into.shape[::-1], into, flags, cv2.BORDER_REPLICATE)


def _backdrop(picture: av.VideoFrame, canvas: Canvas) -> av.VideoFrame:
    """The middle of the picture, enlarged to fill the canvas, blurred and dimmed."""
    ground, longest = canvas.new(), max(canvas.width, canvas.height)
    small = [max(2, round(_BACKDROP_SIDE * side / longest)) for side in (canvas.width, canvas.height)]
    wider = picture.width * canvas.height / (picture.height * canvas.width)
    for plane, out, black in zip(planes(picture), planes(ground), canvas.black, strict=True):
        rows, columns = plane.shape
        top, left = int(rows * (1 - min(1, wider)) / 2), int(columns * (1 - min(1, 1 / wider)) / 2)
        middle = cv2.resize(plane[top : rows - top, left : columns - left], small, interpolation=cv2.INTER_AREA)
        soft = cv2.GaussianBlur(middle, (0, 0), _BACKDROP_BLUR)
        dimmed = cv2.addWeighted(soft, _BACKDROP_LEVEL, soft, 0, black * (1 - _BACKDROP_LEVEL))
        cv2.resize(dimmed, out.shape[::-1], out, interpolation=cv2.INTER_LINEAR)
    return ground
