"""The lock: a solved edit as JSON, with one shot to a line."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import error
from cutspec.dsl.reading import path_fault
from cutspec.dsl.recipe import Recipe
from cutspec.dsl.values import Frozen
from cutspec.runtime.edit.plain import paths_in, plain, with_paths
from cutspec.runtime.edit.soundness import EDIT_SECONDS, outside, rate_faults, timeline_faults
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.files import digest, full_path, write_text

VERSION = 1
ENERGY = limits.Range(-(10**18), 10**18)
FRACTION_KEYS = frozenset(["fps", "length", "source_in", "source_out", "speed", "start", "loop", "fade", "file_in"])
HUGE_EXPONENT = re.compile(r"[\s\d_.+-]*[eE][-+]?[\d_]{3,}\s*")


class Chosen(Frozen):
    """What cutspec decides where a recipe is silent. It is kept, so that new footage does not change it."""

    width: int
    height: int
    fps: Fraction
    length: Fraction | None = None


class Lock(Frozen):
    """A timeline, and what tells whether its recipe and media have changed since."""

    version: int
    recipe: str
    """Fingerprint of the whole recipe's meaning."""
    basis: str
    """Fingerprint of what bears on every shot: the music, the seed, `reuse` and the first output's shape."""
    solver: str
    energy: float
    bound: float | None = None
    chosen: Chosen
    files: dict[Path, str]
    """The content hash of each file that the edit was made from."""
    timeline: Timeline


def lock_path(recipe: Recipe) -> Path:
    """Each set of parameter values has its own lock."""
    values = sorted(recipe.params.items())
    if not values:
        return recipe.path.with_suffix(".lock")
    words = re.sub(r"[^a-z0-9]+", "-", " ".join(value for _, value in values).lower())[:32].strip("-")
    return recipe.path.with_name(f"{recipe.path.stem}.{'-'.join(filter(None, [words, digest(values)[:8]]))}.lock")


def write_lock(lock: Lock, path: Path) -> None:
    """Paths are stored relative to the lock's folder."""
    text = "\n".join(_lines(plain(lock, path.parent), "", "")) + "\n"
    # A file name that is not valid Unicode is written with JSON's own escapes.
    content = text.encode("utf-8", "backslashreplace")
    _check_size(content, path, "give the recipe fewer titles, images or sentences")
    write_text(path, content.decode())


def _lines(value: Any, indent: str, name: str) -> Iterator[str]:
    """Containers open up, down to the records of a list, which stay on one line each."""
    records = isinstance(value, list) and value and isinstance(value[0], dict)
    if not records and not (isinstance(value, dict) and value):
        yield indent + name + json.dumps(value, ensure_ascii=False)
        return
    inner = indent + "  "
    if records:
        items = [[inner + json.dumps(record, ensure_ascii=False)] for record in value]
    else:
        items = [list(_lines(item, inner, json.dumps(key, ensure_ascii=False) + ": ")) for key, item in value.items()]
    yield indent + name + ("[" if records else "{")
    yield ",\n".join("\n".join(item) for item in items)
    yield indent + ("]" if records else "}")


def read_lock(path: Path) -> Lock:
    """With absolute paths. A lock that is damaged, or that no recipe could have given, is refused."""
    hint = "restore it from version control, or solve again with `cutspec plan --fresh`"
    with path.open("rb") as file:
        content = file.read(limits.LOCK_BYTES + 1)
    _check_size(content, path, hint)
    if re.search(b"^<<<<<<< ", content, re.MULTILINE):
        raise error(f'"{path.name}" has a merge conflict in it', help=f"keep one side whole; or {hint}")
    try:
        data = json.loads(content, parse_float=_decimal, parse_constant=_decimal, object_hook=_without_huge_exponents)
        if isinstance(data, dict) and isinstance(data.get("version"), int) and data["version"] > VERSION:
            raise error(f'"{path.name}" was written by a later cutspec', help="upgrade cutspec")
        lock = Lock.model_validate(data)
        fault = next(chain(_faults(lock), timeline_faults(lock.timeline)), None)
    except ValidationError as problem:
        first = problem.errors(include_url=False, include_input=False)[0]
        fault = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
    except (ValueError, TypeError, ArithmeticError, RecursionError) as problem:
        fault = str(problem)
    if fault is not None:
        raise error(f'"{path.name}" is not a valid lock: {fault}', help=hint)
    return with_paths(lock, lambda stored: full_path(path.parent / stored))


def _check_size(content: bytes, path: Path, hint: str) -> None:
    """Before it is parsed, so values are counted by the commas between them."""
    if len(content) > limits.LOCK_BYTES or content.count(b",") > limits.LOCK_VALUES:
        most = f"{limits.LOCK_BYTES // 10**6} MB and {limits.LOCK_VALUES:,} values"
        raise error(f'"{path.name}" is too large: a lock may have {most}', help=hint)


def _decimal(text: str) -> Decimal:
    """Exact as written, since times are fractions."""
    if not abs(float(text)) < 1e18:
        raise ValueError(f"{text[:20]} is not a usable number")
    return Decimal(repr(float(text)))


def _without_huge_exponents(record: dict[str, Any]) -> dict[str, Any]:
    """A fraction may be written as text, and `Fraction("1e999999999")` would work out every digit."""
    for key in FRACTION_KEYS.intersection(record):
        for value in record[key] if isinstance(record[key], list) else [record[key]]:
            if isinstance(value, str) and HUGE_EXPONENT.fullmatch(value):
                raise ValueError(f"{value[:20]} is not a usable number")
    return record


def _faults(lock: Lock) -> Iterator[str]:
    """What is impossible in a lock, outside its timeline."""
    if lock.version < 1:
        yield "`version` must be 1 or more"
    yield from outside(ENERGY, "the lock", energy=lock.energy, bound=lock.bound)
    yield from outside(limits.PIXELS, "`chosen`", width=lock.chosen.width, height=lock.chosen.height)
    yield from outside(EDIT_SECONDS, "`chosen`", length=lock.chosen.length)
    yield from rate_faults(lock.chosen.fps, "`chosen`")
    yield from filter(None, (path_fault(str(path)) for path in paths_in(lock)))
    for number, shot in enumerate(lock.timeline.shots, 1):
        if shot.source and shot.source not in lock.files:
            yield f"the source of shot {number} is not among the files"
