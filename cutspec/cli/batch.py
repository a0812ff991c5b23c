"""Commands that can run on a cluster."""

import sys
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cutspec import api
from cutspec.cli.common import Json, RecipePath, Settings, clock_time, parameters, print_json
from cutspec.cli.draft import print_summary
from cutspec.cli.media import Paths, print_shots
from cutspec.dsl.diagnostics import display_name

if TYPE_CHECKING:
    from cutspec.runtime.batch.run import Batch

Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Ray cluster, over a shared folder.")]
Rows = Annotated[Path | None, typer.Argument(metavar="[ROWS]", help="A CSV, XLSX, YAML or JSON Lines table.")]
Summary = Annotated[bool, typer.Option("--summary", help="Print what the footage shows.")]


def index(paths: Paths, cluster: Cluster = None, summary: Summary = False, as_json: Json = False) -> None:
    """Analyse footage ahead of time."""
    if cluster:
        from cutspec.runtime.batch.analysing import index_on_cluster

        index_on_cluster(paths, cluster)
    if summary:
        print_summary(paths, as_json)
        return
    shots = api.index(*paths)
    if as_json:
        print_shots(shots)
    else:
        seconds = sum(shot.end - shot.start for shot in shots)
        print(f"{len({shot.source for shot in shots})} sources, {len(shots)} shots, {clock_time(seconds)} of footage")


def batch(
    recipe: RecipePath,
    rows: Rows = None,
    variants: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Make N different edits of each row.")
    ] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Small and quick, as NAME.preview.mp4.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Check every row, and make nothing.")] = False,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Videos at once. Default: one a core.")] = None,
    cluster: Cluster = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Make a video of each row of a table. Run it again, and it makes only what is missing or changed."""
    if not rows and not variants:
        raise typer.BadParameter("name a table, or ask for --variants", param_hint="ROWS")
    from cutspec.runtime.batch import run

    values = parameters(settings)
    done = run.batch(
        recipe, rows, values, variants=variants or 1, preview=preview, check=check, jobs=jobs, cluster=cluster
    )
    _print_failures(done, rows)
    if as_json:
        videos = [asdict(video) for video in done.videos]
        print_json({"ok": not done.failed, "manifest": done.manifest, "overlap": done.overlap, "videos": videos})
    else:
        print(_summary(done))
    if done.failed:
        raise typer.Exit(1)


def _print_failures(done: "Batch", rows: Path | None) -> None:
    places = defaultdict(list)
    several = done.videos[-1].variant > 1
    for video in done.failed:
        place = [f"{rows}:{video.line}"] * bool(rows) + [f"variant {video.variant}"] * (several or not rows)
        places[video.error].append(" ".join(place))
    for message, found in places.items():
        more = f" and {len(found) - 5:,} more" if len(found) > 5 else ""
        print(f"{', '.join(found[:5])}{more} failed:\n{message}\n", file=sys.stderr)


def _summary(done: "Batch") -> str:
    videos = done.videos
    text = f"{len(videos):,} video{'s' * (len(videos) > 1)}"
    names = display_name(videos[0].outputs[0]) + (
        f" to {display_name(videos[-1].outputs[-1])}" if len(videos) > 1 else ""
    )
    if not done.manifest:
        return f"No errors in {text}: {names}"
    counts = Counter(video.status for video in videos)
    lines = [f"{text} ({', '.join(f'{count:,} {status}' for status, count in counts.items())}): {names}"]
    if done.overlap is not None:
        lines.append(f"Any two variants of a row share at most {done.overlap:.0%} of their footage")
    return "\n".join([*lines, f"Manifest: {display_name(done.manifest)}"])


COMMANDS = index, batch
