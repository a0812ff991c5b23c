"""What a literal or a parameter holds, and the reading of numbers, times and text."""

import re
import textwrap
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import Span, error
from cutspec.dsl.hints import shortened

TIME_UNITS = ("s", "ms", "frames", "beats", "bars", "shots")
PLURALS = {"frame": "frames", "beat": "beats", "bar": "bars", "shot": "shots", "db": "dB"}
PLACEHOLDER = re.compile(r"\{\{|\}\}|\{\s*([\w-]+)\s*\}|\{")

Kind = Literal["text", "path", "bool", "number", "duration", "measure", "dimensions"]
"""A `measure` is a number with a unit that is not one of time."""


class Value(NamedTuple):
    """`text` is how it was written, and so how it prints. A relative path in `text` starts from `folder`."""

    kind: Kind
    text: str
    amount: Fraction = Fraction(0)
    unit: str = ""
    folder: Path | None = None

    def describe(self) -> str:
        """As a message names it."""
        shown = shortened(self.text)
        return f'the {self.kind} "{shown}"' if self.kind in ("text", "path") else f"`{shown}`"

    def with_unit(self, unit: str) -> "Value":
        name = PLURALS.get(unit, unit)
        space = " " if name in TIME_UNITS[2:] else ""
        return Value("duration" if name in TIME_UNITS else "measure", self.text + space + unit, self.amount, name)


def boolean(truth: bool) -> Value:
    """`true` or `false`; its amount is 1 or 0."""
    return Value("bool", str(truth).lower(), Fraction(truth))


_fraction = lru_cache(maxsize=4096)(Fraction)


def _digits(text: str, span: Span | None) -> Fraction:
    if len(text) > limits.NUMBER_CHARACTERS:
        raise error(f"a number may have at most {limits.NUMBER_CHARACTERS} digits", span)
    return _fraction(text)


def number(text: str, span: Span | None) -> Value:
    """Decimal digits, read exactly."""
    return Value("number", text, _digits(text, span))


def clock(text: str, span: Span | None) -> Value:
    """`1:30.5` or `1:02:03`."""
    seconds, *later = (_digits(field, span) for field in text.split(":"))
    for field in later:
        if field >= 60:
            raise error(f"`{text}` is not a time", span, help="minutes and seconds go up to 59, as in `1:59.5`")
        seconds = seconds * 60 + field
    return Value("duration", text, seconds, "s")


def unquote(token: str) -> str:
    """A string's content. Text in triple quotes loses its common indent, and the line breaks at its ends."""
    if not token.startswith('"""'):
        return token[1:-1]
    first, newline, rest = token[3:-3].partition("\n")
    if not newline:
        return first
    rest = textwrap.dedent(rest).removesuffix("\n")
    return f"{first}\n{rest}" if first.strip() else rest
