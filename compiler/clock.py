"""Time on the timeline. Moments are exact seconds from the edit's start, and become frames only at the end."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from fractions import Fraction
from math import floor, sqrt

from cutspec.compiler.song import LOUDNESS_RATE, Part, Song
from cutspec.dsl.diagnostics import error
from cutspec.dsl.recipe import Music
from cutspec.dsl.values import Duration

NEAR = Fraction(1, 1000)
"""Moments this close are the same moment."""
HALF = Fraction(1, 2)
LOOP_SLACK = Fraction(1, 10)
"""A bar that would end this little past the music's end still counts as whole."""


def exact(seconds: float) -> Fraction:
    return Fraction(round(seconds * 1_000_000), 1_000_000)


def spell(seconds: Fraction | float) -> str:
    """A time as a recipe would write it."""
    minutes, rest = divmod(round(float(seconds), 2), 60)
    return f"{minutes:.0f}:{rest:05.2f}".removesuffix(".00") if minutes else f"{rest:g}s"


class Pulse:
    """An endless row of beats or downbeats: `times`, of which those from `cycle` on repeat every `period`."""

    def __init__(self, times: Sequence[Fraction], cycle: int, period: Fraction) -> None:
        self.times, self.cycle, self.period = times, cycle, period

    def _tick(self, index: int) -> Fraction:
        if index < len(self.times):
            return self.times[max(index, 0)]
        turns, rest = divmod(index - self.cycle, len(self.times) - self.cycle)
        return self.times[self.cycle + rest] + turns * self.period

    def time(self, position: Fraction | int) -> Fraction:
        """When a position falls. Fractions lie evenly between two ticks."""
        whole = floor(position)
        tick = self._tick(whole)
        return tick + (position - whole) * (self._tick(whole + 1) - tick)

    def next(self, moment: Fraction) -> int:
        """The first tick at or after a moment."""
        turns = max(0, (moment - NEAR - self.times[self.cycle]) // self.period)
        index = bisect_left(self.times, moment - NEAR - turns * self.period)
        return index + turns * (len(self.times) - self.cycle)

    def position(self, moment: Fraction) -> Fraction:
        index = self.next(moment)
        after, before = self._tick(index), self._tick(index - 1)
        return Fraction(index) if index == 0 or after - moment <= NEAR else index - (after - moment) / (after - before)

    def nearest(self, moment: Fraction) -> Fraction:
        return self.time(floor(self.position(moment) + HALF))


class Clock:
    """The beat grid as the edit hears it: from the music's `from`, looped if it loops.

    Without music it ticks twice a second, which gives `pace auto` something to count.
    """

    def __init__(self, fps: Fraction, music: Music | None = None, song: Song | None = None) -> None:
        self.fps, self.song = fps, song
        self.start = music.start if music else Fraction(0)
        self.loop: tuple[Fraction, Fraction] | None = None
        self.stated: Fraction | None = None
        """How long the stretch is that `for` or `to` names."""
        self.available: Fraction | None = None
        """How long the music plays before it ends or loops."""
        self.beats = Pulse([Fraction(0)], 0, HALF)
        self.bars = Pulse([Fraction(0)], 0, Fraction(2))
        if music and song:
            self._listen(music, song)

    def _listen(self, music: Music, song: Song) -> None:
        self.available = exact(song.duration) - self.start
        if self.available <= 0:
            raise error(f"the music is only {spell(song.duration)} long", music.span, help="start it earlier")
        self.beats = self._pulse(song.beats, exact(60 / song.tempo))
        self.bars = self._pulse(song.downbeats, 4 * self.beats.period)
        if music.length:
            self.stated = self.advance(Fraction(0), music.length)
        elif music.end is not None:
            self.stated = music.end - self.start
        if self.stated is not None and self.stated < self.available:
            self.available = self.stated
        if music.loop:
            self._close_loop(self.available)

    def _pulse(self, ticks: Sequence[float], usual: Fraction) -> Pulse:
        """The ticks from the edit's start, going on steadily past the last."""
        every = [exact(tick) - self.start for tick in ticks] or [-self.start]
        period = every[-1] - every[-2] if len(every) > 1 else usual
        times = [max(tick, Fraction(0)) for tick in every if tick >= -NEAR] or [every[-1] % period]
        return Pulse(times, len(times) - 1, period)

    def _close_loop(self, end: Fraction) -> None:
        """Loop over whole bars, so that the beat runs on unbroken."""
        first, last = self.bars.time(0), self.bars.time(floor(self.bars.position(end + LOOP_SLACK)))
        if last <= first:
            first, last = Fraction(0), end
        self.loop = first, last

        def looped(pulse: Pulse) -> Pulse:
            times = [pulse.time(index) for index in range(pulse.next(last))] or [first]
            return Pulse(times, min(pulse.next(first), len(times) - 1), last - first)

        self.beats, self.bars = looped(self.beats), looped(self.bars)

    def frame(self, moment: Fraction) -> int:
        return floor(moment * self.fps + HALF)

    def advance(self, moment: Fraction, length: Duration) -> Fraction:
        """The moment `length` later. From off the grid, beats and bars count from the next one."""
        if length.unit == "s":
            return moment + length.amount
        if length.unit == "frames":
            return moment + length.amount / self.fps
        beat = self.beats.position(moment)
        on_grid = moment > 0 and beat.denominator <= 16 and abs(self.beats.time(beat) - moment) <= NEAR
        if length.unit == "beats":
            whole = length.amount.denominator == 1
            base = beat if on_grid and (beat.denominator == 1 or not whole) else self.beats.next(moment)
            return self.beats.time(base + length.amount)
        in_bars = on_grid and moment >= self.bars.time(0)
        return self._bar_time((self._bar_position(beat) if in_bars else self.bars.next(moment)) + length.amount)

    def _bar_beats(self, bar: int) -> tuple[int, int]:
        """The beat that a bar starts on, and how many it has."""
        first = self.beats.next(self.bars.time(bar))
        return first, max(1, self.beats.next(self.bars.time(bar + 1)) - first)

    def _bar_position(self, beat: Fraction) -> Fraction:
        bar = floor(self.bars.position(self.beats.time(beat)))
        first, count = self._bar_beats(bar)
        return bar + (beat - first) / count

    def _bar_time(self, position: Fraction | int) -> Fraction:
        first, count = self._bar_beats(floor(position))
        return self.beats.time(first + (position - floor(position)) * count)

    def meter(self, moment: Fraction) -> int:
        return self._bar_beats(floor(self.bars.position(moment)))[1]

    def retreat(self, moment: Fraction, length: Duration) -> Fraction:
        """The moment `length` earlier, on the grid if the length is musical. Below zero if there is no room."""
        if length.unit in ("s", "frames"):
            return moment - self.advance(Fraction(0), length)
        pulse = self.beats if length.unit == "beats" else self.bars
        position = floor(pulse.position(moment) + HALF) - length.amount
        return pulse.time(position) if position > 0 else position * pulse.period

    def frames_in(self, length: Duration, at: Fraction) -> int:
        """How many frames a fade or transition lasts, at the tempo around a moment."""
        if length.unit in ("beats", "bars"):
            pulse = self.beats if length.unit == "beats" else self.bars
            at = pulse.time(pulse.next(at))
        return max(1, self.frame(self.advance(at, length) - at))

    def in_song(self, moment: Fraction) -> float:
        if self.loop and moment >= self.loop[1]:
            moment = self.loop[0] + (moment - self.loop[0]) % (self.loop[1] - self.loop[0])
        return float(self.start + moment)

    def in_edit(self, song_time: float, now: Fraction) -> Fraction:
        """When a time in the song is heard, on the pass through it that is playing `now`."""
        return now + exact(song_time) - exact(self.in_song(now))

    def part(self, moment: Fraction) -> Part | None:
        if not self.song or not self.song.parts:
            return None
        index = bisect_right(self.song.parts, self.in_song(moment + NEAR), key=lambda part: part.start)
        return self.song.parts[max(0, index - 1)]

    def loudness(self, start: Fraction, end: Fraction) -> float:
        """Root mean square of the music between two moments."""
        first = int(self.in_song(start) * LOUDNESS_RATE)
        count = max(1, round((end - start) * LOUDNESS_RATE))
        values = self.song.loudness[first : first + count] if self.song else ()
        return sqrt(sum(value * value for value in values) / len(values)) if values else 0.0
