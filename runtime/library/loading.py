"""From `footage` statements to a `Library`."""

import unicodedata
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cutspec.dsl.diagnostics import error, warn
from cutspec.dsl.recipe import Footage
from cutspec.runtime.cores import usable_cores
from cutspec.runtime.files import content_hash
from cutspec.runtime.library.chronology import capture_order
from cutspec.runtime.library.finding import find_footage, is_own_output, natural
from cutspec.runtime.library.index import index_sources
from cutspec.runtime.library.labels import read_labels
from cutspec.runtime.library.library import Library, Source


def footage_files(footage: Sequence[Footage], leave: Collection[Path] = ()) -> dict[Path, list[Footage]]:
    """Each file, with the statements that bring it in. Unless they are named, files in `leave` and cutspec's own
    outputs are not footage."""
    found = [(path, statement) for statement in footage for path in find_footage(statement.path, statement.span)]
    files: dict[Path, list[Footage]] = {}
    with ThreadPoolExecutor(usable_cores()) as pool:
        for (path, statement), own in zip(found, pool.map(_look_at, (path for path, _ in found)), strict=True):
            if isinstance(own, OSError):
                warn(f'left out "{path}": {own.strerror}')
            elif path == statement.path or not (own or path in leave):
                files.setdefault(path, []).append(statement)
    return files


def _look_at(path: Path) -> bool | OSError:
    """Whether cutspec rendered it, or why it cannot be read. A new file is read whole here, for its hash."""
    try:
        content_hash(path)
        return is_own_output(path)
    except OSError as fault:
        return fault


def load_library(footage: Sequence[Footage], *, pinned: Collection[Path] = (), leave: Collection[Path] = ()) -> Library:
    """Index what is new, and count copies of a file once."""
    files = footage_files(footage, leave)
    copies: dict[str, list[Path]] = {}
    for path in [*sorted(files, key=lambda path: (len(path.name), natural(path))), *sorted(set(pinned) - set(files))]:
        copies.setdefault(content_hash(path), []).append(path)
    indexes = index_sources(sorted((paths[0] for paths in copies.values()), key=natural))
    sources = [
        Source(paths[0], indexes[paths[0]], [statement for path in paths for statement in files.get(path, [])], paths)
        for paths in copies.values()
        if paths[0] in indexes
    ]
    if not sources:
        hint = "damaged files and videos that cutspec rendered do not count"
        raise error("there is no footage to use", footage[0].span if footage else None, help=hint)
    for log in dict.fromkeys(statement.labels for statement in footage if statement.labels):
        _attach(log, sources)
    return Library(sorted(sources, key=capture_order))


def library_of(paths: Sequence[Path]) -> Library:
    return load_library([Footage(path=path.absolute()) for path in paths])


def _attach(log: Path, sources: Sequence[Source]) -> None:
    def loosely(path: Path) -> str:
        return unicodedata.normalize("NFC", str(path)).casefold()

    exact = {path: source for source in sources for path in source.copies}
    loose = {loosely(path): source for path, source in exact.items()}
    strays = []
    for row in read_labels(log):
        if source := exact.get(row.source) or loose.get(loosely(row.source)):
            source.log.append(row)
        elif not row.source.exists():
            strays.append(row)
    if strays:
        more = f", like {len(strays) - 1} more rows" if len(strays) > 1 else ""
        message = f'this row names "{strays[0].source.name}", which does not exist{more}'
        warn(message, strays[0].span, help="a source is a path relative to the log")
