"""Embeddings of texts, each computed once and kept on disk."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.analysis.clip.model import model_folder, model_id
from cutspec.runtime.files import atomic, cache_folder, digest


def embed_texts(texts: Sequence[str]) -> NDArray[np.float32]:
    """(n, D) unit vectors. A text longer than the model reads (75 tokens, as a rule) is cut short."""
    return cached_texts(texts or [""], cache_folder("texts") / model_id())[: len(texts)]


def cached_texts(texts: Sequence[str], folder: Path) -> NDArray[np.float32]:
    """Embeddings of one text or more, each kept as a file in `folder`."""
    files = {text: folder / f"{digest(text)}.npy" for text in texts}
    found = {text: vector for text, file in files.items() if (vector := _read(file)) is not None}
    if unseen := [text for text in files if text not in found]:
        found.update(zip(unseen, compute_texts(unseen), strict=True))
        for text in unseen:
            with atomic(files[text]) as draft:
                np.save(draft, found[text])
    return np.stack([found[text] for text in texts])


def compute_texts(texts: Sequence[str]) -> NDArray[np.float32]:
    """The same as `embed_texts`, past the cache."""
    from cutspec.runtime.analysis.clip.tokens import Tokenizer
    from cutspec.runtime.analysis.network import Network

    tower = Network(model_folder() / "text.onnx", brief=True)
    tokenizer = Tokenizer.load(model_folder() / "tokens.npz")
    with ThreadPoolExecutor() as pool:
        return np.stack(list(pool.map(tower, map(tokenizer, texts))))


def _read(file: Path) -> NDArray[np.float32] | None:
    try:
        return np.asarray(np.load(file), np.float32)
    except (OSError, ValueError, EOFError):
        return None
