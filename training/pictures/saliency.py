"""Train the network that finds a picture's subject: on photos, to look where DINOv2 looks, and on cut-out
creatures and things set anywhere in a landscape.

python -m training.pictures.saliency MATERIAL
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch

from training.pictures import material
from training.pictures.material import layer, paste, pick, random_view
from training.pictures.teacher import Teacher

SIZE = 64, 36
SAMPLES, STEPS = 16_000, 2400


def from_photo(random, taught) -> np.ndarray:
    """A part of a photo, with where the teacher looked as its fourth channel."""
    shape = round(72 * pick(random, [1.78, 1.78, 1.33, 2.35, 0.75])), 72
    return random_view(random, pick(random, taught), shape, 0.55)


def from_cutouts(random, places, cutouts) -> np.ndarray:
    """A landscape with one or two cut-outs, whose cover is its fourth channel."""
    ground = random_view(random, pick(random, places), (128, 72), 0.15)
    ground = cv2.GaussianBlur(ground, (0, 0), pick(random, [0.1, 0.1, 1, 2]))
    scene = np.dstack([ground, np.zeros((72, 128), np.uint8)])
    for _ in range(pick(random, [1, 1, 1, 2])):
        cutout, height = pick(random, cutouts), 0.15 * 10 ** random.random()
        light = random.uniform(0, 0.7) * (ground.mean(axis=(0, 1)) / (cutout[..., :3].mean() + 30) - 1) + 1
        cutout = (cutout * [*light, 1]).clip(0, 255).astype(np.uint8)
        x, y = random.uniform(0.12, 0.88), max(random.uniform(0.25, 0.8), height / 2)
        scene[..., :3], cover = paste(scene[..., :3], cutout, x, y, height)
        scene[..., 3] = np.maximum(scene[..., 3], 255 * cover)
    return scene


def varied(random, scene: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The picture with its colours altered, and its target on the 16x9 grid."""
    scene = cv2.resize(scene, SIZE, interpolation=cv2.INTER_AREA)[:, :: pick(random, [1, -1])].astype(np.float32)
    picture = scene[..., random.permutation(3) if random.random() < 0.25 else [0, 1, 2]]
    grey = picture.mean(axis=2, keepdims=True)
    picture = (grey + (picture - grey) * pick(random, [0, 0.5, 1, 1, 1, 1.3])) * random.uniform(0.85, 1.15, 3)
    picture = 255 * (picture.clip(0, 255) / 255) ** random.uniform(0.7, 1.6) * random.uniform(0.5, 1.1)
    target = cv2.resize(scene[..., 3], (16, 9), interpolation=cv2.INTER_AREA) + 0.05
    return picture.clip(0, 255).astype(np.uint8), (target / target.sum()).ravel()


class Network(torch.nn.Module):
    """(n, 36, 64, 3) RGB bytes to 9 x 16 logits."""

    def __init__(self) -> None:
        super().__init__()
        self.near = torch.nn.Sequential(layer(6, 16, stride=2), layer(16, 24, stride=2), layer(24, 24))
        self.far = torch.nn.Sequential(layer(48, 24, kernel_size=1, padding=0), layer(24, 24, dilation=2),
                                       layer(24, 24, dilation=3))  # fmt: skip
        self.out = torch.nn.Conv2d(48, 1, 3, padding=1)

    def forward(self, pictures):
        colours = pictures.permute(0, 3, 1, 2).float() / 64 - 2
        near = self.near(torch.cat([colours, 2 * (colours - colours.mean((2, 3), keepdim=True))], 1))
        far = self.far(torch.cat([near, (near - near.mean((2, 3), keepdim=True)).abs()], 1))
        return self.out(torch.cat([near, far], 1)).flatten(1)


def main(root: Path) -> None:
    random, teacher, taught = np.random.default_rng(0), Teacher(), []
    torch.manual_seed(0)
    for photo in [*material.creatures(root), *material.things(root)]:
        photo = cv2.resize(photo, (320, 320 * photo.shape[0] // photo.shape[1]), interpolation=cv2.INTER_AREA)
        looked = cv2.resize(teacher(photo), photo.shape[1::-1])
        taught.append(np.dstack([photo, (255 * looked).astype(np.uint8)]))
    taught += taught[:66]  # creatures are more like footage than things are
    places = [cv2.pyrDown(place) for place in material.places(root)]
    cutouts = material.cutouts(root, "animals", "people", "vehicles", "food/fruit") + material.figures(root)
    cutouts = [cv2.resize(c, (128 * c.shape[1] // c.shape[0], 128), interpolation=cv2.INTER_AREA) for c in cutouts]
    scenes = (
        from_photo(random, taught) if n % 5 < 2 else from_cutouts(random, places, cutouts) for n in range(SAMPLES)
    )
    made = [varied(random, scene) for scene in scenes]
    pictures, targets = (torch.from_numpy(np.stack(part)) for part in zip(*made, strict=True))

    def batches():
        chosen = torch.randint(SAMPLES, (32,))
        return pictures[chosen], targets[chosen]

    network = Network().to(memory_format=torch.channels_last)
    material.fit(network, batches, torch.nn.CrossEntropyLoss(), STEPS)
    material.export(network, pictures[:1], "saliency", {})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
