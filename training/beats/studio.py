"""Makes a score sound more like a recording: human timing, amplifiers, a mix, a room and mastering."""

from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from cutspec.runtime.analysis.music.spectrum import RATE, Floats
from training.beats.score import DRUMS, SINGER, Note, Score
from training.beats.synth import FONTS, sing, synth_for

KITS = 0, 0, 8, 16, 16, 24, 25, 32, 40
ACOUSTIC_DRUMS = {35, 36, 38, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 53, 57}


def record(score: Score, seconds: float, rng: Generator, acoustic_kits: list[Path]) -> Floats:
    """`acoustic_kits` are sound fonts of drums alone."""
    length, synth = int(seconds * RATE), synth_for(FONTS[rng.random() < 0.3])
    sloppy = rng.choice([0, 0.003, 0.007, 0.013])
    stems: dict[str, list[Note]] = {"drums": [], "guitars": [], "singer": [], "rest": []}
    swaps = {p: p // 8 * 8 + int(rng.integers(8)) for p in range(112) if rng.random() < 0.3 and p // 8 != 3}
    roles = {DRUMS: "drums", SINGER: "singer", 29: "guitars", 30: "guitars"}
    for note, (late, force) in zip(score.notes, rng.normal(size=(len(score.notes), 2)).tolist(), strict=True):
        shift = late * sloppy * (0.6 if note.program == DRUMS else 1)
        program, velocity = swaps.get(note.program, note.program), note.velocity * (1 + 0.07 * force)
        played = Note(note.start + shift, note.end + shift, program, note.pitch, velocity)
        stems[roles.get(note.program, "rest")].append(played)
    mix = np.zeros(length, np.float32)
    for role, notes in stems.items():
        if not notes:
            continue
        if role == "singer":
            sound, decibels = room(sing(notes, length, rng), rng), rng.normal(0, 3)
        elif role == "guitars":
            sound, decibels = _amplifier(synth.play(notes, length), rng), rng.normal(2, 4)
        elif role == "drums":
            standard = np.mean([note.pitch in ACOUSTIC_DRUMS for note in notes]) > 0.85
            if acoustic_kits and standard and rng.random() < 0.5:
                kit = synth_for(acoustic_kits[rng.integers(len(acoustic_kits))])
                sound = kit.play([n._replace(pitch=max(36, n.pitch)) for n in notes], length)
            else:
                sound = synth.play(notes, length, int(rng.choice(KITS)))
            sound, decibels = _squash(sound, rng), rng.normal(-3, 4.5)
        else:
            sound, decibels = synth.play(notes, length), rng.normal(0, 2)
        mix += _levelled(sound) * np.float32(10 ** (decibels / 20))
    return master(mix, rng)


def master(sound: Floats, rng: Generator) -> Floats:
    """With a room, a compressor and soft clipping."""
    sound = _levelled(_squash(room(sound, rng), rng))
    return np.tanh(sound * np.float32(rng.choice([0.05, 0.2, 0.4, 0.7])))


def room(sound: Floats, rng: Generator) -> Floats:
    """With reverberation as a rule, and at times an echo."""
    if rng.random() < 0.2:
        return sound
    time = np.arange(int(rng.uniform(0.3, 2.2) * RATE)) / RATE
    tail = signal.lfilter([1], [1, -rng.uniform(0, 0.8)], rng.normal(size=len(time)))
    tail *= np.exp(-6 * time / time[-1]) * (time > rng.uniform(0.005, 0.04))
    tail *= rng.uniform(0.1, 0.8) / np.linalg.norm(tail)
    tail[0] = 1
    if rng.random() < 0.15:
        tail[int(rng.uniform(0.08, 0.29) * RATE)] += rng.uniform(0.1, 0.35)
    return np.asarray(signal.oaconvolve(sound, tail.astype(np.float32))[: len(sound)])


def _levelled(sound: Floats) -> Floats:
    """Scaled so that the louder passages have a root mean square of 1."""
    power = np.mean(sound[: len(sound) // RATE * RATE].reshape(-1, RATE) ** 2, axis=1)
    return np.asarray(sound / np.float32(np.sqrt(np.percentile(power, 90)) + 1e-5), np.float32)


def _squash(sound: Floats, rng: Generator) -> Floats:
    """A compressor."""
    if rng.random() < 0.4:
        return sound
    envelope = ndimage.uniform_filter1d(np.abs(_levelled(sound)), int(rng.uniform(0.01, 0.15) * RATE))
    return np.asarray(sound * np.maximum(envelope, rng.uniform(0.1, 0.7)) ** -rng.uniform(0.3, 0.8), np.float32)


def _amplifier(sound: Floats, rng: Generator) -> Floats:
    driven = np.tanh(_levelled(sound) * rng.choice([1, 4, 12, 30]) + 0.2) - np.tanh(0.2)
    cabinet = signal.butter(2, (rng.uniform(60, 140), rng.uniform(3000, 7000)), "band", fs=RATE, output="sos")
    return np.asarray(signal.sosfilt(cabinet, driven), np.float32)
