"""Fit the head that reads shot size from a CLIP embedding.

python -m training.pictures.size MATERIAL
"""

import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

from cutspec.dsl.values import SIZES
from cutspec.runtime.analysis.clip.picture import picture_embedder
from cutspec.runtime.analysis.network import MODELS
from cutspec.runtime.analysis.prompts import class_vectors
from cutspec.runtime.analysis.size import DESCRIPTIONS
from training.pictures.framings import framings

USUAL_SHARES = 0.12, 0.3, 0.33, 0.2, 0.05
"""A guess at how common each size is in footage. It replaces the training pictures' own, arbitrary, shares."""


def fit(embeddings: np.ndarray, sizes: np.ndarray) -> dict[str, np.ndarray]:
    """Logistic regression that starts from the descriptions. It may move freely along one direction from far
    to near, and much less for each size by itself."""
    described, centre = class_vectors(DESCRIPTIONS), embeddings.mean(axis=0)
    inputs = torch.tensor(embeddings - centre)
    targets = (-3.0 * (torch.arange(5) - torch.tensor(sizes)[:, None]).abs()).softmax(1)
    own, shared, biases = (torch.zeros(shape, requires_grad=True) for shape in (described.shape, len(centre), 5))
    optimiser = torch.optim.LBFGS([own, shared, biases], max_iter=200, line_search_fn="strong_wolfe")

    def weights():
        return 50 * torch.tensor(described) + own + torch.linspace(-1, 1, 5)[:, None] * shared

    def cost():
        optimiser.zero_grad()
        total = torch.nn.functional.cross_entropy(inputs @ weights().T + biases, targets, reduction="sum")
        total = total + 0.05 * own.square().sum() + 0.005 * shared.square().sum()
        total.backward()
        return total

    optimiser.step(cost)
    final = weights().detach().numpy()
    prior = np.log(USUAL_SHARES / np.bincount(sizes) * len(sizes))
    offsets = biases.detach().numpy() - final @ centre + prior
    return {"described": described, "weights": final, "biases": offsets.astype(np.float32)}


def main(root: Path) -> None:
    embed = picture_embedder()
    made = [(embed(np.ascontiguousarray(picture)), SIZES.index(size)) for picture, size in framings(root)]
    save_file(fit(*map(np.array, zip(*made, strict=True))), MODELS / "size.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
