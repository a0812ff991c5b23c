"""Dissolves and wipes."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.analysis.cells import Cells
from cutspec.runtime.analysis.fades import Transition, runs, similar
from cutspec.runtime.analysis.mixing import mixing_signs
from cutspec.runtime.analysis.network import bundled

_SURE, _LIKELY = 3.0, -1.0
"""Logits: a transition has a cell above the first, and takes in its neighbours above the second."""
_BLOCK, _MARGIN = 512, 20


def find_dissolves(cells: Cells) -> Iterator[Transition]:
    """The stretches between hard cuts in which one picture turns into another."""
    for first, stop in pairwise([*np.flatnonzero(cells["cut"]).tolist(), len(cells)]):
        if stop - first < 4:
            continue
        logits = _logits(cells[first:stop])
        for start, end in runs(logits > _LIKELY):
            before, after = cells["thumbnail"][[first + max(start - 1, 0), min(first + end, stop - 1)]]
            if logits[start:end].max() > _SURE and not similar(before, after):
                middle = first + (start + end) // 2
                yield Transition(first + start, first + end, middle if start and first + end < stop else None)


def _logits(shot: Cells) -> NDArray[np.float32]:
    """In blocks, so that a long take needs no more memory than a short one."""
    blocks = []
    for start in range(0, len(shot), _BLOCK):
        lead = min(start, _MARGIN)
        logits = bundled("dissolves")(mixing_signs(shot[start - lead : start + _BLOCK + _MARGIN]))
        blocks.append(logits[lead : lead + _BLOCK])
    return np.concatenate(blocks)
