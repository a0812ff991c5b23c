"""Frames laid out as one picture, since many servers take only one in a request."""

from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from cutspec.runtime.library.windows import Windows
from cutspec.runtime.media.photo import read_photo
from cutspec.runtime.media.picture import Picture
from cutspec.runtime.media.probe import probe
from cutspec.runtime.media.seek import frames_at

TILE = 256, 144
GAP = 4
LABEL = 36
"""The width of the margin that holds a row's number."""


def sheet(rows: Sequence[Windows]) -> Image.Image:
    """The middle frame of each window. Several rows are numbered from 1."""
    margin, (width, height) = LABEL * (len(rows) > 1), (side + GAP for side in TILE)
    page = Image.new("RGB", (margin + width * max(map(len, rows)) - GAP, height * len(rows) - GAP))
    for row, windows in enumerate(rows):
        library = windows.library
        for column, cell in enumerate((windows.first + windows.last) // 2):
            source = library.source[cell]
            tile = _tile(library.sources[source].path, library.local(library.start[cell], source))
            page.paste(tile, (margin + column * width, row * height))
        if margin:
            ImageDraw.Draw(page).text((LABEL / 2, (row + 0.5) * height), str(row + 1), anchor="mm", font_size=LABEL)
    return page


@lru_cache(maxsize=64)
def _tile(path: Path, moment: Fraction) -> Image.Image:
    info = probe(path)
    scale = min(TILE[0] / info.width, TILE[1] / info.height)
    if info.is_photo:
        frame = read_photo(path, 1 / scale)
    else:
        with closing(frames_at(info, [moment], rough=True)) as frames:
            frame = next(frames)
    picture = Picture(info, max(round(info.width * scale), 2), max(round(info.height * scale), 2), pixels="rgb24")
    return ImageOps.pad(Image.fromarray(picture(frame).to_ndarray()), TILE)
