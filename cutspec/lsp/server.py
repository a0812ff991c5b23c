"""The protocol's requests, and the change between its positions and a `Span`'s."""

import asyncio
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from cutspec.dsl.assist import completion, hover, symbols
from cutspec.dsl.diagnostics import CutspecError, Diagnostic, Span
from cutspec.dsl.files import ParsedRecipe, is_data
from cutspec.dsl.formatting import format_recipe
from cutspec.dsl.load import parse_recipe
from cutspec.dsl.parse import normalise
from cutspec.lsp.problems import problems_of

PAUSE = 0.15
"""Seconds without typing after which a recipe is checked."""
SEVERITIES = {"error": 1, "warning": 2, "note": 3}
ITEM_KINDS = {
    "keyword": lsp.CompletionItemKind.Keyword,
    "word": lsp.CompletionItemKind.EnumMember,
    "name": lsp.CompletionItemKind.Variable,
    "file": lsp.CompletionItemKind.File,
    "folder": lsp.CompletionItemKind.Folder,
}

# Whole texts, because pygls applies partial changes by lines that also end at signs such as U+2028.
server = LanguageServer("cutspec", version("cutspec"), text_document_sync_kind=lsp.TextDocumentSyncKind.Full)


class Buffer:
    """An open recipe. The editor counts columns from 0 in its own units; a span counts characters from 1."""

    def __init__(self, uri: str) -> None:
        document = server.workspace.get_text_document(uri)
        self.uri, self.version, self.text = uri, document.version, document.source
        self.path = Path(document.path).absolute()
        self.home = self.path.parent.resolve() / self.path.name
        self.lines = normalise(self.text).split("\n")
        self.units = server.workspace.position_codec.client_num_units

    def parsed(self) -> ParsedRecipe | None:
        """None for YAML and JSON, which get only diagnostics, and for a text that is past the limits."""
        with suppress(CutspecError):
            return None if is_data(self.path) else parse_recipe(self.path, text=self.text)
        return None

    def place(self, position: lsp.Position) -> tuple[int, int]:
        """The editor's position as a span's line and column."""
        row = min(position.line, len(self.lines) - 1)
        left, column = position.character, 0
        while left > 0 and column < len(self.lines[row]):
            left, column = left - self.units(self.lines[row][column]), column + 1
        return row + 1, column + 1

    def position(self, line: int, column: int, text: str | None = None) -> lsp.Position:
        """The reverse of `place`. `text` is the line, where it is in another file."""
        text = "".join(self.lines[line - 1 : line]) if text is None else text
        return lsp.Position(line - 1, self.units(text[: column - 1]))

    def location(self, span: Span) -> lsp.Location:
        """What takes several lines is marked on its first."""
        end = span.end_column if span.end_line == span.line else len(span.text) + 1
        path = Path(span.file).absolute()
        marked = lsp.Range(self.position(span.line, span.column, span.text), self.position(span.line, end, span.text))
        return lsp.Location(self.uri if path == self.home else path.as_uri(), marked)

    def diagnostic(self, problem: Diagnostic) -> lsp.Diagnostic:
        first, *others = problem.labels
        return lsp.Diagnostic(
            range=self.location(first.span).range,
            message="\n".join(filter(None, [problem.message, first.note, problem.help])),
            severity=lsp.DiagnosticSeverity(SEVERITIES[problem.severity]),
            source="cutspec",
            related_information=[
                lsp.DiagnosticRelatedInformation(self.location(label.span), label.note or "here") for label in others
            ],
        )


def _publish(uri: str) -> None:
    buffer = Buffer(uri)
    found = [buffer.diagnostic(problem) for problem in problems_of(buffer.path, buffer.text)]
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found, buffer.version))


def _markdown(text: str) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text)


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def opened(params: lsp.DidOpenTextDocumentParams) -> None:
    _publish(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
async def changed(params: lsp.DidChangeTextDocumentParams) -> None:
    await asyncio.sleep(PAUSE)
    if server.workspace.get_text_document(params.text_document.uri).version == params.text_document.version:
        _publish(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def saved(params: lsp.DidSaveTextDocumentParams) -> None:
    """Any open recipe may import the one that was saved."""
    for document in server.workspace.text_documents.values():
        _publish(document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: lsp.DidCloseTextDocumentParams) -> None:
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=['"', "/", "{", "("]))
def complete(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    buffer = Buffer(params.text_document.uri)
    if not (parsed := buffer.parsed()):
        return []
    line, column = buffer.place(params.position)
    typed, suggestions = completion.complete(parsed, buffer.text, line, column)
    if params.context and params.context.trigger_character == "{":
        # After a block's `{`, Enter must give a new line, and not the first suggestion.
        suggestions = [each for each in suggestions if each.kind == "name"]
    replaced = lsp.Range(buffer.position(line, column - typed), buffer.position(line, column))
    return [
        lsp.CompletionItem(
            label=each.text,
            kind=ITEM_KINDS[each.kind],
            documentation=_markdown(each.about) if each.about else None,
            text_edit=lsp.TextEdit(replaced, each.text),
        )
        for each in suggestions
    ]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def describe(params: lsp.HoverParams) -> lsp.Hover | None:
    buffer = Buffer(params.text_document.uri)
    parsed = buffer.parsed()
    about = parsed and hover.hover(parsed, buffer.text, *buffer.place(params.position))
    return lsp.Hover(_markdown(about)) if about else None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def define(params: lsp.DefinitionParams) -> lsp.Location | None:
    buffer = Buffer(params.text_document.uri)
    parsed = buffer.parsed()
    span = parsed and symbols.definition(parsed, *buffer.place(params.position))
    return buffer.location(span) if span else None


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def lay_out(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    """A recipe with a syntax error is left as it is."""
    buffer = Buffer(params.text_document.uri)
    with suppress(CutspecError):
        if (tidy := format_recipe(buffer.text, buffer.path)) != buffer.text:
            end = buffer.position(len(buffer.lines), len(buffer.lines[-1]) + 1)
            return [lsp.TextEdit(lsp.Range(lsp.Position(0, 0), end), tidy)]
    return []
