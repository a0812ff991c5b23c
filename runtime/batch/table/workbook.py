"""The rows of an Excel workbook, with each cell as the sheet shows it.

Sheets are streamed, and the size that they claim is ignored: formatting alone can stretch one to a million rows.
"""

import warnings
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError, ParserCreate
from zipfile import BadZipFile, ZipFile

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.cell import coordinate_to_tuple

from cutspec.dsl.diagnostics import Span, error, tell
from cutspec.runtime.batch.table.limits import check_size
from cutspec.runtime.batch.table.number_formats import show_moment, show_number
from cutspec.runtime.tables import HEADER_WITHIN, Faulty, Row, header_score, line_span, under_header

LAST_ROW = 1_048_576
"""Of any sheet."""
UNCALCULATED = Faulty("holds a formula that was never calculated; open the workbook, and save it again")
_DAMAGE = BadZipFile, zlib.error, ExpatError, SyntaxError, LookupError, ValueError, TypeError, RuntimeError


def workbook_rows(path: Path, known: Collection[str]) -> Iterator[Row]:
    """From the visible sheet whose header names the most `known` columns; of several, the one that was open."""
    with _opened(path) as book:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"] or book.worksheets
        scores = [header_score(_top(sheet), known) for sheet in sheets]
        best = [sheet for sheet, score in zip(sheets, scores, strict=True) if score == max(scores)]
        sheet = max(best, key=lambda sheet: sheet is book.active)
        if len(best) > 1 and max(scores):
            tell(f'several sheets of "{path.name}" have these columns; only "{sheet.title}" is read')
        yield from under_header(path, _records(path, sheet), known)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            check_size(path, size=sum(part.file_size for part in ZipFile(file).infolist()))
            book: Any = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            for sheet in book.worksheets:
                sheet.reset_dimensions()
            yield book
    except _DAMAGE:
        hint = "save it again as .xlsx, without a password"
        raise error(f'"{path.name}" is not a workbook that can be read', help=hint) from None


def _top(sheet: Any) -> Iterator[list[str]]:
    for values in sheet.iter_rows(max_row=HEADER_WITHIN, values_only=True):
        yield [str(value) for value in values if value is not None]


@dataclass
class _Outline:
    """What a streamed sheet does not tell. Cells are (row, column), from 1."""

    rows: int = 1
    columns: int = 1
    """How far down and across it holds anything."""
    formulas: set[tuple[int, int]] = field(default_factory=set)
    merged: dict[tuple[int, int], int] = field(default_factory=dict)
    """The first cell of each merged area, and its last row."""


def _outline(path: Path, sheet: Any) -> _Outline:
    """From a quick pass over the sheet's XML, which also refuses one that is too large.

    There a cell is `c`. It holds a formula `f`, a value `v`, or a string `is` whose text is in `t`.
    """
    outline, filled = _Outline(), set[int]()
    tag, row, cell = "", 0, (0, 0)

    def element(name: str, attributes: dict[str, str]) -> None:
        nonlocal tag, row, cell
        tag = name.rpartition(":")[2]
        if tag == "row":
            row = int(float(attributes.get("r", row + 1)))
            cell = row, 0
        elif tag == "c":
            cell = coordinate_to_tuple(attributes["r"]) if "r" in attributes else (row, cell[1] + 1)
        elif tag == "mergeCell":
            corners = attributes["ref"].split(":")
            outline.merged[coordinate_to_tuple(corners[0])] = coordinate_to_tuple(corners[-1])[0]
        elif tag in ("v", "is", "f"):
            outline.rows, outline.columns = min(row, LAST_ROW), max(outline.columns, cell[1])
            if tag == "f":
                outline.formulas.add(cell)

    def characters(text: str) -> None:
        if tag in ("v", "t") and row not in filled and text.strip():
            filled.add(row)
            check_size(path, rows=len(filled) - HEADER_WITHIN)

    parser = ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = element, characters
    with sheet._get_source() as source:
        parser.ParseFile(source)
    check_size(path, cells=len(filled) * outline.columns)
    return outline


def _records(path: Path, sheet: Any) -> Iterator[tuple[Span, list[str]]]:
    outline = _outline(path, sheet)
    above: dict[int, tuple[int, str]] = {}
    """By column: a cell that is merged down several rows speaks for each of them, as far as this one."""

    def text(row: int, column: int, cell: Any) -> str:
        if column in above and row <= above[column][0]:
            return above[column][1]
        unsaved = cell.value is None and cell.data_type == "n" and (row, column) in outline.formulas
        shown = UNCALCULATED if unsaved else _shown(cell)
        above[column] = outline.merged.get((row, column), row), shown
        return shown

    for row, stored in enumerate(sheet.iter_rows(max_row=outline.rows), 1):
        if stored:
            padded = [*stored[: outline.columns], *[EMPTY_CELL] * (outline.columns - len(stored))]
            cells = [text(row, column, cell) for column, cell in enumerate(padded, 1)]
            line = " | ".join("?" if isinstance(cell, Faulty) else " ".join(cell.split()) for cell in cells)
            yield line_span(path, row, line.rstrip(" |")), cells


def _shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return show_number(value, cell.number_format)
        case time():
            return show_moment(datetime.combine(datetime.min, value) - datetime.min, cell.number_format)
        case datetime() | timedelta():
            return show_moment(value, cell.number_format)
    return Faulty(f"holds the error {value}") if cell.data_type == "e" else str(value)
