"""Final Cut Pro 7 XML, which Premiere reads.

A clip's `in` and `out` count the edit's frames from the file's start, after any change of speed, whatever the
file's own rate and timecode.
"""

import math
from collections import defaultdict
from fractions import Fraction
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element

from cutspec.runtime.export.markup import add, document, fill
from cutspec.runtime.export.timecode import timecode
from cutspec.runtime.export.tracks import Clip, Media, Tracks, printable


def write(tracks: Tracks) -> str:
    """A document of one sequence."""
    root, files = Element("xmeml", version="4"), dict[Path, str]()
    sequence = fill(add(root, "sequence", id="sequence"), name=tracks.name, duration=tracks.frames)
    _rate(sequence, tracks.fps)
    _timecode(sequence, tracks.fps, 0, tracks.base, False)
    media = add(sequence, "media")
    video, audio = add(media, "video"), add(media, "audio")
    _frame(add(video, "format"), tracks.width, tracks.height, tracks.fps)
    fill(add(add(audio, "format"), "samplecharacteristics"), depth=16, samplerate=48000)
    track, items = add(video, "track"), defaultdict(list)
    for clip in tracks.picture:
        if clip.transition:
            _transition(track, clip.start - clip.head, clip.transition.frames, tracks.fps)
        blends = bool(clip.transition), bool(clip.following)
        items[clip].append(item := _item(track, f"picture-{clip.start}", clip, blends, tracks, files))
        _scale(item, clip, tracks)
    for number, (_, clips) in enumerate(tracks.sounds):
        for channel in range(1, min(2, max(clip.media.channels for clip in clips)) + 1):
            track = add(audio, "track")
            for clip in (clip for clip in clips if channel <= clip.media.channels):
                item = _item(track, f"sound-{number}-{channel}-{clip.start}", clip, (False, False), tracks, files)
                _sound(item, clip, channel)
                items[clip].append(item)
    for linked in (linked for linked in items.values() if len(linked) > 1):
        for item, other in product(linked, linked):
            fill(add(item, "link"), linkclipref=other.get("id"))
    for title in tracks.titles:
        fill(add(sequence, "marker"), name=printable(title.text), **{"in": title.start, "out": title.end})
    return document(root)


def _rate(parent: Element, rate: Fraction) -> None:
    fill(add(parent, "rate"), timebase=round(rate), ntsc=rate.denominator != 1)


def _timecode(parent: Element, rate: Fraction, frame: int, base: int, drop: bool) -> None:
    element = add(parent, "timecode")
    _rate(element, rate)
    fill(element, string=timecode(frame, base, drop), frame=frame, displayformat="DF" if drop else "NDF")


def _frame(parent: Element, width: int, height: int, rate: Fraction) -> None:
    element = fill(add(parent, "samplecharacteristics"), width=width, height=height)
    _rate(fill(element, pixelaspectratio="square", fielddominance="none"), rate)


def _transition(track: Element, start: int, frames: int, fps: Fraction) -> None:
    item = fill(add(track, "transitionitem"), start=start, end=start + frames, alignment="center")
    _rate(item, fps)
    fill(
        add(item, "effect"),
        name="Cross Dissolve",
        effectid="Cross Dissolve",
        effecttype="transition",
        mediatype="video",
    )


def _item(
    track: Element, name: str, clip: Clip, blends: tuple[bool, bool], tracks: Tracks, files: dict[Path, str]
) -> Element:
    """At an end with a transition, the clip includes the frames for it and leaves its place, -1, to that."""
    media, step = clip.media, clip.speed / tracks.fps
    first = clip.in_point(step, tracks.fps)
    first, last = max(0, first - clip.head * blends[0]), first + clip.frames + clip.tail * blends[1]
    whole = last if media.frames is None else math.floor(media.seconds / step)
    item = fill(add(track, "clipitem", id=name), name=media.name, enabled=True, duration=whole)
    _rate(item, tracks.fps)
    fill(item, start=-1 if blends[0] else clip.start, end=-1 if blends[1] else clip.end, **{"in": first, "out": last})
    known = media.path in files
    file = add(item, "file", id=files.setdefault(media.path, f"file-{len(files) + 1}"))
    if not known:
        _file(file, media)
    if clip.speed != 1:
        _speed(item, clip.speed, {"start": 0, "in": first, "out": last, "end": whole})
    return item


def _file(file: Element, media: Media) -> None:
    fill(file, name=media.name, pathurl=media.path.as_uri().replace("file:///", "file://localhost/", 1))
    _rate(file, media.rate)
    if media.frames is not None:
        _timecode(fill(file, duration=media.frames), media.rate, media.first, round(media.rate), media.drop)
    streams = add(file, "media")
    if media.width:
        _frame(add(streams, "video"), media.width, media.height, media.rate)
    if media.channels:
        audio = add(streams, "audio")
        fill(add(audio, "samplecharacteristics"), depth=16, samplerate=media.sample_rate)
        fill(audio, channelcount=media.channels)


def _effect(item: Element, name: str, key: str, kind: str, medium: str, **parameters: object) -> Element:
    effect = add(add(item, "filter"), "effect")
    fill(effect, name=name, effectid=key, effectcategory=kind, effecttype=kind, mediatype=medium)
    for parameter, value in parameters.items():
        fill(add(effect, "parameter"), parameterid=parameter, name=parameter, value=value)
    return effect


def _speed(item: Element, speed: Fraction, moments: dict[str, int]) -> None:
    settings = {"variablespeed": 0, "speed": f"{float(100 * speed):g}", "reverse": False, "frameblending": False}
    effect = _effect(item, "Time Remap", "timeremap", "motion", "video", **settings)
    graph = fill(add(effect, "parameter"), parameterid="graphdict", name="graphdict")
    for name, frame in moments.items():
        fill(
            add(graph, "keyframe"),
            when=frame,
            value=round(frame * speed),
            speedvirtualkf=True,
            **{f"speedkf{name}": True},
        )


def _scale(item: Element, clip: Clip, tracks: Tracks) -> None:
    """Premiere shows a picture at its own size unless told otherwise."""
    scale = (max if clip.fills else min)(tracks.width / clip.media.width, tracks.height / clip.media.height)
    if scale != 1:
        _effect(item, "Basic Motion", "basic", "motion", "video", scale=f"{100 * scale:g}")


def _sound(item: Element, clip: Clip, channel: int) -> None:
    fill(add(item, "sourcetrack"), mediatype="audio", trackindex=channel)
    if clip.gain:
        _effect(item, "Audio Levels", "audiolevels", "audiolevels", "audio", level=f"{10 ** (clip.gain / 20):g}")
    if clip.media.channels > 1:
        _effect(item, "Audio Pan", "audiopan", "audiopan", "audio", pan=-1 if channel == 1 else 1)
