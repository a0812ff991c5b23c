"""Whole processes of a warm `cutspec plan --fresh`, with queries never seen: python -m benchmarks.solver_speed CORPUS

The large index is synthetic: 64,000 shots in 38 sources, about 4,000 minutes, as in DIRECT's benchmark. Each shot is
a stretch of the corpus's features, with its embeddings moved by noise. It has no media behind it.
"""

import argparse
import uuid
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measuring import print_table, run_cutspec, scratch_cache
from benchmarks.recipes import recipe_text, sections
from benchmarks.solver_quality import NATURE
from cutspec.runtime.library.index import index_files
from cutspec.runtime.library.library import Library, edges_of
from cutspec.runtime.library.loading import library_of
from cutspec.runtime.library.store import Entry, write_entry
from cutspec.runtime.media.ffmpeg import run_ffmpeg

SHOTS, SOURCES = 64_000, 38
SONG = "fof_sectoid_feelings.flac"


def synthesise(library: Library, folder: Path) -> None:
    random = np.random.default_rng(0)
    first, last = edges_of(library.run)
    runs = np.flatnonzero(library.usable[first] & (last - first >= 5))
    embeddings, sizes = (np.concatenate(library.keys_of(name)) for name in ("embeddings", "sizes"))
    folder.mkdir()
    for number in range(SOURCES):
        chosen = random.choice(runs, SHOTS // SOURCES + (number < SHOTS % SOURCES))
        lengths = np.minimum(last[chosen] + 1 - first[chosen], 6 + random.exponential(50, len(chosen)).astype(int))
        starts = random.integers(first[chosen], last[chosen] + 2 - lengths)
        cells = np.concatenate(
            [np.arange(start, start + length) for start, length in zip(starts, lengths, strict=True)]
        )
        shot = np.repeat(np.arange(len(chosen), dtype=np.int32), lengths)
        new_key = np.diff(library.key[cells] + shot * len(embeddings), prepend=-1) != 0
        moved = embeddings[library.key[cells][new_key]] + random.normal(0, 0.015, (len(chosen), 512))[shot[new_key]]
        fields = "usable", "quality", "flow", "movement", "camera", "saliency"
        index = replace(
            library.sources[0].index,
            **{name: library.cells(name)[cells] for name in fields},
            duration=len(cells) / 6,
            times=np.arange(len(cells)) / 6,
            shot=shot,
            key=(np.cumsum(new_key) - 1).astype(np.int32),
            embeddings=(moved / np.linalg.norm(moved, axis=1, keepdims=True)).astype(np.float16),
            sizes=sizes[library.key[cells][new_key]],
        )
        path = folder / f"{number}.mp4"
        run_ffmpeg("-f", "lavfi", "-i", "color=s=16x16:d=0.1", "-metadata", f"title={number}", path)
        write_entry(index_files([path])[path], Entry(index), path)


def timed_plan(corpus: Path, footage: Path, shots: int, folder: Path, solver: str = "auto") -> tuple[float, float]:
    """The median seconds and the peak gigabytes of three runs, after one that warms the caches."""
    runs = []
    for _ in range(4 if solver == "auto" else 1):
        queries = [f"{query} {uuid.uuid4().hex[:2]}" for query in NATURE]
        body = sections(queries, shots // 8) + sections(queries[:1], shots % 8).replace("s0", "rest") * bool(shots % 8)
        (folder / "timed.cut").write_text(recipe_text(corpus, SONG, body, footage))
        runs.append(run_cutspec("plan", "--fresh", "--solver", solver, folder / "timed.cut"))
    return float(np.median([cost.wall for cost in runs[-3:]])), max(cost.megabytes for cost in runs[-3:]) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus.absolute()
    table: list[list[object]] = [["library", "slots", "solver", "seconds", "peak GB"]]
    library = library_of([corpus / "footage"])

    def row(name: str, footage: Path, shots: int, solver: str = "auto") -> float:
        seconds, memory = timed_plan(corpus, footage, shots, folder, solver)
        table.append([name, shots, solver, f"{seconds:.2f}", f"{memory:.2f}"])
        return seconds

    with scratch_cache("index", "hashes", "probes") as folder:
        row("corpus", corpus / "footage", 96)
        row("corpus", corpus / "footage", 96, "beam")
    with scratch_cache() as folder:
        synthesise(library, folder / "large")
        small, large = (row(f"{SHOTS:,} shots", folder / "large", shots) for shots in (100, 1000))
    print_table(table)
    print(f"1,000 slots take {large / small:.1f} times what 100 do")


if __name__ == "__main__":
    main()
