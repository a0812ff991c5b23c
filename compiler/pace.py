"""Where the next cut falls: one small class for each kind of `pace`."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, cycle, pairwise
from math import ceil, floor, inf, isinf, log
from statistics import fmean
from typing import Protocol

from cutspec.compiler.clock import Clock, exact
from cutspec.compiler.song import Part
from cutspec.dsl.values import Duration

QUIET_SECONDS, LOUD_SECONDS = 4.2, 1.0
"""The shot lengths that `pace auto` aims for at the lowest and the highest energy."""
LONGEST_SECONDS = 5.0
"""It stretches no shot past this while there is footage for another."""
CLIMAX = 1.3
"""Energy is raised to this power, which keeps the quickest cutting for the loudest parts."""
CELL = 0.17
"""In-points are about this far apart, so this much may be lost between two windows of one shot."""
SIGHT_SECONDS = 12
"""A long take is taken to show something new this often."""
SHOWINGS = {"never": 0.5, "apart": 1.1, "freely": 2.0}
"""How many slots `pace auto` likes to lay for each sight in the footage. Under 1 leaves the solver a choice."""
MIXED = 1.25, 1.55
"""Where the wanted length is between so many times a step, a phrase has one shot of two steps and two of one."""
GOLDEN = 0.6180339887


class Pacer(Protocol):
    musical: bool
    """Whether its cuts belong on beats."""

    def next_cut(self, moment: Fraction) -> Fraction: ...

    def allows(self, seconds: float) -> bool:
        """Whether a shot may be stretched to this length, to take in a sliver."""


class Pattern:
    """Lengths as written, over and over."""

    def __init__(self, clock: Clock, pattern: Sequence[Duration]) -> None:
        self.clock, self.lengths = clock, cycle(pattern)
        self.musical = any(length.unit in ("beats", "bars") for length in pattern)

    def next_cut(self, moment: Fraction) -> Fraction:
        return self.clock.advance(moment, next(self.lengths))

    def allows(self, seconds: float) -> bool:
        return True


class Stock:
    """Unbroken stretches of footage, in seconds, that run down as slots are laid."""

    def __init__(self, lengths: Sequence[float], reuse: str) -> None:
        self.lengths, self.reuse = sorted(lengths), reuse
        self.usual = self.lengths[len(self.lengths) * 3 // 4] if self.lengths else inf
        """Slots longer than this would leave the solver little choice."""
        self.sights = sum(1 if isinf(length) else 1 + length // SIGHT_SECONDS for length in self.lengths)
        """About how many different things there are to see."""
        self.taken, self.overdrawn = 0.0, False

    def holds(self, seconds: float) -> bool:
        return bool(self.lengths) and self.lengths[-1] >= seconds

    def covers(self, seconds: float, step: float, beat: float) -> bool:
        """Whether slots of `step` seconds could fill `seconds`; under `reuse never`, shorter ones count too."""
        if self.reuse == "freely":
            return self.holds(step)
        for length in reversed(self.lengths):
            if isinf(length):
                seconds -= step
            elif self.reuse == "never":
                seconds -= min(length // beat * beat, step)
            else:
                seconds -= (length + CELL) // (step + CELL) * step
            if seconds <= 0:
                return True
        return False

    def take(self, seconds: float) -> None:
        self.taken += seconds
        self.overdrawn |= not self.holds(seconds)
        if self.reuse != "freely" and self.holds(seconds):
            rest = self.lengths.pop(bisect_left(self.lengths, seconds)) - seconds - CELL
            if self.reuse == "apart" and 0 < rest < inf:
                insort(self.lengths, rest)


class Auto:
    """Long shots where the music is quiet and quick ones where it is loud, cut on strong beats, and no longer
    or more numerous than the footage allows.

    The stock must last `later` seconds past `end`. `spare` is the seconds that a transition adds to a shot.
    """

    def __init__(self, clock: Clock, stock: Stock, end: Fraction | None, later: float, spare: float) -> None:
        self.clock, self.stock, self.end, self.later = clock, stock, end, later
        self.spare = spare + float(1 / clock.fps)
        self.musical = clock.song is not None
        parts = clock.song.parts if clock.song else ()
        rates = [1 / _seconds_at(part) for part in parts or [None]]
        self.usual_seconds = 1 / fmean(rates, [part.end - part.start for part in parts] or None)
        """The mean shot length over the whole song, where footage is plentiful."""

    def next_cut(self, moment: Fraction) -> Fraction:
        beats = self.clock.beats
        first = beats.next(moment)
        beat = float(beats.time(first + 1) - beats.time(first))
        last = self._on_strong_beat(moment, first, self._step(moment, first, beat))
        lead_in = beats.time(first) - moment > beat / 2
        while last > first + (not lead_in) and not self.stock.holds(self._seconds(moment, last)):
            last -= 1
        cut = beats.time(last)
        if self.stock.lengths and not self.stock.holds(self._seconds(moment, last)):
            # No shot reaches the next beat, so the way there is divided evenly.
            room = max(self.stock.lengths[-1] - self.spare, 0.2)
            cut = moment + (cut - moment) / ceil((cut - moment) / room)
        self.stock.take(float(cut - moment) + self.spare)
        return cut

    def allows(self, seconds: float) -> bool:
        return seconds + self.spare <= self.stock.usual and (seconds <= LONGEST_SECONDS or self.stock.overdrawn)

    def _seconds(self, moment: Fraction, last: int) -> float:
        return float(self.clock.beats.time(last) - moment) + self.spare

    def _wanted(self, moment: Fraction, needed: float) -> float:
        """The shot length in seconds that the music calls for. Where there is little to see, all are drawn out alike,
        so that loud parts stay the quicker."""
        slots = max(SHOWINGS[self.stock.reuse] * self.stock.sights, 1)
        scarcity = max(1, (self.stock.taken + needed) / slots / self.usual_seconds)
        return min(_seconds_at(self.clock.part(moment)) * float(scarcity**0.8), QUIET_SECONDS)

    def _step(self, moment: Fraction, first: int, beat: float) -> int:
        """A shot length in beats: one, half a bar, or 1, 2, 4... bars."""
        meter = self.clock.meter(moment)
        steps = sorted({1, meter // 2 if meter % 2 == 0 else 1, *(meter << power for power in range(7))})
        needed = self.later + float(self.end - moment if self.end else 0)
        wanted = self._wanted(moment, needed)
        index = min(range(len(steps)), key=lambda i: abs(log(steps[i] * beat / wanted)))
        for short, long in pairwise(steps):
            if long == 2 * short and MIXED[0] < wanted / (short * beat) < MIXED[1]:
                opens_phrase = (first - self.clock.beats.next(self._part_start(moment))) % (2 * long) == 0
                index = steps.index(long if opens_phrase or not moment else short)
        while index and steps[index] * beat + self.spare > max(self.stock.usual, 1.0):
            index -= 1
        # One window a shot calls for longer slots when shots are few; several windows, for shorter ones.
        options = steps[index:] if self.stock.reuse == "never" else steps[index::-1] + steps[index + 1 :]
        for margin in (1.25, 1.0):
            for step in options:
                if self.stock.covers(needed * margin, step * beat + self.spare, beat):
                    return step
        return options[-1] if self.stock.reuse == "never" else steps[index]

    def _on_strong_beat(self, moment: Fraction, first: int, step: int) -> int:
        """The beat to cut on: a whole number of steps into the bar or the part, and never past the part's end.

        A shot that would get half a step or less runs on to the next such beat.
        """
        clock, beats, bars = self.clock, self.clock.beats, self.clock.bars
        meter = clock.meter(moment)
        bar = floor(bars.position(beats.time(first)))
        part = clock.part(moment)
        if step > meter and part:
            bar -= (bar - bars.next(self._part_start(moment))) % (step // meter)
        origin = beats.next(bars.time(bar)) if bar >= 0 else beats.next(bars.time(0)) + bar * meter
        last = first + step - (first - origin) % step
        if 2 * (last - first) <= step and self.allows(float(beats.time(last + step) - moment)):
            last += step
        elif 2 * (last - first) < min(step, meter):
            last += min(step, meter)
        boundary = beats.next(clock.in_edit(part.end, moment)) if part else first
        return boundary if first + 1 < boundary < last else last

    def _part_start(self, moment: Fraction) -> Fraction:
        """The first downbeat in the edit of the music's part that is playing."""
        part, bars = self.clock.part(moment), self.clock.bars
        return bars.time(bars.next(self.clock.in_edit(part.start, moment)) if part else 0)


