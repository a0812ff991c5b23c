"""Composes what MIDI collections lack: fast rock and metal, dance music, hip-hop, and songs with a singer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise
from random import Random

import numpy as np

from training.beats.score import DRUMS, SINGER, Note, Score

KICK, SNARE, CRASH = 36, 38, 49
TOMS = (38, 38, 50, 48, 47, 45, 43, 41)
SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 1, 3, 5, 7, 8, 10))


@dataclass(frozen=True)
class Style:
    """What a kind of music may be played with."""

    tempos: tuple[int, int]
    feels: tuple[str, ...]
    chords: tuple[int, ...]
    """Programs that may play the chords."""


STYLES = {
    "metal": Style((125, 208), ("back", "back", "back", "double", "double", "skank", "half"), (29, 30)),
    "rock": Style((78, 180), ("back", "back", "back", "back", "floor", "toms"), (27, 29, 30, 30, 18)),
    "pop": Style((68, 140), ("back", "back", "floor", "broken", "none"), (0, 4, 25, 27, 48, 89)),
    "dance": Style((108, 150), ("floor", "floor", "floor", "broken"), (2, 50, 62, 80, 81, 87, 90, 95)),
    "hip-hop": Style((72, 108), ("broken", "back"), (0, 4, 11, 45, 48, 89)),
    "folk": Style((72, 155), ("none", "none", "none", "back"), (0, 0, 24, 25, 25, 46, 105)),
}


class Band:
    """One song's key, tempo and players. Until `play`, times count steps: thirds or quarters of a beat."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.style = STYLES[rng.choice([*STYLES, "metal", "metal", "rock", "rock"])]
        self.tempo = rng.uniform(*self.style.tempos)
        self.meter = rng.choices((4, 3, 5), (84, 13, 3))[0]
        self.beat = 3 if self.tempo < 160 and rng.random() < 0.13 else 4
        self.bar = self.beat * self.meter
        self.key, self.scale = rng.randrange(36, 46), rng.choice(SCALES)
        self.bass, self.chords = rng.randrange(32, 40), rng.choice(self.style.chords)
        self.lead = rng.choice((SINGER, SINGER, SINGER, SINGER, 29, 30, 40, 65, 73, 81))

    def play(self, form: Sequence[tuple[str, int, float]]) -> Score:
        """`form` lists each part's name, bars and force (0 to 1). Parts of one name share chords and tune."""
        themes = {name: self.rng.random() for name, _, _ in form}
        notes, first = [], 0
        for name, bars, force in form:
            theme = Random(themes[name])
            part = [*self._drums(theme, bars, force), *self._harmony(theme, bars, force)]
            notes += [
                Note(first + n.start, first + n.end, n.program, n.pitch, n.velocity * (0.75 + force / 4))
                for n in part
                if n.start >= 0
            ]
            first += bars * self.bar
        score = Score(notes, np.arange(0.0, first, self.beat), np.arange(0.0, first, self.bar))
        return score.warped(np.array([0.0, first]), np.array([0, first / self.beat * 60 / self.tempo]))

    def _pitch(self, degree: int) -> int:
        return self.key + 12 * (degree // 7) + self.scale[degree % 7]

    def _rhythm(self, rng: Random, bars: int, busy: float, *, loose: float = 0.6) -> list[int]:
        """Steps that are struck. `loose` is how likely off-beats are, against beats."""
        fine = rng.choice((0, 0, 0.25, 0.9)) * (1 if self.tempo < 135 else 0.6)
        chances = (1, fine * loose, loose, fine * loose) if self.beat == 4 else (1, fine, loose)
        return [
            step
            for step in range(bars * self.bar)
            if rng.random() < (max(busy, 0.85) if step % self.bar == 0 else busy * chances[step % self.beat])
        ]

    def _drums(self, theme: Random, bars: int, force: float) -> Iterator[Note]:
        feel = theme.choice(self.style.feels)
        beats, length = range(0, 2 * self.bar, self.beat), 2 * self.bar
        backs = {3: theme.choice(((1, 2), (2,), (1,))), 4: (1, 3), 5: theme.choice(((1, 4), (2, 4)))}
        snares = [step for step in beats if step // self.beat % self.meter in backs[self.meter]]
        kicks = self._rhythm(theme, 2, theme.uniform(0.1, 0.6), loose=1)
        if feel != "broken" and self.meter == 4 and theme.random() < 0.7:
            kicks += beats[::2]
        kicks = [step for step in kicks if step not in snares]
        if feel == "floor":
            kicks, snares = list(beats), snares if theme.random() < 0.75 else []
        elif feel == "double":
            kicks = list(range(0, length, theme.choice((1, 1, 2)) if self.beat == 4 else 1))
        elif feel == "skank":
            kicks, snares = list(beats), [step + 2 for step in beats]
            snares = snares if theme.random() < 0.7 else list(beats)
        elif feel == "half":
            snares = [2 * self.beat, self.bar + 2 * self.beat]
        elif feel == "broken":
            snares += self._rhythm(theme, 2, 0.1, loose=1.5)[2:]
        cymbal = theme.choice((41, 43) if feel == "toms" else (42, 42, 42, 46, 46, 51, 53, 57, 52, 70))
        ticks = theme.choice(((0,), (0, 2), (0, 2), (0, 2), range(self.beat) if self.tempo < 135 else (0,)))
        ticks = (2,) if feel == "floor" and theme.random() < 0.5 else ticks
        snare, accent = theme.choice((SNARE, 40, 39 if feel == "floor" else SNARE)), theme.uniform(0, 30)
        hits = [(step, KICK, 112.0) for step in set(kicks)] + [(step, snare, 115.0) for step in snares]
        hits += [(step + tick, cymbal, 88 - accent * bool(tick)) for step in beats for tick in ticks]
        if feel == "none" or force < 0.3:
            return
        for bar in range(bars):
            fill = self.rng.choice((0, 0, 1, 2, 2, self.meter)) * self.beat if bar % 4 == 3 else 0
            played = [(s % self.bar, drum, v) for s, drum, v in hits if s // self.bar == bar % 2]
            played = [hit for hit in played if hit[0] < self.bar - fill and self.rng.random() < 0.97]
            played += [
                (self.bar - fill + step, TOMS[step * len(TOMS) // fill], 105)
                for step in range(fill)
                if self.rng.random() < 0.8
            ]
            if self.rng.random() < (0.7 if bar % 4 == 0 else 0.08):
                played.append((self.rng.choice((0, 0, 0, 0, 0, -2, self.beat)), CRASH, 108))
            for step, drum, velocity in played:
                yield Note(bar * self.bar + step, bar * self.bar + step + 2, DRUMS, drum, velocity)

    def _harmony(self, theme: Random, bars: int, force: float) -> Iterator[Note]:
        hold = theme.choice((1, 1, 1, 2, 0.5 if self.meter == 4 else 1)) * self.bar
        roots = [theme.choice((0, 0, 1, 2, 3, 3, 4, 4, 5, 5, 6)) for _ in range(4)]
        push = theme.choice((0, 0, 0, 2 if self.beat == 4 else 1))
        heavy, end = self.chords in (29, 30), bars * self.bar

        def line(rhythm: list[int], cycle_bars: int, moves: Sequence[int]) -> list[tuple[int, int, int]]:
            """The rhythm repeated, as start, end and degree of the scale."""
            turns = {step: theme.choice(moves) for step in rhythm}
            span = cycle_bars * self.bar
            steps = [step for step in range(end) if step % span in turns]
            return [
                (start, stop, roots[int((start + push) // hold) % 4] + turns[start % span])
                for start, stop in pairwise([*steps, end])
            ]

        riff_bars = theme.choice((1, 2, 2))
        moves = (0, 0, 0, 0, 1, 2, 3, -1) if heavy and theme.random() < 0.6 else (0,)
        riff = line(self._rhythm(theme, riff_bars, theme.choice((0.1, 0.5, 0.8, 1, 1.7))), riff_bars, moves)
        picked, clipped = not heavy and theme.random() < 0.35, theme.choice((0.55, 0.9, 1, 1))
        for (start, stop, degree), string in zip(riff, cycle((0, 4, 7, 9, 7, 4, 9, 7)[: self.meter * 2])):
            root = self._pitch(degree)
            chord = [root, root + 7, root + 12] if heavy else [self._pitch(degree + d) for d in (7, 9, 11, 14)]
            stop_at = stop + 4 if picked else start + (stop - start) * (clipped if stop - start < 3 else 1)
            for pitch in [self._pitch(degree + 7 + string)] if picked else chord:
                yield Note(start, stop_at, self.chords, pitch, 88)
        own_bass = line(self._rhythm(theme, 1, theme.choice((0.2, 0.6, 1, 1.7))), 1, (0, 0, 0, 0, 4, 7))
        if force > 0.15:
            for start, stop, degree in riff if heavy and theme.random() < 0.7 else own_bass:
                yield Note(start, stop - 0.2, self.bass, self._pitch(degree) - 12, 100)
        if theme.random() < force - 0.3:
            pad = theme.choice((16, 48, 50, 52, 89))
            for start, stop, degree in line([0], 1, (0,)):
                yield from (Note(start, stop, pad, self._pitch(degree + d), 70) for d in (14, 16, 18))
        if force > 0.4 and theme.random() < 0.8:
            tune = line(self._rhythm(theme, 4, theme.uniform(0.3, 0.8), loose=1), 4, (0, 0, 1, 2, 2, 3, 4))
            for start, stop, degree in tune:
                if (start + self.beat) % (2 * self.bar) < 1.75 * self.bar:
                    yield Note(start, min(stop, start + self.bar), self.lead, self._pitch(degree + 11), 100)
