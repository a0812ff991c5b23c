"""How long the edit is."""

from collections.abc import Iterator
from fractions import Fraction
from math import isinf

from cutspec.compiler.clock import NEAR, Clock, exact, spell
from cutspec.compiler.layout import Layout
from cutspec.compiler.scopes import Scope
from cutspec.dsl import limits
from cutspec.dsl.diagnostics import error
from cutspec.dsl.recipe import Music

LONGEST_WITHOUT_MUSIC = 600
LONGEST_LOOPED = 60
SHORTEST_OPEN_SECTION = 4
PHOTO_SECONDS = 5
"""What a photo counts for, as footage."""
MUSIC_SLACK = Fraction(1, 10)
"""Encoders pad and trim a little, so music may end this much before the edit."""


def stated_length(root: Scope, layout: Layout) -> Fraction | None:
    """`length`; else the sum of the sections, if all are sized; else the music's stated stretch."""
    return layout.natural_end(root, Fraction(0)) if root.sized else layout.clock.stated


def least_open_length(root: Scope, layout: Layout) -> Fraction:
    """The sized sections, and a little for the one without a size."""
    sized = Fraction(0)
    for child in root.children:
        if child.sized:
            sized = layout.natural_end(child, sized)
    return sized + SHORTEST_OPEN_SECTION if sized else sized


def open_lengths(root: Scope, layout: Layout) -> Iterator[Fraction]:
    """Lengths to try, longest first, where the recipe states none: the shorter of the song and half of the usable
    footage, ending on a bar; then less and less."""
    clock = layout.clock
    least = least_open_length(root, layout)
    footage = exact(sum(PHOTO_SECONDS if isinf(length) else length for length in layout.facts.supply(root).usable))
    limit = clock.available or Fraction(LONGEST_WITHOUT_MUSIC)
    if clock.loop:
        limit = max(limit, least, Fraction(LONGEST_LOOPED))
    wanted = min(limit + (MUSIC_SLACK if clock.song else 0), max(footage / 2, least))
    while True:
        length = _on_bar(clock, wanted, least)
        yield min(length, limit)
        wanted = length * Fraction(4, 5)
        if wanted < max(least, Fraction(2)):
            return


def _on_bar(clock: Clock, moment: Fraction, least: Fraction) -> Fraction:
    for pulse in (clock.bars, clock.beats):
        position = int(pulse.position(moment))
        if position and pulse.time(position) >= least:
            return pulse.time(position)
    return max(moment, 1 / clock.fps)


def check_length(length: Fraction, root: Scope, available: Fraction | None, music: Music | None) -> None:
    if length > limits.EDIT_SECONDS:
        raise error(f"an edit may last at most {limits.EDIT_SECONDS // 3600} hours", root.span)
    if music and available is not None and not music.loop and length > available + MUSIC_SLACK + NEAR:
        message = f"the edit lasts {spell(length)}, but the music gives only {spell(available)}"
        raise error(message, music.span, help="shorten the edit, start the music earlier, or add `loop`")


def earliest_end(scope: Scope, music: Music | None, start: Fraction = Fraction(0)) -> Fraction:
    """The earliest that a scope can end, as far as the recipe alone tells."""
    if music and scope.until is not None:
        return max(start, scope.until - music.start - Fraction(1, 2))
    if scope.length and scope.length.unit == "s":
        return start + scope.length.amount
    if music and scope.length and scope.length.unit in ("beats", "bars"):
        per_bar = music.meter or (4 if music.tempo else 2)
        beats = scope.length.amount * (per_bar if scope.length.unit == "bars" else 1)
        return start + beats * 60 / (music.tempo or 400)
    for child in scope.children:
        start = earliest_end(child, music, start)
    return start
