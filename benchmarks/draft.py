"""Embedded drafts for ten briefs, with and without each role: python -m benchmarks.draft CORPUS

data/briefs.tsv gives each brief's acts and what it rules out, as subjects of data/subjects.tsv (model-labelled), so
CLIP does not mark its own work. With --time, it times the whole command on the first brief, made 3 minutes long.
"""

import argparse
import csv
import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measuring import print_table, run_cutspec, scratch_cache
from benchmarks.relevance import shows
from cutspec import api
from cutspec.compiler.clock import Clock
from cutspec.dsl.diagnostics import log
from cutspec.dsl.recipe import Music
from cutspec.runtime.analysis.music.hear import hear
from cutspec.runtime.draft.brief import read_brief
from cutspec.runtime.draft.drafting import gather
from cutspec.runtime.draft.embedded.backend import Embedded
from cutspec.runtime.draft.montage import write_montage
from cutspec.runtime.draft.roles import Backend, Cue, Material, Outline, Passage, Scene, Segment
from cutspec.runtime.draft.validating import Trial, make_solvable, validate
from cutspec.runtime.draft.writing import Section, Sketch, recipe_text
from cutspec.runtime.library.library import Library
from cutspec.runtime.library.loading import library_of
from cutspec.runtime.solve.terms.energy import correspondence

Row = dict[str, str]


class NoScreenwriter(Embedded):
    """Every passage gets all of the brief's subjects, and the music's own energy."""

    @staticmethod
    def outline(material: Material, passages: Sequence[Passage]) -> Outline:
        return Outline([Scene("part", tuple(material.brief.subjects), passage.energy) for passage in passages])


class NoDirector(Embedded):
    """A scene's keywords are its query, with the language's own pace and heuristic."""

    @staticmethod
    def direct(material: Material, cue: Cue) -> Segment:
        return Segment([keyword for keyword in cue.scene.keywords if keyword], cue.bars)


