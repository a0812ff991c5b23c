"""Against footage that other variants of the same edit already show."""

import numpy as np

from cutspec.compiler.graph import Slot
from cutspec.runtime.library.library import Floats
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.setting import Setting

MOST, PER_RELEVANCE = 32.0, 2.0
"""The penalty for the footage that is used most; it grows with the relevance weight, which it has to outbid."""
NEAR_SECONDS, NEAR = 2.0, 0.2
"""This share of the penalty is for what lies close to a window, and so looks much the same."""
POOR = 0.35
"""The quality under which footage is no better than a repeat."""


def on_slot(setting: Setting, index: int, windows: Windows) -> Floats | None:
    """A window that does not show what is asked pays in full, so a variant repeats footage before it strays."""
    if setting.spent is None or not len(setting.spent):
        return None
    slot, edges = setting.graph.slots[index], setting.spent.ravel()
    order = np.argsort(edges - np.tile([0, 1e-3], len(setting.spent)), kind="stable")
    uses = np.cumsum(1 - 2 * (order % 2))
    edges = np.maximum.accumulate(edges[order])
    area = np.append(0, np.cumsum(uses[:-1] * np.diff(edges)))

    def mean_uses(start: Floats, end: Floats) -> Floats:
        means: Floats = (np.interp(end, edges, area) - np.interp(start, edges, area)) / (end - start)
        return means

    first, last = (bound[windows.first] for bound in setting.library.run_bounds)
    around = (
        np.clip(first, windows.start - NEAR_SECONDS, windows.start),
        np.clip(last, windows.end, windows.end + NEAR_SECONDS),
    )
    used = ((1 - NEAR) * mean_uses(windows.start, windows.end) + NEAR * mean_uses(*around)) / max(2, uses.max())
    penalty: Floats = np.where(_suits(setting, slot, windows), used, 1)
    return max(MOST, PER_RELEVANCE * slot.weights.relevance) * penalty


def _suits(setting: Setting, slot: Slot, windows: Windows) -> Floats:
    suits = windows.indexed("quality") >= (POOR if slot.weights.quality else 0)
    if slot.weights.relevance:
        asked = [setting.queries[text] for text in slot.queries]
        if shown := [query.above_floor(windows) >= 0 for query in asked if query.served]:
            suits &= np.any(shown, axis=0)
        for avoid in slot.avoid:
            suits &= setting.queries[avoid.query].above_floor(windows) < 0
    return suits
