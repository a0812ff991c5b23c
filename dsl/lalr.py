"""Lark's parser for the grammar. Working out its table is a quarter of `cutspec check`, so the table is shipped.

After a change to the grammar, run `python -m cutspec.dsl.lalr`.
"""

import json
import zlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

import lark
from lark import Lark, Token
from lark.grammar import Rule
from lark.lark import PostLex
from lark.lexer import TerminalDef

GRAMMAR = files("cutspec.grammars").joinpath("cutspec.lark")
TABLE = Path(str(files("cutspec.grammars").joinpath("table.json")))


class _AlwaysLexed(PostLex):
    """With NAME lexed in every state, keywords match whole words only. With the rest, lexing cannot fail."""

    always_accept = ("NAME", "STRING", "_END", "LBRACE", "RBRACE", "STRAY")

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


def grammar_checksum() -> int:
    """Tells whether the saved table was made from this grammar."""
    return zlib.crc32(GRAMMAR.read_text(encoding="utf-8").encode())


def _built() -> Lark:
    return Lark(GRAMMAR.read_text(encoding="utf-8"), parser="lalr", postlex=_AlwaysLexed(), propagate_positions=True)


@cache
def lalr() -> Lark:
    """A table holds only for the grammar and the version of Lark that made it."""
    saved = json.loads(TABLE.read_text(encoding="utf-8"), object_hook=_numbered)
    if (saved["grammar"], saved["lark"]) != (grammar_checksum(), lark.__version__):
        return _built()
    saved["data"]["options"]["postlex"] = _AlwaysLexed()
    return Lark.load(saved)


def _numbered(mapping: dict[str, Any]) -> dict[Any, Any]:
    """JSON's keys are text, and Lark numbers its states, tokens and rules."""
    return dict(zip(map(int, mapping), mapping.values(), strict=True)) if next(iter(mapping), "").isdigit() else mapping


def save_table() -> None:
    """Write grammars/table.json."""
    data, memo = cast(Any, _built()).memo_serialize([TerminalDef, Rule])
    data["options"] = data["options"] | {"postlex": None}
    saved = {"grammar": grammar_checksum(), "lark": lark.__version__, "data": data, "memo": memo}
    TABLE.write_text(json.dumps(saved, separators=(",", ":"), default=list) + "\n", encoding="utf-8")


if __name__ == "__main__":
    save_table()
