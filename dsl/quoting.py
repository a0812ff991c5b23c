"""Text and file names written as literals, for programs that write recipes."""

import re

from cutspec.dsl.diagnostics import error
from cutspec.dsl.literals import unquote
from cutspec.dsl.parse import pattern_of

NOT_IN_RECIPES = re.compile("[\r\ud800-\udfff]")
"""A carriage return is read as a line break, and UTF-8 has no surrogates."""


def text_literal(text: str) -> str:
    """The literal that a recipe reads as exactly this text. Strings have no escapes, so a few texts have none."""
    if literal := _literal(text):
        return literal
    hint = "leave out three double quotes in a row, spaces that start its lines, and whatever is not UTF-8"
    raise error(f"a recipe cannot hold the text {text!a}", help=hint)


def path_literal(name: str) -> str:
    """The literal that names exactly this file or folder. `name` has `/` between its parts."""
    literal = _literal(f"./{name}" if name.startswith("~") else name)
    if literal and not re.search(r"[\\\n]", name):
        return literal
    raise error(f"a recipe cannot name the file {name!a}", help="rename it")


def _literal(text: str) -> str | None:
    """The plainest spelling that is one token and reads back the same."""
    if NOT_IN_RECIPES.search(text):
        return None
    inner = text.replace("{", "{{").replace("}", "}}")
    for literal in (f'"{inner}"', f'"""{inner}"""', f'"""\n{inner}\n"""'):
        token = re.match(pattern_of("STRING"), literal)
        if token and token[0] == literal and unquote(literal) == inner:
            return literal
    return None
