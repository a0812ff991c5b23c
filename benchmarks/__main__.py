"""Reruns every figure in the docs, page by page. It takes about two hours on 2 cores, which should be otherwise idle.

python -m benchmarks CORPUS [PAGE ...] [--clips CLIPS]
"""

import argparse
import shlex
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = {
    "speed": ["benchmarks.commands"],
    "editors": ["benchmarks.check"],
    "analysis": ["benchmarks.index CORPUS"],
    "music": ["benchmarks.beats CORPUS --speed"],
    "solver-results": [
        "benchmarks.esa_ablation --curves docs/images/convergence.png",
        "benchmarks.solver_quality CORPUS",
        "benchmarks.relevance CORPUS",
        "benchmarks.solver_speed CORPUS",
    ],
    "rendering": ["benchmarks.render CORPUS", "benchmarks.render CORPUS --only cuts dressed --seconds 300"],
    "batch": ["benchmarks.batch CORPUS"],
    "draft": ["benchmarks.draft CORPUS", "benchmarks.draft CORPUS --time"],
    "review": ["benchmarks.review CORPUS", "benchmarks.review CORPUS --sound source"],
    "accuracy": [
        *(f"benchmarks.{name} CORPUS" for name in ("cuts", "camera", "framing", "search", "quality", "beats")),
        "benchmarks.beats CORPUS --drift",
        "training.beats.check CLIPS runtime/analysis/music/beats.onnx",
        "benchmarks.music_parts CORPUS",
        "benchmarks.styles CORPUS",
    ],
    "safety": ["benchmarks.mishaps --rounds 3 --seed 1", "benchmarks.fuzz"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("pages", nargs="*", metavar="PAGE", help=f"of {', '.join(PAGES)}; by default all")
    parser.add_argument("--clips", type=Path, help="the beat network's training clips, for its held-out scores")
    arguments = parser.parse_args()
    if unknown := set(arguments.pages) - set(PAGES):
        parser.error(f"no figures stand on {', '.join(sorted(unknown))}")
    folders = {"CORPUS": arguments.corpus.absolute(), "CLIPS": arguments.clips and arguments.clips.absolute()}
    failed = []
    for page in arguments.pages or PAGES:
        for line in PAGES[page]:
            print(f"\n## docs/{page}.md: python -m {line}\n", flush=True)
            words, began = [folders.get(word, word) for word in shlex.split(line)], time.perf_counter()
            if None in words:
                print("passed over: it needs --clips")
            elif subprocess.run([sys.executable, "-m", *words], cwd=ROOT, check=False).returncode:
                failed.append(line)
            print(f"({time.perf_counter() - began:.0f} s)", flush=True)
    if failed:
        sys.exit(f"failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
