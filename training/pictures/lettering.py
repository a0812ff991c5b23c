"""Train the network that finds lettering laid over a picture, on random words set over photos.

python -m training.pictures.lettering MATERIAL
"""

import string
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont

from training.pictures import material
from training.pictures.material import layer, pick, random_view

WIDTH, HEIGHT, STRIDE = 128, 80, 8
SAMPLES, STEPS = 14_000, 3200
LETTERS = list(string.ascii_lowercase + "aaeeeiioonnrrsstl")
font = cache(ImageFont.truetype)


def line_of_text(random, fonts) -> np.ndarray:
    """The ink of a few random words."""
    words = ["".join(random.choice(LETTERS, random.integers(3, 10))) for _ in range(random.integers(1, 5))]
    text = pick(random, [str.upper, str.title, str.title, str.lower])(" ".join(words))
    face, bold = font(pick(random, fonts), 40), int(pick(random, [0, 0, 0, 1, 2]))
    text = " ".join(text) if random.random() < 0.05 else text
    left, top, right, bottom = face.getbbox(text, stroke_width=bold)
    ink = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(ink).text((-left, -top), text, 255, face, stroke_width=bold)
    return np.array(ink)


def block(random, lines) -> tuple[np.ndarray, np.ndarray]:
    """The ink of some lines of text, and the area that they take."""
    ink, area = np.zeros((2, HEIGHT, WIDTH), np.float32)
    tall = 3.5 * 11 ** (random.random() ** 1.5)
    y, centre, squeeze = random.uniform(-0.2 * tall, HEIGHT - tall), random.uniform(20, 108), random.uniform(0.7, 1.2)
    for _ in range(pick(random, [1, 1, 1, 2, 3, 8])):
        line = pick(random, lines)
        size = max(int(line.shape[1] * tall / line.shape[0] * squeeze), 4), int(tall)
        small = cv2.resize(line, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        shift = np.float32([[1, 0, centre - size[0] / 2], [0, 1, y]])
        ink = np.maximum(ink, cv2.warpAffine(small, shift, (WIDTH, HEIGHT)))
        area = np.maximum(area, cv2.warpAffine(np.ones_like(small), shift, (WIDTH, HEIGHT)))
        y += tall * random.uniform(1.1, 2)
    return ink, area


def ground(random, photos) -> np.ndarray:
    """A grey picture with no text in it."""
    kind = random.random()
    if kind < 0.12:
        corners = pick(random, [0, 255, random.uniform(0, 255)]) + random.normal(0, 10, (2, 2))
        return cv2.resize(np.float32(corners), (WIDTH, HEIGHT))
    picture = random_view(random, pick(random, photos), (WIDTH, HEIGHT), 0.15).astype(np.float32)
    if kind < 0.27:  # graphics: bars, discs and grids are no text
        picture[:] = picture if kind < 0.2 else random.uniform(0, 255)
        for _ in range(random.integers(1, 7)):
            x, y, a, b, gap = random.integers([0, 0, 1, 1, 2], [WIDTH, HEIGHT, 24, 24, 9]).tolist()
            colour, thickness, round_ = random.uniform(0, 255), pick(random, [-1, -1, 1, 2]), random.random() < 0.4
            for at in range(x, x + (a + gap) * pick(random, [1, 1, 4, 12]), a + gap):
                if round_:
                    cv2.circle(picture, (at, y), a // 2 + 1, colour, thickness)
                else:
                    cv2.rectangle(picture, (at, y), (at + a, y + b), colour, thickness)
    picture = picture.T[:HEIGHT, :].repeat(2, axis=1)[:, :WIDTH] if kind > 0.95 else picture
    return (picture - picture.mean()) * random.uniform(0.4, 1.6) + picture.mean() * random.uniform(0.4, 1.2)


def sample(random, photos, lines) -> tuple[np.ndarray, np.ndarray]:
    """A picture, and the share of each square of `STRIDE` pixels that level text covers."""
    picture, area = ground(random, photos), np.zeros((HEIGHT, WIDTH), np.float32)
    kind = random.random()
    if kind < 0.6:
        ink, area = block(random, lines)
        if kind < 0.07:  # writing at an angle is part of the scene
            turn = cv2.getRotationMatrix2D((64, 40), random.uniform(14, 90) * pick(random, [-1, 1]), 1)
            ink, area = cv2.warpAffine(ink, turn, (WIDTH, HEIGHT)), 0 * area
        behind = (picture * ink).sum() / (ink.sum() + 1e-6)
        colour = 255 if behind < random.uniform(120, 215) else 0
        if random.random() < 0.2:
            picture += (255 - colour - picture) * cv2.dilate(ink, np.ones((3, 3))) * random.uniform(0.3, 1)
        picture += (colour - picture) * ink * min(random.uniform(0.4, 1.6), 1)
    picture = cv2.GaussianBlur(picture, (3, 3), random.uniform(0.2, 0.7))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(45, 98))]
    packed = cv2.imencode(".jpg", picture.clip(0, 255).astype(np.uint8), quality)[1]
    return cv2.imdecode(packed, 0), cv2.resize(area, None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA)


class Network(torch.nn.Module):
    """(n, height, width) grey bytes to the logit of text in each square of 8 pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.near = torch.nn.Sequential(
            layer(1, 8, kernel_size=4, stride=2, padding_mode="replicate"),
            layer(8, 16, stride=2),
            layer(16, 24, stride=2),
        )
        self.far = torch.nn.Sequential(layer(24, 24), layer(24, 16, dilation=2))
        self.out = torch.nn.Conv2d(40, 1, 3, padding=1)

    def forward(self, pictures):
        near = self.near((pictures[:, None].float() / 64 - 2).contiguous(memory_format=torch.channels_last))
        return self.out(torch.cat([near, self.far(near)], 1))[:, 0]


def main(root: Path) -> None:
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    photos = [*material.creatures(root), *material.things(root), *material.places(root) * 2]
    photos = [cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY) for photo in photos]
    fonts = material.fonts(root)
    lines = [line_of_text(random, fonts) for _ in range(2500)]
    made = [sample(random, photos, lines) for _ in range(SAMPLES)]
    pictures, areas = (torch.from_numpy(np.stack(part)) for part in zip(*made, strict=True))

    def batches():
        chosen = torch.randint(SAMPLES, (32,))
        return (255 - pictures[chosen] if random.random() < 0.3 else pictures[chosen]), areas[chosen]

    network = Network().to(memory_format=torch.channels_last)
    material.fit(network, batches, torch.nn.BCEWithLogitsLoss(), STEPS, 1e-2)
    material.export(network, pictures[:1], "lettering", {1: "height", 2: "width"})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
