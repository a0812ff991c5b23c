"""Music, the shots' own sound and speech, as clips at their exact samples."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from cutspec.compiler.dressing import Speech, Track
from cutspec.runtime.media.audio import SampleReader, Samples, sound_blocks
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.render.encoding import SAMPLE_RATE
from cutspec.runtime.render.filtering import filtered
from cutspec.runtime.render.pieces import Showing

BLOCK = SAMPLE_RATE
_SEAM = SAMPLE_RATE // 100
"""One sound gives way to the next over these samples. They lie ahead of the cut, so a beat on it is whole."""
_ATTACK = SAMPLE_RATE // 1000
"""The rise of a sound that has nothing ahead of it."""


@dataclass(frozen=True)
class Clip:
    """Sound that fills the output's samples from `start` to `end`. It rises over `rise` and falls over `fall`."""

    start: int
    end: int
    reader: SampleReader
    rise: int = 0
    fall: int = 0
    gain: float = 1

    def add_to(self, block: Samples, at: int) -> None:
        """Add the clip's part of the next block, which begins with sample `at`."""
        numbers = np.arange(max(at, self.start), min(at + len(block), self.end))
        samples = self.reader.read(len(numbers))
        if at < self.start + self.rise or at + len(block) > self.end - self.fall or self.gain != 1:
            level = self.gain * _ramp(numbers - self.start, self.rise) * _ramp(self.end - numbers, self.fall)
            samples *= level[:, None]
        block[max(0, self.start - at) :][: len(samples)] += samples


def _ramp(samples: NDArray[np.int64], length: int) -> NDArray[np.float64]:
    """A seam joins what may be one sound, so it keeps the level. A transition joins two, so it keeps the power."""
    way = np.minimum(1.0, samples / length) if length else np.ones(len(samples))
    return way if length <= _SEAM else np.sin(way * np.pi / 2)


def played(clips: Iterable[Clip], total: int) -> Iterator[Samples]:
    """`total` samples in blocks of `BLOCK`. A clip's source is open only while it sounds."""
    waiting = deque(sorted(clips, key=lambda clip: clip.start))
    for at in range(0, total, BLOCK):
        block, unfinished = np.zeros((min(BLOCK, total - at), 2), np.float32), []
        while waiting and waiting[0].start < at + BLOCK:
            clip = waiting.popleft()
            clip.add_to(block, at)
            if clip.end > at + BLOCK:
                unfinished.append(clip)
        waiting.extendleft(unfinished)
        yield block


def sample(seconds: Fraction) -> int:
    return round(seconds * SAMPLE_RATE)


def shot_clip(showing: Showing, info: MediaInfo, fps: Fraction, decibels: float) -> Clip:
    shot, frames = showing.shot, showing.frames
    start = sample(frames.start / fps)
    first = sample(shot.source_in + (frames.start - shot.start) * shot.speed / fps)
    lead = 0 if showing.into else _lead(start, int(first / shot.speed))
    blocks = _tapered(info, first - round(lead * shot.speed))
    return Clip(
        start - lead,
        sample(frames.stop / fps),
        SampleReader(blocks if shot.speed == 1 else _at_speed(blocks, float(shot.speed)), 2),
        rise=sample(showing.into.frames / fps) if showing.into else max(lead, _ATTACK),
        fall=sample(showing.out_of.frames / fps) if showing.out_of else _SEAM,
        gain=10 ** (decibels / 20),
    )


def speech_clip(speech: Speech, fps: Fraction) -> Clip:
    def blocks() -> Iterator[Samples]:
        from cutspec.runtime.speech.audio import speech_samples

        yield speech_samples(speech, fps, SAMPLE_RATE)

    return Clip(sample(speech.start / fps), sample(speech.end / fps), SampleReader(blocks(), 2))


def music_clips(music: Track, info: MediaInfo, total: int) -> Iterator[Clip]:
    """One clip for each time through. The seams are rounded from exact times."""
    seam = music.loop[1] - music.start if music.loop else Fraction(total, SAMPLE_RATE)
    yield Clip(0, min(total, sample(seam)), SampleReader(_tapered(info, sample(music.start)), 2), _ATTACK, _SEAM)
    if music.loop is None or sample(seam) >= total:
        return
    first, period = sample(music.loop[0]), music.loop[1] - music.loop[0]
    lead = _lead(sample(seam), first)
    held = None
    if period < 30:  # a short loop comes often, so it is decoded once
        held = SampleReader(_tapered(info, first - lead), 2).read(lead + sample(period) + 1)
    while sample(seam) < total:
        reader = SampleReader(_tapered(info, first - lead) if held is None else iter([held]), 2)
        yield Clip(sample(seam) - lead, min(total, sample(seam + period)), reader, max(lead, _ATTACK), _SEAM)
        seam += period


def _lead(start: int, first: int) -> int:
    """How far a sound can begin ahead of output sample `start`, at which its own sample `first` is due."""
    return max(0, min(_SEAM, start, first))


def _tapered(info: MediaInfo, first: int) -> Iterator[Samples]:
    """A source's sound, faded where it ends, since that may be in the middle of a shot."""
    held = np.zeros((0, 2), np.float32)
    for block in sound_blocks(info, rate=SAMPLE_RATE, channels=2, first=first):
        held = np.concatenate([held, block])
        yield held[:-_SEAM]
        held = held[-_SEAM:]
    yield held * np.linspace(1, 0, len(held), dtype=np.float32)[:, None]


def _at_speed(blocks: Iterator[Samples], speed: float) -> Iterator[Samples]:
    """At the same pitch. One stage can halve the speed or double it."""
    stages = math.ceil(abs(math.log2(speed)))
    return filtered(blocks, [("atempo", {"tempo": str(speed ** (1 / stages))})] * stages)
