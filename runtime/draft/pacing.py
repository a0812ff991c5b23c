"""Sharing out time: an edit among its subjects, and a segment among its shots."""

from collections.abc import Sequence
from itertools import accumulate, cycle

import numpy as np

from cutspec.runtime.draft.holdings import Holdings
from cutspec.runtime.draft.roles import Cue
from cutspec.runtime.library.library import Floats


def shares(supplies: Sequence[float], seconds: float) -> Floats:
    """They sum to 1. More footage earns more time, by its root; none gets more than it has while another has spare."""
    due: Floats = np.sqrt(supplies)
    for _ in range(len(supplies) + 5):
        due = np.minimum(due * seconds / due.sum(), supplies)
    return np.asarray(due / due.sum())


def shots_of(pace: tuple[int, ...], beats: int) -> list[int]:
    """Each shot's beats, up to the last that fits whole."""
    shots = []
    for shot in cycle(pace):
        if (beats := beats - shot) < 0:
            break
        shots.append(shot)
    return shots


def seconds_of(shots: list[int], cue: Cue) -> list[float]:
    """Shot lengths in beats, as seconds. A passage's first shot also covers its lead-in."""
    lead_in = 0 if cue.done else cue.passage.lead_in
    return [beats * cue.passage.beat + lead_in * (not number) for number, beats in enumerate(shots)]


def possible_bars(holdings: Holdings, query: str, pace: tuple[int, ...], cue: Cue) -> list[int]:
    """The lengths, in bars, at which a segment would end with a whole shot and still have footage for each."""
    meter = cue.passage.meter
    shots = shots_of(pace, cue.bars * meter)
    filled = shots[: holdings.lay(query, seconds_of(shots, cue))]
    return [beats // meter for beats in accumulate(filled) if beats % meter == 0]
