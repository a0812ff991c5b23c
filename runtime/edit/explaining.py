"""Why each shot of a plan is there: its terms, the lines behind it, and what came next best."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from cutspec.compiler.graph import Slot
from cutspec.dsl.diagnostics import Span, error
from cutspec.dsl.directives import Follow, Include, Order, Pace, UseHeuristic
from cutspec.dsl.values import Node
from cutspec.runtime.edit.assemble import assemble
from cutspec.runtime.edit.planning import Plan
from cutspec.runtime.edit.preparing import library_for, prepare
from cutspec.runtime.edit.timeline import Shot
from cutspec.runtime.library.library import Library
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.alternatives import Swaps
from cutspec.runtime.solve.domains import window_of
from cutspec.runtime.solve.measures import measures
from cutspec.runtime.solve.pick import Pick
from cutspec.runtime.solve.problem import Problem
from cutspec.runtime.solve.setting import BROKEN
from cutspec.runtime.solve.shortlist import shortlist
from cutspec.runtime.solve.solver import picks_of
from cutspec.runtime.solve.verify import terms_of

RUNNERS_UP = 5


@dataclass(frozen=True)
class RunnerUp:
    source: Path
    source_in: float
    source_out: float
    size: str
    motion: str
    worse_by: float
    """How much the energy would rise if it took the shot's place, with all other shots held."""


@dataclass(frozen=True)
class Explanation:
    number: int
    """Counting from 1, cards included."""
    shot: Shot
    terms: dict[str, float]
    """The energy of the shot and of the cut into it. Lower is better."""
    measures: dict[str, float]
    """What those terms measured, before weights."""
    lines: list[Span]
    runners_up: list[RunnerUp]


class Explainer:
    """A plan set back among its footage, so that its shots can be weighed against others.

    An `index` counts the slots that footage fills; a `number` counts all shots, from 1.
    """

    def __init__(self, plan: Plan, library: Library | None = None) -> None:
        if not plan.recipe:
            raise error("a lock alone does not say why", help="name its recipe")
        self.shots = plan.lock.timeline.shots
        self.prepared = prepare(plan.recipe, library or library_for(plan.recipe), plan.lock)
        setting = self.prepared.setting
        picks = [Pick(shot.source, shot.source_in) for shot in self.shots if shot.source]
        self.setting = replace(setting, library=shortlist(setting, picks)) if picks else setting
        self.slots = setting.graph.slots
        self._indices = {slot.start: index for index, slot in enumerate(self.slots)}
        self._windows = [window_of(self.setting, slot, pick) for slot, pick in zip(self.slots, picks, strict=False)]
        if list(self._indices) != [shot.start for shot in self.shots if shot.source] or None in self._windows:
            raise error(
                "the media is analysed differently now than when this lock was made", help="run `cutspec plan --fresh`"
            )

    @cached_property
    def edit(self) -> Windows:
        """One window for each slot."""
        return Windows.join([window for window in self._windows if window])

    @cached_property
    def _swaps(self) -> Swaps:
        """Without the pins, which would leave their slots no runners-up."""
        graph = replace(self.setting.graph, slots=tuple(replace(slot, pin=None) for slot in self.slots))
        return Swaps(Problem(replace(self.setting, graph=graph)), self.edit)

    @cached_property
    def _terms(self) -> list[dict[str, float]]:
        """A locked edit breaks no rule but those that a pin outranks."""
        return [
            {name: energy for name, energy in terms.items() if name != "forbidden" and not np.isclose(energy, 0)}
            for terms in terms_of(self._swaps.problem, self.edit)[0]
        ]

    def index(self, number: int) -> int | None:
        """None for a card."""
        if not 1 <= number <= len(self.shots):
            raise error(f"there is no shot {number}", help=f"the shots count from 1 to {len(self.shots)}")
        return self._indices.get(self.shots[number - 1].start)

    def of(self, number: int) -> Explanation:
        index = self.index(number)
        shot = self.shots[number - 1]
        if index is None:
            return Explanation(number, shot, {}, {}, [], [])
        own, measured = self._terms[index], measures(self.setting, self.edit, index)
        return Explanation(number, shot, own, measured, _lines(self.slots[index]), self._runners_up(index))

    def _runners_up(self, index: int) -> list[RunnerUp]:
        others, rise = self._swaps.best(index, RUNNERS_UP)
        if len(rise) and rise[0] < -BROKEN / 2:
            # Only a pin lets this shot stand, so measure from the best that keeps the rules.
            legal = rise < rise[0] + BROKEN / 2
            others, rise = others[legal], rise[legal] - rise[0]
        facts = zip(
            picks_of(others), others.end - others.start, others.names("size"), others.names("motion"), rise, strict=True
        )
        return [
            RunnerUp(
                pick.source,
                float(pick.source_in),
                round(float(pick.source_in + seconds), 6),
                size,
                motion,
                float(worse),
            )
            for pick, seconds, size, motion, worse in facts
        ]

    def in_place(self, index: int, pick: Pick) -> Shot:
        """The shot that a slot would be with another window, cropped, graded and timed as the recipe says."""
        whole, slot = self.prepared.setting, replace(self.slots[index], pin=None)
        alone = replace(whole, graph=replace(whole.graph, slots=(slot,), cards=()))
        return assemble(self.prepared, alone, window_of(whole, slot, pick)).shots[0]


def explain(plan: Plan, only: int | None = None) -> list[Explanation]:
    explainer = Explainer(plan)
    with threadpool_limits(1):  # the matrices are small, so further threads would only spin
        return [explainer.of(number) for number in (range(1, len(explainer.shots) + 1) if only is None else [only])]


def _lines(slot: Slot) -> list[Span]:
    scope = slot.scope
    nodes: list[Node | None] = [
        slot.show,
        *slot.avoid,
        *slot.prefer,
        *slot.rules,
        slot.pin,
        scope.setting(Pace),
        scope.setting(UseHeuristic),
    ]
    nodes += [*scope.every(Follow), *scope.every(Order), *scope.every(Include)]
    return sorted({node.span for node in nodes if node and node.span}, key=lambda span: (span.file, span.line))
