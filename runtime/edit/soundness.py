"""Whether a timeline from a file could have come from a recipe. Renders and exports count on it.

Each function yields faults in words. Take only the first: later checks assume that earlier ones passed.
"""

import re
from collections.abc import Iterator
from fractions import Fraction

from cutspec.compiler.dressing import Layer, Placed, Ramp, Speech, TitleLayer, Track
from cutspec.dsl import limits
from cutspec.dsl.hints import either
from cutspec.dsl.limits import Range
from cutspec.dsl.read_formats import QUALITIES
from cutspec.dsl.reading import NOT_UNICODE
from cutspec.runtime.edit.timeline import Shot, Timeline

RATES = Range(Fraction(1, 1000), limits.FPS.high)
"""A rate that is taken from the footage may be lower than any that a recipe can state."""
EDIT_SECONDS = Range(Fraction(1, 10**6), limits.EDIT_SECONDS)
SOURCE_SECONDS = Range(0, 10_000_000)
SHARE = Range(0, 1)
LEAST_PICTURE = 0.1
LAYER_SIZE = Range(Fraction(1, 1000), 1)
LAYER_FADE = Range(0, 10**9)


def outside(allowed: Range, owner: str, **numbers: Fraction | float | None) -> Iterator[str]:
    """A fault for each number, by its key, that is given and out of range."""
    for key, number in numbers.items():
        if number is not None and not allowed.holds(number):
            yield f"`{key}` of {owner} must be {allowed}"


def rate_faults(fps: Fraction, owner: str) -> Iterator[str]:
    """What keeps a video file from having this frame rate."""
    yield from outside(RATES, owner, fps=fps)
    if max(fps.numerator, fps.denominator) > limits.RATE_TERM:
        yield f"`fps` of {owner} has too many digits"


def timeline_faults(timeline: Timeline) -> Iterator[str]:
    """All that is impossible in a timeline, but for its paths."""
    yield from rate_faults(timeline.fps, "the timeline")
    yield from outside(Range(1, int(limits.EDIT_SECONDS * timeline.fps) + 1), "the timeline", frames=timeline.frames)
    if not timeline.targets:
        yield "it has no target"
    for number, target in enumerate(timeline.targets, 1):
        yield from outside(limits.PIXELS, f"target {number}", width=target.width, height=target.height)
        if target.quality not in (None, *QUALITIES):
            yield f"`quality` of target {number} must be {either(QUALITIES)}"
    yield from _tiling_faults(timeline)
    for number, shot in enumerate(timeline.shots, 1):
        yield from _shot_faults(shot, f"shot {number}")
    dressing = timeline.dressing
    if dressing.music:
        yield from _music_faults(dressing.music)
    kinds = {"fade": dressing.fades, "title": dressing.titles, "image": dressing.images, "sentence": dressing.speech}
    for kind, items in kinds.items():
        for number, item in enumerate(items, 1):
            yield from _dressing_faults(item, f"{kind} {number}", timeline.frames)


def _tiling_faults(timeline: Timeline) -> Iterator[str]:
    """Shots fill the timeline, with no gap or overlap, and each transition fits both of its shots."""
    if not 1 <= len(timeline.shots) <= limits.EDIT_SHOTS:
        yield f"it has {len(timeline.shots):,} shots, and an edit has from 1 to {limits.EDIT_SHOTS:,}"
    end, before = 0, timeline.frames
    for number, shot in enumerate(timeline.shots, 1):
        if shot.start != end:
            yield f"shot {number} must start at frame {end}, with no gap or overlap"
        yield from outside(Range(1, timeline.frames), f"shot {number}", frames=shot.frames)
        if shot.transition:
            room = Range(1, min(before, shot.frames))
            yield from outside(room, f"the transition into shot {number}", frames=shot.transition.frames)
        end, before = shot.end, shot.frames
    if end != timeline.frames:
        yield f"the shots last {end} frames, but the timeline {timeline.frames}"


def _shot_faults(shot: Shot, name: str) -> Iterator[str]:
    if (shot.source is None) == (shot.card is None):
        yield f"{name} needs either a `source` or a `card`"
    yield from outside(SOURCE_SECONDS, name, source_in=shot.source_in, source_out=shot.source_out)
    yield from outside(limits.SPEED, name, speed=shot.speed)
    yield from outside(limits.DECIBELS, name, sound=shot.sound)
    left, top, right, bottom = shot.picture
    if not (all(map(SHARE.holds, shot.picture)) and min(right - left, bottom - top) >= LEAST_PICTURE):
        yield f"`picture` of {name} must lie in the frame, and span at least {LEAST_PICTURE} of each side"
    if not all(SHARE.holds(x) and SHARE.holds(y) for x, y in shot.focus):
        yield f"`focus` of {name} must be {SHARE}"
    yield from _text_faults(name, shot.section, shot.card)


def _music_faults(music: Track) -> Iterator[str]:
    yield from outside(SOURCE_SECONDS, "the music", start=music.start, fade=music.fade)
    if music.loop:
        first, last = music.loop
        if not (first >= 0 and max(first, music.start) + limits.SHORTEST <= last <= SOURCE_SECONDS.high):
            yield "`loop` of the music must end after it starts, and after the music's `start`"


def _dressing_faults(item: Placed, name: str, frames: int) -> Iterator[str]:
    yield from outside(Range(0, frames), name, start=item.start)
    yield from outside(Range(0 if isinstance(item, Ramp) else 1, frames), name, frames=item.frames)
    if isinstance(item, Layer):
        yield from outside(LAYER_SIZE, name, size=item.size)
        yield from outside(LAYER_FADE, name, fade=item.fade)
    if isinstance(item, TitleLayer):
        yield from _text_faults(name, item.text, item.color)
    if isinstance(item, Speech):
        yield from outside(SOURCE_SECONDS, name, file_in=item.file_in)
        yield from _text_faults(name, item.text)


def _text_faults(name: str, text: str, color: str | None = None) -> Iterator[str]:
    if NOT_UNICODE.search(text):
        yield f"{name} has text that is not valid Unicode"
    if color is not None and not re.fullmatch("#[0-9a-fA-F]{6}", color):
        yield f"the colour of {name} must be written as #rrggbb"
