"""Lays a timeline out in tracks. Cards and synthesised speech become files, since a clip needs one."""

import math
import wave
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from pathlib import Path

from PIL import Image

from cutspec.compiler.dressing import Speech, Track
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.export.timecode import base_of, read_timecode
from cutspec.runtime.export.tracks import Clip, Media, Tracks, printable
from cutspec.runtime.files import atomic, digest
from cutspec.runtime.library.finding import GENERATED
from cutspec.runtime.media.info import info_of
from cutspec.runtime.render.checks import probe_sources
from cutspec.runtime.render.pieces import showings_of
from cutspec.runtime.speech.audio import speech_samples

_SAMPLE_RATE = 48000
_STAMP_SLACK = Fraction(1, 500)
"""A container may state a length this much short of its last frame's end."""

Describe = Callable[[Path], Media]


def arrange(timeline: Timeline, out: Path) -> Tracks:
    """The shape is that of the first output. Files that are needed go into the folder NAME.cutspec beside `out`."""
    folder, target, dressing = out.with_suffix(GENERATED), timeline.targets[0], timeline.dressing
    probe_sources(timeline.shots, dressing.music)
    describe = cache(partial(_describe, timeline.fps))
    return Tracks(
        name=printable(out.stem),
        fps=timeline.fps,
        width=target.width,
        height=target.height,
        frames=timeline.frames,
        picture=list(_picture(timeline, describe, folder)),
        music=list(_music(dressing.music, timeline, describe)) if dressing.music else [],
        narration=_narration(timeline, describe, folder),
        titles=dressing.titles,
    )


def _describe(fps: Fraction, path: Path) -> Media:
    info = info_of(path)
    rate = info.fps if info.fps and base_of(info.fps) else fps
    frames = None if info.duration is None else math.floor((info.duration + _STAMP_SLACK * info.has_picture) * rate)
    first, drop = read_timecode(info.timecode or "", round(rate))
    origin = first / rate
    if info.time_reference is not None and not info.has_picture:
        origin = Fraction(info.time_reference, info.sample_rate)
    return Media(path, rate, frames, origin, drop, info.width, info.height, info.channels, info.sample_rate)


def _picture(timeline: Timeline, describe: Describe, folder: Path) -> Iterator[Clip]:
    card = cache(partial(_write_card, folder, timeline.targets[0].width, timeline.targets[0].height))
    for showing in showings_of(timeline):
        shot = showing.shot
        media = describe(shot.source or card(shot.card))
        clip = Clip(media, shot.start, shot.frames, transition=showing.into, following=showing.out_of)
        if media.frames is not None:
            # A source that plays whole may be part of a frame too short. Slowing it that much leaves no gap.
            fastest = media.seconds * timeline.fps / len(showing.frames)
            speed = shot.speed if shot.speed <= fastest else Fraction(max(1, int(fastest * 1000)), 1000)
            clip = replace(clip, source_in=shot.source_in, speed=speed, gain=shot.sound if media.channels else None)
        yield replace(clip, fills=shot.fit == "crop")


def _music(music: Track, timeline: Timeline, describe: Describe) -> Iterator[Clip]:
    """One clip for each time through. Each is placed by its exact time, so rounding never adds up."""
    media, fps = describe(music.source), timeline.fps
    seam, source_in = Fraction(0), music.start
    while (start := round(seam * fps)) < timeline.frames:
        following = seam + music.loop[1] - source_in if music.loop else timeline.frames / fps
        end = min(timeline.frames, round(following * fps))
        yield from _sound(media, start, end, max(Fraction(0), source_in + start / fps - seam), fps)
        seam, source_in = following, music.loop[0] if music.loop else source_in


def _sound(media: Media, start: int, end: int, source_in: Fraction, fps: Fraction) -> Iterator[Clip]:
    """A clip that stops where its media does."""
    frames = min(end - start, math.floor(media.seconds * fps) - round(source_in * fps))
    if frames > 0:
        yield Clip(media, start, frames, source_in, gain=0)


def _narration(timeline: Timeline, describe: Describe, folder: Path) -> list[list[Clip]]:
    tracks: list[list[Clip]] = []
    for speech in timeline.dressing.speech:
        media = describe(speech.file or _write_speech(folder, speech, timeline.fps))
        for clip in _sound(media, speech.start, min(speech.end, timeline.frames), speech.file_in, timeline.fps):
            free = next((track for track in tracks if track[-1].end <= clip.start), None)
            if free is None:
                tracks.append([clip])
            elif speech.file and _goes_on(free[-1], clip, timeline.fps):
                free[-1] = replace(free[-1], frames=clip.end - free[-1].start)
            else:
                free.append(clip)
    return tracks


def _goes_on(clip: Clip, following: Clip, fps: Fraction) -> bool:
    joined = clip.end == following.start and clip.source_in + clip.frames / fps == following.source_in
    return joined and clip.media == following.media


def _write_card(folder: Path, width: int, height: int, colour: str) -> Path:
    path = folder / f"card-{digest(colour, width, height)[:8]}.png"
    with atomic(path) as draft:
        Image.new("RGB", (width, height), colour).save(draft)
    return path


def _write_speech(folder: Path, speech: Speech, fps: Fraction) -> Path:
    """Named by its content, so that a later export never changes what an imported edit plays."""
    samples = speech_samples(speech.model_copy(update={"start": 0}), fps, _SAMPLE_RATE)
    data = (samples[:, 0].clip(-1, 1) * 32767).astype("=i2").tobytes() + bytes(2)  # its length may be rounded down
    path = folder / f"speech-{digest(data)[:8]}.wav"
    with atomic(path) as draft, wave.open(str(draft), "wb") as file:
        file.setparams((1, 2, _SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(data)
    return path
