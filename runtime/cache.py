"""What the cache holds, and its pruning.

The folder may hold other people's files, so an entry counts as ours only by its kind's folder and its whole name.
A render holds a lease, and no piece that was used since the oldest lease began is removed. The other kinds are
cleared only while no other run uses the cache.
"""

import math
import os
import re
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from cutspec.dsl.diagnostics import error
from cutspec.runtime.files import cache_folder, cache_root, scratch_folder
from cutspec.runtime.runs import DRAFT_PREFIX, remove, size_of, sweep, this_run

KINDS = {
    "render": r"{short}\.(piece|sound|png)",
    "index": r"{long}-clip-{short}-v\d+\.safetensors",
    "music": r"{short}\.json",
    "speech": r"{short}\.npz",
    "review": r"{short}\.jpg",
    "summaries": r"{short}\.json",
    "replies": r"{short}\.txt",
    "texts": r"clip-{short}",
    "models": r"clip-{short}|things-{short}\.npy",
    "colour": r"(\d+-\d+-\d+|{long}-[13])\.cube",
    "hashes": r"{short}",
    "probes": r"{long}-v\d+",
}
"""Each folder, and the names of its entries."""
DEFAULT_LIMIT = "10GB"

_DRAFT = re.compile(r"\.cutspec-[0-9a-f]{24}(\.\w+)?|\.cutspec-[0-9a-z_]{8}")
_ABANDONED = 24 * 3600
"""Seconds after which a draft that no run accounts for is taken for litter."""


@dataclass(frozen=True)
class Usage:
    """How much of one kind the cache holds."""

    kind: str
    entries: int
    bytes: int


def usage() -> list[Usage]:
    """For each of `KINDS`."""
    return [Usage(kind, len(entries := _entries(kind)), sum(map(size_of, entries))) for kind in KINDS]


def size_limit(text: str | None = None) -> int:
    """The most bytes of rendered pieces to keep: `text`, or else CUTSPEC_CACHE_LIMIT."""
    written = text or os.environ.get("CUTSPEC_CACHE_LIMIT") or DEFAULT_LIMIT
    found = re.fullmatch(r"(\d+\.?\d*) *(?:([kmgt])(i?))?b?", written.strip().lower())
    if not found:
        what = "a size" if text else "a size for CUTSPEC_CACHE_LIMIT"
        raise error(f'"{written}" is not {what}', help="write one such as 500MB or 20GB")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** " kmgt".index(found[2] or " "))


def tidy(limit: int, kinds: Collection[str] = ()) -> int:
    """Remove what killed runs left, every entry of `kinds`, and the pieces beyond `limit`. Returns bytes freed."""
    if unknown := set(kinds) - {*KINDS, "all"}:
        raise error(f'the cache has no kind "{min(unknown)}"', help=f"name one of {', '.join(KINDS)}, or all")
    chosen = set(KINDS if "all" in kinds else kinds)
    freed = sweep(cache_root()) + _clear(chosen - {"render"}) + prune(0 if "render" in chosen else limit)
    living, long_ago = _living_drafts(), time.time() - _ABANDONED
    drafts = _stats(path for kind in KINDS for path in _named(kind, _DRAFT) if not path.name.startswith(living))
    return freed + sum(remove(path) for path, stat in drafts if stat.st_mtime < long_ago)


def prune(limit: int) -> int:
    """Remove the pieces longest unused beyond `limit` bytes. Returns bytes freed."""
    with gate():
        living = _living_drafts()
        leases = _stats(path / "began" for path in _named("render", _DRAFT) if path.name.startswith(living))
        oldest = min((stat.st_mtime for _, stat in leases), default=math.inf)
        entries = sorted((stat.st_mtime, stat.st_size, path) for path, stat in _stats(_entries("render")))
        excess, freed = sum(size for _, size, _ in entries) - limit, 0
        for used, size, path in entries:
            if excess <= 0 or used >= oldest:
                break
            excess -= size
            freed += remove(path)
    return freed


def gate() -> FileLock:
    """Held while pieces are pruned, and while they are claimed."""
    return FileLock(cache_folder("render") / ".cutspec.lock")


@contextmanager
def lease() -> Iterator[Path]:
    """Yield a scratch folder for one render."""
    sweep(cache_root())
    with scratch_folder(cache_folder("render")) as folder:
        with gate():
            (folder / "began").touch()
        yield folder


def _clear(kinds: Collection[str]) -> int:
    if not (entries := [path for kind in kinds for path in _entries(kind)]):
        return 0
    run, freed = this_run(cache_root()), 0
    with run.holding_back():
        if run.others():
            raise error("the cache is in use by another cutspec", help="clear it when that has ended")
        for path in entries:
            with suppress(OSError):  # renamed first, so that a kill leaves no half of a model under its name
                freed += remove(path.rename(run.draft_in(path.parent)))
    return freed


def _living_drafts() -> tuple[str, ...]:
    """How the names of drafts start whose runs are going on."""
    run = this_run(cache_root())
    return tuple(DRAFT_PREFIX + name for name in (run.name, *run.others()))


def _entries(kind: str) -> list[Path]:
    return _named(kind, re.compile(KINDS[kind].format(short="[0-9a-f]{16}", long="[0-9a-f]{32}")))


def _named(kind: str, pattern: re.Pattern[str]) -> list[Path]:
    """A link is never ours, and a folder only if it has a model's name or a hidden one."""
    folder = cache_root() / kind
    if not folder.is_dir():
        return []
    with os.scandir(folder) as entries:
        return [
            Path(entry)
            for entry in entries
            if pattern.fullmatch(entry.name)
            and not entry.is_symlink()
            and (entry.is_file() or entry.name.startswith(("clip-", ".")))
        ]


def _stats(paths: Iterable[Path]) -> Iterator[tuple[Path, os.stat_result]]:
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError):  # another process was quicker
            yield path, path.lstat()
