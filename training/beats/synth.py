"""Turns notes into sound, with FluidSynth's library and a simple sung voice."""

import ctypes
import ctypes.util
from collections.abc import Sequence
from ctypes import c_char_p, c_double, c_int, c_void_p
from functools import cache
from pathlib import Path

import numpy as np
from scipy import signal

from cutspec.runtime.analysis.music.spectrum import RATE, Floats
from training.beats.score import DRUMS, Note

FONTS = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2"), Path("/usr/share/sounds/sf2/TimGM6mb.sf2")
VOWELS = (730, 1090, 2440), (530, 1840, 2480), (300, 2200, 3000), (570, 840, 2410), (320, 870, 2240)


class Synth:
    """FluidSynth with one sound font, whose latency it measures and takes out."""

    def __init__(self, font: Path) -> None:
        self.lib = lib = ctypes.CDLL(ctypes.util.find_library("fluidsynth"))
        lib.new_fluid_settings.restype = lib.new_fluid_synth.restype = c_void_p
        lib.fluid_synth_write_float.argtypes = [c_void_p, c_int, *(c_void_p, c_int, c_int) * 2]
        for level in (1, 2):
            lib.fluid_set_log_function(level, None, None)
        settings = c_void_p(lib.new_fluid_settings())
        lib.fluid_settings_setnum(settings, b"synth.sample-rate", c_double(RATE))
        options = {"reverb.active": 0, "chorus.active": 0, "polyphony": 48, "midi-channels": 32}
        for name, value in options.items():
            lib.fluid_settings_setint(settings, f"synth.{name}".encode(), value)
        self.synth = c_void_p(lib.new_fluid_synth(settings))
        self.font = lib.fluid_synth_sfload(self.synth, c_char_p(bytes(font)), 1)
        self.drum_bank = 128 if font in FONTS else 0
        self.latency = 0
        strikes = [np.abs(self.play([Note(0.1, 0.2, DRUMS, drum, 120)], RATE // 2)) for drum in (37, 38, 42)]
        self.latency = int(np.median([np.argmax(s > 0.1 * s.max()) for s in strikes])) - RATE // 10

    def play(self, notes: Sequence[Note], length: int, kit: int = 0) -> Floats:
        """`length` mono samples, in which a drum is heard at its note's time."""
        lib, synth = self.lib, self.synth
        lib.fluid_synth_all_sounds_off(synth, -1)
        channels = {program: n % 32 for n, program in enumerate({note.program for note in notes})}
        for program, channel in channels.items():
            preset = (self.drum_bank, kit) if program == DRUMS else (0, program)
            lib.fluid_synth_program_select(synth, channel, self.font, *preset)
        lib.fluid_synth_set_interp_method(synth, -1, 1)
        events = [(n.start, channels[n.program], n.pitch, min(127, max(1, int(n.velocity)))) for n in notes]
        events += [(max(n.end - 0.015, n.start + 0.03), channels[n.program], n.pitch, 0) for n in notes]
        total = length + self.latency
        left, right = np.zeros((2, total), np.float32)
        at, addresses = 0, (left.ctypes.data, right.ctypes.data)
        for time, channel, pitch, velocity in [*sorted(events), (total, 0, 0, 0)]:
            until = min(total, int(time * RATE))
            if until > at:
                lib.fluid_synth_write_float(synth, until - at, addresses[0], at, 1, addresses[1], at, 1)
                at = until
            lib.fluid_synth_noteon(synth, channel, pitch, velocity)
        return np.asarray(left + right)[self.latency :]


synth_for = cache(Synth)


def sing(notes: Sequence[Note], length: int, rng: np.random.Generator) -> Floats:
    """Vowels that scoop and waver, loosely timed, with hisses for consonants."""
    sound = np.zeros(length + 5 * RATE, np.float32)
    for note in notes:
        time = np.arange(int(np.clip(note.end - note.start, 0.08, 3) * RATE)) / RATE
        bend = rng.normal(-0.7, 1) * np.exp(-time / 0.06) + 0.5 * np.minimum(time * 2, 1) * np.sin(35 * time)
        voice = np.cumsum(440 * 2 ** ((note.pitch + bend - 69) / 12) / RATE) % 1 - 0.5
        voice += rng.normal(0, 0.04, len(time))
        formants = np.array(VOWELS[rng.integers(len(VOWELS))]) * rng.uniform(0.9, 1.2)
        voice = sum(signal.lfilter(*signal.iirpeak(f, 6, RATE), voice) for f in formants)
        voice *= np.minimum(1, np.minimum(time / rng.uniform(0.01, 0.07), time[::-1] / 0.05))
        start = int(np.clip((note.start + rng.normal(0.005, 0.025)) * RATE, 2000, length))
        sound[start : start + len(voice)] += voice * rng.uniform(0.5, 1)
        if rng.random() < 0.4:
            hiss = np.diff(rng.normal(0, rng.uniform(0.01, 0.06), rng.integers(300, 2000)))
            sound[start - len(hiss) : start] += hiss
    return sound[:length]
