"""A batch's cost against that of its renders alone, its memory, the check of a long table, and its variants.

    python -m benchmarks.batch CORPUS [--rows 100] [--size 640x360] [--only renders|check|variants]

The renders alone are the batch's own locks, rendered one after another in one process on all cores, with no
start-up and no planning. Both sides start with the footage indexed and with no rendered pieces in their cache.
Every row has its own seed, so no solve is shared; `--alike` makes rows differ only in their title. The wall
ratio needs a quiet machine. Memory is that of the batch's processes together, as Linux reports it.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import cutspec
from benchmarks.measuring import ANALYSIS, scratch_cache, timed
from cutspec.runtime.batch.run import batch
from cutspec.runtime.edit.lock import read_lock
from cutspec.runtime.library.loading import library_of
from cutspec.runtime.library.query import gauge
from cutspec.runtime.library.windows import Windows, span_of
from cutspec.runtime.render.video import render

RECIPE = """param product: text
param subject: text = "a forest"
param price: number = 0
param draw: number = 0
footage "{footage}"
music "{music}"
output "ads/{{product}}.mp4" {size} 24fps
seed draw
section pitch for 8s {{ show subject; pace 2s }}
section offer for 2s {{ pace 2s; title "{{product}}: {{price}}" }}
"""
SUBJECTS = "a forest", "a big white rabbit", "a squirrel", "a butterfly", "the sky"


def table(path: Path, rows: int, *, alike: bool) -> Path:
    lines = (
        f"Item {n},{SUBJECTS[0 if alike else n % len(SUBJECTS)]},{n}.90,{0 if alike else n}\n" for n in range(rows)
    )
    path.write_text("product,subject,price,draw\n" + "".join(lines))
    return path


def megabytes(pid: int) -> float:
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for file in lists for child in file.read_text().split()]
        return pages * resource.getpagesize() / 1e6 + sum(map(megabytes, children))
    return 0


def command(*arguments: object) -> tuple[float, float, list[float], bytes]:
    """Wall seconds, CPU seconds, memory over time, and output."""
    before, began, memory = sum(os.times()[2:4]), time.perf_counter(), []
    with subprocess.Popen([sys.executable, "-m", "cutspec", *map(str, arguments)], stdout=subprocess.PIPE) as process:
        while True:
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.25)[0]
                break
            memory.append(megabytes(process.pid))
    assert process.returncode == 0
    return time.perf_counter() - began, sum(os.times()[2:4]) - before, memory, output


def renders(recipe: Path, rows: int, *, alike: bool) -> None:
    folder = recipe.parent
    with scratch_cache(*ANALYSIS):
        arguments = "batch", recipe, table(folder / "rows.csv", rows, alike=alike), "--json"
        wall, cpu, memory, output = command(*arguments)
        again = command(*arguments)[0]
    timelines = [read_lock(Path(video["lock"])).timeline for video in json.loads(output)["videos"]]
    shutil.rmtree(folder / "ads")
    with scratch_cache(*ANALYSIS):
        alone = timed(lambda: [render(timeline) for timeline in timelines])
    print(f"{rows} rows: batch {cpu:.1f} CPU s, renders alone {alone.cpu:.1f} CPU s; a second run {again:.1f} s")
    print(f"batch / renders alone: CPU {cpu / alone.cpu:.2f}, wall {wall / alone.wall:.2f}")
    print("peak MB in each quarter of the run:", *(f"{part.max():.0f}" for part in np.array_split(memory, 4)))


def check(recipe: Path) -> None:
    wall, cpu, _, _ = command("batch", recipe, table(recipe.with_name("long.csv"), 10_000, alike=False), "--check")
    print(f"checking 10,000 rows: {wall:.1f} s, {cpu:.1f} CPU s")


def variants(recipe: Path, footage: Path) -> None:
    """A shot counts as showing its subject if it is above the query's floor."""
    library = library_of([footage])
    print("subject, variants, most shared, shots that show the subject in the first variant and in all")
    for subject, query in gauge(library, SUBJECTS[:3]).items():
        for count in (3, 8):
            done = batch(recipe, None, {"product": subject, "subject": subject}, variants=count, jobs=1)
            shown = []
            for video in done.videos:
                shots = [shot for shot in read_lock(video.lock).timeline.shots if shot.section == "pitch"]
                spans = [
                    span_of(library, library.number(shot.source), float(shot.source_in), float(shot.source_out))
                    for shot in shots
                ]
                shown.append(query.above_floor(Windows.between(library, *np.array(spans).T)) >= 0)
            print(f"{subject}, {count}, {done.overlap:.0%}, {shown[0].mean():.0%}, {np.mean(shown):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--size", default="640x360")
    parser.add_argument("--alike", action="store_true")
    parser.add_argument("--only", choices=["renders", "check", "variants"])
    arguments = parser.parse_args()
    corpus = arguments.corpus.absolute()
    footage, music = corpus / "footage/edited/bbb_full.mp4", corpus / "music/singularity_coherence.ogg"
    with TemporaryDirectory() as scratch:
        recipe = Path(scratch, "ad.cut")
        recipe.write_text(RECIPE.format(footage=footage, music=music, size=arguments.size))
        if arguments.only in (None, "check"):
            check(recipe)
        if arguments.only in (None, "renders"):
            cutspec.plan(recipe, product="warm")
            renders(recipe, arguments.rows, alike=arguments.alike)
        if arguments.only in (None, "variants"):
            recipe.write_text(RECIPE.format(footage=footage, music=music, size="160x90"))
            variants(recipe, footage)


if __name__ == "__main__":
    main()
