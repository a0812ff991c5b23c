"""Where DINOv2 (Oquab et al., 2023; Apache-2.0) looks in a picture: the teacher of the saliency network."""

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch.nn import functional

WIDE, HEADS, LAYERS, PATCH, GRID = 384, 6, 12, 14, 37


class Teacher:
    """The small model's forward pass, written out to get at its attention."""

    def __init__(self) -> None:
        self.weights = load_file(hf_hub_download("facebook/dinov2-small", "model.safetensors"))

    def pair(self, name: str):
        """A layer's weight and bias."""
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    @torch.no_grad()
    def __call__(self, picture: np.ndarray) -> np.ndarray:
        """The class token's last attention, spread over the patches that resemble those it attends to."""
        shape = (picture.shape[1] / picture.shape[0]) ** 0.5
        columns, rows = round(15 * shape), round(15 / shape)
        small = cv2.resize(picture, (columns * PATCH, rows * PATCH), interpolation=cv2.INTER_AREA)
        pixels = torch.tensor((small / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).float()
        patches = functional.conv2d(
            pixels.permute(2, 0, 1), *self.pair("embeddings.patch_embeddings.projection"), stride=PATCH
        )
        places = self.weights["embeddings.position_embeddings"][0]
        grid = functional.interpolate(places[1:].T.reshape(1, WIDE, GRID, GRID), (rows, columns), mode="bicubic")
        first = self.weights["embeddings.cls_token"][0] + places[:1]
        tokens = torch.cat([first, (patches + grid[0]).flatten(1).T])
        for number in range(LAYERS):
            tokens, attention = self.block(tokens, f"encoder.layer.{number}")
        looked = attention[:, 0, 1:].mean(0)
        looked = looked.clamp(max=looked.quantile(0.97))
        features = functional.normalize(functional.layer_norm(tokens[1:], [WIDE], *self.pair("layernorm")), dim=1)
        spread = (10 * features @ features.T).softmax(1) @ looked
        low = spread.quantile(0.2)
        return ((spread - low) / (spread.max() - low)).clamp(0).reshape(rows, columns).numpy()

    def block(self, tokens, name: str):
        """One transformer layer: the tokens after it, and its attention."""
        normal = functional.layer_norm(tokens, [WIDE], *self.pair(f"{name}.norm1"))
        query, key, value = (
            functional.linear(normal, *self.pair(f"{name}.attention.attention.{part}"))
            .unflatten(1, (HEADS, -1))
            .transpose(0, 1)
            for part in ("query", "key", "value")
        )
        attention = (query @ key.mT / (WIDE / HEADS) ** 0.5).softmax(-1)
        mixed = (attention @ value).transpose(0, 1).flatten(1)
        mixed = functional.linear(mixed, *self.pair(f"{name}.attention.output.dense"))
        tokens = tokens + mixed * self.weights[f"{name}.layer_scale1.lambda1"]
        normal = functional.layer_norm(tokens, [WIDE], *self.pair(f"{name}.norm2"))
        hidden = functional.gelu(functional.linear(normal, *self.pair(f"{name}.mlp.fc1")))
        step = functional.linear(hidden, *self.pair(f"{name}.mlp.fc2"))
        return tokens + step * self.weights[f"{name}.layer_scale2.lambda1"], attention
