"""The command that hands an edit to other programs."""

from pathlib import Path
from typing import Annotated

import typer

from cutspec import api
from cutspec.cli.common import Json, RecipePath, Settings, parameters, print_json
from cutspec.cli.editing import Locked
from cutspec.dsl.diagnostics import display_name

Out = Annotated[Path, typer.Option("--out", "-o", help="Ends in .otio, .xml, .fcpxml, .edl, .srt or .vtt.")]


def export(
    recipe: RecipePath, out: Out, locked: Locked = False, settings: Settings = None, as_json: Json = False
) -> None:
    """Plan if needed, then write the edit for an editing program, or its captions. RECIPE may also be a lock."""
    from cutspec.runtime.export.formats import writer_for

    writer_for(out)  # a wrong extension is reported before any footage is analysed
    edit = api.load(recipe, parameters(settings), locked=locked)
    written = edit.export(out)
    if as_json:
        print_json(edit.as_json() | {"outputs": [written]})
    else:
        print(f"Wrote {display_name(written)}")


COMMANDS = (export,)
