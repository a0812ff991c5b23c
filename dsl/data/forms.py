"""The shapes that a YAML or JSON value can have. Each one reads a node as phrases, and states its JSON Schema."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from cutspec.dsl import limits
from cutspec.dsl.data.nodes import Node
from cutspec.dsl.diagnostics import CutspecError, Span, error
from cutspec.dsl.hints import backticked, choose_from, clash, either
from cutspec.dsl.params import TRUTHS
from cutspec.dsl.parse import parse_statement, pattern_of
from cutspec.dsl.tree import Phrase

Schema = dict[str, Any]
SCALAR: Schema = {"type": ["string", "number"]}
PARAMETER = re.compile(r"\{\s*([\w-]+)\s*\}")
EXPONENT = re.compile(r"-?[0-9]+(\.[0-9]+)?[eE][-+]?[0-9]{1,2}")


@dataclass(frozen=True)
class Form:
    """One shape of value: how it is read, and how the schema states it."""

    read: Callable[[Node], list[Phrase]]
    schema: Schema

    def inside(self, kind: str) -> "Form":
        """Its phrases as the parts of one rule of the grammar."""
        return Form(lambda node: [Phrase(kind, node.whole, tuple(self.read(node)))], self.schema)

    def called(self, kind: str) -> "Form":
        """Its phrases as another rule of the grammar."""
        return Form(lambda node: [replace(each, kind=kind) for each in self.read(node)], self.schema)

    def several(self) -> "Form":
        """One of these, or a list of them."""

        def read(node: Node) -> list[Phrase]:
            if node.value == []:
                raise error("this list is empty", node.span, help="write at least one value")
            return [each for item in items(node) for each in self.read(item)]

        return Form(read, one_or_list(self.schema))


def one_or_list(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "array", "items": schema}]}


def items(node: Node) -> list[Node]:
    """A list's items, or the one value that stands for a list of itself."""
    return node.value if isinstance(node.value, list) else [node]


def _wrong_shape(wanted: str, node: Node, hint: str) -> CutspecError:
    if node.value == "" and node.bare:
        return error("this key has no value", node.whole, help="`#` starts a comment, so put a colour in quotes")
    found = {"str": "one value", "list": "a list", "dict": "a mapping"}.get(type(node.value).__name__, "null")
    return error(f"expected {wanted}, but found {found}", node.whole, help=hint)


def scalar(node: Node) -> str:
    """The text of a node that must be one value."""
    if not isinstance(node.value, str) or (node.bare and not node.value):
        raise _wrong_shape("one value", node, "if this is text, put it in quotes")
    return node.value


def mapping(node: Node, keys: Iterable[str] = ()) -> dict[str, Node]:
    """A key whose value is null counts as left out."""
    if not isinstance(node.value, dict):
        hint = f"its keys are {', '.join(backticked(keys))}" if keys else "write `key: value`"
        raise _wrong_shape("a mapping of keys to values", node, hint)
    return {key: inner for key, inner in node.value.items() if inner.value is not None}


def unknown_key(key: str, node: Node, known: Iterable[str]) -> CutspecError:
    braced = node.value == "" and node.bare and PARAMETER.search(node.span.text)
    hint = f'put text that starts with a parameter in quotes: "{{{key}}}"' if braced else choose_from(key, known)
    return error(f"unknown key `{key}`", node.key, help=hint)


def name_token(name: str, span: Span) -> Phrase:
    if not re.fullmatch(pattern_of("NAME"), name):
        raise error(f"`{name}` is not a name", span, help="write letters, digits and `_`, with no digit first")
    return Phrase("NAME", span, text=name)


def _string(node: Node, kind: str = "STRING") -> Phrase:
    text = scalar(node)
    # Text that starts with a quote must not be taken for a `"""` string.
    return Phrase(kind, node.span, text=f"'{text}'" if text.startswith('"') else f'"{text}"')


def _word(node: Node) -> list[Phrase]:
    bare = re.fullmatch(pattern_of("NAME"), scalar(node))
    return [(name_token(bare[0], node.span) if bare else _string(node)).as_value()]


def _moved(phrase: Phrase, span: Span) -> Phrase:
    return Phrase(phrase.kind, span, tuple(_moved(part, span) for part in phrase.parts), phrase.text)


