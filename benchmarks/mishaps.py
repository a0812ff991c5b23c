"""Kill `index`, `plan`, `render` and `batch`, fill their disks, and run them two at once: is anything lost?

    python -m benchmarks.mishaps [--rounds N] [--seed N] [--only WORD]

Every trial starts from a project that has earlier locks and videos, and from a cold cache. It is for Linux, and the
full disks are small tmpfs mounts, which are left out where mounting is not allowed. The exit status is 1 on any fault.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import av
import xxhash

from cutspec.runtime.files import cache_folder
from cutspec.runtime.media.ffmpeg import run_ffmpeg

RECIPE = """param name: text = "one"
param span: duration = 2s
footage "."
output "out/{name}.mp4" 160x90 24fps
length span
pace PACE
show "colour bars"
title "{name}"
"""
COMMANDS = {"index": "index .", "plan": "plan a.cut", "render": "render a.cut", "batch": "batch a.cut t.csv --jobs 2"}
PROMPT_SECONDS = 3
PAGE = 4096


class Trial:
    """A copy of a project, and an empty cache."""

    def __init__(self, folder: Path, start: Path) -> None:
        self.folder, self.project, self.cache = folder, folder / "project", folder / "cache"
        self.faults: list[str] = []
        shutil.copytree(start, self.project, dirs_exist_ok=True)
        self.cache.mkdir(exist_ok=True)
        (self.cache / "models").symlink_to(cache_folder("models"))

    def start(self, command: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [sys.executable, "-m", "cutspec", *COMMANDS.get(command, command).split()],
            cwd=self.project,
            env=os.environ | {"CUTSPEC_CACHE": str(self.cache)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def finish(self, process: subprocess.Popen[str], refusal: str | None = None) -> str:
        """It must succeed, or fail with the one message that holds `refusal`."""
        said = process.communicate(timeout=300)[1]
        refused = refusal and refusal in said and process.returncode == 1 and said.count("error:") == 1
        self.expect("Traceback" not in said and (not process.returncode or refused), f"{process.returncode}: {said}")
        return "refused" if process.returncode else "finished"

    def expect(self, holds: object, fault: str) -> None:
        self.faults += [] if holds else [fault]

    def work(self) -> set[tuple[Path, int]]:
        """Finished analyses and pieces. One that is made again gets another inode."""
        kept = *self.cache.glob("index/[0-9a-f]*"), *self.cache.glob("render/*.piece")
        return {(path, path.stat().st_ino) for path in kept}

    def pages(self, place: str) -> int:
        return sum(-(-path.stat().st_size // PAGE) for path in (self.folder / place).rglob("*") if path.is_file())

    def has_orphans(self) -> bool:
        for link in Path("/proc").glob("[0-9]*/cwd"):
            with suppress(OSError):
                if link.readlink().is_relative_to(self.folder):
                    return True
        return False


def contents(project: Path) -> dict[Path, object]:
    return {path.relative_to(project): _content(path) for path in project.rglob("*") if path.is_file()}


def _content(path: Path) -> object:
    """A video's frames, a lock's text; of a batch's own records, only what shows them to be whole."""
    if path.suffix == ".mp4" and path.name[0] != ".":
        with suppress(av.FFmpegError), av.open(path) as video:
            return [xxhash.xxh3_64_digest(frame.to_ndarray().tobytes()) for frame in video.decode(video=0)]
    data = path.read_bytes()
    return data.endswith(b"}\n") if path.suffix == ".jsonl" else len(data) if not path.suffix else data


def _wait(done: Callable[[], object], seconds: float) -> bool:
    end = time.monotonic() + seconds
    while not (found := done()) and time.monotonic() < end:
        time.sleep(0.001)
    return bool(found)


def stop(trial: Trial, command: str, *, name: str, group: bool, after: float | None) -> str:
    """Send a signal `after` some seconds; without those, as soon as a file is being written in the project."""
    process, place = trial.start(command), trial.cache / "index" if command == "index" else trial.project
    _wait(lambda: process.poll() is not None or (after is None and any(place.rglob(".cutspec-*"))), after or 300)
    if process.poll() is not None:
        return trial.finish(process)
    (os.killpg if group else os.kill)(process.pid, signal.Signals[name])
    trial.expect(_wait(lambda: process.poll() is not None, PROMPT_SECONDS), "it was slow to stop")
    said = process.communicate(timeout=300)[1]
    if said.rstrip().endswith("KeyboardInterrupt") and f"cutspec{os.sep}" not in said:
        return "stopped in Python's own start"  # which prints a traceback before any of cutspec can prevent it
    trial.expect("Traceback" not in said and "error:" not in said, said)
    trial.expect(name == "SIGKILL" or not any(trial.project.rglob(".cutspec-*")), "it left a draft")
    return "stopped" if process.returncode else "finished"


def fill(trial: Trial, command: str, *, place: str, room: int) -> str:
    """Run with `room` pages free on the disk of the cache or of the project."""
    disk, aside = trial.folder / place, trial.folder / "aside"
    size = (trial.pages(place) + room + 1) * PAGE
    disk.rename(aside)
    disk.mkdir()
    mounted = not subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", disk], check=False).returncode
    try:
        shutil.copytree(aside, disk, symlinks=True, dirs_exist_ok=True)
        if not mounted:
            return "left out"
        (disk / "filler").write_bytes(b"x")  # a tmpfs of size 0 would have no limit
        named = "" if disk == trial.project else disk  # the project's files are named from the working directory
        outcome = trial.finish(trial.start(command), f'cannot write to "{named}')
        (disk / "filler").unlink()
        shutil.rmtree(aside)
        shutil.copytree(disk, aside, symlinks=True)
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", disk], check=True)
    shutil.copytree(aside, disk, symlinks=True, dirs_exist_ok=True)
    return outcome


