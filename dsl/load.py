"""The way in: a recipe file to a `Recipe`, in one step or in two."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from cutspec.dsl.expand import expand
from cutspec.dsl.files import ParsedRecipe
from cutspec.dsl.recipe import Recipe


def load_recipe(path: Path, params: Mapping[str, object] = {}, *, text: str | None = None) -> Recipe:
    """Parse and expand. `text` stands in for the file's content, as an editor's unsaved buffer does."""
    return expand_recipe(parse_recipe(path, text=text), params)


def parse_recipe(path: Path, *, text: str | None = None) -> ParsedRecipe:
    """Read a recipe once. Its syntax errors are raised by `expand_recipe`, together with all the others."""
    return ParsedRecipe(path, text)


def expand_recipe(parsed: ParsedRecipe, params: Mapping[str, object] = {}, *, folder: Path | None = None) -> Recipe:
    """The recipe for one set of parameters: strings as typed after `--set`, or Python values.

    None counts as not given. A relative path starts from `folder`, or from the working directory.
    """
    return expand(parsed, params, standard_library(), folder=folder)


def expand_unfilled(parsed: ParsedRecipe) -> Recipe:
    """As much of a recipe as needs no required parameter and no importer: what an editor can check."""
    return expand(parsed, {}, standard_library(), unfilled=True)


@cache
def standard_file() -> ParsedRecipe:
    """recipes/standard.cut, which holds the built-in definitions."""
    return ParsedRecipe(Path(str(files("cutspec.recipes").joinpath("standard.cut"))))


@cache
def standard_library() -> Recipe:
    """The built-in heuristics and syntaxes, as a recipe of their own."""
    return expand(standard_file(), {}, Recipe(path=standard_file().main.path))
