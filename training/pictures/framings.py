"""Pictures of known shot size: crops around the heads that `heads.tsv` marks (model-labelled) in photos of
creatures, cut-outs set in landscapes at a chosen scale, and the landscapes and things themselves."""

import csv
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from training.pictures import material
from training.pictures.material import paste, pick, random_view

SIDE = 224
HEAD_SHARES = {"MS": (0.28, 0.42), "CU": (0.55, 0.9), "ECU": (1.2, 1.8)}
FIGURE_HEIGHTS = {"ELS": (0.06, 0.22), "LS": (0.4, 0.9), "MS": (1.4, 2.0), "CU": (2.8, 3.8)}


def framings(root: Path) -> Iterator[tuple[np.ndarray, str]]:
    """Each picture with its size."""
    random = np.random.default_rng(0)
    places, creatures = material.places(root), material.creatures(root)
    with Path(__file__).with_name("heads.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            yield from around_head(random, creatures[int(row["photo"])], row)
    for place in places[:49]:  # the monuments
        yield random_view(random, place, (SIDE, SIDE), 0.9), "ELS"
    for thing in material.things(root)[::3]:
        yield random_view(random, thing, (SIDE, SIDE), 0.8), "CU" if is_on_plain_ground(thing) else "LS"
    figures, animals = material.figures(root), material.cutouts(root, "animals/mammals", "animals/birds")
    upright = [animal for animal in animals if animal.shape[0] > 1.05 * animal.shape[1]]
    for size, subjects, count in [
        *(("ELS", animals, 50), ("ELS", figures, 40), ("LS", animals, 80), ("LS", figures, 60)),
        *(("MS", upright, 60), ("MS", figures, 80), ("CU", figures, 40)),
    ]:
        for _ in range(count):
            yield in_landscape(random, pick(random, places), pick(random, subjects), size), size
    # Without these, any picture with no face in it would pass for a landscape.
    for place in places:
        yield random_view(random, place, (SIDE, SIDE), 0.3, 0.45), "LS"
    for photo in [*creatures, *material.things(root)[1::2]]:
        yield random_view(random, photo, (SIDE, SIDE), 0.25, 0.45), "CU"
    for photo in creatures[:33]:  # those large enough
        yield random_view(random, photo, (SIDE, SIDE), 0.12, 0.18), "ECU"


def around_head(random, photo: np.ndarray, row: dict[str, str]) -> Iterator[tuple[np.ndarray, str]]:
    """Crops of one photo, sized by how much of each the head fills."""
    rows, columns = photo.shape[:2]
    x, y, head = float(row["x"]) * columns, float(row["y"]) * rows, float(row["height"]) * rows
    sides = [(min(rows, columns), row["size"])]
    for size in ("MS", "MS", "CU", "CU", "ECU"):
        side = head / random.uniform(*HEAD_SHARES[size])
        if 70 < side < (0.6 if size == "MS" else 0.95) * rows:
            sides.append((side, size))
    for side, size in sides:
        left = np.clip(x - side * random.uniform(0.35, 0.65), 0, columns - side)
        top = np.clip(y - side * (0.33 if size == "MS" else 0.47), 0, rows - side)
        square = photo[int(top) : int(top + side), int(left) : int(left + side)]
        yield cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA if side > SIDE else cv2.INTER_CUBIC), size


def is_on_plain_ground(photo: np.ndarray) -> bool:
    """Whether the photo's rim is nearly one colour."""
    return np.concatenate([photo[2], photo[-3], photo[:, 2], photo[:, -3]]).std(axis=0).mean() < 30


def in_landscape(random, place: np.ndarray, subject: np.ndarray, size: str) -> np.ndarray:
    """A cut-out at the height that makes a shot of that size."""
    height = random.uniform(*FIGURE_HEIGHTS[size])
    ground = random_view(random, place, (SIDE, SIDE), 0.8 if size == "ELS" else 0.35)
    ground = cv2.GaussianBlur(ground, (0, 0), 0.1 + random.random() * height)
    if height < 1:
        x, y = random.uniform(0.25, 0.75), random.uniform(max(0.5, height / 2), 1 - height / 2)
    else:
        head = np.nonzero(subject[: len(subject) // 6, :, 3])[1].mean() - subject.shape[1] / 2
        x, y = random.uniform(0.35, 0.65) - head / len(subject) * height, height / 2 + random.uniform(-0.03, 0.15)
    return paste(ground, subject, x, y, height)[0]
