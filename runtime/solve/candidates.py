"""Which windows go into the table. Each slot draws them from a pool: the likelier part of its domain."""

from collections import Counter

import numpy as np

from cutspec.dsl.values import CLASSES
from cutspec.runtime.library.library import Floats, Ints, Mask, edges_of, running_sum
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.prices import Beliefs
from cutspec.runtime.solve.problem import Problem
from cutspec.runtime.solve.rules import is_ordered, next_in_order
from cutspec.runtime.solve.setting import BROKEN
from cutspec.runtime.solve.table import Table, unroll
from cutspec.runtime.solve.terms.relevance import capture_quantile

POOL, POOL_PER_SLOT = 1200, 25
TEAM = 150
"""More slots than this with one query are split into teams that each look at a share of the library, so that the
work grows only in step with the slots."""
LOOKED_AT = 300
"""How many of a pool, the cheapest on their own, are tried against the neighbours."""
NEIGHBOURS = 6


def best(scores: Floats, groups: Ints, count: int, per_group: int) -> Ints:
    """The positions of the lowest scores, taking few from any one group while other groups have any."""
    if len(scores) <= count:
        return np.argsort(scores, kind="stable")
    order = np.lexsort((scores, groups))
    firsts, lasts = edges_of(groups[order])
    rank = np.arange(len(order)) - np.repeat(firsts, lasts + 1 - firsts)
    return order[np.lexsort((scores[order], rank // per_group))[:count]]


def lowest(scores: Floats, count: int) -> Ints:
    return np.sort(np.argpartition(scores, count)[:count]) if len(scores) > count else np.arange(len(scores))


class Pools:
    def __init__(self, problem: Problem, start: Windows | None = None) -> None:
        """`start` is an edit whose windows the pools must hold."""
        self.problem, self.random = problem, np.random.default_rng(problem.graph.seed % 2**63)
        wants, seen = [slot.queries for slot in problem.graph.slots], Counter[object]()
        members: dict[tuple[Windows, int], list[int]] = {}
        for index, (domain, want) in enumerate(zip(problem.domains, wants, strict=True)):
            members.setdefault((domain, seen[want] // TEAM), []).append(index)
            seen[want] += 1
        self.windows = list(problem.domains)
        for (domain, team), indices in members.items():
            slots = problem.setting.demand[wants[indices[0]]]
            size, teams = POOL + POOL_PER_SLOT * min(slots, TEAM), -(-slots // TEAM)
            pool = domain[self._pool(domain, indices, size, start, (domain.shot + domain.start // 60) % teams == team)]
            for index in indices:
                self.windows[index] = pool
        self.energy = [problem.slot_energy(index, pool) for index, pool in enumerate(self.windows)]
        self.counters = [problem.counters(index, pool) for index, pool in enumerate(self.windows)]
        apart = problem.graph.reuse.mode != "never"
        self.moments = [pool.shot + apart * (pool.start // 2) for pool in self.windows]
        """Windows that share one of these are nearly the same."""

    def _pool(self, domain: Windows, indices: list[int], size: int, start: Windows | None, share: Mask) -> Ints:
        problem, graph = self.problem, self.problem.graph
        energy = problem.shared_energy(indices[0], domain)
        if len(domain) <= size or any(index in order.slots for order in graph.orders for index in indices):
            return np.arange(len(domain))
        energy = energy + self.random.random(len(domain)) * (0.01 if graph.slots[indices[0]].show else 1)
        energy += BROKEN * ~share
        chosen = [lowest(energy, size * 2 // 3), best(energy, domain.shot, size // 3, 3)]
        for tally in problem.rules:
            if tally.name == "include" and (span := tally.on_slot(indices[0], domain)):
                meeting = np.flatnonzero(span[1] > span[0])
                chosen.append(meeting[best(energy[meeting], span[0][meeting], 8 * len(tally.costs), 8)])
        followed = CLASSES if graph.styles else {syntax.on for _, syntax in graph.syntaxes}
        chosen += [best(energy, domain.label(attribute), size // 3, 1) for attribute in followed]
        if start is not None:
            chosen.append(np.flatnonzero(np.isin(domain.first, start.first[indices])))
        return np.unique(np.concatenate(chosen))

    def table(self, chosen: list[Ints]) -> Table:
        return Table(self.problem, [pool[numbers] for pool, numbers in zip(self.windows, chosen, strict=True)])

    def locate(self, edit: Windows) -> list[int]:
        return [int(np.abs(pool.start - start).argmin()) for pool, start in zip(self.windows, edit.start, strict=True)]

    def first_candidates(self, count: int) -> list[Ints]:
        """Fill the slots greedily, longest first and cuts aside, and keep what each could have had instead.

        The first of each slot's candidates is its pick.
        """
        problem, slots = self.problem, self.problem.graph.slots
        counts, chosen = np.zeros(len(problem.costs)), [np.zeros(0, int)] * len(problem)
        charges, guides = problem.costs.next(counts), self._order_guides()
        lengths = np.array([slot.frames for slot in slots]) * self.random.uniform(1, 1.5, len(slots))
        free = np.array([len(pool) > 1 and not slot.pin for pool, slot in zip(self.windows, slots, strict=True)])
        for index in np.lexsort((-lengths, free)).tolist():
            low, high = self.counters[index]
            uses, sizes = unroll(low, high)
            scores = self.energy[index] + np.add.reduceat(charges[uses], np.cumsum(sizes) - sizes)
            scores = guides.get(index, scores) + 1e-3 * self.random.random(len(scores))
            near = lowest(scores, 8 * count)
            chosen[index] = near[best(scores[near], self.moments[index][near], count, 1)]
            used, _ = unroll(low[:, chosen[index][:1]], high[:, chosen[index][:1]])
            counts[used] += 1
            charges[used] = problem.costs.next(counts[used], used)
        return chosen

    def _order_guides(self) -> dict[int, Floats]:
        """Under `order chronological`: the least energy of an ordered edit through each window, with the slots drawn
        evenly through the footage. A running minimum takes the place of each cut's matrix."""
        graph = self.problem.graph
        guides: dict[int, Floats] = {}
        for order in graph.orders:
            if order.slots[0] in guides or is_ordered(graph, order.slots[0]):
                continue
            pools = [self.windows[index] for index in order.slots]
            own = [
                self.energy[index] + 10 * np.abs(capture_quantile(pool) - (place + 0.5) / len(pools))
                for place, (index, pool) in enumerate(zip(order.slots, pools, strict=True))
            ]
            after = [next_in_order(graph.reuse.mode, pool) for pool in pools]
            behind, ahead = [own[0]], [np.zeros(len(own[-1]))]
            for place in range(1, len(pools)):
                ranked = np.argsort(after[place - 1], kind="stable")
                least = np.minimum.accumulate(np.append(BROKEN + behind[-1].min(), behind[-1][ranked]))
                behind.append(
                    own[place] + least[np.searchsorted(after[place - 1][ranked], pools[place].first, "right")]
                )
                later = own[-place] + ahead[-1]
                least = np.minimum.accumulate(np.append(later, BROKEN + later.min())[::-1])[::-1]
                ahead.append(least[np.searchsorted(pools[-place].first, after[-place - 1])])
            guides |= {index: a + b for index, a, b in zip(order.slots, behind, ahead[::-1], strict=True)}
        return guides

    def newcomers(self, table: Table, beliefs: Beliefs, prices: Floats, path: list[int], count: int) -> list[Ints]:
        """For each slot, the windows of its pool that would do best between its likeliest neighbours, and between its
        neighbours on `path`."""
        problem, sums = self.problem, running_sum(prices)
        pairs = zip(beliefs.through, path, strict=True)
        likely = [np.append(number, lowest(through, NEIGHBOURS - 1)) for through, number in pairs]
        neighbours = [windows[numbers] for windows, numbers in zip(table.candidates, likely, strict=True)]

        def cut(index: int, before: Windows, after: Windows) -> Floats:
            kinds = problem.cut_counters(index, before, after)
            return sum((prices[kind] for kind in kinds), problem.cut_energy(index, before, after))

        found = []
        for index, pool in enumerate(self.windows):
            if len(pool) <= count:
                found.append(np.arange(len(pool)))
                continue
            low, high = self.counters[index]
            priced = self.energy[index] + (sums[high] - sums[low]).sum(axis=0)
            scores = priced + 0.3 * self.random.random(len(pool))
            if is_ordered(problem.graph, index):
                scores += BROKEN * (pool.first < neighbours[index - 1].first.min())
            if is_ordered(problem.graph, index + 1):
                scores += BROKEN * (pool.first > neighbours[index + 1].first.max())
            near = lowest(scores, LOOKED_AT)
            tried, sides = pool[near], []
            if index > 0:
                sides.append((cut(index, neighbours[index - 1], tried), beliefs.behind[index - 1][likely[index - 1]]))
            if index + 1 < len(table):
                sides.append(
                    (cut(index + 1, tried, neighbours[index + 1]).T, beliefs.ahead[index + 1][likely[index + 1]])
                )
            anywhere = sum(((cuts + beyond[:, None]).min(axis=0) for cuts, beyond in sides), priced[near])
            on_path = sum((cuts[0] for cuts, _ in sides), priced[near])
            hopeful = best(anywhere, self.moments[index][near], count * 3 // 4, 2)
            found.append(near[np.union1d(hopeful, lowest(on_path, count // 4))])
        return found
