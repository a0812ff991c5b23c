"""The names that a recipe defines, and which one a place in it refers to."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import CutspecError, Span, display_name
from cutspec.dsl.environment import Names
from cutspec.dsl.files import ParsedRecipe
from cutspec.dsl.literals import PLACEHOLDER
from cutspec.dsl.load import standard_file
from cutspec.dsl.reading import Reader
from cutspec.dsl.tree import Document, Phrase

DEFINES = {"footage": "pool", "template": "template", "heuristic": "heuristic", "syntax": "syntax", "style": "style"}
REFERS_TO = {
    "use": ("template",),
    "follow": ("syntax", "style"),
    "use_heuristic": ("heuristic",),
    "heuristic": ("heuristic",),
    "pace": ("style",),
    "style": ("style",),
    "from": ("pool",),
}
"""The kinds of name, besides parameters, that a statement may use."""
OWN_WORDS = ("section", "require", "prefer", "term")
"""Rules in which a bare name is no reference."""


@dataclass(frozen=True)
class Symbol:
    """A name that a recipe defines."""

    kind: str
    name: str
    span: Span
    """Of the name."""
    definition: Phrase


def _contains(span: Span, line: int, column: int) -> bool:
    """A cursor just after the last character still counts."""
    return (span.line, span.column) <= (line, column) <= (span.end_line, span.end_column)


def imported_by(parsed: ParsedRecipe, file: Document, statement: Phrase) -> Document | None:
    """None if the file cannot be read, or if its path needs a parameter."""
    with suppress(CutspecError):
        return parsed.imported(Reader(Names({}, {}), file.path.parent).path(statement["value"]), statement.span)
    return None


def files_of(parsed: ParsedRecipe, first: Document) -> list[Document]:
    """A file and all that it may import, the strongest first."""
    found: dict[Document, None] = {}
    waiting = [first]
    while waiting and len(found) < limits.FILES:
        if (file := waiting.pop()) not in found:
            found[file] = None
            waiting += filter(None, (imported_by(parsed, file, each) for each in file.walk() if each.kind == "import"))
    return list(found)


def _symbol(kind: str, phrase: Phrase) -> Symbol:
    return Symbol(kind, phrase.parts[0].word, phrase.parts[0].span, phrase)


def parameters_of(phrase: Phrase) -> list[Symbol]:
    """Those that a `template` or a `param` declares."""
    return [_symbol("parameter", declaration) for declaration in phrase.all("declaration")]


def visible(parsed: ParsedRecipe, line: int, column: int) -> Iterator[Symbol]:
    """Every name that a place can use. Where two are the same, the first one holds."""
    for phrase in _around(parsed.main, line, column):
        if phrase.kind == "template":
            yield from parameters_of(phrase)
    for file in [*files_of(parsed, parsed.main), standard_file().main]:
        for phrase in file.walk():
            if phrase.kind == "param":
                yield from parameters_of(phrase)
            elif phrase.kind in DEFINES and phrase.parts[0].word and (phrase.kind != "footage" or phrase.get("NAME")):
                yield _symbol(DEFINES[phrase.kind], phrase)


def _around(file: Document, line: int, column: int) -> list[Phrase]:
    """The phrases that hold a place, from the outermost in."""
    chain, parts = [], file.statements
    while inner := next((each for each in reversed(parts) if _contains(each.span, line, column)), None):
        chain.append(inner)
        parts = inner.parts
    return chain


def symbol_at(parsed: ParsedRecipe, line: int, column: int) -> Symbol | None:
    """The name that a place defines or refers to."""
    chain = _around(parsed.main, line, column)
    if len(chain) < 2 or chain[-1].kind not in ("NAME", "STRING"):
        return None
    token, parent, symbols = chain[-1], chain[-2], list(visible(parsed, line, column))
    if own := next((each for each in symbols if each.span == token.span), None):
        return own

    def find(name: str, *kinds: str) -> Symbol | None:
        found = (each for kind in kinds for each in symbols if (each.kind, each.name) == (kind, name))
        return next((each for each in found if each.definition not in chain), None)

    if token.kind == "STRING":
        return find(_placeholder_at(token, line, column), "parameter")
    if parent.kind == "argument":
        template = find(chain[-3]["NAME"].text, "template")
        own_parameters = parameters_of(template.definition) if template else []
        return next((each for each in own_parameters if each.name == token.text), None)
    if parent.kind in OWN_WORDS:
        return None
    owner = next((each.kind for each in reversed(chain) if each.kind in (*REFERS_TO, "argument", "term")), "")
    return find(token.text, *REFERS_TO.get(owner, ()), "parameter")


def _placeholder_at(token: Phrase, line: int, column: int) -> str:
    text = token.text.split("\n")[line - token.span.line]
    at = column - (token.span.column if line == token.span.line else 1)
    return next((each[1] or "" for each in PLACEHOLDER.finditer(text) if each.start() <= at < each.end()), "")


def definition(parsed: ParsedRecipe, line: int, column: int) -> Span | None:
    """Where the name at a place is defined; for an `import`, the start of its file."""
    if symbol := symbol_at(parsed, line, column):
        return symbol.span
    for phrase in _around(parsed.main, line, column):
        if phrase.kind == "import" and (file := imported_by(parsed, parsed.main, phrase)):
            return Span(str(file.path), 1, 1, 1, 1)
    return None


def import_of(parsed: ParsedRecipe, span: Span) -> Span | None:
    """The `import` through which the main file reaches a place in another."""
    for phrase in parsed.main.walk():
        file = imported_by(parsed, parsed.main, phrase) if phrase.kind == "import" else None
        if file and any(display_name(each.path) == span.file for each in files_of(parsed, file)):
            return phrase.span
    return None
