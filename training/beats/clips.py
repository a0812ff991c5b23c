"""Training clips on disk: a spectrogram with its beats."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cutspec.runtime.analysis.music.spectrum import Floats, compress, mel_bands
from cutspec.runtime.files import atomic


@dataclass(frozen=True)
class Clip:
    """One take of a piece. Times are seconds, and no downbeats means that they are unknown."""

    kind: str
    piece: str
    bands: Floats
    beats: Floats
    downbeats: Floats

    @property
    def held_out(self) -> bool:
        """True for every clip of one piece in eight."""
        return zlib.crc32(self.piece.encode()) % 8 == 0


def save(path: Path, sound: Floats, beats: Floats, downbeats: Floats) -> None:
    """`path` is named KIND+PIECE+TAKE.npz."""
    with atomic(path) as draft:
        np.savez(draft, bands=compress(mel_bands(sound)).astype(np.float16), beats=beats, downbeats=downbeats)


def load(folder: Path) -> list[Clip]:
    """Every clip that `save` wrote in a folder."""
    clips = []
    for path in sorted(folder.glob("*+*+*.npz")):
        kind, piece, _ = path.stem.split("+")
        with np.load(path) as stored:
            clips.append(Clip(kind, piece, stored["bands"], stored["beats"], stored["downbeats"]))
    return clips
