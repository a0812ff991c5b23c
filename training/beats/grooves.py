"""Accompaniments in the styles of MMA, the Musical MIDI Accompaniment generator."""

import re
import subprocess
import tempfile
from pathlib import Path
from random import Random

from training.beats.score import Score, read_midi

LIBRARY = Path("/usr/share/mma/lib")
CHORDS = "I I IV IV V V7 vi vi ii iii ii7 IM7 VIIb".split()  # noqa: SIM905
ROOTS = "C Db D Eb E F G Ab A Bb B".split()  # noqa: SIM905
TEMPOS = {
    "ballad|bald|slow|lullaby|hymn|ambient|trip|hip|serenade|bolero|spiritual": (64, 104),
    "fast|quick|bebop|jive|vien|punk|dnb|thr|twist|gypsy|charleston": (135, 205),
    "16|funk|reggae|rnb|samba|soul": (80, 122),
    "house|techno|trance|rave|dance|disco": (112, 145),
    "waltz|34|swing|jazz|metal|mtl": (90, 180),
    "": (82, 158),
}


def styles() -> list[tuple[Path, int]]:
    """Each style's file and its beats to the bar. Compound times are left out: MMA counts them in eighths."""
    found = []
    for path in sorted(LIBRARY.glob("*/*.mma")):
        time = re.search(r"(?im)^\s*time\s+([3-6])(/4)?\s", path.read_text(errors="replace"))
        if time and not re.search("68|128|metronome|none|count|intro|ending", path.stem):
            found.append((path, int(time[1])))
    return found


def accompany(style: Path, meter: int, rng: Random) -> Score | None:
    """Random chords in a style's grooves. None if MMA fails."""
    names = re.findall(r"(?im)^\s*defgroove\s+(\S+)", style.read_text(errors="replace"))
    names = [name for name in names if not re.search("(?i)intro|end|fill", name)] or names
    tempos = next(tempos for words, tempos in TEMPOS.items() if re.search(words, style.stem.lower()))
    lines = [f"RndSeed {rng.randrange(10**6)}", f"Use {style}", f"Tempo {rng.randint(*tempos)}"]
    lines.append(f"KeySig {rng.choice(ROOTS)}")
    for _ in range(6):
        bars = [" / ".join(rng.sample(CHORDS, rng.choice((1, 1, 1, 2 if meter == 4 else 1)))) for _ in range(4)]
        bars = rng.choice((bars * 2, [bar for bar in bars for _ in range(2)], bars + rng.sample(bars, 4)))
        lines += [f"Groove {rng.choice(names)}", *bars]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "song.mma")
        source.write_text("\n".join([*lines, ""]))
        if subprocess.run(["mma", source], capture_output=True, check=False).returncode:
            return None
        return read_midi(source.with_suffix(".mid").read_bytes(), meter)
