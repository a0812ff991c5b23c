"""Relevance (DIRECT's m1): what `show` and `avoid` ask for."""

import numpy as np

from cutspec.runtime.library.library import Floats, edges_of
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.setting import Setting

PER_SPREAD = 0.025
"""The reward for one spread more of cosine: about what DIRECT's raw cosine gives, but equal for all queries."""
UNDER_IDEAL, UNDER_FLOOR = 0.55, 0.55
"""The penalty for each spread of contrast under the ideal, and the further one under the floor. They outbid every
continuity term."""
CAPTURE_ORDER = 0.8
"""The penalty for showing the last footage first. Much less, and continuity shuffles the days of a trip."""


def on_slot(setting: Setting, index: int, windows: Windows) -> Floats | None:
    """The best window for a later alternative is as good as one on the floor of the alternative before it."""
    slot = setting.graph.slots[index]
    if not slot.show or not slot.weights.relevance:
        return None
    queries = [setting.queries[text] for text in slot.queries]
    energy: Floats = np.full(len(windows), np.inf)
    offset = 0.0
    for query in [query for query in queries if query.served] or queries:
        above, room = query.above_floor(windows), query.headroom
        own = UNDER_IDEAL * np.maximum(room - above, 0) + UNDER_FLOOR * np.maximum(-above, 0)
        energy = np.minimum(energy, offset + own - PER_SPREAD * query.standard(windows))
        offset += UNDER_IDEAL * (room + 0.2)
    energy *= slot.weights.relevance
    return energy


def opening(setting: Setting, index: int, windows: Windows) -> Floats | None:
    """The first shot of a subject establishes it, so there its relevance counts twice."""
    slots = setting.graph.slots
    return None if index and slots[index - 1].queries == slots[index].queries else on_slot(setting, index, windows)


def avoided(setting: Setting, index: int, windows: Windows) -> Floats | None:
    """The mirror of `show`: a steep penalty from just under the floor upward, and a slight one before that."""
    slot = setting.graph.slots[index]
    queries = [setting.queries[avoid.query] for avoid in slot.avoid]
    if not queries or not slot.weights.relevance:
        return None
    total = np.zeros(len(windows))
    for query in queries:
        above = query.above_floor(windows)
        total += (UNDER_IDEAL + UNDER_FLOOR) * np.maximum(above + 0.5, 0) + PER_SPREAD * np.maximum(above + 2, 0)
    return slot.weights.relevance * total


def in_capture_order(setting: Setting, index: int, windows: Windows) -> Floats | None:
    """With nothing asked for, early footage belongs early in the edit."""
    slot = setting.graph.slots[index]
    if slot.show or not slot.weights.relevance:
        return None
    place = (slot.start + slot.frames / 2) / setting.graph.frames
    return slot.weights.relevance * CAPTURE_ORDER * np.abs(capture_quantile(windows) - place)


def capture_quantile(windows: Windows) -> Floats:
    """How far through the footage each window is. A shot counts by the root of its length, so that one long take
    does not fill the scale."""
    library = windows.library

    def make() -> Floats:
        first, last = edges_of(library.shot)
        weight = library.in_footage / np.repeat(np.sqrt(last + 1 - first), last + 1 - first) + 1e-9
        weight[library.is_photo[library.source]] *= 5
        quantiles: Floats = (np.cumsum(weight) - weight / 2) / weight.sum()
        return quantiles

    energy: Floats = library.memo("capture quantile", make)[(windows.first + windows.last) // 2]
    return energy
