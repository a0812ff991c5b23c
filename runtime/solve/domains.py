"""The windows that each slot may take, before any rule that couples slots."""

from collections.abc import Mapping

import numpy as np

from cutspec.compiler.clock import spell
from cutspec.compiler.facts import source_seconds
from cutspec.compiler.graph import Slot
from cutspec.dsl.diagnostics import error
from cutspec.dsl.directives import From, Pin
from cutspec.runtime.library.library import Floats, Ints, Library, Mask, running_sum
from cutspec.runtime.library.windows import SLACK, Windows
from cutspec.runtime.solve.pick import Pick
from cutspec.runtime.solve.rules import allows, claims
from cutspec.runtime.solve.setting import Setting, speeds


def placed(setting: Setting, slot: Slot, source: Ints, start: Floats) -> Windows:
    """The windows of a slot's length that start at some moments."""
    return Windows.between(setting.library, start, start + _seconds(setting, slot, source, slot.frames))


def window_of(setting: Setting, slot: Slot, pick: Pick) -> Windows | None:
    number = setting.library.number(pick.source)
    if number is None:
        return None
    source = np.array([number])
    return placed(setting, slot, source, setting.library.origin[source] + float(pick.source_in))


def margins(setting: Setting, slot: Slot, windows: Windows) -> tuple[Floats, Floats]:
    """The source seconds that transitions show before and after each window."""
    moving = ~setting.library.is_photo[windows.source]
    lead, tail = (_seconds(setting, slot, windows.source, frames) * moving for frames in (slot.lead, slot.tail))
    return lead, tail


def _seconds(setting: Setting, slot: Slot, source: Ints, frames: int) -> Floats:
    return speeds(setting.library, slot.scope)[source] * float(frames / setting.graph.fps)


def clean(setting: Setting, slot: Slot, windows: Windows) -> Mask:
    """Whether each window, transitions included, lies in one run: no hidden cut, fade, black or credits."""
    lead, tail = margins(setting, slot, windows)
    run_start, run_end = (bound[windows.first] for bound in setting.library.run_bounds)
    inside = (windows.start - lead >= run_start - SLACK) & (windows.end + tail <= run_end + SLACK)
    return inside & setting.library.usable[windows.first]


def obeys(setting: Setting, slot: Slot, windows: Windows) -> Mask:
    """A pin outranks pools."""
    mask = np.ones(len(windows), bool)
    for rule in slot.rules:
        if not (slot.pin and isinstance(rule, From)):
            mask &= allows(rule, windows, margins(setting, slot, windows))
    return mask


def long_enough(setting: Setting, slot: Slot) -> Windows:
    """Every clean window of the footage that would fill a slot."""
    library = setting.library

    def make() -> Windows:
        cells = np.flatnonzero(library.in_footage)
        windows = placed(setting, slot, library.source[cells], library.start[cells])
        return windows[clean(setting, slot, windows)]

    shape = slot.frames, slot.lead, slot.tail, setting.graph.fps, id(speeds(library, slot.scope))
    return library.memo(("windows", shape), make)


def pinned(setting: Setting, slot: Slot, pin: Pin) -> Windows:
    """The windows that a pin leaves open; clean ones, if there are any."""
    library, number = setting.library, setting.library.number(pin.source)
    if number is None:
        raise error(f'"{pin.source.name}" cannot be read, so it cannot be pinned', pin.span)
    index, origin, limit = library.sources[number].index, library.origin[number], library.limit[number]
    seconds = float(_seconds(setting, slot, np.array([number]), slot.frames)[0])
    starts = library.start[library.source == number]
    if (pin.start or pin.end) and not library.is_photo[number]:
        starts = origin + np.array([float(source_seconds(pin.start, index.fps))])
        if pin.end and source_seconds(pin.end, index.fps) <= index.duration + SLACK:
            # The moment runs on to the next beat. Where the source ends first, it starts that much earlier.
            starts = np.clip(limit - seconds, origin, starts)
    windows = placed(setting, slot, np.full(len(starts), number), starts)
    windows = windows[(windows.source == number) & (windows.end <= limit + SLACK)]
    if not len(windows):
        needed = spell(starts[0] - origin + seconds)
        message = f'this shot needs "{pin.source.name}" up to {needed}, but it lasts {spell(index.duration)}'
        raise error(message, pin.span, help="pin an earlier moment, or quicken the pace")
    good = clean(setting, slot, windows)
    return windows[good] if good.any() else windows


def is_fixed(slot: Slot) -> bool:
    return bool(slot.pin and (slot.pin.start or slot.pin.end))


def domains_of(setting: Setting, kept: Mapping[int, Pick]) -> tuple[list[Windows], set[int]]:
    """Each slot's windows, and which of the `kept` picks still keep every rule and so are the slot's only one.

    Slots that ask for the same thing share one object.
    """
    library, slots, reuse = setting.library, setting.graph.slots, setting.graph.reuse.mode
    taken = np.zeros(max(len(library), library.shot[-1] + 1), bool)
    domains: dict[int, Windows] = {}

    def take(index: int, window: Windows) -> None:
        domains[index] = window
        for low, high in zip(*claims(reuse, window), strict=True):
            taken[low:high] = reuse != "freely"

    for index, slot in enumerate(slots):
        if slot.pin:
            windows = pinned(setting, slot, slot.pin)
            domains[index] = windows[obeys(setting, slot, windows)]
            if is_fixed(slot):
                take(index, domains[index])
    held = set()
    for index, pick in kept.items():
        slot = slots[index]
        window = window_of(setting, slot, pick)
        if window is None or is_fixed(slot) or not obeys(setting, slot, window).all():
            continue
        low, high = claims(reuse, window)
        if slot.pin:
            fits = np.abs(domains[index].start - window.start).min(initial=1) < SLACK
        else:
            fits = _free_to_use(setting, slot, window, pick) and not taken[low[0] : high[0]].any()
        if fits:
            take(index, window)
            held.add(index)

    used = running_sum(taken)
    shared: dict[object, Windows] = {}
    for index, slot in enumerate(slots):
        kind = slot.scope, slot.frames, slot.lead, slot.tail, slot.rules, slot.show, slot.prefer
        if index not in domains and kind not in shared:
            windows = long_enough(setting, slot)
            low, high = claims(reuse, windows)
            shared[kind] = windows[obeys(setting, slot, windows) & (used[high] == used[low])]
        if index not in domains:
            domains[index] = shared[kind]
    return [domains[index] for index in range(len(slots))], held


def _free_to_use(setting: Setting, slot: Slot, window: Windows, pick: Pick) -> bool:
    library: Library = setting.library
    right_source = window.source[0] == library.number(pick.source)
    return bool(right_source and library.in_footage[window.first[0]] and clean(setting, slot, window)[0])
