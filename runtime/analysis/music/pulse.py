"""A song's beats and downbeats: found in the sound, or laid out as the recipe states."""

from dataclasses import dataclass

import numpy as np

from cutspec.runtime.analysis.music.bars import find_bars
from cutspec.runtime.analysis.music.beats import at_beats, chance, find_beats
from cutspec.runtime.analysis.music.spectrum import FRAME_RATE, Floats

_USUAL_METER = 4
_CLEAR = 0.5
"""A pulse is clear when the network is this sure, on average, of a third of the beats."""


@dataclass(frozen=True)
class Pulse:
    """Times are seconds."""

    beats: Floats
    downbeats: Floats
    tempo: float


def steady(tempo: float, offset: float, duration: float, meter: int | None) -> Pulse:
    """Beats at one tempo, from `offset` to `duration`."""
    beats = offset + np.arange(np.ceil((duration - offset) * tempo / 60)) * 60 / tempo
    return Pulse(beats, beats[:: meter or _USUAL_METER], tempo)


def listed(beats: Floats, meter: int | None) -> Pulse:
    """Given beats, of which the first starts a bar."""
    return Pulse(beats, beats[:: meter or _USUAL_METER], _tempo(beats))


def detect(bands: Floats, odds: Floats, meter: int | None = None) -> Pulse | None:
    """None for sound with no clear pulse. `bands` are compressed, and `odds` are the network's for them."""
    beats = _sounding(find_beats(odds[0]), bands, odds[0])
    if len(beats) < 4 or _clarity(odds[0], beats) < _CLEAR:
        return None
    return Pulse(beats, beats[find_bars(odds, beats, meter)], _tempo(beats))


def _clarity(odds: Floats, beats: Floats) -> float:
    """The network's mean certainty of the surest third of the beats."""
    sure = np.sort(chance(at_beats(odds, beats)))
    return float(sure[-max(4, len(sure) // 3) :].mean())


def _sounding(beats: Floats, bands: Floats, odds: Floats) -> Floats:
    """Without the beats in the silence or hiss before the music and after it. A quiet intro keeps its beats."""
    level = np.expm1(bands, dtype=np.float32).mean(axis=1)
    level = level / (np.percentile(level, 90) + 1e-9)
    after = np.round(beats * FRAME_RATE).astype(int)[:, None] + np.arange(4)
    heard = level.take(after, mode="clip").max(axis=1)
    playing = np.flatnonzero((heard > 0.05) | ((heard > 0.002) & (at_beats(odds, beats) > 0)))
    if not len(playing):
        return beats[:0]
    return np.clip(beats[playing[0] : playing[-1] + 1], 0, (len(bands) - 1) / FRAME_RATE)


def _tempo(beats: Floats) -> float:
    """The usual tempo, measured over stretches of up to 16 beats."""
    span = min(16, len(beats) - 1)
    return round(60 * span / float(np.median(beats[span:] - beats[:-span])), 2)
