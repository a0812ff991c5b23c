"""Notes with known beats, and how they are read from a MIDI file."""

import io
from dataclasses import dataclass, replace
from typing import NamedTuple

import mido
import numpy as np

from cutspec.runtime.analysis.music.spectrum import Floats

DRUMS = 128
SINGER = 129
"""Programs beyond General MIDI's own."""


class Note(NamedTuple):
    """`program` is a General MIDI instrument, `DRUMS` or `SINGER`."""

    start: float
    end: float
    program: int
    pitch: int
    velocity: float


@dataclass(frozen=True)
class Score:
    """Times are seconds."""

    notes: list[Note]
    beats: Floats
    downbeats: Floats

    def warped(self, before: Floats, after: Floats) -> "Score":
        """With time bent so that each of `before` falls on its `after`. Whatever lies outside is dropped."""

        def moved(times: Floats) -> Floats:
            return np.asarray(np.interp(times[(times >= before[0]) & (times < before[-1])], before, after))

        notes = [note for note in self.notes if before[0] <= note.start < before[-1]]
        spans = np.interp([note[:2] for note in notes], before, after).tolist()
        notes = [Note(start, end, *note[2:]) for (start, end), note in zip(spans, notes, strict=True)]
        return replace(self, notes=notes, beats=moved(self.beats), downbeats=moved(self.downbeats))


def read_midi(data: bytes, meter: int | None = None) -> Score | None:
    """None for a damaged file, and for one that was played in freely or counts in eighths."""
    try:
        midi = mido.MidiFile(file=io.BytesIO(data), clip=True)
    except (mido.KeySignatureError, OSError, EOFError):
        return None
    events = []
    for track in midi.tracks:
        events += zip(np.cumsum([m.time for m in track]) / midi.ticks_per_beat, track, strict=True)
    events.sort(key=lambda event: event[0])
    programs, volumes = [0] * 16, [100] * 16
    sounding: dict[tuple[int, int], Note] = {}
    notes, paces, meters = [], {0.0: 0.5}, {0.0: meter or 4}
    for beat, message in events:
        if message.type == "set_tempo":
            paces[beat] = message.tempo / 1e6
        elif message.type == "time_signature" and not meter:
            if message.denominator != 4 or beat % 1 or not message.numerator:
                return None
            meters[beat] = 4 if message.numerator == 2 else message.numerator
        elif message.type == "program_change":
            programs[message.channel] = message.program
        elif message.type == "control_change" and message.control == 7:
            volumes[message.channel] = message.value
        elif message.type in ("note_on", "note_off"):
            key = message.channel, message.note
            if key in sounding:
                notes.append(sounding.pop(key)._replace(end=beat))
            if message.type == "note_on" and message.velocity:
                program = DRUMS if message.channel == 9 else programs[message.channel]
                velocity = message.velocity * (volumes[message.channel] / 110) ** 0.7
                sounding[key] = Note(beat, beat, program, message.note, velocity)
    starts = np.array([note.start for note in notes])
    if len(notes) < 100 or np.mean(np.abs(starts - starts.round()) < 0.06) < 0.22:
        return None
    end = starts.max() + 1
    bars = [np.arange(at, to, meters[at]) for at, to in zip(meters, [*list(meters)[1:], end], strict=True)]
    knots = np.array([*(beat for beat in paces if beat < end), end])
    seconds = np.cumsum([0, *np.diff(knots) * list(paces.values())[: len(knots) - 1]])
    score = Score(notes, np.arange(np.floor(starts.min() + 0.1), end), np.concatenate(bars))
    score = score.warped(knots, seconds)
    return score if 55 < 60 / np.median(np.diff(score.beats)) < 215 else None
