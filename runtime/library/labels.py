"""The user's own log of their footage, which overrides analysis where it speaks."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from math import inf
from pathlib import Path

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import CutspecError, Diagnostic, Span, error, warn
from cutspec.dsl.reading import path_fault
from cutspec.dsl.values import CLASSES, Attribute
from cutspec.runtime.files import full_path
from cutspec.runtime.tables import TOTAL, Row, read_csv

COLUMNS = ("source", "start", "end", "size", "motion", "tags", "description")
TIME = re.compile(r"(?:(?:([0-9]+):)?([0-9]+):)?((?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?) *(s|ms)?")
SHOWN_ERRORS = 20


@dataclass(frozen=True)
class LogRow:
    """What the user says of a stretch of one source. Times are seconds."""

    source: Path
    start: float = 0
    end: float = inf
    size: str | None = None
    motion: str | None = None
    tags: frozenset[str] = frozenset()
    """Case-folded."""
    description: str = ""
    span: Span | None = None


def read_labels(path: Path) -> list[LogRow]:
    """The rows in order, with absolute paths. One error lists the faulty ones."""
    _check_size(path)
    rows = read_csv(path, COLUMNS)
    columns = list(rows[0].cells) if rows else COLUMNS
    if "source" not in columns:
        raise error(f'"{path.name}" has no column "source"', help="it names each row's file, relative to the log")
    for name in columns:
        if name not in COLUMNS and (close := get_close_matches(name, set(COLUMNS) - set(columns), 1, 0.75)):
            warn(f'the column "{name}" of "{path.name}" is not used', help=f'did you mean "{close[0]}"?')
    log: list[LogRow] = []
    problems: list[Diagnostic] = []
    for row in rows:
        if _is_total(row, path.parent):
            continue
        try:
            log.append(_log_row(row, path.parent))
        except CutspecError as problem:
            problems += problem.diagnostics
            if len(problems) >= SHOWN_ERRORS:
                break
    if problems:
        raise CutspecError(*problems)
    return log


def _check_size(path: Path) -> None:
    if path.stat().st_size > limits.LABELS_BYTES or path.read_bytes().count(b"\n") > limits.LABELS_LINES:
        most = f"{limits.LABELS_BYTES // 10**6} MB and {limits.LABELS_LINES:,} lines"
        hint = "remove its empty rows, or give each `footage` line a log of its own"
        raise error(f'"{path.name}" is too large: a labels file may have {most}', help=hint)


def _is_total(row: Row, folder: Path) -> bool:
    """A spreadsheet's row of sums: its first cell says so, and it names no file."""
    label, source = next(filter(None, row.cells.values()), ""), row.cells["source"]
    return bool(TOTAL.match(label)) and (not source or (source == label and not (folder / source).is_file()))


def _log_row(row: Row, folder: Path) -> LogRow:
    if not row.cells["source"]:
        raise error("this row names no source", row.span)
    if fault := path_fault(row.cells["source"]):
        raise error(fault, row.span)
    start, end = _seconds(row, "start", 0), _seconds(row, "end", inf)
    if end <= start:
        raise error("this row ends before it starts", row.span)
    return LogRow(
        source=full_path(folder / row.cells["source"].replace("\\", "/")),
        start=start,
        end=end,
        size=_class(row, "size"),
        motion=_class(row, "motion"),
        tags=frozenset(filter(None, (tag.strip().casefold() for tag in re.split("[,;|]", row.cells.get("tags", ""))))),
        description=" ".join(row.cells.get("description", "").split()),
        span=row.span,
    )


def _seconds(row: Row, column: str, default: float) -> float:
    if not (text := row.cells.get(column)):
        return default
    if not (match := TIME.fullmatch(text)):
        raise error(f'"{text}" in the column "{column}" is not a time', row.span, help="write 12.5 or 1:02.5")
    hours, minutes, seconds, unit = match.groups()
    total = float(hours or 0) * 3600 + float(minutes or 0) * 60 + float(seconds.replace(",", "."))
    return total / 1000 if unit == "ms" else total


def _class(row: Row, attribute: Attribute) -> str | None:
    if not (text := row.cells.get(attribute)):
        return None
    for name in CLASSES[attribute]:
        if name.casefold() == text.casefold():
            return name
    raise error(f'"{text}" is not a {attribute}', row.span, help=f"write one of: {' '.join(CLASSES[attribute])}")
