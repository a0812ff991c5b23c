"""Text to a syntax tree. A syntax error costs only its own statement."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from lark import Token, Tree, UnexpectedToken
from lark.lexer import PatternStr

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import Diagnostic, Span, display_name, error, labelled
from cutspec.dsl.hints import nearest
from cutspec.dsl.lalr import lalr
from cutspec.dsl.mistakes import BRACE_HINT, explain
from cutspec.dsl.tree import Document, Phrase

HOLD_STATEMENTS = ("section", "segment", "template", "if", "else", "footage")
BRACES = {"LBRACE": 1, "RBRACE": -1}


@cache
def keywords() -> dict[str, str]:
    """The text of each word and sign of the grammar, by its terminal's name."""
    return {each.name: each.pattern.value for each in lalr().terminals if isinstance(each.pattern, PatternStr)}


def _keywords_among(kinds: set[str]) -> set[str]:
    return {text for kind, text in keywords().items() if kind in kinds}


def pattern_of(kind: str) -> str:
    """The regular expression of one of the grammar's terminals."""
    return lalr().get_terminal(kind).pattern.to_regexp()


def normalise(text: str) -> str:
    """Without a byte-order mark, and with `\\n` for every kind of line end."""
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def parse(text: str, path: Path) -> Document:
    """The tree of one file, whose `path` is absolute. Syntax errors are in the result, not raised."""
    return parse_with_tokens(normalise(text), path)[0]


def parse_with_tokens(text: str, path: Path) -> tuple[Document, list[Token]]:
    """For normalised text. The tokens include the keywords and signs that the tree leaves out."""
    parser = _Parser(text + "\n", display_name(path))
    statements = parser.run()
    return Document(path, statements, tuple(parser.errors), frozenset(parser.unread)), parser.taken


@lru_cache(maxsize=1024)
def parse_statement(text: str) -> Phrase | None:
    """The one statement that a text holds, if it holds no more and no error."""
    parser = _Parser(text + "\n", "")
    statements = parser.run()
    return statements[0] if len(statements) == 1 and not parser.errors else None


class Next(NamedTuple):
    """What may follow the start of a recipe."""

    words: list[str]
    """The tokens of the statement so far."""
    keywords: set[str]
    kinds: set[str]
    blocks: list[str]
    """The first word of each statement whose block is open."""


def what_follows(text: str) -> Next:
    """For completion: what the grammar can take at the end of this text."""
    parser = _Parser(text, "")
    parser.read()
    words: list[str] = []
    blocks: list[str] = []
    brackets = 0
    for token in parser.taken:
        brackets = max(0, brackets + {"LPAR": 1, "RPAR": -1}.get(token.type, 0))
        if token.type == "LBRACE":
            blocks.append(words[0] if words else "")
        elif token.type == "RBRACE":
            del blocks[-1:]
        if token.type in BRACES or (token.type == "_END" and not brackets):
            words, brackets = [], 0
        elif token.type != "_END":
            words.append(str(token))
    kinds = parser.lalr.accepts()
    return Next(words, _keywords_among(kinds), kinds, blocks)


