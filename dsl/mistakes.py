"""Syntax errors in a person's words: what was found, what could stand there, and the usual cause."""

import re
from collections.abc import Sequence

from lark import Token

from cutspec.dsl.hints import EXAMPLES, UNITS, backticked, did_you_mean, either, shortened

CURLY_QUOTES = frozenset("\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb")
DASHES = frozenset("\u2013\u2014\u2212")
LINE_ENDS = ("_END", "$END")
BRACE_HINT = "put the `{` on this line"


def explain(found: Token, before: Sequence[Token], kinds: set[str], keywords: set[str]) -> tuple[str, str]:
    """The message and the hint for a token that cannot follow the tokens `before` it in its statement.

    `keywords` are the words and signs that could have, and `kinds` the names of all such terminals.
    """
    if known := _stray_sign(found, before):
        return known
    if not before and "_BROKEN" in kinds:
        return _bad_start(found)
    what = "the line ends" if found.type in LINE_ENDS else f"found `{_short(found)}`"
    message = f"expected {either(_expected(kinds, keywords))}, but {what}"
    example = EXAMPLES.get(before[0], "") if before else ""
    usage = f"for example: {example}" if example else ""
    if found.type in LINE_ENDS:
        if before and before[-1] in ("color", "card"):
            return message, 'put a colour in quotes, as in "#ff8800"; outside them `#` starts a comment'
        return message, BRACE_HINT if keywords == {"{"} else usage
    if len(before) == 1 and found in (":", "="):
        return message, f"leave out the `{found}`" + (f"; {usage}" if usage else "")
    if before and before[0] in ("show", "avoid", "say", "title") and before[-1].type == found.type == "NAME":
        return message, did_you_mean(found, keywords) or 'put text in quotes: "..."'
    after_number = bool(before) and before[-1].type == "NUMBER"
    if after_number and found == ",":
        return message, "write a decimal point, as in `1.5s`; a list of lengths needs no commas"
    if after_number and re.fullmatch(r"(m|mins?|minutes?)([0-9]+s?)?", found.lower()):
        return f"`{found}` is not a unit", "write minutes as on a clock: `1:30`"
    if after_number and (hint := did_you_mean(found, [*UNITS, *keywords])):
        return message, hint
    if "_END" in kinds and found in EXAMPLES:
        return message, "put each statement on its own line, or `;` between them"
    return message, did_you_mean(found, keywords) or usage


def _stray_sign(found: Token, before: Sequence[Token]) -> tuple[str, str] | None:
    if found in CURLY_QUOTES:
        return "this is a curly quote, as a word processor types them", 'write straight quotes: "..."'
    if found in DASHES:
        return "this is a dash, as a word processor types them", "write a plain minus sign: -"
    if found == '"':
        return "this text has no closing quote", 'close it on the same line, or put """ around several lines'
    if found == "'":
        return "text needs double quotes", 'write "..."'
    if found == "\u00d7":
        return "this is a multiplication sign", "write the letter x, as in `1920x1080`"
    if found == "=" and before and before[-1] == "=":
        return "a comparison has one `=`", "write `=` for `==`"
    if found in ("/", "\\", ".", "~", "*") and before:
        return f"unexpected `{found}`", 'put a path in quotes, as in "clips/a.mp4"'
    if found.type == "STRAY" and not found.isprintable():
        return f"unexpected invisible character U+{ord(found[0]):04X}", "delete it; save recipes as UTF-8 text"
    return None


def _bad_start(found: Token) -> tuple[str, str]:
    if found == "}":
        return "this `}` closes nothing", "remove it"
    if found == "else":
        return "`else` has no `if` before it", "write it right after the `}` of an `if`"
    if found.type == "NAME":
        hint = did_you_mean(found, EXAMPLES) or "a line starts with a word such as `footage`, `section` or `show`"
        return f"unknown statement `{_short(found)}`", hint
    return f"a statement cannot start with `{_short(found)}`", "write one statement a line; `#` starts a comment"


def _expected(kinds: set[str], keywords: set[str]) -> list[str]:
    options = backticked(sorted(keywords - {"}"} if "_END" in kinds else keywords))
    if "CLOCK" in kinds:
        options.append("a value")
    else:
        names = {"NAME": "a name", "NUMBER": "a number", "STRING": "text in quotes"}
        options += [name for kind, name in names.items() if kind in kinds]
    if "_END" in kinds:
        options.append("the end of the line")
    return options or ["a unit"]


def _short(token: Token) -> str:
    return shortened(token.strip().partition("\n")[0])
