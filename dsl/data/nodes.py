"""YAML or JSON as nodes that know their place.

No scalar is given a type here, so `1:30`, `no` and `1.50` stay as they were written.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

import yaml

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import CutspecError, Diagnostic, Span, error
from cutspec.dsl.hints import clash
from cutspec.dsl.mistakes import CURLY_QUOTES

JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{}]|[^\s\[\]{},:]+')
PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map")}
NULLS = ("null", "Null", "NULL", "~")
DEEPEST = 3 * limits.NESTING


@dataclass
class Faults:
    """What is wrong in one file, and the names that its faulty statements may have defined."""

    errors: list[Diagnostic] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Node:
    """Text, a list, a mapping or null. Under a `key`, it is that key's value."""

    value: "str | list[Node] | dict[str, Node] | None"
    span: Span
    faults: Faults
    bare: bool = False
    """A scalar without quotes."""
    key: Span | None = None

    @property
    def whole(self) -> Span:
        """With its key."""
        return (
            replace(self.key, end_line=self.span.end_line, end_column=self.span.end_column) if self.key else self.span
        )

    def words(self) -> Iterator[str]:
        """Every key and scalar inside it."""
        if isinstance(self.value, str):
            yield self.value
        elif self.value:
            yield from (self.value if isinstance(self.value, dict) else ())
            for inner in self.value.values() if isinstance(self.value, dict) else self.value:
                yield from inner.words()


class Composer:
    """Reads one file's text as nodes, with its aliases and merges written out."""

    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        self.lines = text.split("\n")
        self.starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self.faults = Faults()
        self.values = self.characters = 0

    def span(self, start: int, end: int) -> Span:
        line, last = bisect_right(self.starts, start), bisect_right(self.starts, end)
        column, end_column = start - self.starts[line - 1] + 1, end - self.starts[last - 1] + 1
        return Span(self.file, line, column, last, end_column, self.lines[line - 1])

    def from_json(self) -> Node:
        try:
            json.loads(self.text, parse_int=str)
        except json.JSONDecodeError as fault:
            raise self._invalid("JSON", fault.msg, fault.pos) from None
        except RecursionError:
            raise self._too_deep(0) from None
        tokens = JSON_TOKEN.finditer(self.text)
        return self._node(self._json_node(next(tokens), tokens, 0), 0)

    def _json_node(self, token: re.Match[str], rest: Iterator[re.Match[str]], depth: int) -> yaml.Node:
        """The standard decoder keeps no places, so JSON that it has accepted is walked once more."""
        if depth > DEEPEST:
            raise self._too_deep(token.start())
        node: yaml.Node
        last = token
        if token[0] in "[{":
            items = []
            while (last := next(rest))[0] not in "]}":
                items.append(self._json_node(last, rest, depth + 1))
            pairs = list(zip(items[::2], items[1::2], strict=False))
            node = yaml.SequenceNode("", items) if token[0] == "[" else yaml.MappingNode("", pairs)
        elif token[0].startswith('"'):
            node = yaml.ScalarNode("", json.loads(token[0]), style='"')
        else:
            node = yaml.ScalarNode("", token[0])
        node.start_mark, node.end_mark = (yaml.Mark("", at, 0, 0, None, 0) for at in (token.start(), last.end()))
        return node

    def from_yaml(self) -> Node:
        try:
            self._count_yaml()
            root = yaml.compose(self.text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as fault:
            reason = ", ".join(filter(None, [fault.context, fault.problem]))
            raise self._invalid("YAML", reason, fault.problem_mark.index if fault.problem_mark else 0) from None
        except yaml.reader.ReaderError as fault:
            raise self._invalid("YAML", fault.reason, fault.position) from None
        except (ValueError, OverflowError):
            raise self._invalid("YAML", "an escape names no character", max(0, self.text.find("\\U"))) from None
        except RecursionError:
            raise self._too_deep(0) from None
        return self._node(root, 0) if root else Node({}, self.span(0, 0), self.faults)

    def _count_yaml(self) -> None:
        """Only PyYAML's Python parser gives places by character; its C parser finds a file too large much sooner."""
        if len(self.text) > limits.VALUES:
            with suppress(yaml.YAMLError, ValueError):  # the other parser words those faults
                events = yaml.parse(self.text, yaml.CBaseLoader)
                if next(islice((e for e in events if isinstance(e, yaml.NodeEvent)), limits.VALUES, None), None):
                    raise error(f"this file holds more than {limits.VALUES:,} values", self.span(0, 0))

    def _node(self, node: yaml.Node, depth: int) -> Node:
        start, end = node.start_mark.index, node.end_mark.index
        span = self.span(start, end)
        self.values += 1
        self.characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if self.values > limits.VALUES or self.characters > limits.CHARACTERS:
            message = f"this file holds more than {limits.VALUES:,} values or {limits.CHARACTERS:,} characters"
            raise error(message, span, help="look for aliases that multiply")
        if depth > DEEPEST:
            raise self._too_deep(start)
        if node.tag and node.tag not in PLAIN_TAGS:
            raise error(f"a recipe has no tag `{node.tag}`", span, help="put text that starts with `!` in quotes")
        if isinstance(node, yaml.ScalarNode):
            return self._scalar(node.value, span, bare=not node.style)
        if isinstance(node, yaml.SequenceNode):
            return Node([self._node(item, depth + 1) for item in node.value], span, self.faults)
        return Node(self._mapping(node.value, depth + 1), span, self.faults)

    def _scalar(self, text: str, span: Span, *, bare: bool) -> Node:
        if bare and text[:1] in CURLY_QUOTES - {"\u00ab", "\u201e"} and text[-1:] in CURLY_QUOTES:
            message = "these are curly quotes, as a word processor types them"
            self.faults.errors += error(message, span, help='write straight quotes: "..."').diagnostics
        try:
            text = text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise error("this text holds half of a surrogate pair", span) from None
        return Node(None if bare and text in NULLS else text, span, self.faults, bare)

    def _mapping(self, pairs: list[tuple[yaml.Node, yaml.Node]], depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for written, inner in pairs:
            key, value = self._node(written, depth), self._node(inner, depth)
            if not isinstance(key.value, str):
                raise error("a key is one word", key.span, help="put text that starts with `{` or `[` in quotes")
            if key.value == "<<" and key.bare:
                for base in value.value if isinstance(value.value, list) else [value]:
                    if not isinstance(base.value, dict):
                        raise error("`<<` merges only mappings", key.span)
                    merged = base.value | merged
            elif key.value in own:
                message, hint = f"`{key.value}` is given twice", "keep one of them; for several, give one key a list"
                self.faults.errors += clash(message, own[key.value].key, key.span, hint).diagnostics
            else:
                own[key.value] = replace(value, key=key.span)
        return merged | own

    def _invalid(self, language: str, reason: str, at: int) -> CutspecError:
        span = self.span(at, min(at + 1, len(self.text)))
        hint = ""
        if CURLY_QUOTES.intersection(span.text):
            hint = 'this line has curly quotes; write straight ones: "..."'
        elif "escape" in reason:
            hint = "write `/` in a path, or `\\\\` for a backslash"
        elif language == "YAML":
            hint = "indent with spaces, and put quotes around text that has `: ` in it or starts with a sign"
        return error(f"this is not valid {language}: {reason}", span, help=hint)

    def _too_deep(self, at: int) -> CutspecError:
        message = f"lists and mappings are nested more than {DEEPEST} deep"
        return error(message, self.span(at, at), help="look for an alias inside its own anchor")
