"""Tables of text, as spreadsheets save them."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import TextIO

from cutspec.dsl.diagnostics import Span, error

DELIMITERS = ",;\t"
BLANK = re.compile(r"\s*(```\w*)?")
"""An empty row, or the fence of a table that was copied out of Markdown."""
TOTAL = re.compile(r"(?i)(grand )?(total[es]?|sum|summe|somme|gesamt|totaal)\W*$")
"""The label of a row that sums the others."""
HEADER_WITHIN = 20
"""Titles and notes may fill this many rows above the header."""


class Typed(str):
    """A cell as it is shown, from a file that also says what it holds."""

    plain: str
    """Its number or time as a recipe would write it."""

    def __new__(cls, shown: str, plain: str) -> "Typed":
        cell = super().__new__(cls, shown)
        cell.plain = plain
        return cell


class Faulty(str):
    """Stands in for a cell that has no value to give, and says why. It is an error only in a column that is used."""


@dataclass(frozen=True)
class Row:
    """One row of a table, and where it stands in its file."""

    cells: dict[str, str]
    """By `column_name`."""
    span: Span


def column_name(heading: str) -> str:
    """`Unit Price` and `unit-price` are both `unit_price`."""
    return re.sub(r"[\s-]+", "_", heading.strip().casefold())


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """For reading, as UTF-8."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        hint = 'save it as UTF-8; in a spreadsheet, "CSV UTF-8"'
        raise error(f'"{path.name}" is not UTF-8 text', help=hint) from None


def line_span(path: Path, line: int, text: str) -> Span:
    """The whole of one line."""
    text = text.removesuffix("\n")
    return Span(str(path), line, 1, line, len(text) + 1, text)


def read_csv(path: Path, known: Collection[str]) -> list[Row]:
    """All of `csv_rows`."""
    return list(csv_rows(path, known))


def csv_rows(path: Path, known: Collection[str]) -> Iterator[Row]:
    """The rows under the header, as they are read. The delimiter is the one that shows the most `known` columns."""
    return under_header(path, _csv_records(path, known), known)


def _csv_records(path: Path, known: Collection[str]) -> Iterator[tuple[Span, list[str]]]:
    with open_text(path) as file:
        top = list(islice(file, HEADER_WITHIN))
        parsed, shown = tee(chain(top, file))

        def named(delimiter: str) -> int:
            return header_score(csv.reader(top, delimiter=delimiter, skipinitialspace=True), known)

        line = 0
        try:
            reader = csv.reader(parsed, strict=True, skipinitialspace=True, delimiter=max(DELIMITERS, key=named))
            for cells in reader:
                first, *_ = islice(shown, reader.line_num - line)  # a quoted cell may hold line breaks
                if any(cells):
                    yield line_span(path, line + 1, first), cells
                line = reader.line_num
        except csv.Error as problem:
            message = f'line {line + 1} of "{path.name}" is not valid CSV: {problem}'
            raise error(message, help="check its quotes") from None


def under_header(path: Path, records: Iterable[tuple[Span, Sequence[str]]], known: Collection[str]) -> Iterator[Row]:
    """The records under the one that names the most `known` columns, without blank ones and repeats of that header."""
    filled = ((span, [*map(_trimmed, cells)]) for span, cells in records if not BLANK.fullmatch("".join(cells)))
    top = list(islice(filled, HEADER_WITHIN))
    scores = [_known(cells, known) for _, cells in top]
    if not any(scores):
        raise error(f'"{path.name}" has no header row', help=f"its columns may be: {', '.join(known)}")
    at = scores.index(max(scores))
    span, headings = top[at]
    names = [column_name(heading) for heading in headings]
    if twice := [name for name in known if names.count(name) > 1]:
        raise error(f'the column "{twice[0]}" stands twice', span)
    for span, cells in chain(top[at + 1 :], filled):
        if any(cells[len(names) :]):
            message = f"this row has {len(cells)} cells, but the header has {len(names)}"
            raise error(message, span, help="put quotes around a cell that holds a comma or a semicolon")
        if len(cells) != len(names) or any(column_name(cell) != name for cell, name in zip(cells, names, strict=True)):
            yield Row(dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)), span)


def header_score(rows: Iterable[Sequence[str]], known: Collection[str]) -> int:
    """How many `known` columns the best of the first rows names."""
    return max((_known(cells, known) for cells in islice(rows, HEADER_WITHIN)), default=0)


def _trimmed(cell: str) -> str:
    return cell if isinstance(cell, Typed | Faulty) else cell.strip()


def _known(cells: Sequence[str], known: Collection[str]) -> int:
    return len({column_name(cell) for cell in cells} & set(known))
