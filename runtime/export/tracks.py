"""An edit as editing programs see it: tracks of clips, each a stretch of one file."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from cutspec.compiler.dressing import Blend, TitleLayer
from cutspec.dsl.diagnostics import error
from cutspec.runtime.edit.timeline import TIME_SLACK
from cutspec.runtime.export.timecode import base_of


def printable(text: str) -> str:
    """One line, without the characters that XML or UTF-8 cannot hold."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\ufffe\uffff]", " ", text)


@dataclass(frozen=True)
class Media:
    """A file. `rate` is its own, or the edit's where it has none that timecode can count."""

    path: Path
    rate: Fraction
    frames: int | None
    """Its whole frames; None for a still."""
    origin: Fraction = Fraction(0)
    """The embedded timecode of its start, in seconds."""
    drop: bool = False
    width: int = 0
    height: int = 0
    channels: int = 0
    sample_rate: int = 0

    @property
    def name(self) -> str:
        """For an editing program to show."""
        return printable(self.path.name)

    @property
    def seconds(self) -> Fraction:
        """Its length; 0 for a still."""
        return (self.frames or 0) / self.rate

    @property
    def first(self) -> int:
        """The origin, in frames."""
        return round(self.origin * self.rate)


@dataclass(frozen=True)
class Clip:
    """`frames` of the edit from `start`, showing `media` from `source_in` seconds."""

    media: Media
    start: int
    frames: int
    source_in: Fraction = Fraction(0)
    speed: Fraction = Fraction(1)
    transition: Blend | None = None
    following: Blend | None = None
    """The transition into the next clip."""
    fills: bool = True
    """Whether the picture covers the frame, rather than fits inside it."""
    gain: float | None = None
    """In decibels; None is mute."""

    @property
    def end(self) -> int:
        """The edit's first frame after it."""
        return self.start + self.frames

    @property
    def head(self) -> int:
        """Frames that it shows before its start, for a transition."""
        return self.transition.before if self.transition else 0

    @property
    def tail(self) -> int:
        """Frames that it shows after its end, for a transition."""
        return self.following.after if self.following else 0

    def in_point(self, grid: Fraction, fps: Fraction) -> int:
        """`source_in` in whole steps of `grid` seconds. It is never in an earlier frame, which may be of another
        shot, unless the clip and its transitions would else end past the media."""
        step, rate = self.speed / fps, self.media.rate
        earliest = math.ceil(self.head * step / grid)
        if self.media.frames is None:
            return earliest
        point = round(self.source_in / grid)
        if self.media.width:
            moment = self.source_in + TIME_SLACK
            point = max(moment // grid, math.ceil(math.floor(moment * rate) / rate / grid))
        latest = (self.media.seconds - (self.frames + self.tail) * step) // grid
        return max(0, min(latest, max(earliest, point)))


@dataclass(frozen=True)
class Tracks:
    """A whole edit. Every format for an editing program is written from this."""

    name: str
    fps: Fraction
    width: int
    height: int
    frames: int
    picture: list[Clip]
    """From the first frame to the last. Those with a gain are heard."""
    music: list[Clip]
    narration: list[list[Clip]]
    """As many tracks as there are voices at once."""
    titles: tuple[TitleLayer, ...]

    @property
    def sounds(self) -> list[tuple[str, list[Clip]]]:
        """The sound tracks that have clips, by name."""
        own = [clip for clip in self.picture if clip.gain is not None]
        named = [("Source", own), ("Music", self.music), *(("Narration", clips) for clips in self.narration)]
        return [(name, clips) for name, clips in named if clips]

    @property
    def base(self) -> int:
        """The frames a second that its timecode counts."""
        if base := base_of(self.fps):
            return base
        hint = "give `output` a whole rate, or 23.976, 29.97 or 59.94fps; or export .otio"
        raise error(f"this format cannot count {float(self.fps):g} frames a second", help=hint)