class _Parser:
    """Feeds Lark's parser token by token, so that it can go on after an error."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self.lines = text.split("\n")
        self.lalr = cast(Any, lalr().parse_interactive(text))
        """Lark's interactive parser, most of whose methods have no annotations."""
        self.state = self.lalr.parser_state
        self.tokens: Iterator[Token] = self.lalr.lexer_thread.lex(self.state)
        self.statement: list[Token] = []
        """The first and the latest token of the statement that is being read."""
        self.statements = 0
        self.taken: list[Token] = []
        self.open_braces: list[Token] = []
        self.names: set[str] = set()
        self.errors: list[Diagnostic] = []
        self.unread: set[str] = set()

    def read(self) -> bool:
        """Feed the parser all the text. False if there are too many errors to go on."""
        for token in self.tokens:
            pending: Token | None = token
            while pending and not self.take(pending):
                pending = self.recover(pending)
            if len(self.errors) > limits.ERRORS:
                return False
        return True

    def run(self) -> tuple[Phrase, ...]:
        if not self.read():
            return ()
        if bracket := next((token for token in self.state.value_stack if token == "("), None):
            self.report("this `(` is never closed", bracket, "add a `)` where the list ends")
            self.abandon(bracket)
        while self.open_braces:
            brace = self.open_braces[-1]
            self.report("this `{` is never closed", brace, "add a `}` where the block ends")
            if not self.take(brace.update("RBRACE", "}")):
                return ()
        return self.phrase(self.lalr.feed_eof()).parts

    def take(self, token: Token) -> bool:
        """Feed the parser one token, unless it cannot stand here."""
        if token.type == "RBRACE" and not self.open_braces:
            return False  # Feeding it would first close the file's list of statements.
        if not (self.feed(token) or self.feed_as_name(token) or self.feed_after_name(token)):
            return False
        if token.type == "NAME":
            self.names.add(str(token))
        elif token.type == "RBRACE":
            self.open_braces.pop()
        elif token.type == "LBRACE":
            self.open_braces.append(token)
            if len(self.open_braces) > limits.NESTING:
                raise error(f"blocks are nested more than {limits.NESTING} deep", self.span(token))
        self.statements += not self.statement and token.type not in ("_END", "RBRACE")
        if self.statements > limits.STATEMENTS:
            raise error(f"this file has more than {limits.STATEMENTS:,} statements", self.span(token))
        self.statement = [] if token.type in ("_END", "LBRACE") else [*self.statement[:1], token]
        return True

    def feed(self, token: Token) -> bool:
        try:
            self.lalr.feed_token(token)
        except UnexpectedToken:
            return False
        self.taken.append(token)
        return True

    def feed_as_name(self, token: Token) -> bool:
        """LALR merges contexts, so the lexer may take for a keyword what can only be a name here."""
        return token.type != "NAME" and token.isidentifier() and self.feed(token.update("NAME"))

    def feed_after_name(self, token: Token) -> bool:
        """In `say file`, with nothing after it, `file` was no keyword but a parameter."""
        last = self.state.value_stack[-1] if len(self.statement) > 1 else None
        if not isinstance(last, Token) or last.type == "NAME" or last not in self.names:
            return False
        trial = self.state.copy(deepcopy_values=False)
        del trial.state_stack[-1], trial.value_stack[-1]
        if "NAME" not in trial.parse_conf.states[trial.position]:
            return False
        del self.state.state_stack[-1], self.state.value_stack[-1], self.taken[-1]
        return self.feed(last.update("NAME")) and self.feed(token)

    def recover(self, found: Token) -> Token | None:
        """Report the token and give up its statement. Returns the token to go on from."""
        kinds = self.lalr.accepts()
        message, hint = explain(found, self.statement, kinds, _keywords_among(kinds))
        if not (found == "{" and not self.statement and self.errors and self.errors[-1].help == BRACE_HINT):
            self.report(message, found, hint)
        first, depth = self.abandon(found)
        holds_statements = first == "{" or nearest(first, HOLD_STATEMENTS)
        token: Token | None = found
        while token:
            if depth == 0 and (
                token.type == "_END"
                or (token.type == "RBRACE" and self.open_braces)
                or (token.type == "LBRACE" and holds_statements)
            ):
                break
            depth = max(0, depth + BRACES.get(token.type, 0))
            token = next(self.tokens, None)
        return token

    def abandon(self, found: Token) -> tuple[Token, int]:
        """Put `broken` for what was read of the statement. Returns its first token and the braces it left open."""
        first, depth = found, 0
        while depth < 0 or "_BROKEN" not in self.lalr.choices():
            self.state.state_stack.pop()
            dropped = self.state.value_stack.pop()
            if isinstance(dropped, Token):
                first = dropped
                depth += BRACES.get(dropped.type, 0)
        del self.open_braces[len(self.open_braces) - depth :]
        self.lalr.feed_token(found.update("_BROKEN"))
        self.unread.update(re.findall(r"[\w-]+", self.lines[self.span(first).line - 1]))
        return first, depth

    def report(self, message: str, token: Token, hint: str) -> None:
        self.errors.append(Diagnostic(message, labelled(self.span(token)), hint))

    def span(self, node: Token | Tree[Token]) -> Span:
        place = node if isinstance(node, Token) else node.meta
        line, column, end_line, end_column = (
            getattr(place, name, 1) for name in ("line", "column", "end_line", "end_column")
        )
        return Span(self.file, line, column, end_line, end_column, self.lines[line - 1])

    def phrase(self, node: Token | Tree[Token]) -> Phrase:
        if isinstance(node, Token):
            return Phrase(node.type, self.span(node), text=str(node))
        return Phrase(str(node.data), self.span(node), tuple(map(self.phrase, node.children)))
