"""What the benchmarks share: timing, a cache of their own, and tables."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from unittest.mock import patch

from cutspec.runtime.files import cache_folder

ANALYSIS = "index", "music", "texts", "hashes", "probes", "colour"
"""The kinds of the cache that a benchmark of rendering keeps."""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float = 0
    """The peak of a process; Linux never reports less than its parent held when it started."""

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.cpu:.1f} CPU)"

    def __truediv__(self, other: "Cost") -> str:
        return f"{self.wall / other.wall:.2f} (CPU {self.cpu / other.cpu:.2f})"


def timed(work: Callable[..., object], *arguments: object) -> Cost:
    cpu, wall = sum(os.times()[:4]), time.perf_counter()
    work(*arguments)
    return Cost(time.perf_counter() - wall, sum(os.times()[:4]) - cpu)


def run_python(*arguments: object) -> Cost:
    """A whole process, which must succeed. Its bytecode is kept, as that of an installed wheel is."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    with TemporaryFile("w+") as errors:
        began, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        if status:
            errors.seek(0)
            sys.exit(f"failed: {command[1:5]}\n{errors.read()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def run_cutspec(*arguments: object) -> Cost:
    return run_python("-m", "cutspec", *arguments)


@contextmanager
def scratch_cache(*kept: str) -> Iterator[Path]:
    """A scratch folder, and for the while a cache that holds only the models and the `kept` kinds."""
    folders = [cache_folder(kind) for kind in ("models", *kept)]
    with TemporaryDirectory() as scratch, patch.dict(os.environ, CUTSPEC_CACHE=f"{scratch}/cache"):
        Path(scratch, "cache").mkdir()
        for folder in folders:
            Path(scratch, "cache", folder.name).symlink_to(folder)
        yield Path(scratch)


def print_table(rows: list[list[object]]) -> None:
    """As Markdown; the first row is the header."""
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
