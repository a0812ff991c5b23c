"""All that the review page can ask and do. The recipe stays the only source of truth: each action is a line in it."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cutspec.compiler.clock import exact
from cutspec.dsl.diagnostics import Diagnostic, error
from cutspec.dsl.values import CLASSES, Attribute
from cutspec.runtime.edit.lock import Lock, write_lock
from cutspec.runtime.review.amending import Amender
from cutspec.runtime.review.browsing import Browser
from cutspec.runtime.review.changes import Change, conflict, undone, write
from cutspec.runtime.review.correcting import corrected, lacking_log, log_of, log_to_add
from cutspec.runtime.review.pictures import Pictures
from cutspec.runtime.review.storyboard import Data, Storyboard
from cutspec.runtime.review.watching import Watcher, collected_warnings
from cutspec.runtime.solve.pick import Pick

Extent = Literal["window", "shot", "source"]


@dataclass(frozen=True)
class RunnerUpChoice:
    """One of a shot's runners-up."""

    rank: int
    """Counting from 0."""


@dataclass(frozen=True)
class LibraryChoice:
    """A shot of the library by its number, and a moment in it in seconds."""

    id: int
    moment: float


Choice = RunnerUpChoice | LibraryChoice


@dataclass(frozen=True)
class _Step:
    """An action, and the lock from before it."""

    said: str
    changes: Sequence[Change]
    lock: Lock
    lock_path: Path


