"""What the library holds for a query, and how much of that earlier segments have left."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cutspec.compiler.pace import CELL
from cutspec.runtime.draft.phrases import simpler, subject_and_setting
from cutspec.runtime.library.library import Floats, Ints, Library, Mask, edges_of
from cutspec.runtime.library.query import Query, gauge, key_contrast, key_scores
from cutspec.runtime.library.vocabulary import thing_vectors

ANY = ""
"""In place of a query: whatever the footage shows."""
SHORTEST = 1.0
PHOTO_SECONDS = 4.0
PATIENCE = 2.5
"""A take of n seconds is worth at most this many times the root of n on screen."""
LEAD = 0.025
"""A broad word like "sport" describes no picture as well as its rivals do, so it may trail by this much more."""
MARGIN = 0.005
"""Of contrast. Words that cost a query more than this describe something that is not there."""


@dataclass(frozen=True)
class Holding:
    """The free footage for a query."""

    seconds: float
    """Of screen time that it is worth."""
    takes: int
    longest: float
    movement: float
    """Its quantile in the library."""


class Holdings:
    """A ledger of the library by query. A take is a shot of the library; `allowed` is the cells not avoided."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.allowed: Mask = library.in_footage.copy()
        self.avoided: list[str] = []
        self._demand = np.ones(len(library))
        self._queries: dict[str, Query] = {}
        self._lengths = np.where(library.is_photo[library.source], PHOTO_SECONDS, library.end - library.start)
        moving = library.cells("movement")
        self._movement = np.searchsorted(np.sort(moving[self.allowed]), moving) / max(self.allowed.sum(), 1)
        self._spent = np.zeros(len(self.library), bool)
        self._on_screen = np.zeros(self.library.shot[-1] + 1)
        self._last_take = -1

    def learn(self, texts: Iterable[str]) -> None:
        """Texts are much quicker to embed together than one by one."""
        self._queries |= gauge(
            self.library, [text for text in dict.fromkeys(texts) if text not in self._queries and text]
        )

    def query(self, text: str) -> Query:
        """A text as the solver will gauge it."""
        self.learn([text])
        return self._queries[text]

    def avoid(self, texts: Sequence[str]) -> None:
        """Where that would leave nothing, the solver has to make the best of it."""
        self.learn(texts)
        for text in [text for text in dict.fromkeys(texts) if text not in self.avoided]:
            self.avoided.append(text)
            above = key_contrast(self.library, text) >= self.query(text).floor
            if (rest := self.allowed & ~above[self.library.key]).any():
                self.allowed = rest

    def reserve(self, texts: Iterable[str]) -> None:
        """Footage that several of these queries share is counted as spent last."""
        for text in set(texts) - {ANY}:
            self._demand += 100 * self.shown(text)

    def shown(self, text: str) -> Mask:
        """The allowed cells that clearly show a query, spent or not."""
        if text == ANY:
            return self.allowed
        return self.allowed & self.library.memo(("sure", text), lambda: self._sure(text))

    def _sure(self, text: str) -> Mask:
        """Stricter than the solver's floor: a picture must not be much better described by everyday things."""
        library, query = self.library, self.query(text)
        contrast = key_contrast(library, text)
        lead = key_scores(library, [text])[0] - library.memo("rivals", lambda: _rivals(library))
        clearest = np.argsort(np.where(library.in_footage[library.key_cell], contrast, -1))[-3:]
        least = min(0, lead[clearest].max() - LEAD)
        sure: Mask = ((contrast >= query.floor) & (lead >= least) & query.served)[library.key]
        return sure

    def has(self, text: str) -> bool:
        """Whether a query is shown for long enough to make a shot."""
        return bool(len(self._stretches(self.shown(text))[0]))

    def ground(self, text: str) -> str | None:
        """The fullest version of a phrase that the footage bears out, or None if its subject is not there."""
        versions, setting = [text, *simpler(text)], subject_and_setting(text)[1]
        self.learn([*versions, setting])
        found = [version for version in versions if self.has(version)]
        if setting and found == [text] and self.best(text) < self.best(setting) + MARGIN:
            return None
        best = max(map(self.best, found), default=0)
        return next((version for version in found if self.best(version) >= best - MARGIN), None)

    def grounded(self, texts: Iterable[str]) -> list[str]:
        """Those of some phrases that the footage bears out, each as `ground` gives it."""
        return list(dict.fromkeys(filter(None, map(self.ground, filter(None, texts)))))

    def best(self, text: str) -> float:
        """A query's mean contrast in the three keys that show it best."""
        return float(np.sort(key_contrast(self.library, text)[self.allowed[self.library.key_cell]])[-3:].mean())

    def overlap(self, text: str, other: str) -> float:
        """The share of one query's footage that shows another too."""
        cells = self.shown(text)
        return float((cells & self.shown(other)).sum() / max(cells.sum(), 1))

    def kinship(self, text: str, other: str) -> float:
        """How much one query's footage looks like another query."""
        cells = self.shown(text)
        return float(key_contrast(self.library, other)[self.library.key[cells]].mean()) if cells.any() else -1

    def capacity(self, text: str) -> float:
        """The seconds of a segment that a query could fill at an ordinary pace. A single take fills one shot."""
        return max(length * self.lay(text, [length] * 300) for length in (SHORTEST, 2.0, 3.0))

    def left(self, *texts: str) -> Holding:
        """What is still free for any of some queries."""
        return self.measure(np.logical_or.reduce([self.shown(text) for text in texts]))

    def measure(self, cells: Mask) -> Holding:
        """What is still free of some cells."""
        _, takes, seconds, worth = self._stock(cells)
        worth = np.minimum(worth, np.bincount(takes, seconds, len(worth)))
        movement = float(self._movement[cells].mean()) if cells.any() else 0.5
        return Holding(float(worth.sum()), int((worth >= SHORTEST).sum()), float(seconds.max(initial=0)), movement)

    def _stretches(self, cells: Mask) -> tuple[Ints, Floats]:
        """The first cell and the seconds of each unbroken stretch."""
        library = self.library
        first, last = edges_of(np.where(cells, library.run, -1))
        first, last = first[cells[first]], last[cells[first]]
        seconds = np.where(library.is_photo[library.source[first]], np.inf, library.end[last] - library.start[first])
        return first[seconds >= SHORTEST], seconds[seconds >= SHORTEST]

    def _stock(self, cells: Mask) -> tuple[Ints, Ints, Floats, Floats]:
        """Each free stretch's first cell, take and seconds; and what each take of the library is still worth."""
        whole = np.bincount(self.library.shot, self._lengths * cells)
        worth = np.maximum(np.minimum(whole, PATIENCE * np.sqrt(whole)) - self._on_screen, 0)
        first, seconds = self._stretches(cells & ~self._spent)
        return first, self.library.shot[first], seconds, worth

    def lay(self, text: str, lengths: Sequence[float], *, spend: bool = False) -> int:
        """How many of some shot lengths, in order, a query can fill without showing one take twice in a row.

        With `spend`, that footage is gone for later segments.
        """
        library = self.library
        first, takes, seconds, worth = self._stock(self.shown(text))
        starts, before = library.start[first], self._last_take
        for count, length in enumerate(lengths):
            fits = (seconds >= length + CELL) & (worth[takes] >= min(length, PHOTO_SECONDS) / 2) & (takes != before)
            if not fits.any():
                return count
            best = int(np.where(fits, worth[takes] / self._demand[first], -1).argmax())
            before, used = takes[best], length + CELL
            if spend:
                low, high = library.cell_at(starts[best] + np.array([0, min(used, seconds[best] - CELL)]))
                self._spent[low : (low if np.isinf(seconds[best]) else high) + 1] = True
                self._on_screen[before] += length
                self._last_take = before
            worth[before] -= length
            starts[best] += used
            seconds[best] = seconds[best] - used if np.isfinite(seconds[best]) else 0
        return len(lengths)


def _rivals(library: Library) -> Floats:
    """Each key's cosine with the everyday thing that is third nearest to it."""
    vectors = thing_vectors().T
    return np.concatenate([np.partition(keys @ vectors, -3)[:, -3] for keys in library.keys_of("embeddings")])
