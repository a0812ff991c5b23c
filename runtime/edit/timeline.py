"""The solved timeline: all that a render or an export needs, besides the media. Paths are absolute."""

from fractions import Fraction
from pathlib import Path

from cutspec.compiler.dressing import Blend, Dressing, Placed
from cutspec.dsl.values import FitMode, Frozen, Motion, Size

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the upright frame."""
WHOLE: Box = (0.0, 0.0, 1.0, 1.0)

TIME_SLACK = Fraction(1, 1000)
"""Containers round timestamps, so a frame that is due this much after a moment counts as on screen at it."""


class Shot(Placed):
    """One filled slot: a window of `source`, or a card of one colour.

    Its output frame k shows the source frame that is on screen `source_in + k * speed / fps` seconds after the
    source's first frame. A transition reads past both ends by the same rule.
    """

    section: str
    source: Path | None = None
    source_in: Fraction = Fraction(0)
    source_out: Fraction = Fraction(0)
    size: Size | None = None
    motion: Motion | None = None
    card: str | None = None
    speed: Fraction = Fraction(1)
    transition: Blend | None = None
    fit: FitMode = "crop"
    picture: Box = WHOLE
    """The frame without its black bars."""
    focus: tuple[tuple[float, float], ...] = ()
    """Where the subject is, as shares of `picture`, at moments spread evenly from the shot's start to its end."""
    grade: Path | None = None
    sound: float | None = None
    """Gain of the shot's own sound in decibels; None is mute. At 0 it ducks the music."""
    asked: str = ""
    """Fingerprint of what the recipe asked of this slot."""


class Target(Frozen):
    """One file to write."""

    path: Path
    width: int
    height: int
    quality: str | None = None


class Timeline(Frozen):
    """Its shots fill its `frames` in order, with no gap or overlap. Every target shows the same edit."""

    fps: Fraction
    frames: int
    targets: tuple[Target, ...]
    shots: tuple[Shot, ...]
    dressing: Dressing = Dressing()
