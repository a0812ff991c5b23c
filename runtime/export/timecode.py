"""SMPTE timecode. It labels frames by a whole number a second, its base, whatever their true rate."""

import re
from fractions import Fraction


def base_of(rate: Fraction) -> int | None:
    """30 for both 30 and 29.97 frames a second; None for a rate that timecode cannot count."""
    return round(rate) if round(rate) in (rate, rate * Fraction(1001, 1000)) else None


def read_timecode(text: str, base: int) -> tuple[int, bool]:
    """The frame's number, and whether it is drop-frame. Programs count from 0 where a label makes no sense."""
    if not (found := re.fullmatch(r"(\d+):(\d\d):(\d\d)([:;.])(\d+)", text.strip())):
        return 0, False
    minutes, drop = int(found[1]) * 60 + int(found[2]), found[4] != ":" and base % 30 == 0
    skipped = base // 15 * (minutes - minutes // 10) if drop else 0
    return (minutes * 60 + int(found[3])) * base + int(found[5]) - skipped, drop


def with_skipped(frame: int, base: int) -> int:
    """A frame's number plus the labels that drop-frame has skipped: the first few of nine minutes in ten."""
    skip = base // 15
    tens, rest = divmod(frame, 600 * base - 9 * skip)
    return frame + skip * (9 * tens + max(0, rest - skip) // (60 * base - skip))


def timecode(frame: int, base: int, drop: bool = False) -> str:
    """A frame's label, as HH:MM:SS:FF; with a semicolon before the frames if it is drop-frame."""
    seconds, frames = divmod(with_skipped(frame, base) if drop else frame, base)
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{';' if drop else ':'}{frames:02}"