class Like:
    """Shot lengths drawn evenly from a style's, each moved to the nearest beat if there is music."""

    def __init__(self, clock: Clock, stock: Stock, lengths: Sequence[float], spare: float) -> None:
        self.clock, self.stock, self.spare = clock, stock, spare
        self.lengths, self.count = sorted(lengths), 0
        self.musical = clock.song is not None

    def next_cut(self, moment: Fraction) -> Fraction:
        self.count += 1
        seconds = self.lengths[int((self.count * GOLDEN) % 1 * len(self.lengths))]
        if self.stock.lengths:
            seconds = min(seconds, self.stock.lengths[-1] - self.spare - 0.5)
        cut = _snapped(self.clock, moment, moment + exact(max(seconds, 0.25)))
        self.stock.take(float(cut - moment) + self.spare)
        return cut

    def allows(self, seconds: float) -> bool:
        return self.stock.holds(seconds + self.spare)


class Kept:
    """The shot lengths of an earlier plan, from wherever the scope now starts; after them, `rest`."""

    def __init__(self, clock: Clock, start: Fraction, lengths: Sequence[Fraction], rest: Pacer) -> None:
        self.clock, self.rest, self.musical = clock, rest, rest.musical
        self.cuts = list(accumulate(lengths, initial=start))

    def next_cut(self, moment: Fraction) -> Fraction:
        index = bisect_left(self.cuts, moment + Fraction(1, 5))
        return _snapped(self.clock, moment, self.cuts[index]) if index < len(self.cuts) else self.rest.next_cut(moment)

    def allows(self, seconds: float) -> bool:
        return self.rest.allows(seconds)


def _seconds_at(part: Part | None) -> float:
    """The shot length that a part of the music calls for; a middling one without music."""
    return float(QUIET_SECONDS * (LOUD_SECONDS / QUIET_SECONDS) ** (part.energy**CLIMAX if part else 0.33))


def _snapped(clock: Clock, moment: Fraction, cut: Fraction) -> Fraction:
    if not clock.song:
        return cut
    return max(clock.beats.nearest(cut), clock.beats.time(clock.beats.next(moment + Fraction(1, 10))))
