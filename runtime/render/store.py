"""Rendered pieces, sound tracks and lettering in the cache, by name."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import av
import xxhash

from cutspec.runtime import cache
from cutspec.runtime.files import digest

_VERSION = 2
"""Raise it when the same name would stand for another result."""
_SEAL = b"\0\0\0\x10free"
"""Each file ends in a hash of the rest, dressed as an MP4 box that means nothing."""
_SEAL_SIZE = len(_SEAL) + 8


@dataclass(frozen=True)
class Store:
    """One render's view of the cache. A name is a hash of what the file shows, and its kind: `HASH.piece`."""

    scratch: Path
    """This run's own folder, inside the store's."""

    @cached_property
    def _salt(self) -> str:
        return digest(_VERSION, av.library_versions)

    def path(self, name: str) -> Path:
        """Where the file of that name is, or will be."""
        stem, _, kind = name.partition(".")
        return self.scratch.with_name(f"{digest(self._salt, stem)}.{kind}")

    def claim(self, names: Iterable[str]) -> set[str]:
        """Those that are there and whole. No pruning takes them while this run lasts."""
        with cache.gate():
            found = [name for name in set(names) if _touch(self.path(name))]
        return {name for name in found if _is_whole(self.path(name))}

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield where to write the file. It gets its name when the block ends without an error."""
        path = self.path(name)
        draft = self.scratch / f"{uuid.uuid4().hex}{path.suffix}"
        yield draft
        with draft.open("rb+") as file:
            seal = _seal(file, draft.stat().st_size)
            file.seek(0, os.SEEK_END)
            file.write(seal)
        with cache.gate():
            try:
                draft.replace(path)
            except PermissionError:  # on Windows, while another run reads its own copy
                if not _touch(path):
                    raise


@contextmanager
def open_store() -> Iterator[Store]:
    """The store for one render. Afterwards it is pruned to its limit."""
    limit = cache.size_limit()
    try:
        with cache.lease() as scratch:
            yield Store(scratch)
    finally:
        cache.prune(limit)


def _touch(path: Path) -> bool:
    try:
        os.utime(path)
    except OSError:
        return False
    return True


def _seal(file: BinaryIO, size: int) -> bytes:
    hasher = xxhash.xxh3_64()
    for at in range(0, size, 1 << 20):
        hasher.update(file.read(min(1 << 20, size - at)))
    return _SEAL + hasher.digest()


def _is_whole(path: Path) -> bool:
    with path.open("rb") as file:
        return _seal(file, path.stat().st_size - _SEAL_SIZE) == file.read()
