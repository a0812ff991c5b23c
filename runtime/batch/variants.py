"""Solving a variant so that it shares little footage with those before it, and measuring what it does share."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from cutspec.runtime.edit.solving import Choice
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.library.library import Floats, Library
from cutspec.runtime.library.windows import span_of
from cutspec.runtime.solve.pick import Pick
from cutspec.runtime.solve.setting import Setting
from cutspec.runtime.solve.solver import picks_of

SHARE = 1 / 3
"""The most that two variants should have in common."""
REPAIRS, SETBACKS = 12, 4
"""How often part of a variant is solved again, and how often that may be in vain."""
BAR = 8
"""How many times over the footage of a variant counts, once its share is used up."""


def overlaps(timelines: Sequence[Timeline]) -> list[float]:
    """For each variant, the most it has in common with another: the seconds of one that show frames which the
    other shows too, as a share of its footage."""
    shown = [_by_source(timeline) for timeline in timelines]
    most = [0.0] * len(shown)
    for one, other in combinations(range(len(shown)), 2):
        share = max(_share(shown[one], shown[other]), _share(shown[other], shown[one]))
        most[one], most[other] = max(most[one], share), max(most[other], share)
    return most


def _by_source(timeline: Timeline) -> dict[Path, Floats]:
    stretches = defaultdict(list)
    for shot in timeline.shots:
        if shot.source:
            stretches[shot.source].append((shot.source_in, shot.source_out))
    return {source: np.array(found, float) for source, found in stretches.items()}


def _share(one: Mapping[Path, Floats], other: Mapping[Path, Floats]) -> float:
    common = sum(_common(one[source], other[source]).sum() for source in one.keys() & other.keys())
    return float(common / sum(np.diff(stretches).sum() for stretches in one.values())) if common else 0.0


def _common(own: Floats, other: Floats) -> Floats:
    """How many seconds of each of the `own` stretches the `other` ones cover."""
    other = other[np.argsort(other[:, 0])]
    ends = np.maximum.accumulate(other[:, 1])
    starts = np.maximum(other[:, 0], np.append(-np.inf, ends[:-1]))
    seconds: Floats = np.maximum(np.minimum(own[:, 1:], ends) - np.maximum(own[:, :1], starts), 0).sum(axis=1)
    return seconds


def stretches_of(timeline: Timeline, library: Library) -> Floats:
    """(n, 2) the start and end of each shot, on the library's time axis."""
    found = [
        span_of(library, number, start, end)
        for source, stretches in _by_source(timeline).items()
        if (number := library.number(source)) is not None
        for start, end in stretches
    ]
    return np.array(found, float).reshape(-1, 2)


def choose_apart(
    setting: Setting,
    kept: Mapping[int, Pick],
    earlier: Sequence[Floats],
    choose: Callable[[Setting, Mapping[int, Pick]], Choice],
) -> Choice:
    """Choose shots that have at most `SHARE` in common with each of the `earlier` variants, if that can be done.

    The solve's own term counts how often footage has been used, not by whom: once all of it has been used, a
    copy of the first variant is as cheap as any. So while too much is shared with one variant, the slots in
    excess are solved again, with that variant's footage made dearer.
    """
    if not (earlier := [stretches for stretches in earlier if len(stretches)]):
        return choose(setting, kept)
    slots, random = setting.graph.slots, np.random.default_rng(setting.graph.seed % 2**63)
    free = np.array([index not in kept and not slot.pin for index, slot in enumerate(slots)])
    best = choose(replace(setting, spent=np.concatenate(earlier)), kept)
    shares, stuck, aim, setbacks = _shares(setting, best, earlier), np.zeros(len(slots)), SHARE, 0
    for _ in range(REPAIRS):
        worst = shares.sum(axis=1).max()
        opened = _in_excess(shares, [int(n) for n in np.argsort(stuck + random.random(len(slots))) if free[n]], aim)
        if worst <= SHARE + 1e-6 or setbacks >= SETBACKS or not opened:
            break
        load = (np.delete(shares, opened, axis=1).sum(axis=1) + shares[:, opened].max()) / aim
        copies = np.where(load > 1 + 1e-6, np.round(BAR * load**2), 1).astype(int)
        spent = np.concatenate([np.tile(stretches, (n, 1)) for stretches, n in zip(earlier, copies, strict=True)])
        held = {index: pick for index, pick in enumerate(picks_of(best.windows)) if index not in opened}
        trial = choose(replace(setting, spent=spent), held)
        after = _shares(setting, trial, earlier)
        stuck[opened] += 1
        if _excess(after) < _excess(shares) - 1e-6:
            best, shares = trial._replace(bound=None), after
        else:
            setbacks += 1
            aim = SHARE if setbacks % 2 == 0 else (SHARE + worst) / 2
    return best


def _shares(setting: Setting, choice: Choice, earlier: Sequence[Floats]) -> Floats:
    """(variants, slots) the share of the whole edit that each slot has in common with each variant."""
    windows, graph = choice.windows, setting.graph
    own = np.stack([windows.start, windows.end], axis=1)
    lengths, photo = windows.end - windows.start, windows.library.is_photo[windows.source]
    seconds = np.where(photo, [float(slot.frames / graph.fps) for slot in graph.slots], lengths)
    return np.array([_common(own, other) / lengths * seconds / seconds.sum() for other in earlier])


def _in_excess(shares: Floats, order: list[int], aim: float) -> list[int]:
    """Slots without which no variant has more than `aim` in common with this one."""
    totals, opened = shares.sum(axis=1), []
    for index in order:
        if (shares[totals > aim + 1e-6, index] > 1e-6).any():
            totals = totals - shares[:, index]
            opened.append(index)
    return opened


def _excess(shares: Floats) -> float:
    return float((np.maximum(shares.sum(axis=1) - SHARE, 0) ** 2).sum())
