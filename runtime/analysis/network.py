"""Running an ONNX network."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

MODELS = Path(__file__).with_name("models")
"""The small models that `training/pictures` makes."""


class Network:
    """Takes one input at a time on the calling thread, so no result depends on a batch or on the cores.
    Any number of threads may call it at once."""

    def __init__(self, path: Path, *, accelerator: str | None = None, brief: bool = False) -> None:
        """A `brief` use skips the preparations that pay off only over many calls."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        if brief:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.add_session_config_entry("session.disable_prepacking", "1")
        providers = [accelerator, "CPUExecutionProvider"] if accelerator else ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(path, options, providers=providers)
        self._input = self._session.get_inputs()[0].name
        self.accelerated = accelerator in self._session.get_providers()

    def __call__(self, single: NDArray[Any]) -> NDArray[np.float32]:
        return np.asarray(self._session.run(None, {self._input: single[None]})[0][0], np.float32)


@cache
def bundled(name: str) -> Network:
    """One of the networks in `MODELS`, loaded once."""
    return Network(MODELS / f"{name}.onnx")
