"""From what a scan measured to the index of a source: shots, usable cells, quality and keys."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.analysis.cards import find_cards
from cutspec.runtime.analysis.cells import Cells
from cutspec.runtime.analysis.dissolves import find_dissolves
from cutspec.runtime.analysis.fades import find_fades
from cutspec.runtime.analysis.quality import steadiness
from cutspec.runtime.analysis.scan import Scan
from cutspec.runtime.analysis.size import shot_sizes
from cutspec.runtime.library.source import SourceIndex
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.media.picture import Box

_CARD_QUALITY = 0.15


def describe(info: MediaInfo, scan: Scan) -> SourceIndex:
    """A source's index."""
    cells = scan.cells
    starts, usable = shot_starts(cells, scan.key_cells)
    cards, unwanted = find_cards(scan)
    usable &= ~(cells["black"] | cells["damaged"] | unwanted)
    shot = (np.cumsum(starts) - 1).astype(np.int32)
    kept, key = np.unique(_keys(scan, shot, usable), return_inverse=True)
    quality = cells["looks"]["sharpness"] * cells["looks"]["exposure"] * steadiness(cells["camera"], shot)
    flow, saliency = _reframed(cells, scan.box)
    return SourceIndex(
        duration=scan.duration,
        width=info.width,
        height=info.height,
        fps=info.fps,
        captured=info.captured,
        picture=scan.box,
        times=cells["time"],
        shot=shot,
        usable=usable,
        quality=np.where(cards, np.minimum(quality, _CARD_QUALITY), quality).astype(np.float32),
        flow=flow,
        movement=cells["movement"],
        camera=cells["camera"],
        saliency=saliency,
        key=key.astype(np.int32),
        embeddings=scan.embeddings[kept],
        sizes=shot_sizes(scan.embeddings[kept]),
    )


def shot_starts(cells: Cells, key_cells: NDArray[np.intp]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which cells start a shot, and which are clear of fades and dissolves."""
    starts, clear = cells["cut"].copy(), np.ones(len(cells), bool)
    for transition in (*find_fades(cells), *find_dissolves(cells)):
        known = not clear[transition.start : transition.stop].all()
        clear[transition.start : transition.stop] = False
        if transition.boundary is not None and not known:
            starts[transition.boundary] = True
    # A piece between two transitions that is too short to hold a key is part of them.
    firsts = np.flatnonzero(starts)
    for first, stop in zip(firsts, [*firsts[1:], len(cells)], strict=True):
        if np.searchsorted(key_cells, first) == np.searchsorted(key_cells, stop):
            clear[first:stop] = False
            starts[stop if cells["cut"][first] or not starts[first] else first] = False
    return starts, clear


def _keys(scan: Scan, shot: NDArray[np.int32], usable: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Each cell's key. One that lies in another shot, or is no footage, gives way to the nearest that is."""
    key = scan.key.copy()
    bounds = np.searchsorted(shot, np.arange(shot[-1] + 2))
    for first, stop in pairwise(bounds):
        own = np.arange(*np.searchsorted(scan.key_cells, [first, stop]))
        good = own[usable[scan.key_cells[own]]]
        good = good if len(good) else own
        places = scan.key_cells[good]
        lost = first + np.flatnonzero(~np.isin(key[first:stop], good))
        key[lost] = good[np.searchsorted((places[:-1] + places[1:]) / 2, lost)]
    return key


def _reframed(cells: Cells, box: Box) -> tuple[NDArray[np.float16], NDArray[np.uint8]]:
    """Flow and saliency, with the cells that were measured before the bars were known brought to `box`."""
    flow, saliency = cells["flow"].copy(), cells["saliency"].copy()
    corner, size = np.array(box[:2]), np.subtract(box[2:], box[:2])
    for cell in np.flatnonzero(np.abs(cells["box"] - box).max(axis=1) > 0.02):
        old = cells["box"][cell]
        scale, shift = size / (old[2:] - old[:2]), (corner - old[:2]) / (old[2:] - old[:2])
        flow[cell] = _part(flow[cell], scale, shift) / scale
        saliency[cell] = np.maximum(_part(saliency[cell], scale, shift), 1)
    return flow, saliency


def _part(grid: NDArray[np.generic], scale: NDArray[np.float64], shift: NDArray[np.float64]) -> NDArray[np.float32]:
    size = np.array(grid.shape[1::-1])
    matrix = np.column_stack([np.diag(scale), shift * size + (scale - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    part = cv2.warpAffine(grid.astype(np.float32), matrix, size.tolist(), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(part, np.float32)
