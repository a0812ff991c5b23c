"""The edit's one stereo track, mixed a block at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cutspec.compiler.dressing import Placed
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.media.audio import Samples
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.render.clips import BLOCK, Clip, music_clips, played, sample, shot_clip, speech_clip
from cutspec.runtime.render.encoding import SAMPLE_RATE
from cutspec.runtime.render.loudness import measure
from cutspec.runtime.render.pieces import fade_levels, showings_of

Numbers = NDArray[np.int64]

_LEVEL, _MOST_BOOST = -20, 24
"""Kinds of sound are brought to this many LUFS before they are mixed, by at most this many decibels."""
_DUCK = -13
_DUCK_AHEAD, _DUCK_AFTER, _DUCK_PAUSE = (sample(Fraction(tenths, 10)) for tenths in (3, 6, 13))
"""A duck is complete when the voice begins, lets go slowly, and lasts through a pause shorter than this."""
_FADE_JUMP = SAMPLE_RATE // 200
"""Samples over which the sound comes back after a fade out, or leaves before a fade in."""


@dataclass(frozen=True)
class _Bus:
    """One kind of sound."""

    clips: Callable[[], Iterable[Clip]]
    ducked_under: list[Placed]
    fade: int = 0
    """Samples over which it dies away at the end."""
    words: bool = False
    """Fades spare words, or a `fade out` would swallow the end of the last sentence."""


def mix(timeline: Timeline, infos: Mapping[Path, MediaInfo]) -> Iterator[Samples]:
    """The track before its loudness is set, as long as the picture to the sample, in blocks of `BLOCK`."""
    total, buses = sample(timeline.frames / timeline.fps), list(_buses(timeline, infos))
    gains = [_levelling(bus, total) if len(buses) > 1 else 0 for bus in buses]
    ducks = [_ducking(bus.ducked_under, timeline.fps) for bus in buses]
    streams = [played(bus.clips(), total) for bus in buses]
    for at in range(0, total, BLOCK):
        numbers = np.arange(at, min(at + BLOCK, total))
        mixed, words = np.zeros((2, len(numbers), 2), np.float32)
        for bus, gain, duck, stream in zip(buses, gains, ducks, streams, strict=True):
            level = 10 ** ((gain + duck(numbers)) / 20)
            if at + BLOCK > total - bus.fade and bus.fade:
                level = level * np.minimum(1, (total - numbers) / bus.fade) ** 2
            (words if bus.words else mixed)[:] += next(stream) * np.asarray(level, np.float32).reshape(-1, 1)
        yield _faded(mixed, at, timeline) + words


def _buses(timeline: Timeline, infos: Mapping[Path, MediaInfo]) -> Iterator[_Bus]:
    fps, music, speech = timeline.fps, timeline.dressing.music, timeline.dressing.speech
    total = sample(timeline.frames / fps)
    own = [
        (showing, infos[shot.source], shot.sound)
        for showing in showings_of(timeline)
        if (shot := showing.shot).sound is not None and shot.source and infos[shot.source].audio_stream is not None
    ]
    if speech:
        worded = any(sentence.text for sentence in speech)
        yield _Bus(lambda: (speech_clip(sentence, fps) for sentence in speech), [], words=worded)
    if own:
        yield _Bus(lambda: (shot_clip(showing, info, fps, level) for showing, info, level in own), [*speech])
    if music:
        loud: list[Placed] = [*speech, *(showing.shot for showing, _, level in own if level >= 0)]
        yield _Bus(lambda: music_clips(music, infos[music.source], total), loud, min(total, sample(music.fade)))


def _levelling(bus: _Bus, total: int) -> float:
    """So a level in the recipe is from the music's loudness, however hot the song was mastered."""
    loudness = measure(played((replace(clip, gain=1) for clip in bus.clips()), total)).loudness()
    return min(_MOST_BOOST, _LEVEL - loudness)


def _ducking(spans: Iterable[Placed], fps: Fraction) -> Callable[[Numbers], NDArray[np.float64] | float]:
    """A function from sample numbers to decibels."""
    merged: list[list[int]] = []
    for start, end in sorted((sample(span.start / fps), sample(span.end / fps)) for span in spans):
        if merged and start - merged[-1][1] < _DUCK_PAUSE:
            merged[-1][1] = max(end, merged[-1][1])
        else:
            merged.append([start, end])
    corners = np.array([(start - _DUCK_AHEAD, start, end, end + _DUCK_AFTER) for start, end in merged]).ravel()

    def decibels(numbers: Numbers) -> NDArray[np.float64] | float:
        way = np.interp(numbers, corners, [0, 1, 1, 0] * len(merged)) if merged else 0.0
        return _DUCK * way * way * (3 - 2 * way)

    return decibels


def _faded(block: Samples, at: int, timeline: Timeline) -> Samples:
    rate = float(timeline.fps / SAMPLE_RATE)
    first, stop = at - _FADE_JUMP, at + len(block) + _FADE_JUMP
    fades = [fade for fade in timeline.dressing.fades if fade.start <= stop * rate and fade.end >= first * rate]
    if not fades:
        return block
    sums = np.cumsum(fade_levels(fades, np.arange(first, stop) * rate, hold=0) ** 2)
    means = (sums[_FADE_JUMP:] - sums[:-_FADE_JUMP]) / _FADE_JUMP
    # The lower of the means just behind and just ahead is continuous, and silent wherever the fade is.
    block *= np.minimum(means[:-_FADE_JUMP], means[_FADE_JUMP:])[:, None]
    return block
