"""Which files a folder, glob or file name stands for."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from cutspec.dsl.diagnostics import CutspecError, Span, error
from cutspec.runtime.media.info import info_of

VIDEO = frozenset({
    ".3g2", ".3gp", ".asf", ".avi", ".divx", ".dv", ".f4v", ".flv", ".gif", ".m2t", ".m2ts", ".m2v", ".m4v", ".mkv",
    ".mod", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ps", ".qt", ".tod", ".ts", ".vob", ".webm",
    ".wmv", ".y4m",
})  # fmt: skip
PHOTO = frozenset([".avif", ".bmp", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"])
MUSIC = frozenset([".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma"])
GENERATED = ".cutspec"
"""The ending of folders that cutspec fills, which hold no footage."""


def natural(path: Path) -> tuple[list[str | int], str]:
    """Sorts `clip2` before `clip10`, whatever the letter case."""
    pieces = re.split(r"([0-9]+)", path.as_posix().casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], path.as_posix()


def find(path: Path, kinds: frozenset[str] = VIDEO | PHOTO) -> list[Path]:
    """The files of some kinds in a folder or glob, without hidden ones. A file that is named counts as it is."""
    if path.is_file():
        return [path]
    found = {file for match in _matches(path) for file in _walk(match) if file.suffix.lower() in kinds}
    return sorted(found, key=natural)


def find_footage(path: Path, span: Span | None = None) -> list[Path]:
    """As `find`, but there must be some."""
    if files := find(path):
        return files
    if path.is_dir():
        raise error(f'"{path.name}" holds no videos or photos', span, help=f"looked in {path} and its subfolders")
    raise missing(path, span)


def missing(path: Path, span: Span | None = None) -> CutspecError:
    from difflib import get_close_matches

    names = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
    close = get_close_matches(path.name.lower(), lowered := {name.lower(): name for name in sorted(names)}, 1)
    hint = f'did you mean "{lowered[close[0]]}"?' if close else f"looked for {path}"
    problem = f'nothing matches "{path.name}"' if "*" in path.name else f'cannot find "{path.name}"'
    return error(problem, span, help=hint)


def is_own_output(path: Path) -> bool:
    """Whether cutspec rendered this file."""
    try:
        return path.suffix.lower() in VIDEO and info_of(path).own_output
    except CutspecError:
        return False


def _matches(path: Path) -> list[Path]:
    """The part of a pattern that exists is taken literally; in the rest, letter case does not matter."""
    if path.exists():
        return [path]
    root = next(parent for parent in path.parents if parent.exists())
    rest = path.relative_to(root).as_posix()
    if not glob.has_magic(rest):
        return []
    pattern = re.sub(r"\[[^]]+\]|([A-Za-z])", lambda m: f"[{m[1].lower()}{m[1].upper()}]" if m[1] else m[0], rest)
    return [root / name for name in glob.glob(pattern, root_dir=root, recursive=True)]  # noqa: PTH207


def _walk(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    seen = set()
    for folder, folders, names in os.walk(path, followlinks=True):
        seen.add(Path(folder).resolve())
        folders[:] = sorted(name for name in folders if _shown(name) and Path(folder, name).resolve() not in seen)
        yield from (file for name in names if _shown(name) and (file := Path(folder, name)).is_file())


def _shown(name: str) -> bool:
    return (
        not name.startswith((".", "$RECYCLE")) and not name.endswith(GENERATED) and name not in ("__MACOSX", "@eaDir")
    )
