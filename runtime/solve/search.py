"""Branch and bound over a table: over all slots to build an edit or prove it best, over a few to polish it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cutspec.runtime.library.library import Floats, Ints
from cutspec.runtime.solve.prices import cost_to_go, rebate
from cutspec.runtime.solve.table import Table

TOLERANCE = 1e-6


@dataclass
class _Level:
    """One slot on the way down: its candidates still to try, and the path's standing before it."""

    options: Iterator[tuple[float, int]]
    energy: float
    bound: float
    state: int
    counters: Ints | None = None


class Search:
    """Holds the best path found so far."""

    def __init__(self, table: Table, path: list[int] | None = None) -> None:
        self.table, self.path = table, path or []
        self.counts = np.zeros(len(table.costs))
        self._next = table.costs.next(self.counts)
        """What one more use of each counter would cost. It is kept up, since there may be a million counters."""
        self._marks = np.random.default_rng(0).integers(1 << 48, size=len(table.costs))
        self.energy = float(table.costs.idle.sum()) + self._count(range(len(table)), 1) if path else np.inf

    def _count(self, slots: range, sign: int) -> float:
        """Add the path's part in some slots to the counts, or take it out; returns the change in energy."""
        steps = [self.table.step(index, self.path[index - 1] if index else 0, self.path[index]) for index in slots]
        counters, times = np.unique(np.concatenate([counters for _, counters in steps]), return_counts=True)
        costs, before = self.table.costs[counters], self.counts[counters]
        self.counts[counters] += sign * times
        self._next[counters] = costs.next(self.counts[counters])
        change = costs.total(self.counts[counters]) - costs.total(before)
        return float(sign * sum(energy for energy, _ in steps) + change.sum())

    def explore(self, prices: Floats, nodes: int) -> bool:
        """Search the whole timeline, guided by prices. True if nothing better can remain."""
        everything, idle = range(len(self.table)), float(self.table.costs.idle.sum())
        self.counts[:] = 0
        self._next = self.table.costs.next(self.counts)
        complete = self._branch(everything, prices, idle, rebate(self.table, prices), nodes)
        self._count(everything, 1)
        return complete

    def polish(self, width: int, nodes: int, offset: int = 0) -> None:
        """Solve each stretch of `width` slots again, with all the others held, until none improves."""
        count, stride = len(self.table), max(1, width // 2)
        waiting = list(range(-(offset % stride), count, stride))[::-1]
        while waiting:
            start = waiting.pop()
            slots = range(max(start, 0), min(start + width + 1, count))
            if all(len(self.table.slot[index]) == 1 for index in slots):
                continue
            before = self.energy
            rest = before + self._count(slots, -1)
            held = self.path[slots[-1]] if start + width < count else None
            self._branch(slots, None, rest, rest, nodes, held)
            self._count(slots, 1)
            if self.energy < before - TOLERANCE and start >= stride:
                waiting.append(start - stride)

    def _branch(
        self, slots: range, prices: Floats | None, energy: float, bound: float, nodes: int, last: int | None = None
    ) -> bool:
        """Depth first through `slots`, whose uses are not in the counts. `energy` and `bound` are those of the rest.

        A use is charged its price or its true cost, whichever is more; that keeps the bound valid and tightens it.
        Without `prices`, it is charged its true cost.
        """
        table, costs, counts = self.table, self.table.costs, self.counts
        charges = self._next if prices is None else np.maximum(prices, self._next)
        ahead = cost_to_go(table, charges if prices is None else prices, slots, last)
        trial = [self.path[slots[0] - 1] if slots[0] else 0]
        seen: dict[tuple[int, int, int], float] = {}

        def descend(energy: float, bound: float, state: int) -> _Level:
            depth = len(trial) - 1
            index = slots[depth]
            bounds = table.priced_slot(index, charges) + table.priced_cut(index, charges, trial[-1]) + ahead[depth]
            bounds += bound
            open_ = np.flatnonzero(bounds < self.energy - TOLERANCE)
            order = open_[np.argsort(bounds[open_], kind="stable")]
            return _Level(zip(bounds[order].tolist(), order.tolist(), strict=True), energy, bound, state)

        def shift(counters: Ints, by: int) -> None:
            counts[counters] += by
            cost = costs.next(counts[counters], counters)
            charges[counters] = cost if prices is None else np.maximum(prices[counters], cost)

        stack, complete = [descend(energy, bound, 0)], True
        while stack:
            level, depth = stack[-1], len(stack) - 1
            if level.counters is not None:
                shift(level.counters, -1)
                level.counters = None
                trial.pop()
            least, candidate = next(level.options, (np.inf, -1))
            if least >= self.energy - TOLERANCE or nodes <= 0:
                complete &= least >= self.energy - TOLERANCE
                stack.pop()
                continue
            nodes -= 1
            own, counters = table.step(slots[depth], trial[-1], candidate)
            energy = level.energy + own + costs.next(counts[counters], counters).sum()
            if depth == len(slots) - 1:
                if energy < self.energy - TOLERANCE:
                    self.energy = float(energy)
                    self.path[slots[0] : slots[-1] + 1] = [*trial[1:], candidate]
                continue
            # Two ways to the same candidate with the same counts have the same future.
            state = level.state + int(self._marks[counters].sum())
            if seen.get((depth, candidate, state), np.inf) <= energy + TOLERANCE:
                continue
            seen[depth, candidate, state] = energy
            level.counters = counters
            shift(counters, 1)
            trial.append(candidate)
            stack.append(descend(energy, least - ahead[depth][candidate], state))
        return complete
