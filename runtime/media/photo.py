"""Still pictures. Pillow reads them, because it knows EXIF orientation, colour profiles and tiled HEIC."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Lock

import av
import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from cutspec.dsl.diagnostics import error
from cutspec.runtime.media.container import damaged, require_file

PHOTO_PIXELS = 250_000_000
"""The most that a photo may have."""
_FULL_SIZE_PIXELS = 180_000_000
"""A photo with more is read at half its width and height."""
_BAND_PIXELS = 16_000_000
_SPARE_DETAIL = 1.5
"""A photo is read at least this many times as large as it is shown, so that it stays sharp."""

pillow_heif.register_heif_opener()

_FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "TIFF", "BMP", "GIF")
_FAULTS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)


class _OwnLimit:
    """Pillow has one limit for the whole process. Ours stands only while some thread has a photo open, so that a
    program which calls cutspec keeps its own."""

    def __init__(self) -> None:
        self._lock, self._readers, self._undo = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._readers:
                self._undo.enter_context(
                    warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
                )
                self._undo.callback(setattr, Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
                Image.MAX_IMAGE_PIXELS = PHOTO_PIXELS // 2  # it warns from here on, and refuses twice as many
            self._readers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._readers -= 1
            if not self._readers:
                self._undo.close()


_own_limit = _OwnLimit()


@contextmanager
def open_photo(path: Path) -> Iterator[Image.Image | None]:
    """Yield the photo, not yet decoded; None for any other file, an animated GIF or PNG included."""
    require_file(path)
    try:
        with _own_limit, Image.open(path, formats=_FORMATS) as image:
            moves = image.format in ("GIF", "PNG") and getattr(image, "is_animated", False)
            yield None if moves else image
    except UnidentifiedImageError:
        yield None
    except Image.DecompressionBombError as fault:
        limit = f"a photo may have at most {PHOTO_PIXELS // 10**6} megapixels; scale it down"
        raise error(f'cannot read "{path}": its picture is too large', help=limit) from fault
    except _FAULTS as fault:
        raise damaged(path, str(fault)) from fault


def read_photo(path: Path, shrink: float = 1) -> av.VideoFrame:
    """The photo upright, in sRGB, with black behind any transparency.

    `shrink` is how many times smaller it will be shown. It is then read nearer to that size, which is much quicker.
    """
    with open_photo(path) as image:
        if image is None:
            raise damaged(path, "it is not a photo")
        _load_upright(image, int(shrink / _SPARE_DETAIL) if image.mode in ("RGB", "L", "CMYK") else 1)
        return _frame_of(image)


def read_image(path: Path) -> Image.Image:
    """A picture to lay over others: upright, in sRGB, with its transparency as RGBA."""
    with open_photo(path) as image:
        if image is None:
            raise error(f'"{path}" is not a still picture', help="name a PNG, JPEG or WebP file")
        _load_upright(image)
        if not image.has_transparency_data:
            return _srgb(image).convert("RGBA")
        clear = image.convert("RGBA")
        clear.info.pop("transparency", None)
        solid = _srgb(clear.convert("RGB"))
        solid.putalpha(clear.getchannel("A"))
        return solid


def _load_upright(image: Image.Image, factor: int = 1) -> None:
    factor = max(factor, 2 if image.width * image.height > _FULL_SIZE_PIXELS else 1)
    if factor > 1:
        factor = 1 << (factor.bit_length() - 1)
        size = math.ceil(image.width / factor), math.ceil(image.height / factor)
        image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))  # a JPEG is decoded small
        image.thumbnail(size, Image.Resampling.BOX, reducing_gap=None)
    ImageOps.exif_transpose(image, in_place=True)


def _frame_of(image: Image.Image) -> av.VideoFrame:
    """A band of rows at a time, since each step towards sRGB makes a copy."""
    frame = av.VideoFrame(image.width, image.height, "rgb24")
    pixels = frame.to_ndarray()  # the frame's own memory
    rows = 1 + _BAND_PIXELS // image.width
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(_srgb(band))
    return frame


def _srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda value: value / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    if image.mode not in ("RGB", "CMYK"):
        image = image.convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # viewers also ignore a profile that does not fit the picture
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image if image.mode == "RGB" else image.convert("RGB")
