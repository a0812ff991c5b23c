"""Which processes are using a cache, and what those that were killed have left unfinished.

A run is one process. It keeps a locked file, its mark, in the cache's `runs` folder, and lists there each folder in
which it makes a draft: a hidden file or folder whose name starts with the run's. The system drops the lock however
the process ends, so the next run can tell that those drafts are litter, and removes them.

Every command pays for this module's imports, so it does without `filelock`, which is slow to import.
"""

import atexit
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

DRAFT_PREFIX = ".cutspec-"
_MARK = re.compile(r"[0-9a-f]{12}")


class Run:
    """This process, as other users of one cache see it. Where the cache cannot be written, it goes on unseen."""

    def __init__(self, cache: Path) -> None:
        self.name = os.urandom(6).hex()
        self.mark = cache / "runs" / self.name
        self._file: BinaryIO | None = None
        self._folders: set[Path] = set()
        with suppress(OSError):
            self.mark.parent.mkdir(parents=True, exist_ok=True)
            self._file = _hold(self.mark)
            self._file.write(b"\0")  # an empty mark may be one that is about to be locked
        atexit.register(self._end)

    def draft_in(self, folder: Path) -> Path:
        """A new hidden name in `folder`. Nothing whose name starts so outlasts this run for long."""
        if self._file and folder not in self._folders:
            with suppress(OSError):
                self._file.write(os.fsencode(folder.absolute()) + b"\0")
                self._folders.add(folder)
        return folder / f"{DRAFT_PREFIX}{self.name}{os.urandom(6).hex()}"

    def others(self) -> set[str]:
        """The names of the other runs that are going on."""
        return {mark.name for mark in _marks(self.mark.parent) if mark != self.mark and _is_held(mark)}

    @contextmanager
    def holding_back(self) -> Iterator[None]:
        """Runs that start meanwhile wait for the block to end."""
        with _hold(self.mark.with_name("wait")):
            yield

    def _end(self) -> None:
        if self._file:
            self._file.close()
            _bury(self.mark)


_runs: dict[Path, Run] = {}
_joining = Lock()


def this_run(cache: Path) -> Run:
    """The first call announces this process to the cache's other users, and clears up after those that were killed."""
    with _joining:
        if cache not in _runs:
            _runs[cache] = Run(cache)
            while _is_held(cache / "runs" / "wait"):
                time.sleep(0.05)
            sweep(cache)
        return _runs[cache]


def sweep(cache: Path) -> int:
    """Remove the drafts of runs that have ended, wherever they are. Returns bytes freed."""
    return sum(_bury(mark) for mark in _marks(cache / "runs") if size_of(mark))


def size_of(path: Path) -> int:
    """The bytes of a file or of all files in a folder, which another process may be removing."""
    size = 0
    with suppress(FileNotFoundError):
        for each in path.rglob("*") if path.is_dir() else [path]:
            size += each.lstat().st_size
    return size


def remove(path: Path) -> int:
    """Remove a file or a folder, if that can be done. Returns bytes freed."""
    try:
        size = size_of(path)
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    except OSError:
        return 0
    return size


def _marks(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if _MARK.fullmatch(path.name)]


def _bury(mark: Path) -> int:
    """Unless its run is still going on, remove a mark and the drafts that it leads to."""
    freed = 0
    with suppress(OSError):
        if not _is_held(mark):
            for folder in filter(None, mark.read_bytes().split(b"\0")):
                freed += sum(map(remove, Path(os.fsdecode(folder)).glob(f"{DRAFT_PREFIX}{mark.name}*")))
            mark.unlink()
    return freed


def _hold(path: Path) -> BinaryIO:
    """Open a file, so that `_is_held` is true of it until it is closed."""
    file = path.open("ab", buffering=0)
    if sys.platform != "win32":
        fcntl.flock(file, fcntl.LOCK_EX)
    return file


def _is_held(path: Path) -> bool:
    try:
        if sys.platform == "win32":
            path.rename(path)  # Windows renames no file that is open
        else:
            with path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as fault:
        return isinstance(fault, PermissionError if sys.platform == "win32" else BlockingIOError)
    return False
