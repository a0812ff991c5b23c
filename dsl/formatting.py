"""The canonical layout. Only the space between tokens changes, so comments and meaning stay as they are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from pathlib import Path

from cutspec.dsl.diagnostics import CutspecError, display_name, error
from cutspec.dsl.files import is_data
from cutspec.dsl.parse import normalise, parse_with_tokens

INDENT = "  "
JOINED_UNITS = ("s", "ms", "fps", "dB", "db")
OPENERS, CLOSERS = ("LBRACE", "LPAR"), ("RBRACE", "RPAR")
BETWEEN = re.compile(r"#.*|\n")


@dataclass(eq=False)
class _Piece:
    """A token, a comment or a line break."""

    kind: str
    text: str
    matrix: bool = False
    tall: bool = False
    """For a bracket: its pair holds a line break or a matrix, so what is inside gets lines of its own."""


@dataclass
class _Line:
    depth: int
    after_blank: bool
    matrix: _Piece | None
    pieces: list[_Piece] = field(default_factory=list)
    comment: str = ""


def format_recipe(text: str, path: Path) -> str:
    """Raises the syntax errors, if there are any. Lines end as the first one did."""
    if is_data(path):
        raise error(f"{display_name(path)} is YAML or JSON", help="`fmt` lays out only .cut recipes")
    pieces = list(_pieces(normalise(text), path))
    _mark_tall(pieces)
    lines = _Lines(pieces).lines
    for matrix, rows in groupby((line for line in lines if line.pieces), lambda line: line.matrix):
        if matrix:
            _align(list(rows))
    written = []
    for line in lines:
        shown = INDENT * line.depth + "  ".join(filter(None, [_spaced(line.pieces), line.comment]))
        written.append("\n" * line.after_blank + shown + "\n")
    return "".join(written).replace("\n", "\r\n" if re.match(r"[^\n]*\r\n", text) else "\n")


def _pieces(text: str, path: Path) -> Iterator[_Piece]:
    document, tokens = parse_with_tokens(text, path)
    if document.errors:
        raise CutspecError(*document.errors)
    matrices = {(each.span.line, each.span.column) for each in document.walk() if each.kind == "matrix"}
    done = 0
    for token in tokens:
        if token == "\n":
            continue
        # The token for `else` takes in the comments and line breaks before it.
        written = "else" if token.type == "_ELSE" else str(token)
        end = token.end_pos or 0
        yield from _between(text[done : end - len(written)])
        yield _Piece(token.type, written, (token.line, token.column) in matrices)
        done = end
    yield from _between(text[done:])


def _between(gap: str) -> Iterator[_Piece]:
    for found in BETWEEN.findall(gap):
        yield _Piece("BREAK" if found == "\n" else "COMMENT", found.rstrip())


def _mark_tall(pieces: list[_Piece]) -> None:
    around: list[_Piece] = []
    for piece in pieces:
        if piece.kind in OPENERS:
            around.append(piece)
        elif piece.kind in CLOSERS:
            piece.tall = around.pop().tall
        if piece.kind == "BREAK" or piece.matrix:
            for bracket in around:
                bracket.tall = True


class _Lines:
    """Deals the pieces out to lines: one statement on each, but for a block that was written on one line."""

    def __init__(self, pieces: list[_Piece]) -> None:
        self.lines: list[_Line] = []
        self.around: list[_Piece] = []
        self.last: _Piece | None = None
        self.breaks = 0
        self.ended = False
        for piece in pieces:
            if piece.kind == "BREAK":
                self.breaks += 1
            elif piece.kind == "_END":
                self.ended = True
            else:
                self.add(piece)
                self.last, self.breaks, self.ended = piece, 0, False

    def add(self, piece: _Piece) -> None:
        if piece.kind in CLOSERS:
            self.around.pop()
        if self.starts_line(piece):
            opens = self.lines and any(each.kind in OPENERS for each in self.lines[-1].pieces[-1:])
            at_edge = not self.last or opens or piece.kind in (*CLOSERS, "_ELSE")
            matrix = self.around[-1] if self.around and self.around[-1].matrix else None
            self.lines.append(_Line(len(self.around), self.breaks > 1 and not at_edge, matrix))
        elif self.ended and self.last and self.last.kind not in OPENERS and piece.kind not in (*CLOSERS, "COMMENT"):
            self.lines[-1].pieces.append(_Piece("_END", ";"))
        if piece.kind == "COMMENT":
            self.lines[-1].comment = piece.text
        else:
            self.lines[-1].pieces.append(piece)
        if piece.kind in OPENERS:
            self.around.append(piece)

    def starts_line(self, piece: _Piece) -> bool:
        if not self.last:
            return True
        if piece.kind == "COMMENT":
            return self.breaks > 0
        if self.last.tall and self.last.kind != "RPAR":
            return piece.kind != "_ELSE"
        if piece.kind in CLOSERS:
            return piece.tall
        return self.breaks > 0 or (self.ended and (not self.around or self.around[-1].tall))


def _spaced(pieces: list[_Piece]) -> str:
    text = ""
    for number, piece in enumerate(pieces):
        text += piece.text if not number or _joins(pieces[number - 1], piece) else " " + piece.text
    return text


def _joins(before: _Piece, piece: _Piece) -> bool:
    if piece.kind == "UNIT":
        return piece.text == "%" or (before.kind == "NUMBER" and piece.text in JOINED_UNITS)
    if piece.kind == "LPAR":
        return before.kind == "NAME"
    return before.kind == "LPAR" or piece.text in (",", ":", ";", ")")


def _align(rows: list[_Line]) -> None:
    """The header has no label, so it starts one column in."""
    table = [[piece.text for piece in row.pieces] for row in rows]
    table[0].insert(0, "")
    widths = [max(map(len, column)) for column in zip_longest(*table, fillvalue="")]
    for row, cells in zip(rows, table, strict=True):
        row.pieces = [_Piece("ROW", "  ".join(map(str.ljust, cells, widths)).rstrip())]
