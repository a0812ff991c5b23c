"""The syntax tree: what a recipe file says, before any of it is worked out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cutspec.dsl.diagnostics import Diagnostic, Span


@dataclass(frozen=True, eq=False)
class Phrase:
    """A rule of the grammar with its parts, or a token (its `kind` in capitals) with its text.

    Keywords and punctuation are not among the parts, but the span covers them.
    """

    kind: str
    span: Span
    parts: tuple["Phrase", ...] = ()
    text: str = ""

    @cached_property
    def _by_kind(self) -> dict[str, list["Phrase"]]:
        found: dict[str, list[Phrase]] = {}
        for part in self.parts:
            found.setdefault(part.kind, []).append(part)
        return found

    def all(self, kind: str) -> list["Phrase"]:
        """The parts of one kind."""
        return self._by_kind.get(kind, [])

    def get(self, kind: str) -> "Phrase | None":
        """The first part of a kind, if there is one."""
        found = self._by_kind.get(kind)
        return found[0] if found else None

    def __getitem__(self, kind: str) -> "Phrase":
        """The first part of a kind that the grammar guarantees."""
        return self._by_kind[kind][0]

    def option(self, kind: str) -> "Phrase | None":
        """The value of an optional part: the `2s` of `for 2s`."""
        part = self.get(kind)
        return part and part["value"]

    @cached_property
    def word(self) -> str:
        """The name that stands alone here, if that is all there is."""
        if len(self.parts) == 1:
            return self.parts[0].word
        return self.text if self.kind == "NAME" else ""

    @cached_property
    def size(self) -> tuple[int, int]:
        """How many values and characters it holds, outside its blocks."""
        values, characters, waiting = 0, 0, [self]
        while waiting:
            phrase = waiting.pop()
            if phrase.kind != "block":
                waiting += phrase.parts
                values += not phrase.parts and phrase.kind != "UNIT"
                characters += len(phrase.text)
        return values, characters

    def as_value(self) -> "Phrase":
        """A token, as the `value` that holds just it."""
        return Phrase("value", self.span, (self,))

    def walk(self) -> Iterator["Phrase"]:
        """Itself and all that is inside it, in the order written."""
        yield self
        for part in self.parts:
            yield from part.walk()


@dataclass(frozen=True, eq=False)
class Document:
    """One parsed file. A line with a syntax error is a `broken` statement."""

    path: Path
    statements: tuple[Phrase, ...]
    errors: tuple[Diagnostic, ...] = ()
    unread: frozenset[str] = frozenset()
    """The words of the broken lines: any of them may have been meant to define a name."""

    def walk(self) -> Iterator[Phrase]:
        for statement in self.statements:
            yield from statement.walk()

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The names of the file's parameters, whichever way its conditions go."""
        return frozenset(phrase["declaration"]["NAME"].text for phrase in self.walk() if phrase.kind == "param")
