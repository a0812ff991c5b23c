"""Adds, replaces and removes statements in a recipe's text, and leaves every other character as it is."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from cutspec.dsl.diagnostics import Span
from cutspec.dsl.parse import parse
from cutspec.dsl.tree import Phrase
from cutspec.runtime.review.changes import BOM, line_end, lines_of

INDENT = "  "


class RecipeText:
    """Each edit returns the whole new text."""

    def __init__(self, path: Path, text: str) -> None:
        self.text, self.statements = text, parse(text, path).statements
        self._lines = lines_of(text.removeprefix(BOM))
        self._starts = list(accumulate(map(len, self._lines), initial=int(text.startswith(BOM))))
        self._own = {phrase.span: phrase for phrase in _outside_templates(self.statements)}

    def find(self, span: Span | None) -> Phrase | None:
        """The phrase there, unless it is in another file or in a template, where a change would reach further."""
        return self._own.get(span) if span else None

    def written(self, phrase: Phrase) -> str:
        """A phrase as it stands in the text."""
        return self.text[self._start(phrase) : self._end(phrase)]

    def replace(self, phrase: Phrase, new: str) -> str:
        """Put other text in a phrase's place."""
        return self._spliced(self._start(phrase), self._end(phrase), new)

    def extend(self, phrase: Phrase, more: str) -> str:
        """Put text straight after a phrase."""
        return self._spliced(self._end(phrase), self._end(phrase), more)

    def remove(self, statement: Phrase) -> str:
        """With its line if it is alone there, and otherwise with one `;`. A comment stays."""
        start, end = self._start(statement), self._end(statement)
        low, high = self._starts[statement.span.line - 1], self._starts[statement.span.end_line]
        left, right = self.text[low:start], self.text[end:high]
        if not (left + right).strip():
            return self._spliced(low, high, "")
        if before := re.search(r"[ \t]*;[ \t]*$", left):
            return self._spliced(start - len(before[0]), end, "")
        return self._spliced(start, high - len(re.sub(r"^[ \t]*;?[ \t]*", "", right)), "")

    def add_inside(self, block: Phrase, statement: str) -> str:
        """Last in a block: on a line of its own, unless the closing brace has none."""
        brace, low = self._end(block) - 1, self._starts[block.span.end_line - 1]
        if not (margin := self.text[low:brace]).strip():
            margins = (self._lines[part.span.line - 1][: part.span.column - 1] for part in reversed(block.parts))
            indent = next((each for each in margins if not each.strip()), margin + INDENT)
            return self._spliced(low, low, indent + statement + line_end(self.text))
        if block.parts:
            return self.extend(block.parts[-1], f"; {statement}")
        return self._spliced(self._start(block) + 1, brace, f" {statement} ")

    def add_on_top(self, statement: str, *after: tuple[str, ...]) -> str:
        """Under the last top-level statement of some kinds. Later sets of kinds serve where there is none."""
        found = (phrase for kinds in after for phrase in reversed(self.statements) if phrase.kind in kinds)
        line = next((phrase.span.end_line for phrase in found), len(self._lines))
        for phrase in self.statements:
            if phrase.span.line <= line < phrase.span.end_line:
                line = phrase.span.end_line
        at, end = self._starts[line], line_end(self.text)
        return self._spliced(at, at, statement + end if self.text[:at].endswith(("\r", "\n")) else end + statement)

    def _start(self, phrase: Phrase) -> int:
        return self._starts[phrase.span.line - 1] + phrase.span.column - 1

    def _end(self, phrase: Phrase) -> int:
        return self._starts[phrase.span.end_line - 1] + phrase.span.end_column - 1

    def _spliced(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]


def _outside_templates(phrases: Iterable[Phrase]) -> Iterator[Phrase]:
    for phrase in phrases:
        if phrase.kind in ("choice", "branch", "block", "section", "segment"):
            yield from _outside_templates(phrase.parts)
        yield phrase
