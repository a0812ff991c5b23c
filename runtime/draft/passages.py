"""Which stretch of the music the edit takes, and its passages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, pairwise
from math import floor
from statistics import fmean, median_low

from cutspec.compiler.clock import HALF, Clock, exact
from cutspec.compiler.song import Song
from cutspec.dsl.recipe import Music
from cutspec.runtime.draft.brief import Act
from cutspec.runtime.draft.roles import Passage
from cutspec.runtime.library.library import Floats

LONGEST_LEAD_IN = 2
LONGEST_PASSAGE = 24.0
LATE_START = 0.15
"""A later start must suit the brief's moods this much better than the song's own."""


@dataclass(frozen=True)
class Excerpt:
    """The stretch of the music that the edit takes."""

    music: Music | None
    """With its `from`, and `loop` if it is too short."""
    passages: list[Passage]
    pickup: int
    """Beats before the first bar."""
    whole: bool
    """Whether the song plays to its end."""


def choose_excerpt(
    music: Music | None, song: Song | None, seconds: float, acts: Sequence[Act], shares: Floats, exact_length: bool
) -> Excerpt:
    """About `seconds` long, with passages that let each act have about its share."""
    if music and song:
        music = _best_start(music, song, seconds, acts, shares)
        music = music.model_copy(update={"loop": exact_length and music.start + exact(seconds) > song.duration})
    clock = Clock(Fraction(1), music, song)
    count = max(1, floor(clock.bars.position(exact(seconds)) + HALF))
    fitting = max(1, floor(clock.bars.position(clock.available))) if clock.available and not clock.loop else None
    count = min(count, fitting or count)
    # A run is the numbers of a passage's bars. At first there is one for each part of the song.
    runs = [list(bars) for _, bars in groupby(range(count), lambda bar: clock.part(clock.bars.time(bar + HALF)))]
    if not exact_length and len(runs) > 1 and count != fitting and len(runs[-1]) <= count / 6:
        runs.pop()  # Better to end with a part than just inside the next.
    bar_seconds = float(clock.bars.time(count) - clock.bars.time(0)) / count
    runs = _divided(_turned(_joined(runs), shares), len(acts), bar_seconds)
    passages = [_passage(clock, bars) for bars in runs]
    passages[0] = replace(passages[0], lead_in=float(clock.bars.time(0)))
    return Excerpt(music, passages, clock.beats.next(clock.bars.time(0)), runs[-1][-1] + 1 == fitting)


def _best_start(music: Music, song: Song, seconds: float, acts: Sequence[Act], shares: Floats) -> Music:
    """The song's start, or that of the part from which its energy best follows the brief's."""
    first = song.downbeats[0] if song.downbeats else 0
    starts = [0 if first <= LONGEST_LEAD_IN else first]
    starts += [bar for part in song.parts[1:] for bar in song.downbeats if abs(bar - part.start) < 0.1]
    clock = Clock(Fraction(1), music, song)

    def misfit(start: float) -> float:
        moments = [(step + 0.5) / 24 for step in range(24)]
        pairs = [
            (acts[int(shares.cumsum().searchsorted(at))].energy, clock.part(exact(start + at * seconds)))
            for at in moments
        ]
        gaps = [abs(wanted - part.energy) for wanted, part in pairs if wanted is not None and part]
        return fmean(gaps or [0]) + LATE_START * (start != starts[0])

    start = min([starts[0], *(start for start in starts if start + seconds <= song.duration)], key=misfit)
    return music.model_copy(update={"start": Fraction(floor(start * 100), 100)})


def _joined(runs: list[list[int]]) -> list[list[int]]:
    """A single bar is no passage."""
    joined = runs[:1]
    for bars in runs[1:]:
        if len(bars) < 2 or len(joined[-1]) < 2:
            joined[-1] += bars
        else:
            joined.append(bars)
    return joined


def _turned(runs: list[list[int]], shares: Floats) -> list[list[int]]:
    """Where the story turns far from any change in the music, a passage ends too."""
    count = runs[-1][-1] + 1
    borders = {count, *(bars[0] for bars in runs)}
    for turn, (before, after) in zip(shares.cumsum() * count, pairwise(shares * count), strict=False):
        slack = 0.3 * min(before, after)
        if all(abs(border - turn) > max(slack, 0.5) for border in borders):
            start = max(border for border in borders if border < turn)
            phrase = 4 if slack >= 2 else 2 if slack >= 1 else 1
            borders.add(min(start + round((turn - start) / phrase) * phrase, count))
    return [list(range(first, last)) for first, last in pairwise(sorted(borders))]


def _divided(runs: list[list[int]], acts: int, bar: float) -> list[list[int]]:
    """Halve the longest, at a phrase's end if there is one, until each act can have one and none is long."""
    while len(bars := max(runs, key=len)) > 1 and (len(runs) < acts or len(bars) > max(LONGEST_PASSAGE / bar, 3)):
        phrase = next(size for size in (4, 2, 1) if len(bars) >= 2 * size)
        half, index = round(len(bars) / 2 / phrase) * phrase, runs.index(bars)
        runs[index : index + 1] = bars[:half], bars[half:]
    return runs


def _passage(clock: Clock, bars: list[int]) -> Passage:
    start, end = clock.bars.time(bars[0]), clock.bars.time(bars[-1] + 1)
    part = clock.part((start + end) / 2)
    meter = median_low(clock.meter(clock.bars.time(bar)) for bar in bars)
    beat = float(end - start) / len(bars) / meter
    return Passage(
        part.label if part else "", clock.in_song(start), len(bars), meter, beat, part.energy if part else 0.5
    )
