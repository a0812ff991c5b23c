"""Models as plain data, with paths relative to a folder: for the lock, and for telling whether something changed."""

import os
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from cutspec.dsl.values import Node
from cutspec.runtime.files import digest

T = TypeVar("T")


def relative(path: Path, folder: Path) -> str:
    """A path from a folder, with `/`. On another Windows drive there is no relative path."""
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def plain(value: Any, folder: Path) -> Any:
    """Fields at their defaults are left out, so a later release can add fields without changing what is stored."""
    match value:
        case BaseModel():
            data = {
                name: plain(_in_order(name, getattr(value, name)), folder)
                for name, field in type(value).model_fields.items()
                if not field.exclude and getattr(value, name) != field.get_default(call_default_factory=True)
            }
            return {type(value).__name__: data} if isinstance(value, Node) else data
        case dict():
            return dict(sorted((plain(key, folder), plain(item, folder)) for key, item in value.items()))
        case tuple() | list():
            return [plain(item, folder) for item in value]
        case Path():
            return relative(value, folder)
        case Fraction():
            decimal = 10**6 % value.denominator == 0
            return value.numerator if value.denominator == 1 else float(value) if decimal else str(value)
    return value


def _in_order(name: str, value: Any) -> Any:
    """The order of directives of different kinds means nothing."""
    return sorted(value, key=lambda directive: type(directive).__name__) if name == "directives" else value


def fingerprint(value: object, folder: Path) -> str:
    """A short name for a value's meaning, wherever its project lies."""
    return digest(plain(value, folder))[:8]


def with_paths(value: T, change: Callable[[Path], Path]) -> T:
    """A copy with every path in it changed."""

    def visit(item: Any) -> Any:
        match item:
            case BaseModel():
                return item.model_copy(update={name: visit(field) for name, field in item})
            case dict():
                return {visit(key): visit(inner) for key, inner in item.items()}
            case tuple():
                return tuple(map(visit, item))
        return change(item) if isinstance(item, Path) else item

    changed: T = visit(value)
    return changed


def paths_in(value: object) -> list[Path]:
    """Each path in it, once."""
    return list(dict.fromkeys(_paths(value)))


def _paths(item: Any) -> Iterator[Path]:
    match item:
        case Path():
            yield item
        case BaseModel():
            yield from _paths(tuple(vars(item).values()))
        case dict():
            yield from _paths(tuple(item.items()))
        case tuple():
            for inner in item:
                if not isinstance(inner, str | int | float | None):
                    yield from _paths(inner)
