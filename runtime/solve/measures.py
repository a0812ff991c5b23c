"""DIRECT's measures of one shot of an edit, and of the cut into it."""

from cutspec.runtime.library.query import relevance
from cutspec.runtime.library.view import View
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.setting import Setting
from cutspec.runtime.solve.terms.consistency import likeness
from cutspec.runtime.solve.terms.framing import match
from cutspec.runtime.solve.terms.motion import continuity


def cut_measures(view: View, edit: Windows, index: int) -> dict[str, float]:
    """m2, m3 and m4; and the mean speed of the flow on the cut's two sides."""
    before, after = edit[[index - 1]], edit[[index]]
    return {
        "m2": likeness(before, after).item(),
        "m3": continuity(view, before, after)[0].item(),
        "m4": match(view, before, after).item(),
        "flow at cut": (view.speed[before.last] + view.speed[after.first]).item() / 2,
    }


def measures(setting: Setting, edit: Windows, index: int) -> dict[str, float]:
    slot, window = setting.graph.slots[index], edit[[index]]
    found = {name: window.indexed(name).item() for name in ("movement", "quality")}
    if slot.show:
        found["m1"] = max(relevance(window, text).item() for text in slot.queries)
    if slot.loudness is not None:
        found["loudness"] = slot.loudness
    return found | (cut_measures(setting.view(slot), edit, index) if setting.graph.touches(index) else {})
