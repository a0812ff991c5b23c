"""Changes to the user's text files. None is written over something that was saved meanwhile."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from cutspec.dsl.diagnostics import CutspecError, error
from cutspec.runtime.files import atomic

BOM = "\ufeff"


@dataclass(frozen=True)
class Change:
    """A file's whole text, with its byte-order mark and line ends; None where there is no file."""

    path: Path
    before: str | None
    after: str | None


def read_exactly(path: Path) -> str | None:
    """Text that encodes back to the same bytes; None where there is no file."""
    return path.read_bytes().decode(errors="surrogateescape") if path.is_file() else None


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike `splitlines`, it breaks only where recipes and tables do."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def line_end(text: str) -> str:
    """The kind that the text uses first."""
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def conflict(path: Path) -> CutspecError:
    """The error for a file that was saved after it was read."""
    return error(f'"{path.name}" has changed meanwhile, so nothing was written', help="look at the new edit, and retry")


def write(changes: Sequence[Change]) -> None:
    """Make the changes, unless any file has changed. A link stays a link, and a file keeps its permissions."""
    for change in changes:
        _require_untouched(change)
    for change in changes:
        path = change.path.resolve()
        if change.after is None:
            path.unlink()
            continue
        with atomic(path) as draft:
            draft.write_bytes(change.after.encode(errors="surrogateescape"))
            if change.before is not None:
                shutil.copymode(path, draft)
            _require_untouched(change)


def _require_untouched(change: Change) -> None:
    if read_exactly(change.path) != change.before:
        raise conflict(change.path)
    if change.before is not None and not os.access(change.path, os.W_OK):
        raise error(f'"{change.path.name}" is read-only, so nothing was written')


def undone(change: Change) -> Change:
    """The change that takes this one back, and keeps whatever was saved since in other lines."""
    now = read_exactly(change.path)
    if now == change.after:
        return Change(change.path, now, change.before)
    refusal = error(
        f'those lines of "{change.path.name}" have been changed since, so they were left as they are',
        help="take the change back in your editor",
    )
    if change.before is None or change.after is None or now is None:
        raise refusal
    before, after, lines = map(lines_of, (change.before, change.after, now))
    moved = {
        old + step: new + step
        for old, new, size in SequenceMatcher(None, after, lines, autojunk=False).get_matching_blocks()
        for step in range(size)
    }
    for kind, start, stop, first, last in reversed(SequenceMatcher(None, after, before, autojunk=False).get_opcodes()):
        if kind == "equal":
            continue
        # A line that was removed goes back under the one that it stood under.
        at = moved.get(start) if start < stop else moved.get(start - 1, -2) + 1 if start else 0
        if at is None or at < 0 or any(moved.get(line) != at + line - start for line in range(start, stop)):
            raise refusal
        lines[at : at + stop - start] = before[first:last]
    return Change(change.path, now, "".join(lines))
