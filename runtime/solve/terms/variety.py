"""Variety: against jump cuts, and against coming back to what looks the same.

The continuity terms are all highest between near-identical pictures; this term outbids them there.
"""

from collections.abc import Callable, Iterator

import numpy as np

from cutspec.compiler.graph import Slot
from cutspec.runtime.library.library import Floats, Ints, Library
from cutspec.runtime.library.search import shot_windows
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.setting import Setting
from cutspec.runtime.solve.supply import cells_left, cells_showing
from cutspec.runtime.solve.tally import Costs, Tally, single
from cutspec.runtime.solve.terms.consistency import likeness

RELATED, IDENTICAL = 0.86, 0.96
"""Between these cosines, a cut turns into a jump cut."""
SIDE_BY_SIDE = 40.0
"""Two windows of one shot meet only where nothing else would do, under any heuristic."""
SAME_LOOK = 0.95
MOMENT_SECONDS = 6.0
LOOK, MOMENT, ECHO, FILE = 0.3, 0.15, 0.5, 0.02
"""The cost of each pair of slots that share a look; a moment of one take; a look, close together; a file."""
BLOCK = 2048
"""Shots are compared for looks in blocks of this many."""


def on_cut(setting: Setting, index: int, before: Windows, after: Windows) -> Floats | None:
    if not (weight := setting.graph.slots[index].weights.variety):
        return None
    rise = (likeness(before, after) - RELATED) * (weight / (IDENTICAL - RELATED))
    energy: Floats = np.minimum(np.maximum(rise, 0), weight)
    return energy


def side_by_side(setting: Setting, index: int, before: Windows, after: Windows) -> Floats:
    """The subject comes first: a take that has too little to be intercut with may follow itself, best forward."""
    previous, slot = setting.graph.slots[index - 1 : index + 1]
    mild, cost = np.float32(slot.weights.variety), np.asarray(SIDE_BY_SIDE, np.float32)
    if setting.graph.reuse.mode == "freely":
        cost = np.asarray(mild)
    elif previous.queries == slot.queries and (lone := _lone_take(setting, slot)) is not None:
        cost = np.where(after.shot == lone, mild * (after.start < before.start[:, None]), cost)
    energy: Floats = cost * (setting.library.shot[before.last][:, None] == after.shot)
    return energy


def _lone_take(setting: Setting, slot: Slot) -> int | None:
    """The shot that shows most of what a slot asks for, if all the others could not fill every second such slot."""
    library, demand, seconds = setting.library, setting.demand[slot.queries], float(slot.frames / setting.graph.fps)

    def find() -> int | None:
        cells = cells_left(library, slot.rules) & cells_showing(library, map(setting.queries.__getitem__, slot.queries))
        lengths = np.where(library.is_photo[library.source], seconds, library.end - library.start)
        fills = np.bincount(library.shot, cells * lengths) // seconds
        return int(fills.argmax()) if fills.any() and fills.sum() - fills.max() < demand // 2 else None

    key = "lone take", slot.queries, slot.rules, demand, seconds
    return library.memo(key, find) if slot.queries and slot.weights.relevance else None


def tallies(setting: Setting) -> Iterator[Tally]:
    library, slots = setting.library, setting.graph.slots
    weights = [slot.weights.variety for slot in slots if slot.weights.variety > 0]
    if not weights:
        return
    looks = library.memo("looks", lambda: _looks(library))
    count = int(looks.max()) + 1
    moments = np.cumsum(np.diff(library.start // MOMENT_SECONDS + library.shot, prepend=library.start[0]) > 0)

    def tally(size: int, cost: float, counter: Callable[[int, Windows], Ints | None]) -> Tally:
        def on_slot(index: int, windows: Windows) -> tuple[Ints, Ints] | None:
            counters = counter(index, windows) if slots[index].weights.variety > 0 else None
            return None if counters is None else single(counters)

        return Tally("repetition", Costs.of(size, pair=cost * float(np.mean(weights))), on_slot)

    yield tally(count, LOOK, lambda index, windows: looks[windows.first])
    yield tally(moments[-1] + 1, MOMENT, lambda index, windows: moments[(windows.first + windows.last) // 2])
    # Two rows of groups of four slots, one shifted by two: slots that are two apart always share a group.
    groups = len(slots) // 4 + 2
    yield tally(count * groups, ECHO, lambda index, windows: index // 4 * count + looks[windows.first])
    yield tally(count * groups, ECHO, lambda index, windows: (index + 2) // 4 * count + looks[windows.first])
    if not all(slot.show for slot in slots):
        yield tally(len(library.sources), FILE, lambda index, windows: None if slots[index].show else windows.source)


def _looks(library: Library) -> Ints:
    """For each cell, a number that its shot shares with those that look the same."""
    windows = shot_windows(library)
    shots = windows.embedding
    leaders = np.arange(len(shots))
    for start in range(0, len(shots), BLOCK):
        block = shots[start : start + BLOCK]
        leaders[start : start + BLOCK] = start + (block @ block.T > SAME_LOOK).argmax(axis=1)
    return np.repeat(np.unique(leaders, return_inverse=True)[1], windows.last + 1 - windows.first)
