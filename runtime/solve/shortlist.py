"""In a large library, the part that is worth solving over."""

from collections.abc import Iterable

import numpy as np

from cutspec.compiler.graph import Slot
from cutspec.runtime.library.library import Floats, Ints, Library, Mask, running_sum
from cutspec.runtime.library.query import key_contrast
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.candidates import best, lowest
from cutspec.runtime.solve.coupling import each_file
from cutspec.runtime.solve.domains import clean, obeys, placed
from cutspec.runtime.solve.pick import Pick
from cutspec.runtime.solve.rules import included
from cutspec.runtime.solve.setting import Setting, speeds
from cutspec.runtime.solve.terms import prefer, variants

LARGE = 30_000
"""Cells: about 80 minutes."""
KEYS, KEYS_PER_SLOT = 250, 12


def shortlist(setting: Setting, picks: Iterable[Pick]) -> Library:
    """The best moments for each thing that the graph asks for, and all that pins, includes and `picks` need."""
    library, graph = setting.library, setting.graph
    if len(library) <= LARGE:
        return library
    longest = max(_reach(setting, slot) for slot in graph.slots)
    shortest_first = sorted(enumerate(graph.slots), key=lambda pair: pair[1].frames)
    longest_of_kind = {(slot.scope, slot.rules, slot.show, slot.prefer): index for index, slot in shortest_first}
    starts = [_best_moments(setting, index) for index in longest_of_kind.values()]
    for over in graph.includes:
        slot = graph.slots[over.slots[0]]
        windows = placed(setting, slot, library.source, library.start)
        shown = included(over.rule, windows, each_file(setting, over))
        meeting = np.flatnonzero((shown >= 0) & clean(setting, slot, windows))
        quality = -library.cells("quality")[meeting]
        starts.append(library.start[meeting[best(quality, shown[meeting], 30 * (shown.max() + 1), 1)]])
    pinned = np.zeros(len(library), bool)
    for pin in {slot.pin for slot in graph.slots if slot.pin}:
        pinned |= library.source == library.number(pin.source)
    numbers = [(library.number(pick.source), float(pick.source_in)) for pick in picks]
    starts.append(np.array([library.origin[number] + time for number, time in numbers if number is not None]))
    return library.subset(pinned | _around(library, np.concatenate(starts), longest))


def _reach(setting: Setting, slot: Slot) -> float:
    frames = slot.lead + slot.frames + slot.tail
    return float(frames / setting.graph.fps * speeds(setting.library, slot.scope).max())


def _best_moments(setting: Setting, index: int) -> Floats:
    library, slot = setting.library, setting.graph.slots[index]
    cells, count = library.key_cell, KEYS + KEYS_PER_SLOT * setting.demand[slot.queries]
    random = np.random.default_rng(setting.graph.seed % 2**63).random(len(cells))
    energy = (1 - library.cells("quality")[cells]) + (0 if slot.show else random)
    if slot.show:
        queries = [setting.queries[text] for text in slot.queries]
        energy -= np.max(
            [(key_contrast(library, query.text) - query.floor) / query.spread for query in queries], axis=0
        )
    run_start, run_end = library.run_bounds
    roomy = (run_end[cells] - run_start[cells] >= _reach(setting, slot)) | library.is_photo[library.source[cells]]
    energy += 2 * ~roomy + 100 * ~library.in_footage[cells]
    if slot.rules or slot.prefer or setting.spent is not None:
        windows = placed(setting, slot, library.source[cells], library.start[cells])
        energy += 50 * ~obeys(setting, slot, windows)
        for term in (prefer.on_slot, variants.on_slot):
            if (extra := term(setting, index, windows)) is not None:
                energy += extra
    near: Ints = lowest(energy, 6 * count)
    return library.start[cells[near[best(energy[near], library.shot[cells[near]], count, 3)]]]


def _around(library: Library, starts: Floats, seconds: float) -> Mask:
    """The cells from a little before each moment to `seconds` after it, within its shot."""
    shots = library.shot[library.cell_at(starts + 1e-3)]
    windows = Windows.between(library, starts, starts + seconds + 1)
    low = np.maximum(library.cell_at(starts - seconds / 2 - 0.5), np.searchsorted(library.shot, shots))
    high = np.minimum(windows.last + 1, np.searchsorted(library.shot, shots, side="right"))
    size = len(library) + 1
    return running_sum(np.bincount(low, minlength=size) - np.bincount(high, minlength=size))[1:-1] > 0
