"""Clips with a known answer, made from real footage and indexed in a cache of their own."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measuring import scratch_cache
from cutspec.runtime.library.index import index_sources
from cutspec.runtime.library.source import SourceIndex
from cutspec.runtime.media.picture import Picture
from cutspec.runtime.media.probe import probe
from cutspec.runtime.media.seek import frames_at
from tests.fixtures import write_clip

FPS = 24
SIZE = 480, 270


def excerpt(path: Path, start: float, seconds: float, size: tuple[int, int] = SIZE) -> np.ndarray:
    """RGB frames at `FPS`, cropped to 16:9."""
    info = probe(path)
    shape = info.width / info.height * 9 / 16
    x, y = max(0, (1 - 1 / shape) / 2), max(0, (1 - shape) / 2)
    picture = Picture(info, *size, box=(x, y, 1 - x, 1 - y), pixels="rgb24", scaler="area")
    moments = (Fraction(start) + Fraction(n, FPS) for n in range(round(seconds * FPS)))
    return np.array([picture(frame).to_ndarray() for frame in frames_at(info, moments)])


def view(frame: np.ndarray, x: float, y: float, zoom: float) -> np.ndarray:
    """What a camera sees that points `x` and `y` of its own width from the frame's centre."""
    scale = zoom * SIZE[0] / frame.shape[1]
    shift = np.array(SIZE) / 2 - scale * np.array(frame.shape[1::-1]) / 2 - np.array([x, y]) * SIZE[0]
    return cv2.warpAffine(frame, np.column_stack([scale * np.eye(2), shift]), SIZE, borderMode=cv2.BORDER_REFLECT)


def indexed(clips: Iterable[tuple[object, Iterable[np.ndarray]]]) -> list[tuple[object, SourceIndex]]:
    """Encode each label's frames, and index them."""
    with scratch_cache() as scratch:
        labels = {
            write_clip(scratch / f"{number}.mp4", frames, fps=FPS): label
            for number, (label, frames) in enumerate(clips)
        }
        return [(labels[path], index) for path, index in index_sources(list(labels)).items()]
