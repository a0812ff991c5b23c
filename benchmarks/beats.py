"""Beats and downbeats on the corpus's charted tracks, beside librosa: python -m benchmarks.beats CORPUS

`--drift` plays each track with a tempo that wanders by 6% either way. `--speed` times whole processes on
three minutes of music, with an empty cache.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measuring import run_python, scratch_cache
from cutspec.dsl.recipe import Music
from cutspec.runtime.analysis.music.analyse import analyse
from cutspec.runtime.analysis.music.spectrum import RATE, Floats
from cutspec.runtime.media.audio import read_audio
from cutspec.runtime.media.ffmpeg import run_ffmpeg

TOLERANCE = 0.07
"""Seconds within which a beat counts as found."""


def misses(found: Floats, true: Floats) -> Floats:
    """For each true beat that was found, by how many seconds the nearest found beat is late."""
    if not len(found):
        return np.zeros(0)
    late = found[np.abs(found - true[:, None]).argmin(axis=1)] - true
    return np.asarray(late[np.abs(late) <= TOLERANCE])


def f_measure(found: Floats, true: Floats) -> float:
    return 2 * len(misses(found, true)) / max(1, len(found) + len(true))


def bias(found: Floats, true: Floats) -> float:
    late = misses(found, true)
    return float(late.mean()) if len(late) else np.nan


def charted(corpus: Path) -> Iterator[tuple[Path, Floats, Floats]]:
    """Each charted track, with its beats and its downbeats."""
    for path in sorted((corpus / "music").iterdir()):
        beats, downbeats = (corpus / "truth/beats" / f"{path.stem}.{kind}.txt" for kind in ("beats", "downbeats"))
        if beats.exists():
            yield path, np.loadtxt(beats), np.loadtxt(downbeats)


def read_sound(path: Path) -> Floats:
    return read_audio(path, rate=RATE, channels=1)[:, 0]


def write_sound(path: Path, sound: Floats) -> Path:
    run_ffmpeg("-f", "f32le", "-ar", str(RATE), "-i", "pipe:0", path, stdin=sound.astype(np.float32).tobytes())
    return path


def drifted(path: Path, out: Path, beats: Floats, downbeats: Floats) -> tuple[Path, Floats, Floats]:
    sound = read_sound(path)
    clock = np.arange(len(sound)) / RATE
    played = clock + 0.06 * 40 / (2 * np.pi) * np.sin(2 * np.pi * clock / 40)
    beats, downbeats = (np.interp(times[times < played[-1]], played, clock) for times in (beats, downbeats))
    return write_sound(out, np.interp(played, clock, sound)), beats, downbeats


def accuracy(corpus: Path, scratch: Path, *, drift: bool) -> None:
    import librosa

    print(f"{'':36}{'beats':>9}{'bars':>9}{'bias ms':>9}{'librosa':>9}{'bias ms':>9}")
    rows = {}
    for path, beats, downbeats in charted(corpus):
        if drift:
            path, beats, downbeats = drifted(path, scratch / f"{path.stem}.wav", beats, downbeats)
        song, _ = analyse(Music(path=path), None)
        found = np.array(song.beats)
        baseline = librosa.beat.beat_track(y=read_sound(path), sr=RATE, units="time")[1]
        rows[path.stem] = [
            *(f_measure(found, beats), f_measure(np.array(song.downbeats), downbeats), 1000 * bias(found, beats)),
            *(f_measure(baseline, beats), 1000 * bias(baseline, beats)),
        ]
    for name, row in {**rows, "mean": np.nanmean(list(rows.values()), axis=0)}.items():
        print(f"{name:36}" + "".join(f"{value:9.3f}" for value in row))


def speed(corpus: Path, scratch: Path) -> None:
    song = scratch / "song.mp3"
    run_ffmpeg("-stream_loop", "-1", "-i", next(charted(corpus))[0], "-t", "180", "-ar", "44100", song)
    programs = {
        "cutspec": "from cutspec.runtime.analysis.music.hear import Music, hear; hear(Music(path=sys.argv[1]))",
        "librosa": "import librosa; librosa.beat.beat_track(y=librosa.load(sys.argv[1])[0])",
    }
    seconds = dict.fromkeys(programs, np.inf)
    for _ in range(3):
        for name, program in programs.items():
            with scratch_cache():
                seconds[name] = min(seconds[name], run_python("-c", f"import sys; {program}", song).wall)
    for name, best in seconds.items():
        print(f"{name}: {best:.2f} s, {best / seconds['librosa']:.2f} of librosa's time (best of 3)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--drift", action="store_true")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.speed:
            speed(arguments.corpus, Path(scratch))
        else:
            accuracy(arguments.corpus, Path(scratch), drift=arguments.drift)


if __name__ == "__main__":
    main()
