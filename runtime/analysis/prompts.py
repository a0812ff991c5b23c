"""Classes that are told apart by how near CLIP finds a picture to their descriptions."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cutspec.runtime.analysis.clip.model import model_folder
from cutspec.runtime.analysis.clip.text import cached_texts

Classes = tuple[tuple[str, ...], ...]


def class_vectors(classes: Classes) -> NDArray[np.float32]:
    """(classes, D): the mean direction of each class's descriptions. They are kept with the model."""
    return _class_vectors(classes, model_folder())


@cache
def _class_vectors(classes: Classes, folder: Path) -> NDArray[np.float32]:
    vectors = cached_texts([text for texts in classes for text in texts], folder / "descriptions")
    parts = np.split(vectors, np.cumsum([len(texts) for texts in classes])[:-1])
    means = np.stack([part.mean(axis=0) for part in parts])
    return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)


def softmax(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scores as probabilities, along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True), np.float32)
