"""What is measured of each cell while its pictures are at hand."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.analysis.camera import fit_camera
from cutspec.runtime.analysis.flow import moved_back, optical_flow
from cutspec.runtime.analysis.images import Image, cropped, difference, edges, grey, resized
from cutspec.runtime.analysis.lettering import lettering
from cutspec.runtime.analysis.quality import exposure, sharpness
from cutspec.runtime.analysis.saliency import saliency
from cutspec.runtime.media.picture import Box

CELL_SECONDS = 1 / 6
ROWS, COLUMNS = 18, 32
"""The grid on which a picture's places are measured."""
_FLOW_SIZE = np.array([640, 360], np.float32)


class Looks(NamedTuple):
    """What is measured on a larger picture, and so less often."""

    sharpness: float
    exposure: float
    text: float
    title: float
    """The last two are the shares that `lettering` gives."""


CELL = np.dtype(
    [
        ("time", "f8"),
        ("cut", "?"),  # whether a hard cut, or the source, starts it
        ("damaged", "?"),
        ("black", "?"),  # whether any of its frames is
        ("box", "f8", 4),  # the picture within its bars, as far as they were known by then
        ("thumbnail", "u1", (ROWS, COLUMNS)),
        ("detail", "f4"),  # root mean square of its edges' steepness
        ("plain", "f4"),  # the share of it that has no edges
        ("saliency", "u1", (9, 16)),
        ("looks", [(name, "f4") for name in Looks._fields]),
        # These describe the way to the next cell of the shot.
        ("change", "f4"),  # in levels
        ("unexplained", "f4"),  # what is left of the change when the flow is undone
        ("flow", "f2", (4, 8, 2)),
        ("movement", "f4"),
        ("camera", "f4", 3),
    ]
)
Cells = NDArray[Any]
"""An array of `CELL`."""


@dataclass(frozen=True)
class Sample:
    """The first frame of a cell, at about 160x90."""

    time: float
    box: Box
    whole: Image
    """Grey, with its bars."""
    view: Image
    """RGB, twice the size of the thumbnail."""
    thumbnail: Image
    """RGB, on the grid of `ROWS` and `COLUMNS`."""

    @classmethod
    def of(cls, time: float, frame: Image, box: Box) -> "Sample":
        view = resized(cv2.resize(cropped(frame, box), (4 * COLUMNS, 4 * ROWS)), 2 * COLUMNS, 2 * ROWS)
        return cls(time, box, grey(frame), view, resized(view, COLUMNS, ROWS))


def looks(sample: Sample, larger: Image) -> Looks:
    """From the cell's frame in grey at about 320x180."""
    picture = cropped(larger, sample.box)
    return Looks(sharpness(picture), exposure(sample.thumbnail), *lettering(picture))


def measure(sample: Sample, other: Sample | None) -> Cells:
    """One `CELL`. Its movement is read from `other`, a later or earlier sample of the same shot."""
    cell = np.zeros((), CELL)
    cell["time"], cell["box"] = sample.time, sample.box
    cell["saliency"] = saliency(sample.view, measure_change(cell, sample, other))
    return cell


def measure_change(cell: Cells, sample: Sample, other: Sample | None) -> Image:
    """Fill in the cell's picture and movement. Returns how fast each place moves against the camera."""
    first = cropped(sample.whole, sample.box)
    steepness = edges(first)
    texture = _on_grid(steepness)
    cell["thumbnail"], cell["plain"] = grey(sample.thumbnail), np.count_nonzero(texture < 1.5) / texture.size
    cell["detail"] = cv2.norm(steepness) / steepness.size**0.5
    if other is None:
        return np.zeros_like(texture)
    second = cropped(other.whole, sample.box)
    flow = optical_flow(first, second)
    cell["change"], cell["unexplained"] = difference(first, second), difference(first, moved_back(second, flow))
    size = first.shape[1], first.shape[0]
    grid = _on_grid(flow) * np.float32(CELL_SECONDS / (other.time - sample.time))
    cell["camera"], against = fit_camera(grid, (2 * texture - 0.3).clip(0, 1), size)
    scaled = grid * (_FLOW_SIZE / np.array(size, np.float32))
    cell["flow"], cell["movement"] = resized(scaled, 8, 4), np.hypot(scaled[..., 0], scaled[..., 1]).mean()
    return np.asarray(against * (texture / 2).clip(0, 1))


def _on_grid(values: Image) -> Image:
    return cv2.resize(cv2.blur(values, (5, 5)), (COLUMNS, ROWS))


def is_black(picture: Image) -> bool:
    """Whether an RGB picture shows nothing. A dark scene has highlights, or at least some contrast."""
    peak = cv2.norm(picture, cv2.NORM_INF)
    return peak < 12 or (peak < 30 and float(cv2.meanStdDev(picture)[1].max()) < 1.5)
