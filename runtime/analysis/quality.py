"""Picture quality: blur, exposure and shake, each from 0 (ruined) to 1 (no fault)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.analysis.images import Image

_TILES = 6


def ramp(value: NDArray[np.floating] | float, zero: float, one: float) -> NDArray[np.float32]:
    """0 at `zero`, 1 at `one`, and level beyond them."""
    return np.asarray(np.clip((value - zero) / (one - zero), 0, 1), np.float32)


def sharpness(picture: Image) -> float:
    """Judged by the share of its steepness that an edge loses to a little more blur: a blurred one has none to
    lose. Only the sharpest parts count, so a soft background is no fault; but in both directions, since a
    smear leaves the edges along it sharp."""
    losses = []
    for step, spread in (((1, 0), (5, 1)), ((0, 1), (1, 5))):
        slopes = cv2.Sobel(picture, cv2.CV_32F, *step)
        before, after = _energy_by_tile(slopes), _energy_by_tile(cv2.blur(slopes, spread))
        counted = before > max(0.1 * before.max(), 16)
        if counted.any():
            kept = np.sort(after[counted] / before[counted])
            losses.append(1 - kept[: len(kept) // 4 + 1].mean())
    return float(ramp(min(losses, default=0), 0.21, 0.46))


def _energy_by_tile(values: Image) -> Image:
    rows, columns = values.shape[0] // _TILES, values.shape[1] // _TILES
    tiles = values[: rows * _TILES, : columns * _TILES].reshape(_TILES, rows, _TILES, columns)
    return np.asarray(np.einsum("aibj,aibj->ab", tiles, tiles) / (rows * columns))


def exposure(thumbnail: Image) -> float:
    """Low for an RGB picture without highlights, one that is largely burnt out, and one without contrast."""
    channels = np.ascontiguousarray(thumbnail.reshape(-1, 3).T)
    brightest = np.sort(channels.max(axis=0))
    highlights, spread = float(brightest[-len(brightest) // 50]), float(np.ptp(channels, axis=1).max())
    burnt = np.count_nonzero(channels.min(axis=0) > 245) / len(brightest)
    return float(min(ramp(highlights, 15, 100), ramp(burnt, 0.75, 0.15), ramp(spread, -15, 60)))


def steadiness(camera: NDArray[np.float32], shot: NDArray[np.int32]) -> NDArray[np.float32]:
    """Shake is camera movement that reverses from cell to cell. A median over a second of the shot ignores
    the start and the end of a pan."""
    cells = np.arange(len(shot))
    first, last = np.searchsorted(shot, shot), np.searchsorted(shot, shot, "right") - 1

    def around(values: NDArray[np.float32], reach: int) -> NDArray[np.float32]:
        """Each cell's neighbours, mirrored at the shot's ends."""
        places = first + np.abs(cells - first + np.arange(-reach, reach + 1)[:, None])
        return np.asarray(values[np.maximum(last - np.abs(last - places), first)])

    pans = camera[:, :2]
    jolts = np.linalg.norm(pans - around(pans, 1).mean(axis=0), axis=1)
    return ramp(np.median(around(jolts, 3), axis=0), 12, 1.5)
