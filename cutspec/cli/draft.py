"""The command that writes a recipe from a brief."""

from pathlib import Path
from typing import Annotated

import typer

from cutspec.cli.common import Json, clock_time, print_json, print_table
from cutspec.dsl.diagnostics import display_name


def draft(
    footage: Annotated[list[Path], typer.Option(metavar="PATH", help="A folder, file or glob. Repeat it for more.")],
    brief: Annotated[str, typer.Argument(metavar="BRIEF", help="What the edit should be, in plain words.")] = "",
    music: Annotated[Path | None, typer.Option(metavar="FILE", help="The song to cut to.")] = None,
    out: Annotated[Path, typer.Option("--output", "-o", metavar="RECIPE", help="Where to write.")] = Path("draft.cut"),
    narrate: Annotated[bool, typer.Option("--narrate", help="Write narration on the brief's theme.")] = False,
    script: Annotated[Path | None, typer.Option(metavar="FILE", help="Narrate this text instead.")] = None,
    reference: Annotated[Path | None, typer.Option(metavar="VIDEO", help="Follow this video's style.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the recipe if it exists.")] = False,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server to ask. Or set CUTSPEC_SERVER.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Its model. Or set CUTSPEC_MODEL.")] = None,
    key: Annotated[str | None, typer.Option("--key", metavar="KEY", help="Its key. Or set CUTSPEC_KEY.")] = None,
    timeout: Annotated[float, typer.Option(min=0.01, metavar="SECONDS", help="How long to wait for a reply.")] = 120,
    as_json: Json = False,
) -> None:
    """Write a recipe from a brief."""
    if not brief.strip() and not script:
        raise typer.BadParameter("say what the edit should be, or give --script", param_hint="BRIEF")
    from cutspec.runtime.draft import drafting

    done = drafting.draft(
        brief,
        footage,
        music,
        out,
        narrate=narrate,
        script=script,
        reference=reference,
        force=force,
        server=server,
        model=model,
        key=key,
        timeout=timeout,
    )
    if as_json:
        print_json({"ok": True, **vars(done)})
    else:
        name = display_name(done.recipe)
        print(f"Wrote {name}: {done.shots} shots in {clock_time(done.seconds)}. Next: cutspec render {name} --preview")


def print_summary(paths: list[Path], as_json: bool) -> None:
    """For `cutspec index --summary`."""
    from cutspec.runtime.draft.drafting import summary_of

    summary = summary_of(*paths)
    if as_json:
        print_json(summary.model_dump())
    else:
        print(summary.overview, end="\n\n")
        rows = [(topic.shots, clock_time(topic.seconds), topic.caption) for topic in summary.topics]
        print_table([("shots", "length", "topic"), *rows])


COMMANDS = (draft,)
