"""Train the network that finds dissolves and wipes, on ones made between single takes.

python -m training.pictures.dissolves MATERIAL CORPUS

It sees the corpus's `clips` and moves over photos, never the corpus's `edited` films.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch

from cutspec.runtime.analysis.cells import CELL, Sample, measure_change
from cutspec.runtime.analysis.mixing import mixing_signs
from cutspec.runtime.media.frames import Frames
from cutspec.runtime.media.picture import WHOLE, Picture
from cutspec.runtime.media.probe import probe
from training.pictures import material
from training.pictures.material import pick

SIZE = 160, 90
LENGTH, SEQUENCES, STEPS = 32, 1100, 2000
ACROSS, DOWN = np.meshgrid(*(np.linspace(0, 1, side, dtype=np.float32) for side in SIZE))


def take(path: Path) -> np.ndarray:
    """Up to 30 seconds, at 12 frames a second or fewer."""
    info, pictures, due = probe(path), [], 0.0
    picture = Picture(info, *SIZE, pixels="gray", scaler="area")
    for frame in Frames(info):
        if frame.time > 30:
            break
        if frame.time >= due - 0.01:
            pictures.append(picture(frame.image).to_ndarray().copy())
            due += 1 / 12
    return np.array(pictures)


def shot(random, takes, photos) -> np.ndarray:
    """A take at any speed, or a photo, often with a camera move, a change of light or of focus added."""
    if random.random() < 0.7:
        frames = pick(random, takes)
        at = (random.integers(len(frames)) + pick(random, [1, 2, 2, 2, 4]) * np.arange(LENGTH)) % (2 * len(frames))
        pictures = frames[np.minimum(at, 2 * len(frames) - 1 - at)]
    else:
        pictures = np.array([material.random_view(random, pick(random, photos), SIZE, 0.5)] * LENGTH)
    pictures = pictures.astype(np.float32)
    if random.random() < 0.5:
        way = np.cumsum(step(random) if random.random() < 0.5 else np.diff(step(random), prepend=0) * 10)
        shift = random.normal(0, 1, 2) * 12 ** random.random() / 2
        zoom, smear = random.normal(0, 0.012), random.random() < 0.5
        for n, far in enumerate(way):
            move = cv2.getRotationMatrix2D((80, 45), 0, np.exp(zoom * far))
            move[:, 2] += shift * far
            pictures[n] = cv2.warpAffine(pictures[n], move, SIZE, borderMode=cv2.BORDER_REFLECT)
            if smear and n:
                pictures[n] = cv2.blur(pictures[n], (1 + np.abs(shift * (far - way[n - 1])) / 5).astype(int).tolist())
    kind, amount = random.random(), step(random)[:, None, None]
    amount = amount if random.random() < 0.5 else 1 - amount
    if kind < 0.15:
        pictures *= (3 ** random.uniform(-1, 1)) ** amount
    elif kind < 0.25:
        most = random.uniform(1, 4)
        pictures = np.array(
            [cv2.GaussianBlur(p, (0, 0), 0.1 + most * a.item()) for p, a in zip(pictures, amount, strict=True)]
        )
    elif kind < 0.35:  # a title comes up
        title = np.zeros(SIZE[::-1], np.uint8)
        cv2.putText(title, "Title", (int(random.integers(5, 60)), 55), 0, random.uniform(0.6, 1.6), 255, 4)
        pictures += (255 - pictures) * amount * title / 255
    pictures = pictures[:, :, :: pick(random, [1, -1])] * pick(random, [1, 1, 1, 0.6, 0.3])
    return pictures.clip(0, 255)


def step(random) -> np.ndarray:
    """From 0 to 1, somewhere in a sequence, over 1/4 s to 3 s."""
    length = 1.5 * 12 ** random.random()
    share = np.clip((np.arange(LENGTH) - random.uniform(1, LENGTH - length - 2)) / length, 0, 1)
    return share * share * (3 - 2 * share) if random.random() < 0.3 else share


def sequence(random, takes, photos) -> tuple[np.ndarray, np.ndarray]:
    """The signs of a run of cells that may hold a transition, and which of them are mixed."""
    pictures, mixed, kind = shot(random, takes, photos), np.zeros(LENGTH, bool), random.random()
    if kind < 0.55:
        share = step(random)
        mixed[:-1] = (share[1:] > 0.01) & (share[:-1] < 0.99)
        share = share[:, None, None]
        if kind < 0.08:
            front = pick(random, [ACROSS, DOWN, 1.4 * np.hypot(ACROSS - 0.5, DOWN - 0.5)])
            share = (front if random.random() < 0.5 else 1 - front) < share * 1.02 - 0.01
        pictures = pictures + (shot(random, takes, photos) - pictures) * share
    pictures = (pictures + random.normal(0, random.uniform(0, 1), pictures.shape)).clip(0, 255).astype(np.uint8)
    samples = [Sample.of(n / 6, cv2.cvtColor(p, cv2.COLOR_GRAY2RGB), WHOLE) for n, p in enumerate(pictures)]
    cells = np.zeros(LENGTH, CELL)
    for n, other in enumerate([*samples[1:], samples[-2]]):
        measure_change(cells[n], samples[n], other)
    return mixing_signs(cells), mixed.astype(np.float32)


class Network(torch.nn.Module):
    """(n, signs, cells) to the logit that each cell is mixed."""

    def __init__(self, signs: int) -> None:
        super().__init__()
        layers = [torch.nn.BatchNorm1d(signs), torch.nn.Conv1d(signs, 32, 1), torch.nn.ReLU()]
        for spread in (1, 2, 4):
            wide = torch.nn.Conv1d(32, 32, 3, padding=spread, dilation=spread, padding_mode="replicate")
            layers += [torch.nn.Dropout(0.1), wide, torch.nn.BatchNorm1d(32), torch.nn.ReLU()]
        self.layers = torch.nn.Sequential(*layers, torch.nn.Conv1d(32, 1, 3, padding=1))

    def forward(self, signs):
        return self.layers(signs)[:, 0]


def main(root: Path, corpus: Path) -> None:
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    takes = [take(path) for path in sorted((corpus / "footage/clips").iterdir())]
    photos = [cv2.cvtColor(p, cv2.COLOR_RGB2GRAY) for p in (*material.creatures(root), *material.places(root))]
    made = [sequence(random, takes, photos) for _ in range(SEQUENCES)]
    signs, mixed = (torch.from_numpy(np.stack(part)) for part in zip(*made, strict=True))

    def batches():
        chosen = torch.randint(SEQUENCES, (32,))
        return signs[chosen] + 0.15 * signs[:99].std((0, 2))[:, None] * torch.randn_like(signs[:32]), mixed[chosen]

    network = Network(signs.shape[1])
    material.fit(network, batches, torch.nn.BCEWithLogitsLoss(), STEPS, 4e-3)
    material.export(network, signs[:1], "dissolves", {2: "cells"})


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
