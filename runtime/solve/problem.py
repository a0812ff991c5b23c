"""A graph bound to a library: what each slot may take, and what every choice costs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from cutspec.runtime.library.library import Floats, Ints
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.coupling import include_tallies, reuse_tallies
from cutspec.runtime.solve.domains import domains_of
from cutspec.runtime.solve.pick import Pick
from cutspec.runtime.solve.rules import forbidden
from cutspec.runtime.solve.setting import BROKEN, Setting
from cutspec.runtime.solve.tally import Costs, Tally
from cutspec.runtime.solve.terms import CUT_TERMS, PLACE_TERMS, SCOPE_TERMS, SLOT_TERMS


@dataclass(frozen=True)
class Solution:
    """One window for each slot. It may break rules; `verify` tells."""

    windows: Windows
    bound: float | None = None
    """No edit from the candidates that were considered has less energy."""
    history: tuple[float, ...] = ()
    """The best energy after each iteration."""
    candidates: Sequence[Windows] = ()
    """What the bound was taken over."""


class Problem:
    def __init__(self, setting: Setting, kept: Mapping[int, Pick] | None = None) -> None:
        self.setting, self.graph, self.library = setting, setting.graph, setting.library
        self.domains, self.held = domains_of(setting, kept or {})

    def __len__(self) -> int:
        return len(self.domains)

    @cached_property
    def rules(self) -> list[Tally]:
        return [*reuse_tallies(self.setting), *include_tallies(self.setting)]

    @cached_property
    def tallies(self) -> list[Tally]:
        return [*self.rules, *(tally for term in SCOPE_TERMS for tally in term(self.setting))]

    @cached_property
    def offsets(self) -> Ints:
        """Where each tally's counters start in one row of them all. Counter 0 is free, and belongs to none."""
        return np.cumsum([1, *(len(tally.costs) for tally in self.tallies)])

    @cached_property
    def costs(self) -> Costs:
        parts = [Costs.of(1), *(tally.costs for tally in self.tallies)]
        return Costs(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Costs)))

    def counters(self, index: int, windows: Windows) -> tuple[Ints, Ints]:
        """(tallies, windows) the ranges of counters that each window adds to. Every window adds to counter 0."""
        lows, highs = [np.zeros(len(windows), int)], [np.ones(len(windows), int)]
        for offset, tally in zip(self.offsets, self.tallies, strict=False):
            if (span := tally.on_slot(index, windows)) is not None:
                lows.append(span[0] + offset)
                highs.append(span[1] + offset)
        return np.array(lows), np.array(highs)

    def cut_counters(self, index: int, before: Windows, after: Windows) -> list[Ints]:
        if not self.graph.touches(index):
            return []
        kinds = (tally.on_cut(index, before, after) for tally in self.tallies)
        return [kind + offset for offset, kind in zip(self.offsets, kinds, strict=False) if kind is not None]

    def slot_terms(self, index: int, windows: Windows) -> Iterator[tuple[str, Floats]]:
        for name, term in (SLOT_TERMS | PLACE_TERMS).items():
            if (energy := term(self.setting, index, windows)) is not None:
                yield name, energy

    def cut_terms(self, index: int, before: Windows, after: Windows) -> Iterator[tuple[str, Floats]]:
        if self.graph.touches(index):
            for name, term in CUT_TERMS.items():
                if (energy := term(self.setting, index, before, after)) is not None:
                    yield name, energy
        if (mask := forbidden(self.graph, index, before, after)) is not None:
            yield "forbidden", BROKEN * mask

    def shared_energy(self, index: int, windows: Windows) -> Floats:
        """The part of `slot_energy` that is the same for all slots with one domain."""
        energies = (term(self.setting, index, windows) for term in SLOT_TERMS.values())
        return windows.feature(
            ("shared energy", id(self.domains[index])),
            lambda: sum((energy for energy in energies if energy is not None), np.zeros(len(windows))),
        )

    def slot_energy(self, index: int, windows: Windows) -> Floats:
        energies = (term(self.setting, index, windows) for term in PLACE_TERMS.values())
        return sum((energy for energy in energies if energy is not None), self.shared_energy(index, windows))

    def cut_energy(self, index: int, before: Windows, after: Windows) -> Floats:
        terms = (energy for _, energy in self.cut_terms(index, before, after))
        return np.asarray(sum(terms, np.zeros((len(before), len(after)), np.float32)), float)
