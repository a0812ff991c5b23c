"""Commands for writing a recipe."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from cutspec import api
from cutspec.cli.common import Json, RecipePath, Settings, parameters, print_json
from cutspec.dsl.diagnostics import display_name


def init(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]")] = Path(),
    sample: Annotated[bool, typer.Option("--sample", help="Copy the sample project instead.")] = False,
    as_json: Json = False,
) -> None:
    """Write a starter recipe for the media in a folder."""
    recipe = api.init(folder, sample=sample)
    if as_json:
        print_json({"recipe": recipe})
    else:
        print(f"Wrote {display_name(recipe)}. Next: cutspec render {shlex.quote(display_name(recipe))}")


def check(recipe: RecipePath, settings: Settings = None, as_json: Json = False) -> None:
    """Report every error that shows without analysis."""
    api.check(recipe, **parameters(settings))
    if as_json:
        print_json({"ok": True, "errors": []})
    else:
        print(f"{recipe}: no errors")


COMMANDS = init, check