class Review:
    """Threads take turns. A `version` is that of the state which the caller saw, and a `number` is a shot's in it.

    An action returns the new state. If it raises, nothing was written.
    """

    def __init__(self, path: Path, params: Mapping[str, object], pictures: Pictures) -> None:
        self.path, self.pictures = path.parent.resolve() / path.name, pictures
        self._watcher = Watcher(self.path, params, pictures)
        self._steps: list[_Step] = []
        self._turn = threading.RLock()

    def is_current(self, version: str) -> bool:
        """It answers at once, even during a planning."""
        return version == self._watcher.version and not self._watcher.stale

    def state(self) -> Data:
        """Plans first, if a file has changed."""
        with self._turn:
            watcher = self._watcher
            if watcher.stale:
                watcher.refresh()
            return {
                "version": watcher.version,
                "name": self.path.name,
                "edit": watcher.board.overview if watcher.board else None,
                "errors": [*map(described, watcher.errors)],
                "warnings": [*map(described, watcher.warnings)],
                "undo": self._steps[-1].said if self._steps else None,
            }

    @contextmanager
    def _looking(self, version: str) -> Iterator[Storyboard]:
        with self._turn:
            if version != self._watcher.version or not self._watcher.board:
                raise error("the edit has changed meanwhile", help="look at the new one, and retry")
            yield self._watcher.board

    @contextmanager
    def _changing(self, version: str) -> Iterator[Storyboard]:
        with self._turn:
            self._require_seen(version)
            if self._watcher.errors or not self._watcher.board:
                raise error("the recipe has an error, so nothing was written", help="fix it in your editor first")
            yield self._watcher.board

    def _require_seen(self, version: str) -> None:
        if self.state()["version"] != version:
            raise conflict(self.path)

    def why(self, version: str, number: int) -> Data:
        """A shot's terms, recipe lines and runners-up."""
        with self._looking(version) as board:
            return board.why(number)

    def styles(self, version: str) -> list[Data]:
        """The edit's kinds of cut, beside each style's."""
        with self._looking(version) as board:
            return board.styles()

    def search(self, version: str, query: str, offset: int = 0) -> Data:
        """A page of the library's shots."""
        with self._looking(version) as board:
            return Browser(board).page(query, offset)

    def clip(self, version: str, shot: LibraryChoice) -> str:
        """The name of a video of a library shot."""
        with self._looking(version) as board:
            return Browser(board).clip(shot.id, shot.moment)

    def trial(self, version: str, number: int, choice: Choice) -> dict[str, str]:
        """The names of a preview with the choice in a shot's place."""
        with self._looking(version) as board:
            index = _index(board, number)
            return board.with_pick(index, _pick(board, number, choice))

    def pin(self, version: str, number: int, choice: Choice | None = None) -> Data:
        """Fix a shot as it is, or swap in a choice."""
        with self._changing(version) as board:
            index, amender = _index(board, number), self._amender()
            pick = _pick(board, number, choice)
            still = board.library.is_photo[board.library.number(pick.source)]
            written = amender.pin(board.explainer.slots, index, pick.source, None if still else pick.source_in)
            return self._amend(board, amender, f"Wrote `{written}`")

    def unpin(self, version: str, number: int) -> Data:
        """Remove a shot's pin."""
        with self._changing(version) as board:
            if not (pin := board.explainer.slots[_index(board, number)].pin):
                raise error(f"shot {number} is not pinned")
            amender = self._amender()
            return self._amend(board, amender, f"Removed `{amender.unpin(pin)}`")

    def ban(self, version: str, number: int, extent: Extent) -> Data:
        """Ban what a shot shows, the source's shot that it was trimmed from, or its whole source. Its pin goes."""
        with self._changing(version) as board:
            index, amender, shot = _index(board, number), self._amender(), board.timeline.shots[number - 1]
            found, source = Browser(board).shot(int(board.explainer.edit.shot[index]))
            stretches = {"window": (float(shot.source_in), float(shot.source_out)), "shot": (found.start, found.end)}
            if pin := board.explainer.slots[index].pin:
                amender.unpin(pin)
            written = amender.ban(shot.source or found.source, None if source.is_photo else stretches.get(extent))
            return self._amend(board, amender, f"Wrote `{written}`" + (", and removed the pin" if pin else ""))

    def correct(self, version: str, shot: int, attribute: Attribute, name: str, *, add_log: bool = False) -> Data:
        """Log a library shot's size or motion. Where its footage has no log, the state only gains an `offer` of one,
        until `add_log` accepts that."""
        with self._changing(version) as board:
            if name not in CLASSES[attribute]:
                raise error(f'"{name}" is not a {attribute}', help=f"write one of: {' '.join(CLASSES[attribute])}")
            found, source = Browser(board).shot(shot)
            log, amended = log_of(source) or log_to_add(board.recipe), []
            if not log_of(source) and (footage := lacking_log(board.recipe, source)):
                amender = self._amender()
                words = amender.add_labels(footage, log)
                if not add_log:
                    return self.state() | {"offer": words}
                amended = [Change(self.path, self._watcher.text, amender.text)]
            stretch = None if source.is_photo else (found.start, found.end)
            changes = [corrected(log, found.source, stretch, attribute, name), *amended]
            return self._commit(board, f"Wrote the {attribute} `{name}` into {log.name}", changes, None)

    def undo(self, version: str) -> Data:
        """Take back the last action, and with its lock the shots that it changed."""
        with self._turn:
            self._require_seen(version)
            if not self._steps:
                raise error("there is nothing to undo")
            step = self._steps.pop()  # one that can no longer be undone must not bar the way to those before it
            write([undone(change) for change in reversed(step.changes)])
            write_lock(step.lock, step.lock_path)
            self._watcher.refresh()
            return self.state() | {"said": f"Undid: {step.said}"}

    def _amender(self) -> Amender:
        return Amender(self.path, self._watcher.text)

    def _amend(self, board: Storyboard, amender: Amender, said: str) -> Data:
        """The new text is solved before it is written, so a line that would make the edit impossible never is."""
        with collected_warnings() as warnings:
            lock = self._watcher.solve(amender.text, board.plan.lock)
        state = self._commit(board, said, [Change(self.path, self._watcher.text, amender.text)], lock)
        self._watcher.warnings = list(dict.fromkeys([*self._watcher.warnings, *warnings]))
        return state | self.state()

    def _commit(self, board: Storyboard, said: str, changes: Sequence[Change], lock: Lock | None) -> Data:
        write(changes)
        self._steps.append(_Step(said, changes, board.plan.lock, board.plan.path))
        if lock:
            write_lock(lock, board.plan.path)
        self._watcher.refresh()
        return self.state() | {"said": said}


def described(diagnostic: Diagnostic) -> Data:
    """As plain data."""
    return {"message": diagnostic.message, "help": diagnostic.help, "places": [*map(str, diagnostic.labels)]}


def _index(board: Storyboard, number: int) -> int:
    if (index := board.explainer.index(number)) is None:
        raise error(f"shot {number} is a card, which shows no footage")
    return index


def _pick(board: Storyboard, number: int, choice: Choice | None) -> Pick:
    if isinstance(choice, LibraryChoice):
        return Browser(board).pick(choice.id, choice.moment, _index(board, number))
    if choice is None:
        shot = board.timeline.shots[number - 1]
        assert shot.source
        return Pick(shot.source, shot.source_in)
    others = board.explanation(number).runners_up
    if not 0 <= choice.rank < len(others):
        raise error(f"shot {number} has no runner-up {choice.rank + 1}")
    return Pick(others[choice.rank].source, exact(others[choice.rank].source_in))
