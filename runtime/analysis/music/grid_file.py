"""The file that `grid "beats.txt"` names: one time in seconds a line."""

import re
from pathlib import Path

from cutspec.dsl.diagnostics import Span, error
from cutspec.runtime.tables import line_span

# The time comes first. Further columns, such as the end and the name of an Audacity label, are passed over.
_TIME = re.compile(
    r"""["']?(?:(?P<minutes>\d+):)?
    (?P<seconds>(?>\d*[.,]\d+|\d+\.?)(?:e[-+]?\d\d?)?)\ ?s?["']?
    (?:[\s;,].*)?""",
    re.VERBOSE | re.IGNORECASE,
)
# Blank lines, a spreadsheet's empty rows, comments (but not #REF!), and Audacity's lines of frequencies.
_NOTHING = re.compile(r'[\s,;"]*|#(?![A-Z/]{3}).*|\\.*')
_HEADING = re.compile(r"(?!#|n/?an?\b)\D*", re.IGNORECASE)
_HELP = "write one time in seconds a line, such as 12.48, and save the file as plain UTF-8 text"


def read_grid(path: Path, named_at: Span | None = None) -> list[float]:
    """Two or more rising times. Lines above the first time that hold no digit are headings."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as fault:
        raise error(f"cannot read the grid {path}: {fault.strerror}", named_at, help=_HELP) from fault
    if re.search(r"(?m)^\s*\d*\.\d+,", text):  # Decimal points, so commas part the columns.
        text = text.replace(",", ";")
    times: list[float] = []
    for number, line in enumerate(text.split("\n"), 1):
        row = line.strip()
        if _NOTHING.fullmatch(row) or (not times and _HEADING.fullmatch(row)):
            continue
        shown = "".join(c if c.isprintable() else " " for c in line[:80])
        span = line_span(path, number, shown)
        if not (found := _TIME.fullmatch(row)):
            raise error(f"line {number} of the grid is not a time in seconds", span, help=_HELP)
        time = 60 * int(found["minutes"] or 0) + float(found["seconds"].replace(",", "."))
        if times and time <= times[-1]:
            raise error(
                f"line {number} of the grid, {time:g} s, is not after the beat before it, {times[-1]:g} s",
                span,
                help="list each beat once, earliest first",
            )
        times.append(time)
    if len(times) < 2:
        raise error(f"the grid {path} has fewer than two beats", named_at, help=_HELP)
    return times
