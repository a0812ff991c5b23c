"""The rows of a table, whatever its format."""

from collections.abc import Collection, Iterator
from pathlib import Path

from cutspec.dsl.diagnostics import error
from cutspec.runtime.batch.table.limits import check_size
from cutspec.runtime.batch.table.records import json_rows, yaml_rows
from cutspec.runtime.library.finding import missing
from cutspec.runtime.tables import Row, csv_rows


def read_table(path: Path, known: Collection[str]) -> list[Row]:
    """The header is found by the `known` column names. Reading stops as soon as the table is past a limit."""
    if not path.is_file():
        raise missing(path)
    found, rows, cells = _rows(path, known), [], 0
    check_size(path, size=path.stat().st_size)
    for row in found:
        rows.append(row)
        cells += len(row.cells)
        check_size(path, rows=len(rows), cells=cells)
    return rows


def _rows(path: Path, known: Collection[str]) -> Iterator[Row]:
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            return csv_rows(path, known)
        case ".xlsx" | ".xlsm":
            from cutspec.runtime.batch.table.workbook import workbook_rows

            return workbook_rows(path, known)
        case ".yaml" | ".yml":
            return yaml_rows(path)
        case ".jsonl" | ".ndjson":
            return json_rows(path)
    raise error(f'cannot read "{path.name}" as a table', help="save it as .csv, .xlsx, .yaml or .jsonl")
