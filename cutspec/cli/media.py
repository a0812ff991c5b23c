"""Commands that look at media."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cutspec import api
from cutspec.cli.common import Json, clock_time, print_json, print_table
from cutspec.dsl.diagnostics import display_name

if TYPE_CHECKING:
    from cutspec.runtime.library.search import Found

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Folders, files or globs.", show_default=False)]
METRICS = {
    "m1": "relevance to the prompt",
    "m2": "consistency",
    "m3": "motion continuity",
    "m4": "framing",
    "m5": "cuts on beats",
    "m6": "movement with loudness",
    "beat_error_ms": "mean distance of a cut from a beat",
    "size_mse": "shot size transitions against the reference",
    "motion_mse": "camera motion transitions against the reference",
}


def print_shots(shots: "list[Found]") -> None:
    print_json({"shots": [{key: value for key, value in vars(shot).items() if value is not None} for shot in shots]})


def search(
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    paths: Paths,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many shots to list.")] = 20,
    as_json: Json = False,
) -> None:
    """List the shots that best show a query."""
    shots = api.search(query, *paths, limit=limit)
    if as_json:
        print_shots(shots)
        return
    rows = [
        [
            f"{shot.score:.3f}",
            display_name(shot.source),
            *map(clock_time, (shot.start, shot.end, shot.moment or 0)),
            shot.size,
            shot.motion,
        ]
        for shot in shots
    ]
    print_table([["score", "source", "from", "to", "best at", "size", "motion"], *rows])


def beats(
    music: Annotated[Path, typer.Argument(metavar="MUSIC")],
    click: Annotated[Path | None, typer.Option(metavar="OUT", help="Write the song with a click on each beat.")] = None,
    as_json: Json = False,
) -> None:
    """Find a song's beats, bars and parts."""
    song = api.beats(music, click=click)
    if as_json:
        print_json(song.model_dump(exclude={"loudness"}))
        return
    print(f"{song.tempo:.1f} beats a minute; {len(song.beats)} beats in {len(song.downbeats)} bars")
    parts = [[clock_time(part.start), clock_time(part.end), part.label, f"{part.energy:.2f}"] for part in song.parts]
    print_table([["from", "to", "part", "energy"], *parts])


def learn(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="Several are blended equally.")],
    name: Annotated[str, typer.Option(help="What to call the style.")] = "learned",
    as_json: Json = False,
) -> None:
    """Print how a video is cut, as recipe text to keep and edit."""
    from cutspec.runtime.library.styles import style_text

    style = api.learn(*videos)
    if as_json:
        print_json(dict(style) | {"text": style_text(name, style)})
    else:
        print(style_text(name, style), end="")


def score(
    video: Annotated[Path, typer.Argument(metavar="VIDEO")],
    music: Annotated[Path | None, typer.Option(help="Default: the video's own sound.")] = None,
    prompt: Annotated[str | None, typer.Option(help="What the video should show.")] = None,
    reference: Annotated[Path | None, typer.Option(help="A video whose style it should have.")] = None,
    as_json: Json = False,
) -> None:
    """Measure a finished video by the metrics of DIRECT and ESA."""
    figures = vars(api.score(video, music=music, prompt=prompt, reference=reference))
    if as_json:
        print_json(figures)
    else:
        rows = [
            [name, f"{figures[name]:.4g}", meaning] for name, meaning in METRICS.items() if figures[name] is not None
        ]
        print_table([["shots", figures["shots"], ""], *rows])


COMMANDS = search, beats, learn, score
