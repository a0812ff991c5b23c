"""The order in which sources were shot."""

import re
from datetime import datetime
from math import inf

from cutspec.runtime.library.finding import natural
from cutspec.runtime.library.library import Source

_DATED = re.compile(
    r"""(?<!\d) ((?:19|20)\d\d) [-_.]? (\d\d) [-_.]? (\d\d)
    (?: (?:[-_\ T]|\ at\ )? (\d\d?) [-_.:]? (\d\d) [-_.:]? (\d\d) (?:\s([AP])M)? | (?!\d) )""",
    re.VERBOSE,
)


def capture_order(source: Source) -> tuple[float, object]:
    """By the time that a file holds, or else the one in its name. Sources with neither come last, by name."""
    return source.index.captured or time_in_name(source.path.name) or inf, natural(source.path)


def time_in_name(name: str) -> float | None:
    """Messengers and screen recorders keep the time only in the name. It is local; a bare date means noon."""
    if not (found := _DATED.search(name)):
        return None
    *parts, half = found.groups()
    year, month, day, hour, minute, second = (int(part or 0) for part in parts)
    hour = hour % 12 + 12 * (half == "P") if half else hour if found[4] else 12
    try:
        return datetime(year, month, day, hour, minute, second).timestamp()
    except ValueError:
        return None
