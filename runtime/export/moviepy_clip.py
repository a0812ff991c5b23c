"""An edit as a MoviePy clip. MoviePy's own reader fails on many ordinary files, so it is handed decoded frames."""

import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
import numpy as np
from numpy.typing import ArrayLike, NDArray

from cutspec.runtime.edit.timeline import TIME_SLACK, Timeline
from cutspec.runtime.media.audio import Samples, read_audio
from cutspec.runtime.media.picture import Picture
from cutspec.runtime.media.probe import probe
from cutspec.runtime.media.seek import frames_at
from cutspec.runtime.render.video import render

_RATE = 48000
_NEAR = 50
"""Up to this many frames ahead, decoding on is quicker than seeking."""


def to_moviepy(timeline: Timeline) -> Any:
    """The first output, rendered to a temporary file that lasts as long as the clip or any clip made from it."""
    from moviepy import AudioClip, VideoClip

    video = _Rendered(timeline)
    # MoviePy counts `int(duration * fps)` frames, which must not round down to one too few.
    seconds = float(timeline.frames / timeline.fps) + 1e-9
    sound = AudioClip(video.sound, duration=seconds, fps=_RATE)
    return VideoClip(video.picture, duration=seconds).with_fps(float(timeline.fps)).with_audio(sound)


class _Rendered:
    """A render in a temporary file, read at whatever moments MoviePy asks for."""

    _number: int
    _frame: av.VideoFrame
    _coming: Iterator[av.VideoFrame]

    def __init__(self, timeline: Timeline) -> None:
        self._folder = TemporaryDirectory(prefix="cutspec-")
        target = timeline.targets[0].model_copy(update={"path": Path(self._folder.name) / "edit.mp4"})
        (path,) = render(timeline.model_copy(update={"targets": (target,)}))
        self._info, self._fps, self._frames = probe(path), timeline.fps, timeline.frames
        self._samples = read_audio(path, rate=_RATE, channels=2, duration=timeline.frames / timeline.fps)
        self._rgb = Picture(self._info, self._info.width, self._info.height, pixels="rgb24")
        self._seek(0)

    def picture(self, seconds: float) -> NDArray[Any]:
        number = min(max(0, math.floor(Fraction(float(seconds) + 1e-6) * self._fps)), self._frames - 1)
        if not 0 <= number - self._number <= _NEAR:
            self._seek(number)
        while self._number < number:
            self._number, self._frame = self._number + 1, next(self._coming)
        return self._rgb(self._frame).to_ndarray()

    def sound(self, seconds: ArrayLike) -> Samples:
        """MoviePy asks for moments at a rate of its own, so those between two samples are interpolated."""
        places = np.clip(np.asarray(seconds, float) * _RATE, 0, len(self._samples) - 1)
        before, after = self._samples[np.floor(places).astype(int)], self._samples[np.ceil(places).astype(int)]
        return np.asarray(before + (after - before) * (places % 1)[..., None], np.float32)

    def _seek(self, number: int) -> None:
        fps = self._fps
        moments = (frame / fps + TIME_SLACK for frame in range(number, self._frames))
        self._coming = frames_at(self._info, moments)
        self._number, self._frame = number, next(self._coming)
