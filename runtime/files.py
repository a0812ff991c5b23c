"""The cache folder, content hashes, and files that appear whole or not at all."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
import xxhash

from cutspec.dsl.diagnostics import CutspecError, error
from cutspec.runtime.runs import remove, this_run

AnyPath = str | os.PathLike[str]


def full_path(path: AnyPath) -> Path:
    """Absolute, and without `..`."""
    return Path(os.path.abspath(path))  # noqa: PTH100 - links are kept as the user named them


def cache_root() -> Path:
    """CUTSPEC_CACHE, or else the system's place for caches."""
    return Path(os.environ.get("CUTSPEC_CACHE") or platformdirs.user_cache_path("cutspec")).absolute()


def cache_folder(name: str) -> Path:
    """The folder for one kind of entry. From the first call on, no other process can clear the cache."""
    root = cache_root()
    this_run(root)
    (root / name).mkdir(parents=True, exist_ok=True)
    return root / name


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden name beside `path`, with the same suffix. What is written there replaces `path` when the
    block ends without an error. Otherwise it is removed, by the next run if this one is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    name = this_run(cache_root()).draft_in(path.parent)
    draft = name.with_name(name.name + path.suffix)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as fault:
        if fault.filename not in (None, str(draft)):
            raise
        # Name the file that was meant: a failed write names none, and the draft means nothing to the user.
        raise OSError(fault.errno, fault.strerror or str(fault), str(path)) from fault
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a new hidden folder in `parent`. It is removed afterwards, by the next run if this one is killed."""
    folder = this_run(cache_root()).draft_in(parent)
    try:
        folder.mkdir()
        yield folder
    finally:
        remove(folder)


def write_text(path: Path, text: str) -> None:
    """As UTF-8, and `atomic`."""
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def is_disk_full(fault: BaseException | None) -> bool:
    """Whether that, or a quota, is what led to this exception."""
    if fault is None:
        return False
    return getattr(fault, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or is_disk_full(fault.__cause__)


def file_error(fault: OSError) -> CutspecError:
    """What to tell the user about a failure of the system's."""
    reason = fault.strerror or str(fault)
    if not is_disk_full(fault):
        return error(f"{fault.filename}: {reason}" if fault.filename else reason)
    if fault.filename:
        return error(f'cannot write to "{fault.filename}": {reason}', help="free some space on that disk")
    return error(f"cannot write: {reason}", help=f"free some space; the cache is in {cache_root()}")


def digest(*parts: object) -> str:
    """A short name for some values, by their `repr`."""
    return xxhash.xxh3_64_hexdigest(ascii(parts).encode())


def remembered(kind: str, key: str, find: Callable[[], str]) -> str:
    """`find()`, kept in the cache if there is room: a fault of the cache must not pass for one of what is looked at."""
    with suppress(OSError):
        return (cache_folder(kind) / key).read_text(encoding="utf-8")
    text = find()
    with suppress(OSError):
        write_text(cache_folder(kind) / key, text)
    return text


def content_hash(path: Path) -> str:
    """Hash of a file's bytes. It is remembered for as long as the file is untouched."""

    def read() -> str:
        hasher = xxhash.xxh3_128()
        with path.open("rb") as file:
            while block := file.read(1 << 22):
                hasher.update(block)
        return hasher.hexdigest()

    stat = path.stat()
    return remembered(
        "hashes", digest(stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns), read
    )
