"""Parameters: their types, and the values that come from outside a recipe."""

import re
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from cutspec.dsl import literals
from cutspec.dsl.diagnostics import Span, error
from cutspec.dsl.hints import choose_from, either
from cutspec.dsl.literals import Value
from cutspec.dsl.tree import Phrase

TYPES = {
    "text": '"some words"',
    "number": "1.5",
    "duration": "2s, 1:30 or 4 beats",
    "path": '"clips/a.mp4"',
    "bool": "true or false",
}
"""Each type, with an example."""

BATCH_NAMES = ("row", "variant")
TRUTHS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
QUANTITY = re.compile(r"([-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+))\s*(m?s|frames?|beats?|bars?|shots?)?")
CLOCK = re.compile(r"[0-9]+(:[0-9]+){1,2}(\.[0-9]+)?")


def as_written(given: object) -> str:
    """A Python value as a person would type it after `--set NAME=`."""
    match given:
        case bool():
            return str(given).lower()
        case float():
            return format(Decimal(str(given)), "f")
        case timedelta():
            return as_written(given.total_seconds()) + "s"
        case _:
            return str(given)


def read_given(text: str, kind: str, span: Span | None, folder: Path | None = None) -> Value:
    """Text from outside as a value of this type if it can be one, and else as text. A relative path starts from
    `folder`, or from the working directory."""
    bare = text.strip()
    if kind == "path":
        return Value("path", text, folder=folder or Path.cwd())
    if kind == "bool" and bare.lower() in TRUTHS:
        return literals.boolean(TRUTHS[bare.lower()])
    if kind == "duration" and CLOCK.fullmatch(bare):
        return literals.clock(bare, span)
    if kind in ("number", "duration") and (match := QUANTITY.fullmatch(bare)):
        amount = literals.number(match[1], span)
        return amount.with_unit(match[2])._replace(text=bare) if match[2] else amount
    return Value("text", text)


def declared_type(declaration: Phrase) -> str:
    """One of `TYPES`; a choice is text."""
    name = declaration["type"].word or "text"
    if name not in TYPES:
        raise error(f"unknown type `{name}`", declaration["type"].span, help=choose_from(name, TYPES))
    return name


def conform(value: Value, declaration: Phrase, span: Span) -> Value:
    """The value as its parameter's type."""
    name, kind = declaration["NAME"].text, declared_type(declaration)
    if kind == "text":
        value = Value("text", value.text)
    elif kind == "path" and value.kind == "text":
        value = value._replace(kind="path")
    if value.kind != kind:
        message = f"`{name}` takes a {kind}, not {value.describe()}"
        raise error(message, span, help=f"a {kind} is written like {TYPES[kind]}")
    check_choice(value, declaration, span)
    return value


def check_choice(value: Value, declaration: Phrase, span: Span) -> None:
    """If the parameter is a choice of texts, refuse any other."""
    choices = [literals.unquote(choice.text) for choice in declaration["type"].all("STRING")]
    if choices and value.text not in choices:
        allowed = either(f'"{choice}"' for choice in choices)
        message = f"`{declaration['NAME'].text}` is {allowed}, never {value.describe()}"
        raise error(message, span, help=choose_from(value.text, choices))
