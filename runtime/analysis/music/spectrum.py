"""What the analysers see of the sound: mel bands, pitch classes and loudness."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import rfft

from cutspec.compiler.song import LOUDNESS_RATE

Floats = NDArray[np.floating]

RATE = 22050
"""Samples a second."""
FRAME_RATE = 50
"""Frames a second. Frame `n` is centred on `n / FRAME_RATE` seconds."""
BANDS = 80

_WINDOW = 1024
_PITCH_WINDOW = 4096
_BLOCK = 1024


def mel_bands(samples: Floats) -> Floats:
    """Magnitudes, shaped (frames, BANDS), from 30 Hz to 10 kHz."""
    return np.concatenate([block @ _mel_filters() for block in _spectra(samples, _WINDOW, FRAME_RATE)])


def compress(bands: Floats) -> Floats:
    """Logarithmic bands that do not depend on how loud the file is."""
    usual, peak = np.percentile(bands.mean(axis=1), [90, 99])
    level = max(usual, peak / 4)  # a click track is silent for more than nine frames in ten
    return np.asarray(np.log1p(bands * np.float32(30 / max(float(level), 1e-6))))


def pitch_classes(samples: Floats) -> Floats:
    """Strength of C, C sharp and so on, shaped (frames, 12), at `LOUDNESS_RATE` frames a second."""
    hertz = np.fft.rfftfreq(_PITCH_WINDOW, 1 / RATE)
    heard = (hertz > 80) & (hertz < 2000)
    semitones = np.round(12 * np.log2(hertz[heard] / 440) + 9).astype(int)
    fold = np.eye(12, dtype=np.float32)[semitones % 12]
    blocks = _spectra(samples, _PITCH_WINDOW, LOUDNESS_RATE)
    return np.concatenate([np.sqrt(block[:, heard] ** 2 @ fold) for block in blocks])


def loudness(samples: Floats) -> Floats:
    """Root mean square of each stretch of `1 / LOUDNESS_RATE` seconds."""
    step = RATE // LOUDNESS_RATE
    stretches = np.split(samples, range(step, len(samples), step))
    return np.sqrt([float(stretch @ stretch) / len(stretch) for stretch in stretches])


def _spectra(samples: Floats, size: int, frame_rate: int) -> Iterator[Floats]:
    """Magnitude spectra, a block of frames at a time, so that a long mix needs little memory."""
    hop = RATE // frame_rate
    window = (np.hanning(size + 1)[:-1] * 4 / size).astype(np.float32)
    frames = sliding_window_view(np.pad(samples, size // 2), size)[::hop]
    for first in range(0, len(frames), _BLOCK):
        yield np.abs(rfft(frames[first : first + _BLOCK] * window))


@cache
def _mel_filters() -> Floats:
    """Triangles, shaped (bins, BANDS). The scale's knee is low, which leaves the bass enough bands."""
    knee = 500
    edges = np.geomspace(30 + knee, 10_000 + knee, BANDS + 2) - knee
    hertz = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    triangles = [np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.stack(triangles, axis=1).astype(np.float32)
