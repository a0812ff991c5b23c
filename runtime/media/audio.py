"""Decoded sound, on one clock for beat analysis and for rendering.

Time 0 of a song is its first sample after the encoder's delay. Time 0 of a video's sound is its first frame.
"""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from cutspec.dsl.diagnostics import error
from cutspec.runtime.media.container import decode_packets, open_media, read_packets
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.media.probe import probe

Samples = NDArray[np.float32]
"""(samples, channels), with full scale at 1."""

_RUN_UP = Fraction(1, 2)
"""Seconds decoded ahead of a stretch, in which the decoder and the resampler settle."""
_GAP = 0.03
"""Seconds by which a video's sound must leave its timestamps before it is moved back onto them."""
_SONG_BLOCK = 16384
"""Samples handled at a time where timestamps do not matter."""


def read_audio(
    path: Path,
    *,
    rate: int,
    channels: int,
    start: Fraction | float = 0,
    duration: Fraction | float | None = None,
) -> Samples:
    """The sound of a song or a video as (samples, channels); `channels` is 1 or 2.

    With a `duration` there are exactly `round(duration * rate)` samples, silent where the file has none.
    """
    info = probe(path)
    if info.audio_stream is None:
        raise error(f'"{path}" has no sound', help="name a song, or a video with a sound track")
    blocks = sound_blocks(info, rate=rate, channels=channels, first=round(start * rate))
    with closing(blocks):
        if duration is None:
            return np.concatenate([np.zeros((0, channels), np.float32), *blocks])
        return SampleReader(blocks, channels).read(round(duration * rate))


class SampleReader:
    """Hands out blocks of any sizes in the amounts asked for, and silence after the last."""

    def __init__(self, blocks: Iterator[Samples], channels: int) -> None:
        self._blocks = blocks
        self._held = np.zeros((0, channels), np.float32)

    def read(self, count: int) -> Samples:
        """The next `count` samples. Any that is not a finite number becomes silence."""
        samples = np.zeros((count, self._held.shape[1]), np.float32)
        filled = 0
        for block in chain([self._held], self._blocks):
            part, self._held = block[: count - filled], block[count - filled :]
            samples[filled : filled + len(part)] = part
            filled += len(part)
            if filled == count:
                break
        return np.nan_to_num(samples, copy=False, posinf=0, neginf=0)


def sound_blocks(info: MediaInfo, *, rate: int, channels: int, first: int) -> Generator[Samples, None, None]:
    """A source's sound from sample number `first` to its end, with silence in any gap."""
    reached = first
    for position, block in _placed_blocks(info, rate, Fraction(first, rate)):
        while reached < position:
            silence = np.zeros((min(rate, position - reached), channels), np.float32)
            reached += len(silence)
            yield silence
        fresh = block[reached - position :]
        if len(fresh):
            reached += len(fresh)
            if channels == 1:
                fresh = (fresh[:, :1] + fresh[:, -1:]) / 2
            yield np.broadcast_to(fresh, (len(fresh), channels))


def _placed_blocks(info: MediaInfo, rate: int, start: Fraction) -> Iterator[tuple[int, Samples]]:
    """Mono or stereo blocks, each with its first sample's number, from `start` seconds or earlier.

    A song is counted from its beginning, because seeking in MP3 and Ogg is not exact to the sample.
    """
    if info.audio_stream is None:
        return
    with open_media(info.path) as container:
        if info.has_picture and start > _RUN_UP:
            with suppress(av.FFmpegError):  # a file that cannot seek is read from its beginning
                container.seek(int((info.start + start - _RUN_UP) * av.time_base))
        packets = read_packets(container, container.streams[info.audio_stream])
        position = None if info.has_picture else 0
        for frame in _resampled(decode_packets(packets), rate, None if info.has_picture else _SONG_BLOCK):
            if info.has_picture and frame.time is not None:
                due = round((frame.time - info.start) * rate)
                if position is None or abs(due - position) > _GAP * rate:
                    position = due
            position = position or 0
            block = np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1)
            yield position, block if block.shape[1] == 2 else block[:, :1]
            position += frame.samples


def _resampled(frames: Iterator[av.AudioFrame], rate: int, block: int | None) -> Iterator[av.AudioFrame]:
    """A broadcast may change its rate or its channels on the way, so each run has its own resampler.

    Only loudspeaker layouts are mixed down. The others keep their channels, of which the first is the main
    microphone, or in ambisonics the sound from all around.
    """
    runs = groupby(frames, lambda f: (f.layout.name, f.layout.nb_channels, f.sample_rate, f.format.name))
    for (layout, count, *_), run in runs:
        loudspeakers = 2 <= count <= 8 and not layout.startswith("ambisonic")
        resampler = av.AudioResampler("flt", "stereo" if loudspeakers else None, rate, block)
        for frame in run:
            yield from resampler.resample(frame)
        yield from resampler.resample(None)
