"""Fades to and from black or white."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.analysis.cells import Cells

_LONGEST = 40
"""Cells that one side of a fade may take."""
_FULL = 0.93
"""The share of a level that still counts as all of it."""


@dataclass(frozen=True)
class Transition:
    """Cells from `start` up to `stop` are not footage."""

    start: int
    stop: int
    boundary: int | None
    """The cell on which the next shot starts, if the transition leads to one."""


def find_fades(cells: Cells) -> Iterator[Transition]:
    """The fades through black, and then those through white."""
    pictures = cells["thumbnail"].reshape(len(cells), -1)
    light = pictures.mean(axis=1, dtype=np.float32)
    yield from _dips(cells, light, cells["black"], flash=0)
    yield from _dips(cells, 255 - light, np.zeros(len(cells), bool), flash=3)


def _dips(cells: Cells, level: NDArray[np.float32], blank: NDArray[np.bool_], flash: int) -> Iterator[Transition]:
    """A fade scales the whole picture towards one colour: `level`, its distance from that colour, sinks
    steadily, and its contrast with it. One of up to `flash` cells within one scene is a flash, and stays."""
    count, cut = len(cells), cells["cut"]
    padded = np.concatenate([[np.inf], level, [np.inf]])
    # A cell may start at full level and be blank later. One beside it is then no lower for being a shade darker.
    padded[1:-1] *= np.where(blank, _FULL, 1)
    lowest = blank | ((level <= padded[:-2]) & (level <= padded[2:]))
    for first, stop in runs(lowest):
        last = stop - 1
        before, after = _climb(level, cut, first, -1), _climb(level, cut, last, 1)
        if not blank[first:stop].any():
            sides = [(before, first), (after, last)]
            deep = [_fades(cells, level, top, foot) for top, foot in sides]
            if not any(deep) or not all(d or abs(top - foot) < 2 for d, (top, foot) in zip(deep, sides, strict=True)):
                continue
        sudden = cut[first] and before == first - 1
        start, end = first if sudden else before, max(after, stop)
        inside = before > 0 and end < count and not cut[start : end + 1].any()
        new = inside and not similar(cells["thumbnail"][min(before, first - 1)], cells["thumbnail"][end])
        if new or end - start > flash:
            yield Transition(start, end, (first + stop) // 2 if new else None)


def _climb(level: NDArray[np.float32], cut: NDArray[np.bool_], foot: int, step: int) -> int:
    """The nearest cell in one direction that starts at full level."""
    at = foot
    while 0 <= at + step < len(level) and abs(at - foot) < _LONGEST:
        rising = level[at + step] > 1.02 * level[at] + 0.05 or (at == foot and level[at + step] < 4)
        if not rising or (cut[max(at, at + step)] and at != foot):
            break
        at += step
    top = level[at]
    while at != foot and level[at - step] > _FULL * top:
        at -= step
    return at


def _fades(cells: Cells, level: NDArray[np.float32], top: int, foot: int) -> bool:
    if top == foot or cells["cut"][min(top, foot) + 1 : max(top, foot) + 1].any():
        return False
    contrast = cells["thumbnail"][[top, foot]].std(axis=(1, 2))
    return bool(level[foot] < 0.4 * level[top] and contrast[1] < 0.45 * contrast[0])


def similar(one: NDArray[np.uint8], two: NDArray[np.uint8]) -> bool:
    """Whether two thumbnails have their edges in the same places."""
    a, b = (np.concatenate([np.diff(t.astype(np.float32), axis=x).ravel() for x in (0, 1)]) for t in (one, two))
    return bool(a @ b > 0.5 * np.linalg.norm(a) * np.linalg.norm(b))


def runs(mask: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The start and the stop of each stretch of True."""
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))
