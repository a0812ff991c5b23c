"""Flow and saliency of each cell as the viewer gets them: inside the output's crop."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.library.library import Floats, Library

STEPS = 1000
"""Cumulative saliency is kept in whole thousandths."""


@dataclass(frozen=True)
class View:
    direction: Floats
    """(N, 64) the flow field at unit length, or zero."""
    speed: Floats
    """(N,) mean length of its vectors."""
    across: NDArray[np.int16]
    down: NDArray[np.int16]
    """(N, 15) and (N, 8): the share of the saliency left of each column edge, and above each row edge."""


def focus_of(saliency: NDArray[np.uint8]) -> Floats:
    """(N, 2) where the subject is, as shares of the picture. Squaring lets the strongest region decide."""
    weight = saliency.astype(np.float32) ** 2
    marginals = weight.sum(axis=1), weight.sum(axis=2)
    return np.stack([m @ ((np.arange(m.shape[1]) + 0.5) / m.shape[1]) / m.sum(axis=1) for m in marginals], axis=1)


def view_of(library: Library, aspect: float | None) -> View:
    """`aspect` is the output's width over its height; None shows whole pictures."""
    return library.memo(("view", aspect), lambda: _view(library, aspect))


def crop_sizes(library: Library, aspect: float | None) -> Floats:
    """(N, 2) the shares of each cell's width and height that such an output keeps."""
    own = np.array([source.aspect for source in library.sources])[library.source]
    ratio = (aspect or own) / own
    sizes: Floats = np.minimum(np.stack([ratio, 1 / ratio], axis=1), 1)
    return sizes


def _view(library: Library, aspect: float | None) -> View:
    saliency, flow = library.cells("saliency"), library.cells("flow").astype(np.float32)
    size = crop_sizes(library, aspect)
    corner = np.clip(focus_of(saliency) - size / 2, 0, 1 - size)

    rows, columns = (
        ((corner[:, [axis]] + size[:, [axis]] * (np.arange(count) + 0.5) / count) * count).astype(int)
        for axis, count in ((1, flow.shape[1]), (0, flow.shape[2]))
    )
    flow = flow[np.arange(len(flow))[:, None, None], rows[:, :, None], columns[:, None, :]]
    flow /= size[:, None, None, :].astype(np.float32)
    flat = flow.reshape(len(flow), -1)
    return View(
        direction=flat / np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), np.float32(1e-6)),
        speed=np.hypot(flow[..., 0], flow[..., 1]).mean(axis=(1, 2)),
        across=_cumulative(saliency.sum(axis=1, dtype=np.float32), corner[:, [0]], size[:, [0]]),
        down=_cumulative(saliency.sum(axis=2, dtype=np.float32), corner[:, [1]], size[:, [1]]),
    )


def _cumulative(marginal: Floats, corner: Floats, size: Floats) -> NDArray[np.int16]:
    count = marginal.shape[1]
    marginal = marginal + 1e-3
    edges = corner * count + size * np.arange(count + 1)
    bins = np.minimum(edges.astype(int), count - 1)
    mass = np.take_along_axis(marginal.cumsum(axis=1), bins, 1) - np.take_along_axis(marginal, bins, 1) * (
        bins + 1 - edges
    )
    mass -= mass[:, :1]
    shares: NDArray[np.int16] = np.rint(STEPS * mass[:, 1:-1] / mass[:, -1:]).astype(np.int16)
    return shares
