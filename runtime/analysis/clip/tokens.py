"""CLIP's byte-pair tokenizer, over tables taken from open_clip's, whose import would bring in torch."""

import html
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import ftfy
import numpy as np
import regex
from numpy.typing import NDArray

# Contractions, words, single digits, and runs of anything else.
_PIECES = regex.compile(r"'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+", regex.IGNORECASE)
_BYTES = 256


@dataclass(frozen=True)
class Tokenizer:
    """Tokens below 256 are bytes, the next 256 are bytes that end a word, and each merge adds one more."""

    of_byte: list[int]
    merged: dict[tuple[int, int], int]
    marks: list[int]
    """The tokens that start and end a text."""
    context: int

    @staticmethod
    def save(original: Any, path: Path) -> None:
        """Write the tables of open_clip's tokenizer, for `load`."""
        number = original.encoder
        merges = sorted(original.bpe_ranks, key=original.bpe_ranks.get)
        np.savez(
            path,
            of_byte=[number[original.byte_encoder[byte]] for byte in range(_BYTES)],
            merges=np.transpose([(number[first], number[second]) for first, second in merges]),
            marks=[original.sot_token_id, original.eot_token_id],
            context=original.context_length,
        )

    @classmethod
    def load(cls, path: Path) -> "Tokenizer":
        with np.load(path) as tables:
            pairs = zip(*tables["merges"].tolist(), strict=True)
            merged = {pair: token for token, pair in enumerate(pairs, 2 * _BYTES)}
            return cls(tables["of_byte"].tolist(), merged, tables["marks"].tolist(), int(tables["context"]))

    def __call__(self, text: str) -> NDArray[np.int64]:
        """From the start mark to the end mark, without padding."""
        cleaned = " ".join(html.unescape(html.unescape(ftfy.fix_text(text))).lower().split())
        tokens = [token for piece in _PIECES.findall(cleaned)[: self.context] for token in self._word(piece)]
        return np.array([self.marks[0], *tokens[: self.context - 2], self.marks[1]], np.int64)

    def _word(self, piece: str) -> list[int]:
        tokens = [self.of_byte[byte] for byte in piece.encode()]
        tokens[-1] += _BYTES
        while found := [(self.merged[p], at) for at, p in enumerate(pairwise(tokens)) if p in self.merged]:
            token, at = min(found)
            tokens[at : at + 2] = [token]
        return tokens
