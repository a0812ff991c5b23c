"""Commands that solve a recipe."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from cutspec import api
from cutspec.cli.common import Json, RecipePath, Settings, clock_time, parameters, print_json, print_table
from cutspec.dsl.diagnostics import display_name

SolverName = Literal["auto", "beam", "esa-beam", "genetic", "langevin-beam", "langevin-genetic", "langevin"]
Solver = Annotated[
    SolverName | None, typer.Option(help="Default: the lock's, or auto. `beam` is DIRECT's; the rest are ESA's.")
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Ignore the lock and solve from nothing.")]
Locked = Annotated[bool, typer.Option("--locked", help="Refuse to go on if the lock is missing or stale.")]
MARKS = {"kept": "", "moved": "moved", "new": "new"}


def _edit(recipe: Path, settings: list[str] | None, fresh: bool, locked: bool, solver: str | None) -> api.Edit:
    if fresh and locked:
        raise typer.BadParameter("it cannot be used with --locked", param_hint="--fresh")
    return api.load(recipe, parameters(settings), fresh=fresh, locked=locked, solver=solver)


def plan(
    recipe: RecipePath,
    fresh: Fresh = False,
    locked: Locked = False,
    solver: Solver = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Choose the shots, write the lock, and print the shot list."""
    edit = _edit(recipe, settings, fresh, locked, solver)
    document = edit.as_json()
    if as_json:
        print_json(document)
        return

    def row(number: int, shot: dict[str, Any]) -> list[object]:
        place = [
            number,
            shot["section"],
            clock_time(shot["start"] / edit.fps),
            f"{float(shot['frames'] / edit.fps):.2f}s",
        ]
        seen = [shot["source"], clock_time(shot["source_in"]), shot["size"], shot["motion"]]
        return [
            *place,
            *(seen if shot["source"] else ["card", "", "", ""]),
            MARKS[shot["change"]] if edit.plan.before else "",
        ]

    header = ["#", "section", "at", "for", "source", "from", "size", "motion", ""]
    print_table([header, *(row(number, shot) for number, shot in enumerate(document["shots"], 1))])
    print(_summary(edit))


def _summary(edit: api.Edit) -> str:
    text = f"{len(edit.shots)} shot{'s' * (len(edit.shots) != 1)}, {clock_time(edit.frames / edit.fps)}"
    if edit.plan.before:
        counts = Counter(shot["change"] for shot in edit.as_json()["shots"])
        text += f" ({', '.join(f'{counts[change]} {change}' for change in MARKS if counts[change])})"
    text += f". Energy {edit.energy:.2f}"
    if edit.bound is not None:
        text += (
            ", proven best" if edit.bound >= edit.energy else f", at most {edit.energy - edit.bound:.2f} from the best"
        )
    return f"{text}. Lock: {display_name(edit.plan.path)}"


def render(
    recipe: RecipePath,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Write the first output here, and no other.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Small and quick, as NAME.preview.mp4.")] = False,
    fresh: Fresh = False,
    locked: Locked = False,
    solver: Solver = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Plan if needed, then write the video. RECIPE may also be a lock."""
    edit = _edit(recipe, settings, fresh, locked, solver)
    outputs = edit.render(out, preview=preview)
    if as_json:
        print_json(edit.as_json() | {"outputs": outputs})
    else:
        print(_summary(edit), *(f"Wrote {display_name(output)}" for output in outputs), sep="\n")


def explain(
    recipe: RecipePath,
    shot: Annotated[int | None, typer.Argument(metavar="[SHOT]", help="Its number in the shot list.")] = None,
    html: Annotated[bool, typer.Option("--html", help="Write a storyboard, as one file: NAME.html.")] = False,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Write the storyboard here.")] = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Say why each shot was chosen: its terms, and the runners-up."""
    edit = api.load(recipe, parameters(settings))
    if html or out:
        from cutspec.review.sheet import write_sheet

        written = write_sheet(edit.plan, out, shot)
        if as_json:
            print_json({"outputs": [written]})
        else:
            print(f"Wrote {display_name(written)}")
        return
    explanations = edit.explain(shot)
    if as_json:
        shots = edit.as_json()["shots"]
        merged = [vars(why) | shots[why.number - 1] for why in explanations]
        print_json({"shots": [{key: value for key, value in item.items() if key != "shot"} for item in merged]})
        return
    for why in explanations:
        chosen = why.shot
        what = (
            f"{display_name(chosen.source)} from {clock_time(chosen.source_in)}, {chosen.size} {chosen.motion}"
            if chosen.source
            else "a card"
        )
        print(f"Shot {why.number}, at {clock_time(chosen.start / edit.fps)} in {chosen.section}: {what}")
        rows = [["  line", f"{span.line}: {span.text.strip()}"] for span in why.lines]
        rows.append(["  energy", ", ".join(f"{name} {energy:+.2f}" for name, energy in why.terms.items())])
        rows.append(["  measured", ", ".join(f"{name} {value:.2f}" for name, value in why.measures.items())])
        rows += [
            ["  runner-up", f"{other.worse_by:+.2f}  {display_name(other.source)} from {clock_time(other.source_in)}"]
            for other in why.runners_up
        ]
        print_table(row for row in rows if row[1])
        print()


COMMANDS = plan, render, explain
