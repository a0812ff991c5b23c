"""Heuristics, syntaxes and styles. They may refer to each other in any order, and replace imported ones."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import TypeVar, cast

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import CutspecError, error
from cutspec.dsl.flatten import Statement
from cutspec.dsl.hints import clash
from cutspec.dsl.matrices import read_style, read_syntax
from cutspec.dsl.reading import Reader
from cutspec.dsl.recipe import Recipe, Style, StyleMix, Syntax
from cutspec.dsl.tree import Phrase
from cutspec.dsl.values import Weights

KINDS = ("heuristic", "syntax", "style")
Definition = TypeVar("Definition", Weights, Syntax, StyleMix)


class Definitions:
    """A recipe's definitions by name, on top of the built-in ones in `library`."""

    def __init__(self, library: Recipe) -> None:
        self.heuristics = dict(library.heuristics)
        self.syntaxes = dict(library.syntaxes)
        self.styles = dict(library.styles)
        self._library = library
        self._written: dict[tuple[bool, str], list[Statement]] = {}
        """By name, weakest first. Syntaxes and styles share their names, because `follow` takes either."""
        self._done: dict[Phrase, object] = {}
        """None for one that has an error."""
        self._open: list[Phrase] = []

    def declare(self, statement: Statement) -> None:
        """Call this for every definition, imported ones first, before any `define`."""
        phrase, read, file = statement
        name = _name(phrase)
        rivals = self._written.setdefault((phrase.kind == "heuristic", name), [])
        if rivals and rivals[-1].file is file:
            raise clash(f"`{name}` is defined twice", rivals[-1].phrase.span, phrase.span, "rename one of them")
        rivals.append(statement)
        if phrase.kind != "heuristic":
            read.names.defined["syntax"].discard(name)
            read.names.defined["style"].discard(name)
        read.names.defined[phrase.kind].add(name)

    def define(self, statement: Statement) -> None:
        """Work out one definition, and any that it builds on."""
        name = _name(statement.phrase)
        if statement.phrase.kind == "heuristic":
            self.heuristics[name] = self._once(statement, self._heuristic)
        elif statement.phrase.kind == "syntax":
            self.styles.pop(name, None)
            self.syntaxes[name] = statement.read.statement(read_syntax, statement.phrase)
        else:
            self.syntaxes.pop(name, None)
            self.styles[name] = self._once(statement, self._style)

    def _once(self, statement: Statement, build: Callable[[Reader, Phrase], Definition]) -> Definition:
        phrase = statement.phrase
        if phrase in self._open:
            raise error(f"`{_name(phrase)}` is defined in terms of itself", phrase.span)
        if len(self._open) >= limits.NESTING:
            raise error(f"definitions build on each other more than {limits.NESTING} deep", phrase.span)
        if phrase not in self._done:
            self._open.append(phrase)
            self._done[phrase] = None
            try:
                self._done[phrase] = build(statement.read, phrase)
            finally:
                self._open.pop()
        if self._done[phrase] is None:
            raise CutspecError  # Its error has been reported.
        return cast(Definition, self._done[phrase])

    def _meant(self, name: str, user: Phrase) -> Statement | None:
        """The definition that a name stands for. In its own definition, that is the one it replaces."""
        rivals = self._written.get((user.kind == "heuristic", name), [])
        phrases = [rival.phrase for rival in rivals]
        visible = rivals[: phrases.index(user)] if user in phrases else rivals
        return visible[-1] if visible and visible[-1].phrase.kind == user.kind else None

    def _heuristic(self, read: Reader, phrase: Phrase) -> Weights:
        like = phrase.option("like")
        name = read.name(like, "heuristic") if like else "balanced"
        if like is None and not self._library.heuristics:
            base = Weights()
        elif meant := self._meant(name, phrase):
            base = self._once(meant, self._heuristic)
        elif name in self._library.heuristics:
            base = self._library.heuristics[name]
        else:
            raise error(f"`{name}` is defined in terms of itself", phrase.span)
        terms: dict[str, Phrase] = {}
        for term in phrase.all("term"):
            field = read.word(term["NAME"], "weight", Weights.model_fields)
            if terms.setdefault(field, term) is not term:
                raise clash(f"`{field}` is given twice", terms[field].span, term.span, "keep one of them")
        weights = {field: read.number(term["value"], "a weight", limits.WEIGHT) for field, term in terms.items()}
        return base.model_copy(update={field: float(weight) for field, weight in weights.items()})

    def _style(self, read: Reader, phrase: Phrase) -> StyleMix:
        shares = phrase.all("share")
        if not shares:
            return StyleMix(parts=((1, read.statement(read_style, phrase)),), span=phrase.span)
        percents = [_percent(read, share, alone=len(shares) == 1) for share in shares]
        total = sum(percents, Fraction(0))
        if abs(total - 100) > 1:
            raise error(f"these shares add up to {float(total):g}%", phrase.span, help="make them 100%")
        parts: dict[Path | Style, float] = {}
        for share, percent in zip(shares, percents, strict=True):
            for weight, part in self._blended(read, share, phrase):
                parts[part] = parts.get(part, 0) + weight * float(percent / total)
        return StyleMix(parts=tuple((weight, part) for part, weight in parts.items()), span=phrase.span)

    def _blended(self, read: Reader, share: Phrase, style: Phrase) -> tuple[tuple[float, Path | Style], ...]:
        if reference := share.option("reference"):
            return ((1, read.path(reference)),)
        name = read.name(share["NAME"], "style")
        if meant := self._meant(name, style):
            return self._once(meant, self._style).parts
        raise error(f"`{name}` is defined in terms of itself", style.span)


def _name(phrase: Phrase) -> str:
    name = phrase.parts[0]
    if not name.word:
        raise error("a name is one plain word", name.span, help="write one such as `mine`, without quotes")
    return name.word


def _percent(read: Reader, share: Phrase, *, alone: bool) -> Fraction:
    if percent := share.get("percent"):
        return read.number(percent, "a share", limits.PERCENT, "%")
    if not alone:
        raise error("this part of the blend has no share", share.span, help="write `70% a + 30% b`")
    return Fraction(100)
