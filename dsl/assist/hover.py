"""What the word under the cursor means, in Markdown."""

import re

from cutspec.dsl.assist.symbols import symbol_at
from cutspec.dsl.files import ParsedRecipe
from cutspec.dsl.hints import EXAMPLES
from cutspec.dsl.parse import normalise, parse_with_tokens
from cutspec.dsl.vocabulary import SHOT_WORDS, STATEMENTS

CLASS_RULES = ("require", "prefer", "matrix")


def _code(text: str) -> str:
    """The fence is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}cutspec\n{text}\n{fence}"


def about_statement(word: str) -> str:
    """What a statement means, with an example."""
    return f"{STATEMENTS[word]}\n\n{_code(EXAMPLES[word])}"


def hover(parsed: ParsedRecipe, text: str, line: int, column: int) -> str | None:
    """The line that defines a name, or the meaning of a keyword, a shot size or a camera motion."""
    if symbol := symbol_at(parsed, line, column):
        return f"{symbol.kind} `{symbol.name}`\n\n{_code(symbol.definition.span.text.strip())}"
    document, tokens = parse_with_tokens(normalise(text), parsed.main.path)
    head, starts = "", True
    for token in tokens:
        head = str(token) if starts else head
        if token.line == line and (token.column or 0) <= column < (token.end_column or 0):
            if token.type == "NAME":
                rules = (each.span for each in document.walk() if each.kind in CLASS_RULES)
                meanings = {word.lower(): meaning for word, meaning in SHOT_WORDS.items()}
                return meanings.get(token.lower()) if any(s.line <= line <= s.end_line for s in rules) else None
            # A later keyword, such as the `from` of `music`, is part of its statement.
            return about_statement(head) if token.isalpha() and head in STATEMENTS else None
        starts = token.type in ("_END", "LBRACE")
    return None