def amounts(node: Node, example: str = "2s") -> list[Phrase]:
    """Numbers, times and sizes are spelled as in a text recipe, so its grammar reads them."""
    text = PARAMETER.sub(r"\1 ", scalar(node))
    if EXPONENT.fullmatch(text):
        text = format(Decimal(text), "f")
    statement = None if re.search('[#;"\n]', text) else parse_statement(f"pace {text}")
    if not statement:
        hint = f"write a number with its unit, such as `{example}`, and a point for a decimal"
        raise error(f"cannot read `{node.value}`", node.span, help=hint)
    return list(_moved(statement, node.span).parts)


def amount(example: str, unit: str = "") -> Form:
    """`unit` is one that the key already names, so that a plain number may go without it."""

    def read(node: Node) -> list[Phrase]:
        first, *others = amounts(node, example)
        if others or first.kind != "value":
            raise error(f"cannot read `{node.value}`", node.span, help=f"write one value, such as `{example}`")
        if unit and [part.kind for part in first.parts] == ["NUMBER"]:
            first = replace(first, parts=(*first.parts, Phrase("UNIT", node.span, text=unit)))
        return [first]

    return Form(read, SCALAR | {"examples": [example]})


def word(options: Iterable[str]) -> Form:
    """One of some words, or a parameter. Only the schema uses `options`: the expansion checks the word."""
    return Form(_word, {"anyOf": [{"enum": list(options)}, {"type": "string", "pattern": r"\{.+\}"}]})


def flag(kind: str) -> Form:
    """`true` gives a phrase of this kind, and `false` none."""

    def read(node: Node) -> list[Phrase]:
        truth = TRUTHS.get(scalar(node).lower())
        if truth is None:
            raise error(f"expected `true` or `false`, but found `{node.value}`", node.span)
        return [Phrase(kind, node.whole)] if truth else []

    return Form(read, {"type": "boolean"})


def record(
    fields: Mapping[str, Form], *required: str | Sequence[str], short: str | None = None, needs: Mapping[str, str] = {}
) -> Form:
    """A mapping with fixed keys, read in the order of `fields`. Of a sequence in `required` it takes exactly one.

    What is not a mapping stands for the key `short`. `needs` has the keys that mean something only beside another.
    """
    groups = [[each] if isinstance(each, str) else list(each) for each in required]

    def read(node: Node) -> list[Phrase]:
        given = {short: node} if short and not isinstance(node.value, dict) else mapping(node, fields)
        if unknown := [key for key in given if key not in fields][: limits.ERRORS]:
            raise CutspecError(*(each for key in unknown for each in unknown_key(key, given[key], fields).diagnostics))
        parts = {key: form.read(given[key]) for key, form in fields.items() if key in given}
        for group in groups:
            found = [key for key in group if parts.get(key)]
            if not found:
                raise error(f"this needs the key {either(backticked(group))}", node.whole)
            if len(found) > 1:
                message = f"`{found[0]}` and `{found[1]}` cannot go together"
                raise clash(message, given[found[0]].key, given[found[1]].key, "give each its own item in a list")
        for key, other in needs.items():
            if key in given and other not in given:
                raise error(f"`{key}` goes only with `{other}`", given[key].whole)
        return [phrase for phrases in parts.values() for phrase in phrases]

    schema = closed({key: form.schema for key, form in fields.items()})
    if needs:
        schema["dependencies"] = {key: [other] for key, other in needs.items()}
    for group in groups:
        if len(group) == 1:
            schema.setdefault("required", []).extend(group)
        else:
            schema["oneOf"] = [{"required": [key]} for key in group]
    return Form(read, {"anyOf": [fields[short].schema, schema]} if short else schema)


def closed(properties: Schema) -> Schema:
    """The schema of a mapping that has no other keys."""
    return {"type": "object", "properties": properties, "additionalProperties": False}


def named(kind: str, form: Form, *, as_value: bool = False) -> Form:
    """A mapping in which each key is the name of a phrase of this kind."""

    def read(node: Node) -> list[Phrase]:
        found = []
        for key, inner in mapping(node).items():
            name = name_token(key, inner.key or inner.span)
            found.append(Phrase(kind, inner.whole, (name.as_value() if as_value else name, *form.read(inner))))
        return found

    return Form(read, {"type": "object", "additionalProperties": form.schema})


STRING = Form(lambda node: [_string(node)], SCALAR)
TEXT = Form(lambda node: [_string(node).as_value()], SCALAR)
LOOSE = Form(lambda node: [_string(node, "LOOSE").as_value()], {"type": ["string", "number", "boolean"]})
"""A value whose type is its parameter's."""
NAME = Form(lambda node: [name_token(scalar(node), node.span)], {"type": "string"})
REFERENCE = Form(_word, {"type": "string"})
"""A name that the recipe defines."""
TIME = amount("2s")
NUMBER = amount("2")
