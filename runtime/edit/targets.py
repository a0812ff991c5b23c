"""Which files to write, at what size and rate."""

from collections import defaultdict
from fractions import Fraction
from typing import TYPE_CHECKING

from cutspec.dsl.diagnostics import error
from cutspec.dsl.recipe import Output, Recipe
from cutspec.runtime.edit.lock import Chosen
from cutspec.runtime.edit.timeline import Target

if TYPE_CHECKING:
    from cutspec.runtime.library.library import Library

LONG_SIDE, SHORT_SIDE, FASTEST = 1920, 1080, 60
PHOTO_SECONDS, PHOTO_FPS = 2.0, Fraction(30)


def like_the_footage(library: "Library") -> Chosen:
    """The size and the rate that most seconds of footage have, at most 1080p and 60 frames a second."""
    sizes: dict[tuple[int, int], float] = defaultdict(float)
    rates: dict[Fraction, float] = defaultdict(float)
    for source in [source for source in library.sources if source.footage] or library.sources:
        index = source.index
        left, top, right, bottom = index.picture
        width, height = index.width * (right - left), index.height * (bottom - top)
        scale = min(1, LONG_SIDE / max(width, height), SHORT_SIDE / min(width, height))
        size = max(16, round(width * scale / 2) * 2), max(16, round(height * scale / 2) * 2)
        sizes[size] += index.duration if index.fps else PHOTO_SECONDS
        if index.fps:
            rates[index.fps] += index.duration
    fps = max(rates, key=rates.__getitem__, default=PHOTO_FPS)
    while fps > FASTEST:
        fps /= 2
    width, height = max(sizes, key=sizes.__getitem__)
    return Chosen(width=width, height=height, fps=fps)


def targets_of(recipe: Recipe, chosen: Chosen) -> tuple[Target, ...]:
    """Outputs without a name take the recipe's; after the first, with their size added."""
    targets: list[Target] = []
    for output in recipe.outputs or [Output()]:
        width, height = output.size or (chosen.width, chosen.height)
        path = output.path or recipe.path.with_suffix(".mp4")
        if not output.path and any(path == target.path for target in targets):
            path = path.with_stem(f"{path.stem}-{width}x{height}")
        if any(path == target.path for target in targets):
            raise error(f'two outputs would both write "{path.name}"', output.span)
        targets.append(Target(path=path, width=width, height=height, quality=output.quality))
    return tuple(targets)
