"""What terms and rules may look at."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from cutspec.compiler.graph import EditGraph, Slot
from cutspec.compiler.scopes import Scope
from cutspec.dsl.directives import Fit, Speed
from cutspec.runtime.library.library import Floats, Library, Source
from cutspec.runtime.library.query import Query
from cutspec.runtime.library.view import View, view_of

BROKEN = 1e4
"""The energy of breaking a hard rule. A search may pass through such edits, but none is ever returned."""


@dataclass(frozen=True)
class Setting:
    graph: EditGraph
    library: Library
    queries: Mapping[str, Query] = field(default_factory=dict)
    aspect: float | None = None
    """Width over height of the first output."""
    spent: Floats | None = None
    """(n, 2) stretches of the library's time axis that other variants of this edit show."""

    @cached_property
    def demand(self) -> Counter[tuple[str, ...]]:
        """How many slots ask for each thing."""
        return Counter(slot.queries for slot in self.graph.slots)

    def crop_aspect(self, slot: Slot) -> float | None:
        """The shape that a slot's pictures are cropped to; None where they are shown whole."""
        fit = slot.scope.setting(Fit)
        return None if fit and fit.mode != "crop" else self.aspect

    def view(self, slot: Slot) -> View:
        return view_of(self.library, self.crop_aspect(slot))


def speed_of(scope: Scope, source: Source) -> Fraction:
    """A scope's `speed` outranks the pool's."""
    speed = scope.setting(Speed) or source.setting(Speed)
    return speed.rate if speed and not source.is_photo else Fraction(1)


def speeds(library: Library, scope: Scope) -> Floats:
    """`speed_of` each source."""
    speed = scope.setting(Speed)
    return library.memo(
        ("speeds", speed and speed.rate),
        lambda: np.array([float(speed_of(scope, source)) for source in library.sources]),
    )
