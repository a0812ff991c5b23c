"""Everything that is wrong with a recipe, as far as shows without opening its media."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cutspec.dsl.assist.symbols import import_of
from cutspec.dsl.diagnostics import CutspecError, Diagnostic, Label, Span, display_name, log
from cutspec.dsl.load import expand_unfilled, parse_recipe
from cutspec.runtime.edit.inputs import check_inputs


def problems_of(path: Path, text: str) -> list[Diagnostic]:
    """The first label of each is in this file: a fault in another one is shown at its `import`."""
    parsed, start = None, Span(display_name(path), 1, 1, 1, 1)
    found: list[Diagnostic] = []
    try:
        parsed = parse_recipe(path, text=text)
        start = replace(start, file=display_name(parsed.main.path))
        recipe = expand_unfilled(parsed)
        with _noting_warnings(found):
            check_inputs(recipe, look_inside=False, need_footage=False)
    except CutspecError as fault:
        found += fault.diagnostics
    except OSError as fault:
        found.append(Diagnostic(f"{fault.filename}: {fault.strerror}"))

    def here(problem: Diagnostic) -> Diagnostic:
        if problem.labels and (not parsed or problem.labels[0].span.file == start.file):
            return problem
        place = import_of(parsed, problem.labels[0].span) if parsed and problem.labels else None
        return replace(problem, labels=(Label(place or start), *problem.labels))

    return [here(problem) for problem in found]


@contextmanager
def _noting_warnings(found: list[Diagnostic]) -> Iterator[None]:
    def note(record: logging.LogRecord) -> bool:
        found.extend(each for each in record.args or () if isinstance(each, Diagnostic))
        return False

    log.addFilter(note)
    try:
        yield
    finally:
        log.removeFilter(note)
