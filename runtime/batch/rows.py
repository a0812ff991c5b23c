"""A table's rows as values for a recipe's parameters."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path

from cutspec.dsl.diagnostics import CutspecError, Diagnostic, error, tell
from cutspec.runtime.batch.table.cells import as_given, decimal_mark, is_sum
from cutspec.runtime.batch.table.reading import read_table
from cutspec.runtime.batch.template import Parameter, Template
from cutspec.runtime.tables import TOTAL, Row, column_name


def _is_total(last: Row, others: Sequence[Row]) -> bool:
    """It says so, and holds the sum of some column."""
    sums = (is_sum(cell, [row.cells.get(column, "") for row in others]) for column, cell in last.cells.items())
    return any(map(TOTAL.match, last.cells.values())) and any(sums)


class Table:
    """A table, matched to a recipe. A filled cell outranks `settings`, and those the recipe's defaults."""

    def __init__(self, path: Path, template: Template, settings: Mapping[str, str]) -> None:
        self.path, self.template, self.settings = path, template, settings
        parameters = template.parameters(settings)
        if not parameters:
            hint = "declare one for each column, like `param product: text`; or leave the table out, and add --variants"
            raise error(f'"{template.path.name}" has no parameters for a table to fill', help=hint)
        self.rows = read_table(path, [column_name(name) for name in parameters])
        if len(self.rows) > 2 and _is_total(self.rows[-1], self.rows[:-1]):
            tell(f'line {self.rows.pop().span.line} of "{path.name}" is a total, and makes no video')
        if not self.rows:
            raise error(f'"{path.name}" has no rows')
        self.columns = dict.fromkeys(name for row in self.rows for name in row.cells)
        self.used: dict[str, Parameter] = {}
        """The parameters that have a column, among those that the rows so far have met."""
        self._met: set[str] = set()
        self._mark = cache(lambda column: decimal_mark(row.cells.get(column, "") for row in self.rows))
        self._column = cache(column_name)
        required = (name for name, found in parameters.items() if found.default is None and name not in settings)
        self._refuse_misspelt([name for name in required if column_name(name) not in self.columns])

    def values(self, row: Row) -> dict[str, str]:
        """The row's value for each parameter. A cell may choose an import, and so bring in further parameters."""
        values, read = dict(self.settings), set[str]()
        problems: list[Diagnostic] = []
        while new := {name: found for name, found in self.template.parameters(values).items() if name not in read}:
            read.update(new)
            for name, parameter in new.items():
                if (column := self._column(name)) in self.columns:
                    self.used[name] = parameter
                if (cell := row.cells.get(column, "")).strip():
                    try:
                        values[name] = as_given(cell, name, parameter.kind, partial(self._mark, column), row.span)
                    except CutspecError as problem:
                        problems += problem.diagnostics
        self._met |= read
        if problems:
            raise CutspecError(*problems)
        return values

    def check_columns(self) -> None:
        """Once all rows have given their values, report columns and parameters that have no partner."""
        absent = sorted(name for name in self._met if name not in self.used and name not in self.settings)
        self._refuse_misspelt(absent)
        if absent:
            tell("these parameters have no column: " + ", ".join(absent))
        if unused := self._unused():
            tell("these columns are not parameters, and are passed over: " + ", ".join(unused))

    def _unused(self) -> list[str]:
        known = {column_name(name) for name in (*self._met, *self.template.parameters(self.settings))}
        return [column for column in self.columns if column and column not in known]

    def _refuse_misspelt(self, absent: list[str]) -> None:
        """Such a column would leave every video with the default."""
        for name in sorted(absent):
            alike = [column for column in self._unused() if column.startswith(f"{column_name(name)}_(")]
            if close := alike or get_close_matches(column_name(name), self._unused(), 1, 0.8):
                hint = f'name it "{name}"; if it is something else, add an empty column "{name}"'
                raise error(f'"{self.path.name}" has no column "{name}", but it has "{close[0]}"', help=hint)
