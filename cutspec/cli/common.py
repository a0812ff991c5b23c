"""What all commands share: options, output, and the handling of errors."""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, is_dataclass
from fractions import Fraction
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, ParamSpec

import typer

from cutspec.dsl.diagnostics import CutspecError, Diagnostic, display_name, log
from cutspec.runtime.progress import showing_progress

P = ParamSpec("P")

RecipePath = Annotated[Path, typer.Argument(metavar="RECIPE", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Give a parameter a value.")]


def parameters(settings: list[str] | None) -> dict[str, str]:
    """The values given with `--set`, by name."""
    pairs = [setting.partition("=") for setting in settings or []]
    for name, equals, _ in pairs:
        if not equals:
            raise typer.BadParameter(f"write NAME=VALUE, not {name!r}", param_hint="--set")
    return {name.strip(): value for name, _, value in pairs}


def print_json(document: object) -> None:
    """On one line. It may hold dataclasses, models, paths and fractions."""

    def simpler(value: Any) -> object:
        if is_dataclass(value) and not isinstance(value, type):
            return vars(value)
        if isinstance(value, Path):
            return display_name(value)
        return float(value) if isinstance(value, Fraction) else dict(value)

    print(json.dumps(document, default=simpler))


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """In columns that line up."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def clock_time(seconds: float | Fraction) -> str:
    """Such as 1:07.50."""
    minutes, rest = divmod(round(float(seconds), 2), 60)
    return f"{minutes:.0f}:{rest:05.2f}"


def _report(message: str) -> None:
    """Quoted paths inside the working directory are shown from there."""
    print(message.replace(f'"{Path.cwd()}{os.sep}', '"'), file=sys.stderr)


class _StandardError(logging.Handler):
    """Looks standard error up each time, since a progress bar replaces it while it runs."""

    def emit(self, record: logging.LogRecord) -> None:
        _report(record.getMessage())


def guarded(command: Callable[P, None]) -> Callable[P, None]:
    """Faults of the input or the machine end with a message and status 1; with `--json`, with a document too."""

    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        log.handlers, log.propagate = [_StandardError()], False
        log.setLevel(logging.INFO)
        try:
            with showing_progress():
                command(*args, **kwargs)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (CutspecError, OSError) as problem:
            if isinstance(problem, OSError):
                from cutspec.runtime.files import file_error

                problem = file_error(problem)
            _report(str(problem))
            if kwargs.get("as_json"):
                print_json({"ok": False, "errors": [_as_json(diagnostic) for diagnostic in problem.diagnostics]})
            raise typer.Exit(1) from None

    return run


def _as_json(diagnostic: Diagnostic) -> dict[str, object]:
    place = asdict(diagnostic.labels[0].span) if diagnostic.labels else {}
    return {"message": diagnostic.message, "help": diagnostic.help} | {
        key: place.get(key) for key in ("file", "line", "column")
    }
