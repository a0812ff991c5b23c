"""Tables that programs write: a YAML list, or JSON Lines. Every value keeps its spelling, so `007` and `no` do too."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path

import yaml

from cutspec.dsl.diagnostics import Span, error
from cutspec.runtime.batch.table.limits import check_size
from cutspec.runtime.tables import Faulty, Row, Typed, column_name, line_span, open_text

Cells = list[tuple[str, str]]
"""A row's headings and values, as written."""

NESTED = Faulty("holds a list or a mapping, where one value belongs")
NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]{1,2})?")
DEEPEST = 100
"""Of lists and mappings in YAML. Its loader would overflow the stack at some thousands."""


def json_rows(path: Path) -> Iterator[Row]:
    """One for each line that is not blank."""
    with open_text(path) as file:
        yield from (_json_row(line_span(path, number, line)) for number, line in enumerate(file, 1) if line.strip())


def yaml_rows(path: Path) -> Iterator[Row]:
    """One for each item of a list, or for each document."""
    hint = "write a list with one item a row, like `- name: value`"

    def span_at(line: int) -> Span:
        with open_text(path) as file:
            return line_span(path, line + 1, next(islice(file, line, None), ""))

    try:
        _measure_yaml(path)
        with open_text(path) as file:
            text = file.read()
        lines, known = text.split("\n"), dict[yaml.Node, Cells]()
        for item in _items(yaml.compose_all(text, yaml.CSafeLoader)):
            line = item.start_mark.line
            if isinstance(item, yaml.MappingNode):
                yield _row(_yaml_cells(item, known), line_span(path, line + 1, lines[line]))
            elif _yaml_cell(item):
                raise error("this is not a row", span_at(line), help=hint)
    except (yaml.YAMLError, RecursionError) as problem:
        mark, reason = getattr(problem, "problem_mark", None), getattr(problem, "problem", None) or problem
        raise error(f'"{path.name}" is not valid YAML: {reason}', mark and span_at(mark.line), help=hint) from None


def _json_row(span: Span) -> Row:
    hint = 'write one object a line, like {"name": "value"}'
    try:
        record = json.loads(span.text, parse_float=_number, parse_int=_number, object_pairs_hook=tuple)
    except (ValueError, RecursionError) as problem:
        raise error(f"this line is not valid JSON: {getattr(problem, 'msg', 'too deep')}", span, help=hint) from None
    if not isinstance(record, tuple):
        raise error("this line is not an object", span, help=hint)
    return _row(((name, _json_cell(value)) for name, value in record), span)


def _measure_yaml(path: Path) -> None:
    """A list is loaded whole, so its size is checked first, in a pass that keeps nothing."""
    depth = rows = 0
    with open_text(path) as file:
        for count, event in enumerate(yaml.parse(file, yaml.CSafeLoader)):
            if depth <= 1 and isinstance(event, yaml.MappingStartEvent):
                rows += 1
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST:
                raise RecursionError("it is nested too deeply")
            check_size(path, rows=rows, cells=count // 2 - rows)


def _items(nodes: Iterable[yaml.Node]) -> Iterator[yaml.Node]:
    """Each node; of a list, its items."""
    return (item for node in nodes for item in (node.value if isinstance(node, yaml.SequenceNode) else [node]))


def _row(cells: Iterable[tuple[str, str]], span: Span) -> Row:
    named: dict[str, str] = {}
    for heading, cell in cells:
        if (name := column_name(heading)) in named:
            raise error(f'"{heading}" stands twice in this row', span)
        named[name] = cell
    return Row(named, span)


def _number(text: str) -> str:
    return Typed(text, format(Decimal(text), "f") if "e" in text.lower() and NUMBER.fullmatch(text) else text)


def _json_cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return Faulty(f"holds {value}, which is not a number")
    return value if isinstance(value, str) else NESTED


def _yaml_cells(row: yaml.MappingNode, known: dict[yaml.Node, Cells]) -> Cells:
    """With those that it inherits by `<<`. `known` keeps each mapping's, since many may inherit from one."""
    if row not in known:
        cells = [(_yaml_cell(key), _yaml_cell(value)) for key, value in row.value if not key.tag.endswith(":merge")]
        for base in _items(value for key, value in row.value if key.tag.endswith(":merge")):
            if isinstance(base, yaml.MappingNode):
                own = dict(cells)
                cells += [(name, cell) for name, cell in _yaml_cells(base, known) if name not in own]
        known[row] = cells
    return known[row]


def _yaml_cell(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        return NESTED
    if node.tag.endswith(":null"):
        return ""
    return _number(node.value) if not node.style and NUMBER.fullmatch(node.value) else node.value.rstrip("\n")
