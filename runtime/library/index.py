"""The index of each source: analysed once, then found by its content under any name."""

from collections.abc import Sequence
from pathlib import Path

from cutspec.dsl.diagnostics import warn
from cutspec.runtime.analysis.clip import model_id
from cutspec.runtime.files import cache_folder, content_hash
from cutspec.runtime.library.source import SourceIndex
from cutspec.runtime.library.store import Entry, read_entry, write_entry

INDEX_VERSION = 2
"""Raise it whenever the same source would be given another index."""

_MOST_MAPPED = 96
"""Each mapped index keeps a file open, and macOS allows a process 256."""
_LEAST_MAPPED_BYTES = 1 << 20


def index_sources(paths: Sequence[Path]) -> dict[Path, SourceIndex]:
    """The index of each video or photo, in the order given, analysing those that are new.

    A source that cannot be read is left out, and one that is partly damaged gives its good part. Either is
    named in a warning on every call.
    """
    files = index_files(paths)
    entries = _read(files)
    if new := {file: path for path, file in files.items() if path not in entries}:
        from cutspec.runtime.analysis.batch import analyse_sources

        analyse_sources(list(new.values()), lambda path, entry: write_entry(files[path], entry, path))
        entries.clear()  # which closes the mapped files
        entries = _read(files)
    for entry in entries.values():
        if entry.fault:
            warn(entry.fault.message, help=entry.fault.help)
    return {path: entry.index for path, entry in entries.items() if entry.index}


def index_files(paths: Sequence[Path]) -> dict[Path, Path]:
    """Where the index of each source is kept, or will be. A source that cannot be opened is left out."""
    folder, ending = cache_folder("index"), f"{model_id()}-v{INDEX_VERSION}.safetensors"
    files = {}
    for path in dict.fromkeys(paths):
        try:
            files[path] = folder / f"{content_hash(path)}-{ending}"
        except OSError as fault:
            warn(f'cannot read "{path}": {fault.strerror}; it is left out')
    return files


def _read(files: dict[Path, Path]) -> dict[Path, Entry]:
    sizes = {path: file.stat().st_size for path, file in files.items() if file.exists()}
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:_MOST_MAPPED]
    mapped = {path for path in largest if sizes[path] >= _LEAST_MAPPED_BYTES}
    return {path: entry for path in sizes if (entry := read_entry(files[path], path, mapped=path in mapped))}
