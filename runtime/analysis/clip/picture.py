"""Embeddings of pictures."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from cutspec.dsl.diagnostics import tell
from cutspec.runtime.analysis.clip.model import FACTS, model_folder
from cutspec.runtime.analysis.network import Network

# In a plain onnxruntime build, Core ML is the way to Apple's GPU; CUDA comes with onnxruntime-gpu.
_ACCELERATORS = ("CUDAExecutionProvider", "CoreMLExecutionProvider")


class PictureEmbedder:
    """Turns a square RGB picture of `side` pixels into a unit vector. Any number of threads may call it.

    A CPU runs the 8-bit tower, unless `exact`; a GPU runs the full one.
    """

    def __init__(self, folder: Path, *, exact: bool = False) -> None:
        self.side: int = json.loads((folder / FACTS).read_bytes())["side"]
        full = folder / "picture.onnx"
        self._tower = Network(full) if exact else _on_gpu(full) or Network(folder / "picture-int8.onnx")

    def __call__(self, picture: NDArray[np.uint8]) -> NDArray[np.float32]:
        return self._tower(picture)


def _on_gpu(tower: Path) -> Network | None:
    for name in _ACCELERATORS:
        if name in onnxruntime.get_available_providers():
            # A provider that is built in may still lack its device or its libraries; its errors have no common class.
            with suppress(Exception):
                if name.startswith("CUDA"):
                    onnxruntime.preload_dlls()  # those that were installed with torch
                if (network := Network(tower, accelerator=name)).accelerated:
                    return network
            tell(f"{name} did not start, so CLIP runs on the CPU")
    return None


def picture_embedder() -> PictureEmbedder:
    """The embedder of the model in use, loaded once."""
    return _loaded(model_folder())


_loaded = lru_cache(maxsize=1)(PictureEmbedder)
