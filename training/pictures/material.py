"""Pictures to train on, none of them from the corpus. They come from Debian 12's packages, unpacked in one
folder that every script here takes as its argument:

    apt-get download gcompris-qt-data tuxpaint-stamps-default pysiogame mate-backgrounds \
        lomiri-wallpapers-16.04 palapeli-data fonts-dejavu-core fonts-urw-base35
    for file in *.deb; do dpkg -x "$file" MATERIAL; done
"""

import io
import re
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image

from cutspec.runtime.analysis.network import MODELS


def _packed(root: Path, *names: str) -> list[Image.Image]:
    """The WebP pictures inside GCompris's resource files."""
    pictures = []
    for name in names:
        data = (root / f"usr/share/gcompris-qt/rcc/{name}.rcc").read_bytes()
        for found in re.finditer(rb"RIFF(....)WEBP", data, re.DOTALL):
            end = found.end() + int.from_bytes(found[1], "little")
            pictures.append(Image.open(io.BytesIO(data[found.start() : end])))
    return [picture for picture in pictures if picture.mode == "RGB" and picture.width >= 300]


def _arrays(pictures, mode="RGB", largest=960) -> list[np.ndarray]:
    arrays = []
    for picture in pictures:
        picture.thumbnail((largest, largest))
        arrays.append(np.array(picture.convert(mode)))
    return arrays


def creatures(root: Path) -> list[np.ndarray]:
    """Photos of animals and people."""
    names = "erase", "explore_world_animals", "explore_farm_animals", "explore_world_music"
    return _arrays(_packed(root, *names), largest=1280)


def things(root: Path) -> list[np.ndarray]:
    """Photos of everyday things."""
    return _arrays(_packed(root, "categorization"))


def places(root: Path) -> list[np.ndarray]:
    """Photos of monuments, and then wallpapers and landscapes."""
    files = [*root.glob("usr/share/backgrounds/**/*.jpg"), *root.glob("usr/share/palapeli/**/*.jpg")]
    return _arrays([*_packed(root, "explore_monuments"), *map(Image.open, sorted(files))])


def cutouts(root: Path, *folders: str) -> list[np.ndarray]:
    """Tux Paint's stamps, as RGBA."""
    files = [f for name in folders for f in sorted(root.glob(f"usr/share/tuxpaint/stamps/{name}/**/*.png"))]
    return _arrays((p for p in map(Image.open, files) if min(p.size) >= 80 and p.mode == "RGBA"), "RGBA", 640)


def figures(root: Path) -> list[np.ndarray]:
    """Drawn people, lifted from their white ground, as RGBA."""
    lifted = []
    for kind in ("jobs", "people"):
        for file in sorted(root.glob(f"usr/share/games/pysiogame/res/images/art4apps/{kind}/*.jpg")):
            picture = np.array(Image.open(file).convert("RGB"))
            _, parts = cv2.connectedComponents(np.pad(picture.min(axis=2) > 232, 1, constant_values=1).view("u1"))
            cover = cv2.erode(np.uint8(255) * (parts != parts[0, 0])[1:-1, 1:-1], np.ones((3, 3)))
            left, top, width, height = cv2.boundingRect(cover)
            lifted.append(np.dstack([picture, cover])[top : top + height, left : left + width])
    return lifted


def paste(ground: np.ndarray, cutout: np.ndarray, x: float, y: float, height: float):
    """The ground with a cut-out on it, and the share of each pixel that it covers. Its centre and its height
    are shares of the ground's."""
    rows, columns = ground.shape[:2]
    tall = max(round(height * rows), 2)
    wide = max(round(tall * cutout.shape[1] / cutout.shape[0]), 2)
    scaled = cv2.resize(cutout, (wide, tall), interpolation=cv2.INTER_AREA if tall < len(cutout) else cv2.INTER_CUBIC)
    shift = np.float32([[1, 0, round(x * columns - wide / 2)], [0, 1, round(y * rows - tall / 2)]])
    placed = cv2.warpAffine(scaled, shift, (columns, rows)).astype(np.float32)
    cover = placed[..., 3:] / 255
    return (ground + (placed[..., :3] - ground) * cover).astype(np.uint8), cover[..., 0]


def fonts(root: Path) -> list[Path]:
    """Those that have letters."""
    files = sorted(root.glob("usr/share/fonts/**/*.[ot]tf"))
    return [file for file in files if not re.search("D050|Symbols|Math", file.name)]


def random_view(random: np.random.Generator, picture: np.ndarray, size, least=0.25, most=1.0) -> np.ndarray:
    """A part of a picture, of any extent from `least` to `most` of the largest that fits, scaled to `size`."""
    height, width = picture.shape[:2]
    scale = min(width / size[0], height / size[1]) * most * (least / most) ** random.random()
    across, down = int(size[0] * scale), int(size[1] * scale)
    left, top = random.integers(width - across + 1), random.integers(height - down + 1)
    return cv2.resize(picture[top : top + down, left : left + across], size, interpolation=cv2.INTER_AREA)


def pick(random: np.random.Generator, choices):
    """One of some choices, which may be arrays of different shapes."""
    return choices[random.integers(len(choices))]


def fit(network, batches, loss, steps: int, rate: float = 6e-3) -> None:
    """Train on `batches()`, which gives inputs and targets."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.15)
    recent = []
    for step in range(1, steps + 1):
        inputs, targets = batches()
        cost = loss(network(inputs), targets)
        optimiser.zero_grad()
        cost.backward()
        optimiser.step()
        schedule.step()
        recent.append(cost.item())
        if step % (steps // 8) == 0:
            print(f"step {step}: loss {np.mean(recent[-steps // 8 :]):.4f}", flush=True)
    network.eval()


def export(network, example: torch.Tensor, name: str, free: dict[int, str]) -> None:
    """Write the network into the package's models. `free` names the input's axes that may have any size."""
    axes = {"input": free}
    path = str(MODELS / f"{name}.onnx")
    torch.onnx.export(
        network, (example,), path, input_names=["input"], dynamic_axes=axes, opset_version=17, dynamo=False
    )


def layer(inputs: int, outputs: int, **options) -> torch.nn.Module:
    """A convolution, a normalisation and a ReLU."""
    options = {"kernel_size": 3, "padding": options.get("dilation", 1), "bias": False} | options
    return torch.nn.Sequential(
        torch.nn.Conv2d(inputs, outputs, **options), torch.nn.BatchNorm2d(outputs), torch.nn.ReLU()
    )
