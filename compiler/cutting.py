"""Cuts each stretch of the timeline into slots, by its pace and its pinned moments."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from cutspec.compiler.clock import NEAR, Clock, spell
from cutspec.compiler.facts import Facts
from cutspec.compiler.pace import Auto, Kept, Like, Pacer, Pattern, Stock
from cutspec.compiler.scopes import Scope
from cutspec.dsl import limits
from cutspec.dsl.diagnostics import error
from cutspec.dsl.directives import Card, Order, Pace, Pin, Transition

SLIVER = Fraction(9, 20)
"""What is left at a scope's end joins the last shot if it is less than this share of a shot."""
BRIEF = Fraction(3, 5)
"""Where the pace is not written out, so does anything under this many seconds."""
LONGEST_ORDERED = 6.0
FLASH = Fraction(1, 8)
"""A sliver of fewer seconds than this joins it even if the footage is short."""


@dataclass(frozen=True)
class Stretch:
    """A piece of the timeline under one scope. It has exactly `shots` slots, if that is given."""

    scope: Scope
    start: Fraction
    end: Fraction
    sentence: str | None = None
    shots: int | None = None


class Cutter:
    def __init__(self, clock: Clock, facts: Facts, reuse: str) -> None:
        self.clock, self.facts, self.reuse = clock, facts, reuse
        self.origins: dict[Scope, Fraction] = {}
        """Where each scope's first stretch starts."""

    def count_off(self, scope: Scope, start: Fraction, shots: int) -> list[Fraction]:
        """The ends of a number of shots at a scope's pace."""
        if shots > limits.EDIT_SHOTS:
            raise _too_many(scope)
        usable = () if _is_written(scope) else self.facts.supply(scope).usable
        pacer = self._pacer(scope, start, Stock(usable, self.reuse))
        moments = {shots if pin.position < 0 else pin.position: pin for pin in _moments(scope)}
        cuts = [start]
        for number in range(1, shots + 1):
            cut = pacer.next_cut(cuts[-1])
            cuts.append(self._past(moments[number], scope, cuts[-1], pacer) if number in moments else cut)
        return cuts[1:]

    def cut(self, stretches: Sequence[Stretch]) -> list[tuple[Stretch, Fraction, Fraction]]:
        """Every slot, cards included, with its stretch, start and end."""
        filled = [stretch for stretch in stretches if not stretch.scope.setting(Card)]
        closers = {scope: stretch for stretch in filled for scope in stretch.scope.lineage}
        supplies = {stretch: self._supply(stretch) for stretch in filled}
        stocks = {supply: Stock(*supply) for supply in set(supplies.values())}
        later = dict.fromkeys(stocks.values(), 0.0)
        for stretch, supply in supplies.items():
            later[stocks[supply]] += float(stretch.end - stretch.start)

        slots: list[tuple[Stretch, Fraction, Fraction]] = []
        counts: Counter[Scope] = Counter()
        for stretch in stretches:
            if stretch not in supplies:
                slots.append((stretch, stretch.start, stretch.end))
                continue
            scope, stock = stretch.scope, stocks[supplies[stretch]]
            later[stock] -= float(stretch.end - stretch.start)
            if stretch.shots:
                self._refuse_outer_moments(stretch, counts, closers)
                ends = self.count_off(scope, stretch.start, stretch.shots)[:-1]
                ends = [*(end for end in ends if end < stretch.end), stretch.end]
            else:
                moments = {
                    pin.position - counts[around] if pin.position > 0 else 0: pin
                    for around in scope.lineage
                    for pin in _moments(around)
                    if pin.position > counts[around] or (pin.position < 0 and closers[around] is stretch)
                }
                ends = self._fill(stretch, self._pacer(scope, stretch.start, stock, stretch.end, later[stock]), moments)
            slots += [(stretch, start, end) for start, end in zip([stretch.start, *ends], ends, strict=False)]
            counts.update(dict.fromkeys(scope.lineage, len(ends)))
            if len(slots) > limits.EDIT_SHOTS:
                raise _too_many(scope)
        return slots

    @staticmethod
    def _refuse_outer_moments(stretch: Stretch, counts: Counter[Scope], closers: dict[Scope, Stretch]) -> None:
        """A scope of so many shots is sized before it is known which of an outer scope's positions fall in it."""
        for around in stretch.scope.lineage[:-1]:
            for pin in _moments(around):
                inside = 0 < pin.position - counts[around] <= (stretch.shots or 0)
                if inside or (pin.position < 0 and closers[around] is stretch):
                    message = f"this moment falls in {stretch.scope.title}, whose length is a number of shots"
                    raise error(message, pin.span, help="move the pin in there, so that it is counted in that length")

    def _supply(self, stretch: Stretch) -> tuple[tuple[float, ...], str]:
        """The footage that sets the pace, and how to count it: what shows the query, if there is enough of it.

        In time order, two windows of a take would meet in a jump cut, so each take counts once if that will do.
        """
        if _is_written(stretch.scope):
            return (), self.reuse
        supply, seconds = self.facts.supply(stretch.scope), 1.3 * float(stretch.end - stretch.start)
        lengths = supply.shown if Stock(supply.shown, self.reuse).covers(seconds, 2.0, 0.5) else supply.usable
        once = stretch.scope.every(Order) and Stock(lengths, "never").covers(seconds, LONGEST_ORDERED, 0.5)
        return lengths, "never" if once else self.reuse

    def _pacer(
        self, scope: Scope, start: Fraction, stock: Stock, end: Fraction | None = None, later: float = 0
    ) -> Pacer:
        pace, transition = scope.setting(Pace), scope.setting(Transition)
        if pace and pace.pattern:
            return Pattern(self.clock, pace.pattern)
        spare = float(blend_frames(transition, self.clock, start) / self.clock.fps)
        pacer: Pacer = Auto(self.clock, stock, end, later, spare)
        if pace and pace.like:
            pacer = Like(self.clock, stock, self.facts.styles[pace.like].lengths, spare)
        kept = self.facts.kept_pace(scope)
        origin = self.origins.setdefault(scope, start) if end else start
        return Kept(self.clock, origin, kept, pacer) if kept else pacer

    def _fill(self, stretch: Stretch, pacer: Pacer, moments: dict[int, Pin]) -> list[Fraction]:
        """The end of each slot. `moments` are by position in this stretch, where 0 is its last slot."""
        clock, scope, moment, end = self.clock, stretch.scope, stretch.start, stretch.end
        if closer := moments.get(0):
            end -= self.facts.moment(closer, scope)
            if end < moment - NEAR:
                raise self._no_room(closer, scope, stretch.end - moment)
            if pacer.musical:
                end = min(end, clock.beats.time(int(clock.beats.position(end))))
        ends: list[Fraction] = []
        brief = Fraction(0) if _is_written(scope) else BRIEF
        while clock.frame(moment) < clock.frame(end):
            cut = pacer.next_cut(moment)
            if pin := moments.get(len(ends) + 1):
                if moment + self.facts.moment(pin, scope) > end + NEAR:
                    raise self._no_room(pin, scope, end - moment)
                cut = self._past(pin, scope, moment, pacer)
            elif (ends or closer) and end - moment < max(SLIVER * (cut - moment), brief):
                stretched = end - [stretch.start, stretch.start, *ends][-2]
                if end - moment < FLASH or pacer.allows(float(stretched)):
                    ends[-1:] = [end] if ends else []
                    break
            if clock.frame(cut) == clock.frame(moment):
                pace = scope.setting(Pace)
                raise error("this pace is quicker than one shot a frame", pace.span if pace else scope.span)
            moment = cut if clock.frame(cut) < clock.frame(end) else end
            ends.append(moment)
            if len(ends) > limits.EDIT_SHOTS:
                raise _too_many(scope)
        return [*ends, stretch.end] if closer else ends

    def _past(self, pin: Pin, scope: Scope, moment: Fraction, pacer: Pacer) -> Fraction:
        """Where a pinned moment that starts at `moment` gives way: at the next beat, if the pace keeps to beats."""
        end = moment + self.facts.moment(pin, scope)
        return self.clock.beats.time(self.clock.beats.next(end)) if pacer.musical else end

    def _no_room(self, pin: Pin, scope: Scope, room: Fraction) -> Exception:
        message = f"this moment lasts {spell(self.facts.moment(pin, scope))}, but {scope.title} has {spell(room)} left"
        return error(message, pin.span, help="pin it earlier, pin less of it, or make the section longer")


def blend_frames(transition: Transition | None, clock: Clock, at: Fraction) -> int:
    """The length of a transition; half a second if the recipe gives none."""
    if not transition or transition.kind == "cut":
        return 0
    return clock.frames_in(transition.length, at) if transition.length else clock.frame(Fraction(1, 2))


def _is_written(scope: Scope) -> bool:
    """Whether the pace is a pattern, which takes no account of the footage."""
    pace = scope.setting(Pace)
    return bool(pace and pace.pattern)


def _moments(scope: Scope) -> list[Pin]:
    return [pin for pin in scope.own(Pin) if pin.end]


def _too_many(scope: Scope) -> Exception:
    pace = scope.setting(Pace)
    message = f"an edit may have at most {limits.EDIT_SHOTS:,} shots"
    return error(message, pace.span if pace else scope.span, help="slow the pace, or shorten the edit")