def together(trial: Trial, command: str, *, other: str, after: float) -> str:
    """A `cache` command is repeated for as long as the first one runs."""
    first, refusal = trial.start(command), "another batch" if command == other == "batch" else None
    time.sleep(after)
    while other.startswith("cache") and first.poll() is None:
        trial.finish(trial.start(other), "is in use")
    second = trial.finish(trial.start(other), refusal)
    return "refused" if "refused" in (trial.finish(first, refusal), second) else "finished"


class Calm(NamedTuple):
    """A run that nothing disturbed."""

    contents: dict[Path, object]
    seconds: float
    pages: dict[str, int]
    """The room that it needed in the cache, and in the project."""


def undisturbed(folder: Path, start: Path, command: str) -> Calm:
    trial, began = Trial(folder, start), time.monotonic()
    trial.finish(trial.start(command))
    assert not trial.faults, trial.faults
    seconds, old, new = time.monotonic() - began, contents(start), contents(trial.project)
    written = [(trial.project / path).stat().st_size // PAGE + 1 for path in new if new[path] != old.get(path)]
    return Calm(new, seconds, {"cache": trial.pages("cache"), "project": max(written, default=0)})


def mishaps(command: str, calm: Calm, chance: random.Random) -> Iterator[partial[str]]:
    """One round."""
    _, seconds, pages = calm
    ways = ("SIGKILL", False), ("SIGKILL", True), ("SIGTERM", False), ("SIGINT", True)
    for (name, group), quarter in zip(ways, chance.sample(range(4), 4), strict=True):
        yield partial(stop, name=name, group=group, after=round(seconds * (quarter + chance.random()) / 4, 2))
    for name in ("SIGKILL", "SIGINT"):
        yield partial(stop, name=name, group=True, after=None)
    for place, needed in pages.items():
        if needed:
            yield partial(fill, place=place, room=chance.randrange(needed))
    # The models are those of the real cache, so they are never cleared.
    tidying = (
        "cache --prune --limit 0",
        "cache --clear index --clear hashes --clear probes --clear texts --clear render",
    )
    for other in (command, chance.choice([name for name in COMMANDS if name != command])):
        yield partial(together, other=other, after=round(chance.random() * seconds / 4, 2))
    yield partial(together, other=chance.choice(tidying), after=0)


def make_project(folder: Path) -> Path:
    """With the locks and videos of an earlier version of its recipe."""
    (folder / "new").mkdir()
    for pattern in ("testsrc", "testsrc2", "smptebars"):
        run_ffmpeg(
            "-f", "lavfi", "-i", f"{pattern}=s=160x90:r=24:d=4", "-pix_fmt", "yuv420p", folder / f"new/{pattern}.mp4"
        )
    (folder / "new/t.csv").write_text("name,span\na,1s\nb,2s\nc,3s\n")
    (folder / "new/a.cut").write_text(RECIPE.replace("PACE", "1s"))
    earlier = Trial(folder / "earlier", folder / "new")
    for command in ("render", "batch"):
        earlier.finish(earlier.start(command))
    assert not earlier.faults, earlier.faults
    (earlier.project / "a.cut").write_text(RECIPE.replace("PACE", "0.5s"))
    return earlier.project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="only the trials whose line holds this word")
    options = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # or a run in the background would pass on its deafness
    chance, counts = random.Random(options.seed), Counter[str]()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        start = make_project(folder)
        old, calm = contents(start), {command: undisturbed(folder / command, start, command) for command in COMMANDS}
        for command in [*COMMANDS] * options.rounds:
            for mishap in mishaps(command, calm[command], chance):
                line = f"{command} {mishap.func.__name__} {mishap.keywords}"
                if options.only not in line:
                    continue
                trial = Trial(folder / f"trial{counts.total()}", start)
                outcome = mishap(trial, command)
                _check(trial, command, old, calm)
                counts[f"{mishap.func.__name__}: {'FAULT' if trial.faults else outcome}"] += 1
                print(line, outcome, *(f"\n  FAULT: {fault}" for fault in trial.faults), flush=True)
    print(*(f"{count:4} {name}" for name, count in sorted(counts.items())), sep="\n")
    sys.exit(any("FAULT" in name for name in counts))


def _check(trial: Trial, command: str, old: dict[Path, object], calm: dict[str, Calm]) -> None:
    """`old` is the project at the start. Check what the mishap left, and then what the next run makes of that."""
    trial.expect(_wait(lambda: not trial.has_orphans(), PROMPT_SECONDS), "a process lives on")
    left, work = contents(trial.project), trial.work()
    for path, content in old.items():
        trial.expect(left.get(path) in [content, *(run.contents[path] for run in calm.values())], f"{path} is damaged")
    trial.finish(trial.start(command))
    trial.expect(work <= trial.work(), "finished work was done again")
    now, meant = contents(trial.project), calm[command].contents
    trial.expect(now.keys() == meant.keys(), f"litter or loss: {now.keys() ^ meant.keys()}")
    for path, content in meant.items():
        trial.expect(content == old.get(path) or now.get(path) == content, f"{path} differs from an undisturbed run's")
    litter = [*trial.cache.glob("[!m]*/**/.cutspec-*"), *trial.cache.glob("runs/[0-9a-f]*")]
    trial.expect(not litter, f"litter in the cache: {litter}")


if __name__ == "__main__":
    main()
