"""Runs the beat network, which `training/beats` makes."""

from pathlib import Path

import numpy as np

from cutspec.runtime.analysis.music.spectrum import Floats
from cutspec.runtime.analysis.network import Network

WEIGHTS = Path(__file__).with_name("beats.onnx")
_BLOCK = 12_000
_MARGIN = 400
"""Frames that the network sees on each side of a moment, rounded up."""


class BeatNetwork:
    """Hears a song in overlapping blocks, so that a long mix needs little memory."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._network = Network(weights)

    def __call__(self, bands: Floats) -> Floats:
        """From compressed bands to the log-odds of a beat and of a downbeat, shaped (2, frames)."""
        blocks = []
        for first in range(0, len(bands), _BLOCK):
            start = max(0, first - _MARGIN)
            seen = bands[start : first + _BLOCK + _MARGIN].astype(np.float32)
            blocks.append(self._network(seen)[:, first - start :][:, :_BLOCK])
        return np.concatenate(blocks, axis=1)
