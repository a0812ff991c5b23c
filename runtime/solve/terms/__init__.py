"""The energy terms. Lower is better. Each formula stands once, for the solvers, `explain` and `score` alike."""

from collections.abc import Callable, Iterable

from cutspec.runtime.library.library import Floats
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.setting import Setting
from cutspec.runtime.solve.tally import Tally
from cutspec.runtime.solve.terms import (
    consistency,
    crop,
    energy,
    framing,
    motion,
    prefer,
    quality,
    relevance,
    style,
    syntax,
    variants,
    variety,
)

SlotTerm = Callable[[Setting, int, Windows], Floats | None]
"""The energy of each window in a slot; None where the term is off."""
CutTerm = Callable[[Setting, int, Windows, Windows], Floats | None]
"""The energy of each cut into a slot, outgoing window by incoming window."""

SLOT_TERMS: dict[str, SlotTerm] = {
    "relevance": relevance.on_slot,
    "avoid": relevance.avoided,
    "quality": quality.on_slot,
    "crop": crop.on_slot,
    "prefer": prefer.on_slot,
    "other variants": variants.on_slot,
}
"""These are the same for all slots that ask for the same thing."""
PLACE_TERMS: dict[str, SlotTerm] = {
    "energy": energy.on_slot,
    "opening": relevance.opening,
    "capture order": relevance.in_capture_order,
}
"""These depend on where a slot is on the timeline."""
CUT_TERMS: dict[str, CutTerm] = {
    "consistency": consistency.on_cut,
    "motion": motion.on_cut,
    "framing": framing.on_cut,
    "syntax": syntax.on_cut,
    "variety": variety.on_cut,
    "side by side": variety.side_by_side,
}
SCOPE_TERMS: list[Callable[[Setting], Iterable[Tally]]] = [variety.tallies, style.tallies]
