"""How large a batch may be. Each limit is far above real use, and is in the manual."""

from pathlib import Path

from cutspec.dsl.diagnostics import error

VIDEOS = ROWS = 100_000
CELLS = 10_000_000
BYTES = 200_000_000
"""Of a table's file, and of a workbook once it is unpacked."""


def check_size(path: Path, *, rows: int = 0, cells: int = 0, size: int = 0) -> None:
    """Refuse a table as soon as what has been seen of it is too much."""
    for count, most, what in ((rows, ROWS, "rows"), (cells, CELLS, "cells"), (size, BYTES, "bytes of data")):
        if count > most:
            hint = "split it into several tables, and leave out what the recipe does not use"
            raise error(f'"{path.name}" has more than {most:,} {what}', help=hint)


def check_videos(rows: int, variants: int) -> None:
    """Refuse a batch that would make too many."""
    if rows * variants > VIDEOS:
        message = f"this batch would make {rows * variants:,} videos, and the most is {VIDEOS:,}"
        raise error(message, help="ask for fewer variants, or split the table")
