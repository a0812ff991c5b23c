"""The hard rules that couple far slots, `reuse` and `include`, as tallies."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from cutspec.compiler.graph import Over
from cutspec.dsl.directives import Ban, From, Include
from cutspec.runtime.library.library import Ints
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.domains import is_fixed
from cutspec.runtime.solve.rules import claims, included, tagged
from cutspec.runtime.solve.setting import BROKEN, Setting
from cutspec.runtime.solve.supply import cells_left
from cutspec.runtime.solve.tally import Costs, Tally, single


def reuse_tallies(setting: Setting) -> Iterator[Tally]:
    """Each shot, or each cell, may be used once. Pins may share with each other, but not with other slots; so a
    pin that leaves its in-point open has counters of its own, which the other slots use too."""
    graph, library, mode = setting.graph, setting.library, setting.graph.reuse.mode
    if mode == "freely":
        return

    def layer(pin: int | None, cells: Ints) -> Tally:
        start, stop = (library.shot[cells] if mode == "never" else cells) + np.array([0, 1])

        def on_slot(index: int, windows: Windows) -> tuple[Ints, Ints] | None:
            if graph.slots[index].pin and index != pin:
                return None
            low, high = claims(mode, windows)
            return np.clip(low, start, stop) - start, np.clip(high, start, stop) - start

        return Tally("reuse", Costs.of(stop - start, repeat=BROKEN), on_slot)

    yield layer(None, np.array([0, len(library) - 1]))
    for index, slot in enumerate(graph.slots):
        if slot.pin and not is_fixed(slot):
            yield layer(index, np.flatnonzero(library.source == library.number(slot.pin.source))[[0, -1]])


def include_tallies(setting: Setting) -> Iterator[Tally]:
    """One for each `include`, in order. A counter costs `BROKEN` until something meets it."""
    for over in setting.graph.includes:
        sources = each_file(setting, over)
        tag = over.rule.each_tag
        size = len(tagged(setting.library, [tag])) if tag is not None else len(sources) if over.rule.each_file else 1
        costs = Costs.of(size, idle=BROKEN, each=-BROKEN, repeat=BROKEN)
        yield Tally("include", costs, partial(_included, over, sources))


def _included(over: Over[Include], sources: Ints, index: int, windows: Windows) -> tuple[Ints, Ints] | None:
    return single(included(over.rule, windows, sources)) if index in over.slots else None


def each_file(setting: Setting, over: Over[Include]) -> Ints:
    """The sources that `include each file` means: those with usable footage that the scope's pools and bans leave."""
    library = setting.library
    if not over.rule.each_file:
        return np.zeros(0, int)
    left = np.zeros(len(library), bool)
    for rules in {setting.graph.slots[index].rules for index in over.slots}:
        left |= cells_left(library, (rule for rule in rules if isinstance(rule, From | Ban)))
    return np.unique(library.source[left])
