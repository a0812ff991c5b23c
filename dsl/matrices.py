"""Tables of cuts, outgoing shot by incoming shot: a syntax's scores and a written style's shares."""

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import error
from cutspec.dsl.hints import backticked, clash
from cutspec.dsl.reading import SECONDS, Reader, once
from cutspec.dsl.recipe import Matrix, Style, Syntax
from cutspec.dsl.tree import Phrase
from cutspec.dsl.values import CLASSES, Attribute


def read_syntax(read: Reader, phrase: Phrase) -> Syntax:
    """A `syntax` statement, in which the cell `x` forbids a cut."""
    on = read.word(phrase["value"], "attribute", CLASSES)
    cells = tuple(
        tuple(None if _forbids(cell) else _number(read, cell, limits.WEIGHT) for cell in row)
        for row in _cells(read, phrase["matrix"], on)
    )
    return Syntax(on=on, cells=cells, span=phrase.span)


def read_style(read: Reader, phrase: Phrase) -> Style:
    """A style that is written out."""
    for kind, form in (
        ("size_table", "size { ... }"),
        ("motion_table", "motion { ... }"),
        ("lengths", "lengths 2s 3s"),
    ):
        if not phrase.get(kind):
            raise error(f"this style has no `{form.split()[0]}`", phrase["NAME"].span, help=f"add `{form}`")
    once(phrase, "size_table")
    once(phrase, "motion_table")
    lengths = (length for line in phrase.all("lengths") for length in read.lengths(line.parts, SECONDS))
    return Style(
        size=_shares(read, phrase["size_table"]["matrix"], "size"),
        motion=_shares(read, phrase["motion_table"]["matrix"], "motion"),
        lengths=tuple(float(length.amount) for length in lengths),
    )


def _shares(read: Reader, matrix: Phrase, on: Attribute) -> Matrix:
    cells = _cells(read, matrix, on)
    if forbidden := next((cell for row in cells for cell in row if _forbids(cell)), None):
        raise error("a style cannot forbid a cut", forbidden.span, help="write 0, or forbid it in a `syntax`")
    counts = [[_number(read, cell, limits.COUNT) for cell in row] for row in cells]
    total = sum(map(sum, counts))
    if not total:
        raise error("this table is all zeros", matrix.span, help="give at least one kind of cut a share")
    return tuple(tuple(count / total for count in row) for row in counts)


def _forbids(cell: Phrase) -> bool:
    return cell.text in ("x", "X")


def _number(read: Reader, cell: Phrase, allowed: limits.Range) -> float:
    return float(read.number(cell.as_value(), "a cell", allowed))


def _cells(read: Reader, matrix: Phrase, on: Attribute) -> list[list[Phrase]]:
    """The cells in the order of `CLASSES`, whatever order they were written in."""
    if not matrix.parts:
        raise error("this table is empty", matrix.span, help=f"start with a line of: {' '.join(CLASSES[on])}")
    header, *rows = matrix.parts
    columns = _order(read, list(header.parts), on, "column", header)
    order = _order(read, [row.parts[0] for row in rows], on, "row", matrix)
    for row in rows:
        if len(row.parts) - 1 != len(columns):
            message = f"this row needs {len(columns)} cells, but has {len(row.parts) - 1}"
            raise error(message, row.span, help="write one for each column")
    return [[rows[row].parts[1 + column] for column in columns] for row in order]


def _order(read: Reader, labels: list[Phrase], on: Attribute, what: str, whole: Phrase) -> list[int]:
    """Where each class stands among the labels."""
    places: dict[str, int] = {}
    for place, label in enumerate(labels):
        if not label.word:
            raise error(f"a {what} needs a name", label.span, help=f"the names are: {' '.join(CLASSES[on])}")
        name = read.word(label, on, CLASSES[on])
        if name in places:
            raise clash(f"the {what} `{name}` is given twice", labels[places[name]].span, label.span, "keep one")
        places[name] = place
    if missing := [name for name in CLASSES[on] if name not in places]:
        message = f"this table has no {what} for {', '.join(backticked(missing))}"
        raise error(message, whole.span, help=f"every {on} needs a row and a column")
    return [places[name] for name in CLASSES[on]]