def table(name: str) -> list[Row]:
    with (Path(__file__).parent / "data" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def sketched(row: Row, corpus: Path, library: Library, folder: Path, backend: Backend) -> tuple[Sketch, Material]:
    music = Music(path=corpus / "music" / row["song"])
    sketch = Sketch(folder / "draft.cut", read_brief(row["brief"]), [corpus / "footage"], music, None)
    material = gather(sketch, library, backend)
    write_montage(sketch, material, backend)
    return sketch, material


def measure(row: Row, sketch: Sketch, trial: Trial) -> dict[str, float]:
    places = {subject["query"]: subject["shown_in"] for subject in table("subjects.tsv")}
    graph, shots, library = trial.solved.problem.setting.graph, trial.shots, trial.shots.library
    middles = (shots.start + shots.end) / 2 - library.origin[shots.source]
    frames = np.array([slot.frames for slot in graph.slots])

    def showing(subjects: str) -> np.ndarray:
        where = " ".join(places[subject] for subject in subjects.split(" + "))
        return np.array(
            [shows(where, library.sources[n].path, at) for n, at in zip(shots.source, middles, strict=True)]
        )

    acts = np.array([showing(act) for act in row["acts"].split(" > ")])
    found = {
        "on brief": np.average(acts.any(axis=0), weights=frames),
        "acts shown": acts.any(axis=1).mean(),
        "in order": _in_order(acts * frames) / frames.sum(),
    }
    if row["ruled_out"]:
        found["ruled out"] = np.average(showing(row["ruled_out"]), weights=frames)
    assert sketch.music
    clock = Clock(graph.fps, sketch.music, hear(sketch.music))
    parts = [clock.part((slot.start + slot.frames // 2) / graph.fps) for slot in graph.slots]
    lengths = np.round(frames / float(graph.fps), 1)
    for name, music in ("energy", [p.energy for p in parts if p]), ("loudness", [s.loudness for s in graph.slots]):
        if np.ptp(np.array(music)):
            found[f"pace and {name}"] = (
                0 if (rank := correspondence(-lengths, np.array(music))) is None else 2 * rank - 1
            )
    return {name: float(value) for name, value in found.items()}


def _in_order(fitting: np.ndarray) -> float:
    """The most frames that show their act, of all ways to divide the shots among the acts in order."""
    best = np.full(len(fitting), -np.inf)
    best[0] = fitting[0, 0]
    for column in fitting.T[1:]:
        best = np.maximum(best, np.concatenate([[-np.inf], best[:-1]])) + column
    return float(max(best[-1], 0))


def ablate(corpus: Path, folder: Path, render: bool) -> None:
    library, results = library_of([corpus / "footage"]), defaultdict(list)
    briefs: list[list[object]] = [["brief", "seconds", "shots", "on brief", "pinned", "loosened", "rendered"]]
    for number, row in enumerate(table("briefs.tsv"), 1):
        backend = Embedded()
        sketch, material = sketched(row, corpus, library, folder, backend)
        trial = make_solvable(sketch, library)
        unjudged = measure(row, sketch, trial)
        trial = validate(sketch, trial, material, backend)
        results["all three"].append(measure(row, sketch, trial))
        for name, lesser in ("no Screenwriter", NoScreenwriter()), ("no Director", NoDirector()):
            other, material = sketched(row, corpus, library, folder, lesser)
            results[name].append(measure(row, other, validate(other, make_solvable(other, library), material, lesser)))
        results["no validator"].append(unjudged)
        graph = trial.solved.problem.setting.graph
        seconds = float(graph.frames / graph.fps)
        bare = replace(sketch, avoid=[], seconds=seconds, sections=[Section("all", [Segment([row["brief"]])])])
        results["none: `show` the brief"].append(measure(row, bare, make_solvable(bare, library)))

        sketch.path.write_text(recipe_text(sketch), encoding="utf-8")
        api.check(sketch.path)
        rendered = render and api.load(sketch.path, fresh=True).render(preview=True)[0].stat().st_size > 0
        pins, loosened = sum(bool(s.pin) for s in sketch.segments), sum(len(s.show) > 1 for s in sketch.segments)
        fit = f"{results['all three'][-1]['on brief']:.2f}"
        briefs.append([number, f"{seconds:.0f}", len(graph.slots), fit, pins, loosened, "yes" if rendered else "-"])
    print_table(briefs)
    names = ["on brief", "acts shown", "in order", "ruled out", "pace and energy", "pace and loudness"]
    means = [
        [roles, *(f"{fmean(each[name] for each in found if name in each):.2f}" for name in names)]
        for roles, found in results.items()
    ]
    print_table([["roles", *names], *means])


def time_command(corpus: Path, folder: Path) -> None:
    """The index and the song are warm. The first draft's texts and summary are not; the second's are."""
    row = table("briefs.tsv")[0]
    api.index(corpus / "footage")
    brief = f"3 minutes. {row['brief']}"
    song = api.beats(corpus / "music" / row["song"])
    media = "--footage", corpus / "footage", "--music", corpus / "music" / row["song"]
    os.environ["CUTSPEC_SERVER"] = ""
    with scratch_cache("index", "music", "hashes", "probes"):
        for name in ("first draft", "second draft"):
            cost = run_cutspec("draft", brief, *media, "--force", "-o", folder / "timed.cut")
            print(f"{name}, {song.duration:.0f} s song: {cost}, {cost.wall / song.duration:.1%} of it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--time", action="store_true")
    parser.add_argument("--no-render", action="store_true")
    arguments = parser.parse_args()
    log.setLevel(logging.ERROR)
    with TemporaryDirectory() as folder:
        if arguments.time:
            time_command(arguments.corpus.absolute(), Path(folder))
        else:
            ablate(arguments.corpus.absolute(), Path(folder), not arguments.no_render)


if __name__ == "__main__":
    main()
