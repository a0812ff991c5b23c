"""DIRECT's closed loop: solve the draft, have each segment judged, then pin a better shot or loosen the query."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from math import ceil

from cutspec.dsl.diagnostics import CutspecError, log
from cutspec.dsl.load import load_recipe
from cutspec.runtime.draft.embedded.judge import fit
from cutspec.runtime.draft.roles import Backend, Material, Pinned, Segment
from cutspec.runtime.draft.writing import Sketch, recipe_text
from cutspec.runtime.edit.preparing import prepare
from cutspec.runtime.library.library import Library
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.progress import progress
from cutspec.runtime.solve.alternatives import Swaps
from cutspec.runtime.solve.solver import Solved, solve

ROUNDS = 3
"""A query may be loosened after each but the last."""
RUNNERS_UP = 2


@dataclass(frozen=True)
class Trial:
    """The edit that `plan` would make of a sketch."""

    solved: Solved
    shots: Windows
    """Its windows, in the whole library."""
    slots: list[list[int]]
    """Those of each segment."""


@contextmanager
def _unheard() -> Iterator[None]:
    """Warnings about a trial would point into a file that does not exist."""

    def refuse(record: logging.LogRecord) -> bool:
        return False

    log.addFilter(refuse)
    try:
        yield
    finally:
        log.removeFilter(refuse)


def try_out(sketch: Sketch, library: Library) -> Trial:
    """Solve a sketch as it stands. Raises `CutspecError` if no edit keeps its rules."""
    with _unheard():
        solved = solve(prepare(load_recipe(sketch.path, text=recipe_text(sketch)), library).setting)
    slots = solved.problem.setting.graph.slots
    groups = [list(group) for _, group in groupby(range(len(slots)), lambda index: slots[index].scope)]
    return Trial(solved, Windows.between(library, solved.windows.start, solved.windows.end), groups)


def make_solvable(sketch: Sketch, library: Library) -> Trial:
    """The Director only estimates what fits. If it was wrong, the compiler sets the pace; then shots may repeat."""
    with suppress(CutspecError):
        return try_out(sketch, library)
    for segment in sketch.segments:
        segment.pace, segment.hold, segment.pin = (), None, None
    with suppress(CutspecError):
        return try_out(sketch, library)
    sketch.repeats = True
    return try_out(sketch, library)


def validate(sketch: Sketch, trial: Trial, material: Material, backend: Backend) -> Trial:
    """All segments are solved together, as `plan` will solve them, so the judge sees the shots that the user gets."""
    library = material.holdings.library
    pending = [number for number, segment in enumerate(sketch.segments) if segment.show]
    with progress("Judging segments", len(pending)) as advance:
        for round_ in range(1, ROUNDS + 1):
            before, swaps = recipe_text(sketch), Swaps(trial.solved.problem, trial.solved.windows)
            judged, pending = pending, []
            for number in judged:
                if _review(sketch, number, trial, swaps, material, backend, may_loosen=round_ < ROUNDS):
                    pending.append(number)
                else:
                    advance(1)
            if _statements(recipe_text(sketch)) != _statements(before):
                trial = make_solvable(sketch, library)
    return trial


def _statements(text: str) -> list[str]:
    return [line for line in text.splitlines() if not line.lstrip().startswith("#")]


def _review(
    sketch: Sketch, number: int, trial: Trial, swaps: Swaps, material: Material, backend: Backend, *, may_loosen: bool
) -> bool:
    """Whether the query was loosened. The candidates differ in the shot that fits it least."""
    segment, slots, holdings = sketch.segments[number], trial.slots[number], material.holdings
    own = trial.shots[slots]
    weakest = int(fit(holdings, segment.show, own).argmin())
    found = swaps.best(slots[weakest], RUNNERS_UP)[0]
    others = Windows.between(holdings.library, found.start, found.end)
    candidates = [Windows.join([own[:weakest], others[[n]], own[weakest + 1 :]]) for n in range(len(others))]
    verdict = backend.judge(material, segment.show, [own, *candidates])
    if verdict.winner is not None:
        if verdict.winner:
            _pin(sketch, segment, weakest, others[[verdict.winner - 1]])
        return False
    for query in holdings.grounded(verdict.looser) if may_loosen else ():
        if query not in segment.show and holdings.overlap(query, segment.show[0]) < 1:
            segment.notes.append(f'Loosened to "{query}": too few shots showed "{segment.show[-1]}".')
            segment.show.append(query)
            return True
    segment.notes.append("Worth a look: not every shot here passed the check.")
    return False


def _pin(sketch: Sketch, segment: Segment, position: int, window: Windows) -> None:
    """A pin outranks `reuse`, so it must not take what another pin has."""
    library, number = window.library, window.source[0]
    start = ceil(library.local(window.start[0], number) * 1000) / 1000
    pin = Pinned(
        position + 1,
        library.sources[number].path,
        None if library.is_photo[number] else start,
        range(window.first[0], window.last[0] + 1),
    )
    if not any(set(other.pin.cells) & set(pin.cells) for other in sketch.segments if other.pin):
        segment.pin = pin
