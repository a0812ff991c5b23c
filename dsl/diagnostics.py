"""Errors and warnings as data: a message, where it points, and what to do."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from unicodedata import combining, east_asian_width

log = logging.getLogger("cutspec")

SHOWN_CHARACTERS = 200
"""Of a long line, such as a whole JSON recipe, only the part around the fault is shown."""


def _width(text: str) -> int:
    """In a terminal's cells."""
    return sum(2 if east_asian_width(sign) in "WF" else not combining(sign) for sign in text)


@dataclass(frozen=True)
class Span:
    """A stretch of one line or more. Lines and columns count from 1; the end column is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str = field(default="", compare=False)
    """The whole of the first line, for display."""


@dataclass(frozen=True)
class Label:
    """A place that a diagnostic points at. It prints as its line, with marks beneath."""

    span: Span
    note: str = ""

    def __str__(self) -> str:
        span = self.span
        end = span.end_column if span.end_line == span.line else len(span.text) + 1
        gutter = " " * len(str(span.line))
        first = max(0, span.column - SHOWN_CHARACTERS // 2) if len(span.text) > SHOWN_CHARACTERS else 0
        shown = span.text[first : first + SHOWN_CHARACTERS].replace("\t", " ")
        start = span.column - 1 - first
        marks = " " * _width(shown[:start]) + "^" * max(1, _width(shown[start : end - 1 - first]))
        return (
            f"{gutter}--> {span.file}:{span.line}:{span.column}\n"
            f"{span.line} | {shown}\n"
            f"{gutter} | {marks} {self.note}".rstrip()
        )


@dataclass(frozen=True)
class Diagnostic:
    """One message to the user. The first label is where the fault is."""

    message: str
    labels: tuple[Label, ...] = ()
    help: str = ""
    severity: Literal["error", "warning", "note"] = "error"

    def __str__(self) -> str:
        lines = [f"{self.severity}: {self.message}", *map(str, self.labels)]
        return "\n".join([*lines, f"help: {self.help}"] if self.help else lines)


class CutspecError(Exception):
    """The recipe, the media or a rule is at fault. Anything else that is raised is a bug.

    Inside `dsl`, one with no diagnostics gives up a statement in silence, because its cause is reported elsewhere.
    """

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


def labelled(span: Span | None, note: str = "") -> tuple[Label, ...]:
    """A diagnostic's labels for one place, or for none."""
    return (Label(span, note),) if span else ()


def error(message: str, span: Span | None = None, *, help: str = "", note: str = "") -> CutspecError:
    """One error, ready to raise."""
    return CutspecError(Diagnostic(message, labelled(span, note), help))


def warn(message: str, span: Span | None = None, *, help: str = "") -> None:
    """Say what is probably a mistake, and go on."""
    log.warning("%s", Diagnostic(message, labelled(span), help, "warning"))


def tell(message: str) -> None:
    """Say what a run decided by itself."""
    log.info("%s", Diagnostic(message, severity="note"))


def display_name(path: Path) -> str:
    """A file as messages name it: relative to the working directory when it is inside it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
