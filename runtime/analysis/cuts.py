"""Hard cuts, to the frame.

A cut is a sudden change that neither movement nor light explains, and that the picture does not come back
from. The first test costs almost nothing and passes few frames on to the others.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeVar

import cv2
import numpy as np

from cutspec.runtime.analysis.flow import likeness
from cutspec.runtime.analysis.images import Image, brightest, difference, grey, resized

T = TypeVar("T")

_REACH = 6
"""Frames seen on each side. A flash is shorter than this."""
_LEAST_CHANGE = 3.0
_SAME = 0.6
"""The likeness above which two pictures are of one shot."""
_UNRELATED = 0.33


@dataclass
class _Seen:
    """A frame's small pictures, and how it differs from the frame before."""

    picture: Image
    coarse: Image
    change: float
    """In levels."""
    before: Image
    cut: bool = False

    @cached_property
    def likeness(self) -> float:
        return likeness(grey(self.before), grey(self.picture))


def mark_cuts(frames: Iterable[tuple[T, Image]]) -> Iterator[tuple[T, Image, bool]]:
    """Add to each frame, given with its small RGB picture, whether a new shot starts on it."""
    past: deque[_Seen] = deque(maxlen=_REACH)
    coming: deque[tuple[T, _Seen]] = deque()
    for newest in chain(_measured(frames), [None] * _REACH):
        if newest is not None:
            coming.append(newest)
        if coming and (newest is None or len(coming) > _REACH):
            frame, now = coming.popleft()
            now.cut = not past or _is_cut(list(reversed(past)), now, [seen for _, seen in coming])
            yield frame, now.picture, now.cut
            past.append(now)


def _measured(frames: Iterable[tuple[T, Image]]) -> Iterator[tuple[T, _Seen]]:
    last = None
    for frame, picture in frames:
        half = resized(picture, picture.shape[1] // 2, picture.shape[0] // 2)
        coarse = resized(half, half.shape[1] // 2, half.shape[0] // 2)
        change = difference(coarse, last.coarse) if last else 0
        last = _Seen(picture, coarse, change, last.picture if last else picture)
        yield frame, last


def _is_cut(past: list[_Seen], now: _Seen, coming: list[_Seen]) -> bool:
    """Both lists start with the frame nearest to `now`."""
    if now.change < _LEAST_CHANGE:
        return False
    if len(past) > 1 and past[0].cut and _between(past[1], past[0], now):
        return False
    if _is_blended(past, now, coming):
        return not _comes_back(past, now, coming)
    adjacent = [seen.change for seen in (*past[:1], *coming[:1])]
    if now.change < 1.15 * max(adjacent) and now.change < 3 * min(adjacent):
        return False
    if _mostly_unchanged(now.before, now.picture) or _comes_back(past, now, coming):
        return False
    if now.change > max(6, 4 * max(adjacent)) and now.likeness < _UNRELATED:
        return True
    neighbours = [_next_change(side, now) for side in (past, coming) if side]
    sudden = now.change / (max(seen.change for seen in neighbours) + 0.5)
    if sudden > 4 and now.change > 12 and (now.likeness < _SAME or _recoloured(past[0].coarse, now.coarse)):
        return True
    if now.likeness > _SAME + 0.12 * (sudden > 5):
        return False
    drops = [seen.likeness - now.likeness for seen in neighbours]
    return min(drops) > 0.25 or (sudden > 1.2 and max(drops) > (0.25 if sudden > 2 else 0.4))


def _is_blended(past: list[_Seen], now: _Seen, coming: list[_Seen]) -> bool:
    """Whether this is the larger step of a cut with one mixed frame, as a change of frame rate leaves."""
    if len(past) < 2 or len(coming) < 2:
        return False
    if coming[0].change > past[0].change:
        before, mixed, after, outside = past[0], now, coming[0], coming[1]
    else:
        before, mixed, after, outside = past[1], past[0], now, coming[0]
    steps = mixed.change, after.change
    return (
        now is (mixed if mixed.change >= after.change else after)
        and min(steps) > 2.5 * max(before.change, outside.change, 1)
        and _between(before, mixed, after)
        and not _mostly_unchanged(before.picture, after.picture)
        and likeness(grey(before.picture), grey(after.picture)) < _UNRELATED
    )


def _between(before: _Seen, middle: _Seen, after: _Seen) -> bool:
    """Whether a frame is a mix of its neighbours, and so no detour from one to the other."""
    return middle.change + after.change < 1.15 * difference(before.coarse, after.coarse)


def _next_change(side: list[_Seen], now: _Seen) -> _Seen:
    """The nearest frame that is not a repeat, as frames are in animation and after a change of rate."""
    return next((seen for seen in side if seen.change > 0.03 * now.change), side[0])


def _mostly_unchanged(before: Image, after: Image) -> bool:
    """Whether something has only appeared in the picture, such as a caption."""
    changed = brightest(cv2.absdiff(before, after)) > 4
    shown = brightest(np.maximum(before, after)) > 24
    return bool((changed & shown).sum() < 0.52 * shown.sum())


def _comes_back(past: list[_Seen], now: _Seen, coming: list[_Seen]) -> bool:
    """Whether a frame from before is much like one from after, as around a flash."""
    pairs = [(past[0], later) for later in coming] + [(earlier, now) for earlier in past[1:]]
    if not pairs:
        return False
    gap, one, two = min(((difference(a.coarse, b.coarse), a, b) for a, b in pairs), key=lambda found: found[0])
    if gap > 0.75 * now.change:
        return False
    return gap < 0.15 * now.change or likeness(grey(one.picture), grey(two.picture)) > _SAME


def _recoloured(before: Image, after: Image) -> bool:
    """Whether the hue of the whole picture has turned, as between two colours behind one pattern."""
    one, two = (np.array(cv2.mean(picture)[:3]) for picture in (before, after))
    one, two = one - one.mean(), two - two.mean()
    return bool(np.linalg.norm(one - two) > 60 and one @ two < 0.7 * np.linalg.norm(one) * np.linalg.norm(two))
