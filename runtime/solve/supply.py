"""How much footage a scope has to draw on."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from cutspec.compiler.facts import Supply
from cutspec.compiler.graph import SlotRule
from cutspec.compiler.scopes import Scope
from cutspec.compiler.slots import scope_rules
from cutspec.dsl.directives import Require, Show
from cutspec.runtime.library.library import Library, Mask, edges_of
from cutspec.runtime.library.query import Query, key_contrast
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.rules import allows
from cutspec.runtime.solve.setting import speeds

MOST = 10_000
"""Past this many stretches, an even sample serves as well."""
SHORTEST = 0.25


def _cells_under(library: Library, rule: SlotRule) -> Mask:
    """The cells that one slot rule leaves. Size and motion are judged over the second that starts at each."""
    cells = np.arange(len(library))
    windows = Windows(library, library.start, library.end, cells, cells)
    if isinstance(rule, Require) and rule.attribute != "tag":
        run_start, run_end = library.run_bounds
        start = np.clip(run_end - 1, run_start, library.start)
        windows = Windows.between(library, start, np.minimum(start + 1, run_end))
    return allows(rule, windows)


def cells_left(library: Library, rules: Iterable[SlotRule]) -> Mask:
    """The cells of the footage that all of some rules leave."""
    left = library.in_footage.copy()
    for rule in rules:
        left &= library.memo(("cells under", rule), partial(_cells_under, library, rule))
    return left


def cells_showing(library: Library, queries: Iterable[Query], leeway: float = 0) -> Mask:
    """The cells that show any of some queries, or come within `leeway` spreads of that."""
    shown = np.zeros(len(library.key_cell), bool)
    for query in queries:
        shown |= query.served & (key_contrast(library, query.text) >= query.floor - leeway * query.spread)
    cells: Mask = shown[library.key]
    return cells


def supply_of(library: Library, queries: Mapping[str, Query], scope: Scope) -> Supply:
    usable, show = cells_left(library, scope_rules(scope)), scope.setting(Show)
    shown = cells_showing(library, [queries[text] for text in show.queries] if show else (), leeway=1 / 3)
    return Supply(_stretches(library, scope, usable), _stretches(library, scope, usable & shown))


def _stretches(library: Library, scope: Scope, cells: Mask) -> tuple[float, ...]:
    first, last = edges_of(np.where(cells, library.run, -1))
    first, last = first[cells[first]], last[cells[first]]
    source = library.source[first]
    seconds = (library.end[last] - library.start[first]) / speeds(library, scope)[source]
    seconds = np.sort(np.where(library.is_photo[source], np.inf, seconds + 1e-3))
    seconds = seconds[seconds >= SHORTEST]
    return tuple(seconds[:: len(seconds) // MOST + 1].tolist())
