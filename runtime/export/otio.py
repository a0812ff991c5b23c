"""OpenTimelineIO, which DaVinci Resolve reads."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from cutspec.runtime.export.tracks import Clip, Tracks, printable


def write(tracks: Tracks) -> str:
    """One timeline, as JSON."""
    timeline = otio.schema.Timeline(tracks.name, global_start_time=_time(0, tracks.fps))
    timeline.metadata["cutspec"] = {"width": tracks.width, "height": tracks.height}
    timeline.tracks.append(_track("Picture", "Video", tracks.picture, tracks.fps))
    timeline.tracks.extend(_track(name, "Audio", clips, tracks.fps) for name, clips in tracks.sounds)
    for title in tracks.titles:
        timeline.tracks.markers.append(
            otio.schema.Marker(printable(title.text), _range(title.start, title.frames, tracks.fps))
        )
    return f"{timeline.to_json_string()}\n"


def _track(name: str, kind: str, clips: Sequence[Clip], fps: Fraction) -> Any:
    track, reached = otio.schema.Track(name, kind=kind), 0
    for clip in clips:
        if clip.start > reached:
            track.append(otio.schema.Gap(source_range=_range(0, clip.start - reached, fps)))
        if (blend := clip.transition) and kind == "Video":
            dissolve = otio.schema.TransitionTypes.SMPTE_Dissolve
            track.append(
                otio.schema.Transition(blend.kind, dissolve, _time(blend.before, fps), _time(blend.after, fps))
            )
        track.append(_clip(clip, fps))
        reached = clip.end
    return track


def _clip(clip: Clip, fps: Fraction) -> Any:
    """Its start counts the source's frames and its duration the edit's, so that both are whole numbers."""
    media = clip.media
    available = None if media.frames is None else _range(media.first, media.frames, media.rate)
    reference = otio.schema.ExternalReference(media.path.as_uri(), available)
    start = _time(media.first + clip.in_point(1 / media.rate, fps), media.rate)
    made = otio.schema.Clip(media.name, reference, TimeRange(start, _time(clip.frames, fps)))
    if clip.speed != 1:
        made.effects.append(otio.schema.LinearTimeWarp(time_scalar=float(clip.speed)))
    return made


def _time(frames: int, rate: Fraction) -> Any:
    return RationalTime(frames, float(rate))


def _range(start: int, frames: int, rate: Fraction) -> Any:
    return TimeRange(_time(start, rate), _time(frames, rate))
