"""Which files the rows write: inside the folder that the recipe names, and each one once."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from cutspec.dsl.diagnostics import CutspecError, error
from cutspec.dsl.recipe import Recipe
from cutspec.runtime.batch.template import Parameter, Template
from cutspec.runtime.edit.lock import Chosen
from cutspec.runtime.edit.targets import targets_of
from cutspec.runtime.files import digest
from cutspec.runtime.library.finding import is_own_output
from cutspec.runtime.render.formats import FORMATS, format_of

LEAVES = re.compile(r"^[/\\~]|:|(^|[/\\])[. ]+([/\\]|$)")
"""In a path: what could lead out of the folder that it is put under."""
STAND_IN = "\ue000"
"""A harmless name, which no real path holds."""
NAME_BYTES = 240
ANY_FOOTAGE = Chosen(width=16, height=16, fps=Fraction(1))
"""An output's name does not depend on the footage."""


def paths_of(recipe: Recipe) -> tuple[Path, ...]:
    """The files that a recipe writes."""
    return tuple(target.path for target in targets_of(recipe, ANY_FOOTAGE))


def renamed(path: Path, mark: str) -> Path:
    """With `mark` before the ending that names the format. One that starts with a slash makes a folder of the name."""
    ending = next((len(ending) for ending in FORMATS if path.name.lower().endswith(ending)), 0)
    cut = len(path.name) - ending
    return path.parent / f"{path.name[:cut]}{mark}{path.name[cut:]}"


def refuse_escape(template: Template, recipe: Recipe, columns: Mapping[str, Parameter]) -> None:
    """An output's folder is the part of its path that stands before the first cell. To find it, the recipe is
    expanded again with a plain name in place of each cell that could lead elsewhere.

    The recipe itself takes the slashes out of text; but an empty text makes "{name}/a.mp4" start at the root."""
    values, home = recipe.params, template.path.parent
    risky = [name for name, found in columns.items() if found.kind == "path" and LEAVES.search(values.get(name, ""))]
    if not all(str(path).startswith(f"{home}{os.sep}") for path in paths_of(recipe)):
        risky += [name for name, found in columns.items() if name not in values and found.default == ""]
    named = {name for output in recipe.outputs for name in template.names_in(output)} if risky else set()
    if not risky or not named:
        return
    roots = _roots(template, values, risky) or _roots(template, values, [name for name in risky if name in named])
    for path, root in zip(paths_of(recipe), roots or [home] * len(recipe.outputs), strict=False):
        if not path.is_relative_to(root):
            hint = "a cell may name a file or a subfolder; the folder itself is set in the recipe, or with --set"
            raise error(f'this row would write "{path}", which is outside "{root}"', help=hint)


def _roots(template: Template, values: Mapping[str, str], names: Sequence[str]) -> list[Path] | None:
    """For each output, the folder that stands before the first of these cells."""
    try:
        paths = paths_of(template.expand({**values, **dict.fromkeys(names, STAND_IN)}))
    except CutspecError:
        return None
    return [next(place for place in (path, *path.parents) if STAND_IN not in str(place)) for path in paths]


def row_names(rows: Sequence[Mapping[str, str]], columns: Mapping[str, Parameter]) -> Iterator[str]:
    """A name from each row's first text; rows that share one are told apart by a hash of all their values."""
    ranked = sorted(columns, key=lambda name: columns[name].kind != "text")

    def words(values: Mapping[str, str]) -> str:
        texts = (
            Path(values[name]).stem if columns[name].kind == "path" else values[name]
            for name in ranked
            if name in values
        )
        text = unicodedata.normalize("NFC", next(texts, "")).casefold()
        kept = "".join(letter if unicodedata.category(letter)[0] in "LNM" else " " for letter in text)
        return "-".join(kept.split())[:40].strip("-")

    names = [words(values) for values in rows]
    uses = Counter(names)
    for name, values in zip(names, rows, strict=True):
        mark = digest(sorted((key, text) for key, text in values.items() if key in columns))[:8]
        yield name if name and uses[name] == 1 else f"{name}-{mark}".lstrip("-")


def refuse_unwritable(path: Path) -> None:
    """Raise now what rendering to `path` would raise later."""
    format_of(path)
    if path.name.lower() in FORMATS:
        raise error(f'this row\'s output would be named just "{path.name}"', help="fill in the cell that names it")
    if any(len(part.encode(errors="replace")) > NAME_BYTES for part in path.parts):
        raise error(f'the name "{path.name[:40]}..." is too long for a file', help="name outputs by a shorter column")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or is_own_output(path))):
        raise error(f'"{path}" exists, and cutspec did not make it', help="give the output another name")


def same_file_key(path: Path) -> str:
    """Equal for names that are one file on some disk: Windows and macOS ignore letter case."""
    folder, name = os.path.split(path)
    return unicodedata.normalize("NFC", f"{_real(folder)}/{name}").casefold()


_real = lru_cache(maxsize=64)(os.path.realpath)
