"""The mix brought to -14 LUFS with its true peak under -1 dB, as measured in the encoded file."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from cutspec.dsl.diagnostics import tell
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.files import digest
from cutspec.runtime.media.audio import SampleReader, Samples, sound_blocks
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.media.probe import probe
from cutspec.runtime.render.clips import BLOCK, sample
from cutspec.runtime.render.encoding import SAMPLE_RATE, write_sound
from cutspec.runtime.render.formats import SoundEncoding
from cutspec.runtime.render.loudness import BIN, Floats, Profile, gain_for, measure
from cutspec.runtime.render.pieces import showings_of
from cutspec.runtime.render.sound import mix

TARGET = -14.0
_CEILING, _HIGHEST = -2.2, -1.2
"""Peaks are limited to the first. Encoding raises some; none may pass the second."""
_ROOM_NOISE = -55
"""LUFS. A track that is quieter holds nothing worth raising."""
_DRIFT = 0.5


def sound_key(timeline: Timeline, hashes: Mapping[Path, str]) -> str:
    """A name for everything that is heard. Mute shots have no part in it."""
    dressing = timeline.dressing
    shots = [
        (hashes[shot.source], shot.source_in, shot.speed, shot.sound, shot.start, each.frames, each.into, each.out_of)
        for each in showings_of(timeline)
        if (shot := each.shot).source and shot.sound is not None
    ]
    music = dressing.music and (hashes[dressing.music.source], dressing.music.model_dump(exclude={"source"}))
    speech = [
        (
            hashes[each.file] if each.file else _voice(each.speaker),
            each.model_dump(exclude={"file", "voice_file", "captions"}),
        )
        for each in dressing.speech
    ]
    return digest(timeline.fps, timeline.frames, shots, music, speech, dressing.fades)


def _voice(name: str | None) -> object:
    from cutspec.runtime.speech.voices import identity

    return name and identity(name)


def write_tracks(
    timeline: Timeline,
    infos: Mapping[Path, MediaInfo],
    tracks: Mapping[Path, SoundEncoding],
    check: Callable[[], None],
) -> None:
    """Mix once, and write each of `tracks`. `check` is called often, and may raise to stop the work."""
    total = sample(timeline.frames / timeline.fps)
    with TemporaryFile(dir=next(iter(tracks)).parent) as raw:

        def kept(block: Samples) -> Samples:
            check()
            raw.write(block.tobytes())
            return block

        profile = measure(map(kept, mix(timeline, infos)))
        reached = [_master(raw, profile, total, path, encoding, check) for path, encoding in tracks.items()]
    if profile.loudness() > _ROOM_NOISE and reached[0] < TARGET - 1:
        tell(f"the sound is mostly short peaks, so it reaches {reached[0]:.0f} LUFS and not {TARGET:.0f}")


def _master(
    raw: IO[bytes], profile: Profile, total: int, path: Path, encoding: SoundEncoding, check: Callable[[], None]
) -> float:
    """Encode, listen, and where the encoder overshot, go again with more room. Returns the loudness."""
    if (loudness := profile.loudness()) <= _ROOM_NOISE:
        write_sound(path, _amplified(raw, np.minimum(0, _CEILING - profile.peak.max(keepdims=True)), check), encoding)
        return loudness
    target, ceiling = TARGET, np.full(len(profile.peak), _CEILING)
    for attempt in count(1):
        gain = gain_for(profile, target, ceiling)
        write_sound(path, _amplified(raw, gain, check), encoding)
        reader = SampleReader(sound_blocks(probe(path), rate=SAMPLE_RATE, channels=2, first=0), 2)
        heard = measure(reader.read(min(BLOCK, total - at)) for at in range(0, total, BLOCK))
        lost = profile.loudness(gain) - heard.loudness()
        if heard.peak.max() <= _HIGHEST and (attempt > 1 or abs(lost) < _DRIFT):
            break
        target = TARGET + min(lost, 6)
        # Each encoding overshoots in other places, so all are given room, and the known ones more.
        ceiling = np.where(heard.peak > _CEILING + 0.5, profile.peak + gain - (heard.peak - _CEILING), ceiling)
        ceiling -= 0.3 * attempt
    return heard.loudness()


def _amplified(raw: IO[bytes], gain: Floats, check: Callable[[], None]) -> Iterator[Samples]:
    centres, factors = (np.arange(len(gain)) + 0.5) * BIN, 10 ** (gain / 20)
    raw.seek(0)
    for at in count(0, BLOCK):
        block = np.frombuffer(raw.read(BLOCK * 8), np.float32).reshape(-1, 2)
        if not len(block):
            return
        check()
        yield block * np.interp(np.arange(at, at + len(block)), centres, factors).astype(np.float32)[:, None]
