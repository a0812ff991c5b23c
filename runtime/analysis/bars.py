"""Black bars around the picture."""

import cv2
import numpy as np

from cutspec.runtime.analysis.images import Image
from cutspec.runtime.media.picture import WHOLE, Box

_BLACK = 18
_WIDEST = 0.39
"""A portrait picture in a wide frame leaves bars of 0.34 of it on each side."""


class Bars:
    """The evidence of a source so far. Bars come in equal pairs and end in a long straight edge, which tells
    them from a night sky or a dark stage; a logo or a subtitle in one does not make it picture."""

    def __init__(self, width: int, height: int) -> None:
        self._rows, self._columns = _Lines(height, width), _Lines(width, height)
        self.box: Box = WHOLE

    def add(self, picture: Image) -> None:
        """Count one more grey picture, and bring `box` up to date."""
        lit = cv2.threshold(picture, _BLACK, 1, cv2.THRESH_BINARY)[1]
        top, bottom = self._rows.add(cv2.reduce(lit, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel())
        left, right = self._columns.add(cv2.reduce(lit, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel())
        self.box = left, top, right, bottom


class _Lines:
    """For each row or column: in how many pictures a good part of it was lit, and in how many nearly all."""

    def __init__(self, count: int, length: int) -> None:
        self._partly, self._wholly = np.zeros((2, count), int)
        self._length = length

    def add(self, lit: Image) -> tuple[float, float]:
        """Count one picture's lit pixels a line. Returns where the picture starts and ends, as shares."""
        if (longest := lit.max()) > 0.6 * self._length:
            self._partly += lit > 0.25 * longest
            self._wholly += lit > 0.8 * longest
        count, most = len(lit), self._partly.max()
        picture = self._partly > 0.15 * most
        before, after = int(picture.argmax()), int(picture[::-1].argmax())
        if not 1 < min(before, after) <= _WIDEST * count or abs(before - after) > 0.02 * count + 1:
            return 0, 1
        if max(self._wholly[before + 1], self._wholly[-after - 2]) < 0.15 * most:
            return 0, 1
        # The line where a bar ends is part bar, so it goes too.
        return (before + 1) / count, 1 - (after + 1) / count
