"""The `EditGraph`: slots with exact frame spans, and the energies and rules on them.

Terms and rules are the recipe's own directives, so each still has its source span.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, TypeVar

from cutspec.compiler.dressing import Blend, Dressing
from cutspec.compiler.scopes import Scope
from cutspec.dsl.directives import Avoid, Ban, Follow, From, Include, Order, Pin, Prefer, Require, Reuse, Show
from cutspec.dsl.recipe import Style, Syntax
from cutspec.dsl.values import Weights

SlotRule = From | Require | Ban
R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Slot:
    """A place on the timeline that footage fills."""

    scope: Scope
    start: int
    frames: int
    weights: Weights
    show: Show | None = None
    avoid: tuple[Avoid, ...] = ()
    prefer: tuple[Prefer, ...] = ()
    rules: tuple[SlotRule, ...] = ()
    pin: Pin | None = None
    loudness: float | None = None
    """Its quantile among the slots; None without music."""
    transition: Blend | None = None
    tail: int = 0
    """Frames that the next transition shows past the slot's end."""

    @property
    def queries(self) -> tuple[str, ...]:
        """What it should show, first choice first."""
        return self.show.queries if self.show else ()

    @property
    def lead(self) -> int:
        """Frames that its transition shows before the slot's start."""
        return self.transition.before if self.transition else 0


@dataclass(frozen=True)
class CardSlot:
    scope: Scope
    start: int
    frames: int
    color: str
    transition: Blend | None = None


@dataclass(frozen=True, eq=False)
class Over(Generic[R]):
    """A rule over several slots: the indices in `slots`, which make up `scope`."""

    rule: R
    scope: Scope
    slots: range

    def joins(self, index: int) -> bool:
        """Whether the cut into a slot lies inside the scope."""
        return index in self.slots and index - 1 in self.slots


@dataclass(frozen=True)
class EditGraph:
    fps: Fraction
    frames: int
    slots: tuple[Slot, ...]
    reuse: Reuse
    seed: int = 0
    syntaxes: tuple[tuple[Over[Follow], Syntax], ...] = ()
    styles: tuple[tuple[Over[Follow], Style], ...] = ()
    orders: tuple[Over[Order], ...] = ()
    includes: tuple[Over[Include], ...] = ()
    cards: tuple[CardSlot, ...] = ()
    dressing: Dressing = Dressing()  # noqa: RUF009 - frozen
    chosen_length: Fraction | None = None
    """The length in seconds, if the recipe left it open."""

    def touches(self, index: int) -> bool:
        """Whether a slot follows straight on from the one before, with no card between them."""
        before = self.slots[index - 1]
        return index > 0 and before.start + before.frames == self.slots[index].start
