"""The network: convolutions over frequency, then a stack of dilated convolutions over time."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from cutspec.runtime.analysis.music.spectrum import BANDS

WIDTH = 48
DILATIONS = 1, 2, 4, 8, 16, 32, 3, 6, 12, 24, 48
_SPAN = 12
"""Frames on each side of a moment that are compared to see a change of harmony."""


class Block(nn.Module):
    """A residual convolution over time."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(WIDTH, WIDTH, (1, 5), dilation=(1, dilation), padding=(0, 2 * dilation), bias=False),
            nn.BatchNorm2d(WIDTH),
            nn.ReLU(inplace=True),
            nn.Conv2d(WIDTH, WIDTH, 1, bias=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x.add(self.layers(x), alpha=0.5)


class Network(nn.Module):
    """(clips, frames, BANDS) to the log-odds of a beat and of a downbeat, (clips, 2, frames)."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(3, 16, (4, 3), stride=(2, 1), padding=(1, 1)),
            nn.ReLU(inplace=True),
            nn.Conv2d(16, 24, (4, 1), stride=(4, 1), bias=False),
            nn.BatchNorm2d(24),
            nn.ReLU(inplace=True),
            nn.Conv2d(24, WIDTH, (BANDS // 8, 1), bias=False),
            nn.BatchNorm2d(WIDTH),
            *map(Block, DILATIONS),
            nn.BatchNorm2d(WIDTH),
            nn.ReLU(inplace=True),
            nn.Conv2d(WIDTH, 2, 1),
        )

    def forward(self, bands: Tensor) -> Tensor:
        x = bands.transpose(1, 2)
        rise = functional.relu(x - functional.pad(x, (1, 0))[..., :-1])
        means = functional.avg_pool1d(functional.pad(x, (_SPAN, _SPAN - 1)), _SPAN, 1)
        change = means[..., _SPAN:] - means[..., :-_SPAN]
        views = torch.stack([x / 2 - 1, 3 * rise, 2 * change], dim=3).permute(0, 3, 1, 2)
        odds: Tensor = self.layers(views)[:, :, 0]
        return odds


def export(network: Network, path: Path) -> None:
    """As ONNX, for any number of frames."""
    torch.onnx.export(
        network.eval(),
        (torch.zeros(1, 500, BANDS),),
        path,
        input_names=["bands"],
        output_names=["odds"],
        dynamic_axes={"bands": {1: "frames"}, "odds": {2: "frames"}},
        dynamo=False,
    )
