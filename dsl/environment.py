"""The names that values can refer to, and the working out of a value."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cutspec.dsl import limits, literals, params
from cutspec.dsl.diagnostics import CutspecError, Span, error
from cutspec.dsl.growth import Growth
from cutspec.dsl.hints import did_you_mean, shortened
from cutspec.dsl.literals import Value
from cutspec.dsl.tree import Phrase

Constants = dict[tuple[object, Phrase], tuple[Any, list[Span]]]
"""Kept between expansions: what each reader made of a phrase that uses no name, and its `musical` spans."""


@dataclass
class Names:
    """What the files of one recipe share while it is expanded."""

    given: dict[str, str]
    """The values from outside, as written."""
    constants: Constants
    unfilled: bool = False
    """Whether to pass over, in silence, whatever needs a required parameter."""
    folder: Path | None = None
    """Where a relative path among the `given` values starts."""
    lookups: int = 0
    """How often a name was looked up. A reading that leaves it as it was is the same for all parameters."""
    growth: Growth = field(default_factory=Growth)
    declared: dict[str, tuple[Phrase, "Environment"]] = field(default_factory=dict)
    """Each parameter's declaration, and where it stands."""
    values: dict[str, Value] = field(default_factory=dict)
    resolving: list[str] = field(default_factory=list)
    defined: dict[str, set[str]] = field(default_factory=dict)
    """The names of each kind: pool, heuristic, syntax and style."""
    unread: set[str] = field(default_factory=set)
    """The words of lines that could not be read."""
    musical: list[Span] = field(default_factory=list)
    """Where beats and bars were used."""

    def unknown(self, what: str, name: str, span: Span, hint: str) -> CutspecError:
        """Says nothing of a name that a line with a syntax error may define."""
        if name in self.unread:
            return CutspecError()
        return error(f"unknown {what} `{shortened(name)}`", span, help=hint)

    def parameter(self, name: str) -> Value | None:
        """A parameter's value. It is worked out at first use, so a default may use a later parameter."""
        if name in self.values:
            return self.values[name]
        if name not in self.declared:
            in_batch = name in params.BATCH_NAMES and name in self.given
            return params.read_given(self.given[name], "number", None) if in_batch else None
        declaration, home = self.declared[name]
        if name in self.resolving:
            raise error(f"the default of `{name}` depends on itself", declaration.span)
        if len(self.resolving) >= limits.NESTING:
            raise error(f"defaults depend on each other more than {limits.NESTING} deep", declaration.span)
        self.resolving.append(name)
        try:
            self.values[name] = self._resolve(name, declaration, home)
        finally:
            self.resolving.pop()
        return self.values[name]

    def _resolve(self, name: str, declaration: Phrase, home: "Environment") -> Value:
        span, kind = declaration.span, params.declared_type(declaration)
        if name in self.given:
            return params.conform(params.read_given(self.given[name], kind, span, self.folder), declaration, span)
        if default := declaration.get("value"):
            return home.argument(default, declaration)
        if self.unfilled:
            raise CutspecError
        hint = f"this recipe is a template: add `--set {name}=VALUE`, run it with `cutspec batch`, or write a default"
        raise error(f"the required parameter `{name}` has no value", span, help=hint)


@dataclass
class Environment:
    """Where a statement stands: its file's folder and, inside a template, that template's arguments."""

    names: Names
    folder: Path
    arguments: dict[str, Value] = field(default_factory=dict)

    def find(self, name: str) -> Value | None:
        """The value of a template's argument, or else of a parameter."""
        self.names.lookups += 1
        return self.arguments.get(name) or self.names.parameter(name)

    def lookup(self, name: str, span: Span, otherwise: str = "") -> Value:
        """As `find`, but there must be one. `otherwise` is the hint where no name is close."""
        if value := self.find(name):
            return value
        if name in params.BATCH_NAMES:
            raise error(f"`{name}` exists only in a batch", span, help=f"to try one, add `--set {name}=1`")
        hint = did_you_mean(name, [*self.arguments, *self.names.declared]) or otherwise
        raise self.names.unknown("parameter", name, span, hint or f"declare it: `param {name}: text`")

    def value(self, phrase: Phrase, hint: str = "") -> Value:
        """What a `value` of the grammar holds. `hint` is for a word that turns out to be no parameter."""
        token = phrase.parts[0]
        match token.kind:
            case "STRING" | "LOOSE":
                return self.interpolate(literals.unquote(token.text), token.span)
            case "CLOCK":
                return literals.clock(token.text, token.span)
            case "DIMENSIONS":
                return Value("dimensions", token.text)
            case "NUMBER":
                value = literals.number(token.text, token.span)
            case "ORDINAL":
                value = literals.number(token.text[:-2], token.span)
            case _ if token.text in ("true", "false") and not self.find(token.text):
                value = literals.boolean(token.text == "true")
            case _:
                value = self.lookup(token.text, token.span, hint)
                self.names.growth.add(token.span, characters=len(value.text))
        if len(phrase.parts) == 1:
            return value
        if value.kind != "number":
            raise error(f"only a number can take a unit, and this is {value.describe()}", phrase.span)
        return value.with_unit(phrase.parts[1].text)

    def value_as(self, kind: str, phrase: Phrase, hint: str = "") -> Value:
        """YAML's quotes say nothing of a type, so a `LOOSE` token is read as the type that is wanted."""
        value = self.value(phrase, hint)
        loose = phrase.parts[0].kind == "LOOSE" and kind != "path"
        return params.read_given(value.text, kind, phrase.span) if loose else value

    def argument(self, phrase: Phrase, declaration: Phrase) -> Value:
        """A value that is written here for a parameter."""
        kind = params.declared_type(declaration)
        value = self.value_as(kind, phrase, 'put it in quotes: "..."' if kind in ("text", "path") else "")
        return params.conform(value._replace(folder=value.folder or self.folder), declaration, phrase.span)

    def interpolate(self, text: str, span: Span, clean: Callable[[str], str] = str) -> Value:
        """Fill in each `{name}`. Text that starts with a path starts from that path's folder."""
        folder, room = None, limits.TEXT_CHARACTERS

        def fill(match: re.Match[str]) -> str:
            nonlocal folder, room
            if match[0] == "{":
                raise error("this text has a `{` with no parameter in it", span, help="write `{{` for a brace")
            if not match[1]:
                return match[0][0]
            value = self.lookup(match[1], span)
            if match.start() == 0:
                folder = value.folder
            room -= len(value.text)
            if room < 0:
                raise error(f"this text grows past {limits.TEXT_CHARACTERS:,} characters", span)
            self.names.growth.add(span, characters=len(value.text))
            return value.text if value.kind == "path" else clean(value.text)

        return Value("text", literals.PLACEHOLDER.sub(fill, text), folder=folder)
