"""`cutspec index` as a whole process, with an empty index and the models ready, against PySceneDetect's
adaptive detector alone on the same files. Wall times need a quiet machine.

python -m benchmarks.index CORPUS [CASE ...]
"""

import subprocess
import sys
from pathlib import Path

from benchmarks.measuring import run_cutspec, run_python, scratch_cache
from cutspec.runtime.files import cache_folder
from cutspec.runtime.library.index import index_sources
from cutspec.runtime.media.ffmpeg import run_ffmpeg

CASES = "film", "minute", "1080p", "4k", "clips", "queries"
DETECT = "import sys, scenedetect as s\nfor path in sys.argv[1:]: s.detect(path, s.AdaptiveDetector())"
QUERIES = """
import time, numpy, cutspec.runtime.files
start = time.perf_counter()
from cutspec.runtime.analysis.clip import embed_texts
embed_texts([f"a quiet forest with {count} trees" for count in range(8)])
print(f"queries: 8 unseen ones in {time.perf_counter() - start:.2f} s, loading included")
"""


def make(case: str, film: Path, folder: Path) -> None:
    """The film; a minute of it; parts of it scaled up and looped; or 500 s of it as clips of one second."""
    folder.mkdir()
    if case in ("film", "minute"):
        length = ("-t", "60") if case == "minute" else ()
        run_ffmpeg("-i", film, *length, "-c", "copy", folder / "film.mp4")
    elif case == "clips":
        coding = "-s", "640x360", "-preset", "ultrafast", "-g", "24", "-sc_threshold", "0"
        run_ffmpeg(
            "-t", "500", "-i", film, "-an", *coding, "-f", "segment", "-segment_time", "0.999", folder / "%03d.mp4"
        )
    else:
        seconds, loops, *coding = {
            "1080p": ("15", "3", "-s", "1920x1080", "-preset", "veryfast"),
            "4k": ("2", "9", "-s", "3840x2160", "-c:v", "libx265", "-preset", "ultrafast"),
        }[case]
        part = folder.parent / "part.mp4"
        run_ffmpeg("-ss", "180", "-t", seconds, "-i", film, "-an", *coding, part)
        run_ffmpeg("-stream_loop", loops, "-i", part, "-c", "copy", folder / "film.mp4")


def measure(case: str, film: Path, folder: Path) -> None:
    make(case, film, folder)
    files = sorted(folder.iterdir())
    theirs = run_python("-c", DETECT, *files)
    ours, warm = (run_cutspec("index", folder) for _ in range(2))
    seconds = sum(index.duration for index in index_sources(files).values())
    stored = sum(file.stat().st_size for file in cache_folder("index").iterdir())
    print(
        f"{case}: {seconds:.0f} s in {len(files)} files; {ours.wall:.1f} s against {theirs.wall:.1f} s, "
        f"{ours.wall / theirs.wall:.2f} times as long ({ours.cpu / theirs.cpu:.2f} times the CPU); "
        f"{seconds / ours.wall:.1f} times real time; peak {ours.megabytes:.0f} MB; warm {warm.wall:.2f} s; "
        f"index {stored / 1e6 / seconds * 3600:.1f} MB an hour",
        flush=True,
    )


def main(corpus: Path, cases: list[str]) -> None:
    with scratch_cache():
        index_sources([corpus / "footage/clips/mdn_flower.mp4"])  # readies the models
    for case in cases:
        with scratch_cache() as scratch:
            if case == "queries":
                subprocess.run([sys.executable, "-c", QUERIES], check=True)
            else:
                measure(case, corpus / "footage/edited/bbb_full.mp4", scratch / "footage")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(CASES))
