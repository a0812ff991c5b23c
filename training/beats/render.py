"""Render training clips: python -m training.beats.render PACKAGES CLIPS [--rounds N]

PACKAGES holds unpacked Debian packages. Clips that exist are kept, so a stopped run resumes.
"""

import argparse
import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
from numpy.random import Generator

from cutspec.runtime.files import digest
from training.beats import clips, grooves, studio
from training.beats.band import Band
from training.beats.metronome import tick
from training.beats.score import DRUMS, SINGER, Note, Score, read_midi
from training.beats.tracker import play_module

SECONDS = 30


def midi_files(packages: Path) -> Iterator[bytes]:
    """Loose ones, and those inside Freedoom's WAD files."""
    yield from (path.read_bytes() for path in sorted(packages.rglob("*.mid")))
    for path in sorted(packages.rglob("freedoom?.wad")):
        wad = path.read_bytes()
        count, table = struct.unpack_from("<ii", wad, 4)
        lumps = struct.iter_unpack("<ii8x", wad[table : table + 16 * count])
        yield from (wad[at : at + size] for at, size in lumps if size and wad[at : at + 4] == b"MThd")


def perform(score: Score, rng: Generator) -> Score:
    """A stretch of the score at another tempo, which may drift; at times without drums, or transposed."""
    after = np.arange(0, SECONDS + 0.1, 0.5)
    tempo = 60 / np.median(np.diff(score.beats))
    wander = np.cumsum(rng.normal(0, rng.choice([0, 0, 0.003, 0.008, 0.016]), len(after)))
    speed = np.clip(tempo * rng.lognormal(0, 0.07), 60, 210) / tempo * np.exp(wander - wander.mean())
    before = np.cumsum(speed) * 0.5
    start = rng.uniform(-3, 0) if rng.random() < 0.2 else rng.uniform(0, max(0, score.beats[-1] - 0.9 * SECONDS))
    score = score.warped(before - before[0] + start, after)
    drumless, shift = rng.random() < 0.17, int(rng.integers(-4, 5))
    notes = [n._replace(pitch=n.pitch + shift) for n in score.notes if n.program != DRUMS]
    drums = [] if drumless and len(notes) > 60 else [n for n in score.notes if n.program == DRUMS]
    return replace(score, notes=notes + drums)


def with_tune(score: Score, rng: Generator) -> Score:
    """With a line above the accompaniment, that takes its notes from it."""
    program = int(rng.choice([SINGER, SINGER, SINGER, 0, 26, 40, 56, 65, 71, 73]))
    pitches = {round(n.start, 1): n.pitch for n in score.notes if n.program != DRUMS and rng.random() < 0.2}
    starts = sorted({n.start for n in score.notes if rng.random() < 0.3 and round(n.start, 1) in pitches})
    tune = [
        Note(start, min(end, start + 2), program, 60 + pitches[round(start, 1)] % 12, 100)
        for start, end in pairwise(starts)
        if end - start > 0.1
    ]
    return replace(score, notes=score.notes + tune)


def pulseless(rng: Generator) -> Score:
    """Long notes at random times."""
    programs = rng.choice([0, 11, 46, 48, 52, 73, 88, 89, 91, 95, 97, 122, SINGER], 3)
    notes = [
        Note(start, start + rng.uniform(0.3, 6), int(rng.choice(programs)), int(rng.integers(40, 84)), 80)
        for start in rng.uniform(0, SECONDS, rng.integers(12, 70))
    ]
    return Score(notes, np.zeros(0), np.zeros(0))


def render_round(take: int, midis: dict[str, Score], kits: list[Path], folder: Path) -> None:
    """One take of the MIDI pieces and of some grooves, and some new compositions."""
    styles = {re.sub(r"\W", "-", f"{p.parent.name}-{p.stem}"): (p, meter) for p, meter in grooves.styles()}
    pieces = [("midi", name) for name in midis]
    pieces += [("groove", name) for n, name in enumerate(styles) if styles[name][1] != 4 or (n + take) % 3 == 0]
    pieces += [("band", f"{take}-{n}") for n in range(170)] + [("free", f"{take}-{n}") for n in range(10)]
    Random(take).shuffle(pieces)
    for kind, name in pieces:
        path = folder / f"{kind}+{name}+{take}.npz"
        if path.exists():
            continue
        choices, rng = Random(path.name), np.random.default_rng(list(path.name.encode()))
        score: Score | None
        if kind == "free":
            score = pulseless(rng)
        elif kind == "band":
            form = [(str(n), choices.choice((4, 8, 8)), choices.triangular(0, 1, 1)) for n in range(7)]
            score = perform(Band(choices).play(form), rng)
        elif kind == "midi":
            score = perform(midis[name], rng)
        elif score := grooves.accompany(*styles[name], choices):
            score = perform(with_tune(score, rng) if rng.random() < 0.6 else score, rng)
        if score and len(score.notes) > 10:
            clips.save(path, studio.record(score, SECONDS, rng, kits), score.beats, score.downbeats)


def render_clicks(folder: Path) -> None:
    """Click tracks."""
    for seed in range(120):
        clips.save(folder / f"click+{seed}+0.npz", *tick(16, np.random.default_rng(seed)))


def render_modules(packages: Path, folder: Path) -> None:
    """One take of each tracker module."""
    for path in sorted(p for p in packages.rglob("*") if p.suffix.lower() in (".mod", ".xm", ".it", ".s3m")):
        data = path.read_bytes()
        out = folder / f"tracker+{digest(data)}+0.npz"
        if not out.exists() and (played := play_module(data, 2.5 * SECONDS)):
            sound, beats, downbeats = played
            clips.save(out, studio.master(sound, np.random.default_rng(len(data))), beats, downbeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", type=Path)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    midis = {digest(data): score for data in midi_files(arguments.packages) if (score := read_midi(data))}
    kits = sorted(arguments.packages.rglob("*_LV2.sf2"))
    print(f"{len(midis)} MIDI pieces, {len(kits)} drum kits", flush=True)
    for take in range(arguments.rounds):
        render_round(take, midis, kits, arguments.clips)
    render_clicks(arguments.clips)
    render_modules(arguments.packages, arguments.clips)


if __name__ == "__main__":
    main()
