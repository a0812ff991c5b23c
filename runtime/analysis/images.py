"""Small pictures as arrays, and the few things that every analyser does with them."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.media.picture import Box

Image = NDArray[Any]
"""(height, width) grey or (height, width, 3) RGB, as bytes unless said otherwise."""


def fitted(width: float, height: float, pixels: int) -> tuple[int, int]:
    """An even size of about `pixels` pixels, of nearly the same shape."""
    shape = min(max(width / height, 1 / 4), 4)
    return 2 * round(math.sqrt(pixels * shape) / 2), 2 * round(math.sqrt(pixels / shape) / 2)


def resized(image: Image, width: int, height: int) -> Image:
    """Scaled down, with each pixel the mean of those that it covers."""
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)


def grey(image: Image) -> Image:
    """From RGB."""
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def cropped(image: Image, box: Box) -> Image:
    """The whole pixels inside `box`."""
    height, width = image.shape[:2]
    left, top = math.ceil(box[0] * width - 1e-6), math.ceil(box[1] * height - 1e-6)
    return np.ascontiguousarray(image[top : int(box[3] * height + 1e-6), left : int(box[2] * width + 1e-6)])


def edges(image: Image) -> Image:
    """The steepness of a grey picture, in levels a pixel, as floats."""
    across, down = (cv2.Sobel(image, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    # Not `cv2.magnitude`, whose last bit depends on where the arrays lie in memory.
    return np.asarray(np.sqrt(across * across + down * down))


def difference(first: Image, second: Image) -> float:
    """Mean absolute difference, in levels."""
    return cv2.norm(first, second, cv2.NORM_L1) / first.size


def brightest(image: Image) -> Image:
    """Each RGB pixel's highest channel. NumPy's `max` along so short an axis is some twenty times slower."""
    return np.asarray(np.maximum(np.maximum(image[..., 0], image[..., 1]), image[..., 2]))
