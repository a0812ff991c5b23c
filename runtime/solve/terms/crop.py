"""Crop: where the output shows only part of the picture, the moments of a take in which it keeps the subject."""

import numpy as np

from cutspec.runtime.library.library import Floats, Library, edges_of, running_sum
from cutspec.runtime.library.view import crop_sizes, focus_of
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.setting import Setting

STRENGTH = 2.0
"""Times the weight of quality."""
NARROW = 0.7
"""A crop that keeps more of each side than this is taken to keep the subject."""
LAG = 7
"""A crop glides, so it lies at about the subject's mean place over this many cells to each side."""


def on_slot(setting: Setting, index: int, windows: Windows) -> Floats | None:
    slot, library = setting.graph.slots[index], setting.library
    if not slot.weights.quality or (aspect := setting.crop_aspect(slot)) is None:
        return None
    if (kept := library.memo(("kept by crop", aspect), lambda: _kept(library, aspect))) is None:
        return None
    return -STRENGTH * slot.weights.quality * windows.mean(("kept by crop", aspect), lambda: kept)


def _kept(library: Library, aspect: float) -> Floats | None:
    """The share of each cell's saliency that is in the crop, less its shot's mean: a landscape is no worse for
    having no one subject."""
    size = crop_sizes(library, aspect)
    if not len(cells := np.flatnonzero(size.min(axis=1) < NARROW)):
        return None
    saliency, size = library.cells("saliency")[cells], size[cells]
    firsts, lasts = edges_of(library.shot[cells])
    counts, places, sums = lasts + 1 - firsts, np.arange(len(cells)), running_sum(focus_of(saliency))
    low = np.maximum(places - LAG, np.repeat(firsts, counts))
    high = np.minimum(places + LAG, np.repeat(lasts, counts)) + 1
    centre = np.clip((sums[high] - sums[low]) / (high - low)[:, None], size / 2, 1 - size / 2)
    weight, share = saliency.astype(np.float32) ** 2, np.ones(len(cells))
    for axis, marginal in enumerate((weight.sum(axis=1), weight.sum(axis=2))):
        bins = (np.arange(marginal.shape[1]) + 0.5) / marginal.shape[1]
        inside = np.abs(bins - centre[:, [axis]]) <= size[:, [axis]] / 2
        share *= (marginal * inside).sum(axis=1) / marginal.sum(axis=1)
    kept = np.zeros(len(library))
    kept[cells] = share - np.repeat(np.add.reduceat(share, firsts) / counts, counts)
    return kept
