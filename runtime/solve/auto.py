"""The default solver. Each round prices the coupling rules over a table of candidates, builds and polishes an edit
under those prices, and then swaps the hopeless candidates for promising ones. All limits count steps, not seconds.
"""

from collections.abc import Sequence

import numpy as np

from cutspec.runtime.library.library import Floats, Ints
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.candidates import Pools, lowest
from cutspec.runtime.solve.exchange import exchange
from cutspec.runtime.solve.prices import Beliefs, Market, lower_bound, sharpen
from cutspec.runtime.solve.problem import Problem, Solution
from cutspec.runtime.solve.search import TOLERANCE, Search
from cutspec.runtime.solve.setting import BROKEN
from cutspec.runtime.solve.table import Table

KEPT, NEW = 50, 50
"""Candidates a slot that stay for the next round, and that join them."""
ROUNDS = ((3.0, 1.0), (1.0, 0.5), (0.5, 0.25), (0.25, 0.15), (0.16, 0.08))
"""The temperatures that prices settle at in each round, in units of the energy's scale."""
LAST_TEMPERATURE, PASSES = 0.04, 13
HARDENED_FROM, HARDENING, HARDENING_PASSES = 3, 0.13, 45
"""The first round whose edit is worth hardening for, and how."""
SHARPENINGS = 300
WHOLE = 400_000
"""A problem with no more cuts than this to weigh is solved over all its windows."""
SMALL, MEDIUM = 12, 32
SMALL_NODES, MEDIUM_NODES = 60_000, 3000
"""With at most so many open slots, the search goes on toward a proof for so many steps."""


def solve(problem: Problem, start: Windows | None = None) -> Solution:
    """`start` is an edit that keeps every rule, if one is known."""
    run, history = _Run(problem, start), []
    for number, temperatures in enumerate(ROUNDS):
        market, beliefs = run.price(temperatures, first=number == 0)
        run.improve(market.prices, number)
        history.append(run.best.energy)
        if run.whole and run.bounds[-1][0] >= run.best.energy - TOLERANCE:
            break
        if not run.whole and number + 1 < len(ROUNDS):
            run.renew(beliefs)
    bound = min(run.finish(market), run.best.energy)
    return Solution(run.table.windows(run.best.path), bound, (*history, run.best.energy), run.table.candidates)


class _Run:
    """What one round hands to the next: the table of candidates, the best edit in it, and the prices."""

    def __init__(self, problem: Problem, start: Windows | None) -> None:
        self.problem, self.pools = problem, Pools(problem, start)
        self.prices = np.zeros(len(problem.costs))
        sizes = np.array([len(pool) for pool in self.pools.windows])
        self.whole = sizes[1:] @ sizes[:-1] + sizes[0] <= WHOLE
        self.open_slots = (sizes > 1).sum()
        chosen = self.pools.first_candidates(KEPT + NEW)
        picks = [int(numbers[0]) for numbers in chosen] if start is None else self.pools.locate(start)
        self._lay_table([np.arange(size) for size in sizes] if self.whole else chosen, picks)

    def _lay_table(self, chosen: list[Ints], picks: list[int]) -> None:
        """`chosen` are each slot's candidates and `picks` the best edit, both by their numbers in the pools."""
        self.chosen = [np.union1d(numbers, [pick]) for numbers, pick in zip(chosen, picks, strict=True)]
        self.table = self.pools.table(self.chosen)
        self.best = Search(self.table, [int(np.searchsorted(*pair)) for pair in zip(self.chosen, picks, strict=True)])
        self.scale = _scale(self.table)
        self.bounds: list[tuple[float, Floats]] = []
        """The lower bounds met over this table, each with its prices."""

    def price(self, temperatures: Sequence[float], *, first: bool) -> tuple[Market, Beliefs]:
        market = Market(self.table, self.prices[self.table.counters])
        if first:
            _warm_up(market, temperatures[0] * self.scale)
        for temperature in temperatures:
            beliefs = market.settle(temperature * self.scale, PASSES)
        self.prices[self.table.counters] = market.prices
        self.bounds.append((lower_bound(self.table, market.prices), market.prices))
        return market, beliefs

    def improve(self, prices: Floats, number: int) -> None:
        """Build an edit under the prices of a round, and keep it if it is the best so far."""
        if number < HARDENED_FROM or self.open_slots <= SMALL:
            contender = _build(self.table, prices)
        else:
            self.best.polish(4, 12, number)
            hardened = Market(self.table, prices)
            handicap = hardened.harden(HARDENING * self.scale, HARDENING_PASSES)
            contender = _build(self.table, hardened.prices, handicap)
            if self.problem.graph.reuse.mode == "never":
                contender = exchange(contender)
            if contender.energy > self.best.energy + BROKEN / 2:
                contender = _mended(contender, self.best.path)
        self.best = min(self.best, contender, key=lambda search: search.energy)

    def renew(self, beliefs: Beliefs) -> None:
        """Swap the hopeless candidates for promising ones."""
        path = self.best.path
        new = self.pools.newcomers(self.table, beliefs, self.prices, path, NEW)
        kept = [numbers[lowest(through, KEPT)] for numbers, through in zip(self.chosen, beliefs.through, strict=True)]
        picks = [int(numbers[step]) for numbers, step in zip(self.chosen, path, strict=True)]
        self._lay_table([np.union1d(*pair) for pair in zip(kept, new, strict=True)], picks)

    def finish(self, market: Market) -> float:
        """Polish the best edit, search on if it is small, and return the best bound."""
        market.settle(LAST_TEMPERATURE * self.scale, PASSES)
        self.bounds.append((lower_bound(self.table, market.prices), market.prices))
        bound, prices = max(self.bounds, key=lambda pair: pair[0])
        self.best.polish(4, 12, 1)
        if self.open_slots > MEDIUM:
            return bound
        bound, prices = sharpen(self.table, prices, self.best.energy, SHARPENINGS)
        proven = self.best.explore(prices, SMALL_NODES if self.open_slots <= SMALL else MEDIUM_NODES)
        return self.best.energy if proven else bound


def _warm_up(market: Market, coolest: float) -> None:
    """Prices move by about the temperature, so where a few windows are far better than the rest, start hotter."""
    temperature = float(np.quantile([np.median(energy) - energy.min() for energy in market.table.slot], 0.9)) / 3
    while temperature > 1.5 * coolest:
        market.settle(temperature, PASSES)
        temperature /= 3


def _build(table: Table, prices: Floats, handicap: list[Floats] | None = None) -> Search:
    """One walk down the timeline under some prices; polished, if it was worth hardening for."""
    walk = Search(table.handicapped(handicap) if handicap else table)
    walk.explore(prices, len(table))
    search = Search(table, walk.path)
    if handicap:
        search.polish(4, 12)
    return search


def _mended(search: Search, safe: list[int]) -> Search:
    """Slots that share footage fall back on a path where none do, and so in turn do those that they then clash with."""
    table = search.table
    once = (table.costs.repeat > 0) & (table.costs.idle == 0)
    while True:
        overused, path = once & (search.counts > 1), list(search.path)
        for index, candidate in enumerate(path):
            if overused[table.step(index, 0, candidate)[1]].any():
                path[index] = safe[index]
        if path == search.path:
            break
        search = Search(table, path)
    search = exchange(search)
    search.polish(4, 12)
    return search


def _scale(table: Table) -> float:
    """The scale of the energy: how much the better half of the cuts from one window typically differ."""
    spreads = [np.median(cut[0]) - cut[0].min() for cut in table.cut if cut.shape[1] > 1]
    return float(np.clip(np.median(spreads or [1]), 0.3, 1.5))
