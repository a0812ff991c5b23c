"""Chooses each segment's query, pace and heuristic by what the music calls for and the footage can give."""

from collections.abc import Iterator
from math import log
from statistics import fmean

import numpy as np

from cutspec.dsl.values import SIZES, Size
from cutspec.runtime.draft.holdings import ANY
from cutspec.runtime.draft.pacing import possible_bars, shots_of
from cutspec.runtime.draft.roles import Cue, Heuristic, Material, Segment

CALM_SHOT, FULL_SHOT = 4.5, 1.0
"""The seconds that a shot should last at the lowest and the highest energy."""
SHORTEST_SHOT, LONGEST_SHOT = 0.55, 7.5
LONGEST_SEGMENT = 16.0
UNEVEN = 0.2
"""What a pace of mixed lengths costs: its short shots fall where they will, and not where the music is loud."""
SEVERAL_TAKES = 4
MUCH_THE_SAME = 0.6
FRAMINGS: tuple[tuple[Size, ...], ...] = ("CU", "ECU"), ("ELS", "LS")
SAME_FOOTAGE = 0.85
"""A caption may narrow a keyword if this share of its footage shows the keyword too."""


def direct(material: Material, cue: Cue) -> Segment:
    """The next segment. Keywords take turns; when they run out of footage, what is most like them follows."""
    holdings = material.holdings
    keywords = [ANY if word == ANY else holdings.ground(word) for word in cue.scene.keywords]
    wanted = list(dict.fromkeys(word for word in keywords if word is not None)) or [ANY]
    turn = cue.done % len(wanted)
    due = wanted[cue.done :] or [*wanted[turn:], *wanted[:turn]]
    # Keywords that still wait for their first turn keep a bar each, and share the rest by their footage.
    claims = np.sqrt([holdings.left(word).seconds + 0.1 for word in due])
    waiting = min(len(wanted[cue.done + 1 :]), cue.bars - 1)
    bars = cue.bars * claims[0] / claims.sum() if waiting else cue.bars
    for keyword in dict.fromkeys([*due, *wanted]):
        for query in dict.fromkeys([_varied(material, keyword, cue), keyword]):
            if segment := _fit(material, query, cue, bars, waiting):
                return segment
    for query in stand_ins(material, wanted[0]):
        if segment := _fit(material, query, cue, bars, waiting):
            related = [*wanted, *_siblings(material, wanted[0])]
            if all(holdings.overlap(query, other) < MUCH_THE_SAME for other in related):
                segment.instead_of = wanted[0]
            return segment
    return Segment([query for query in wanted[:1] if query], cue.bars)


def stand_ins(material: Material, query: str) -> Iterator[str]:
    """The other subjects of its act; then the summary's topics, nearest first; then anything."""
    holdings = material.holdings
    yield from _siblings(material, query)
    if query != ANY:
        captions = [topic.caption for topic in material.summary.topics if topic.caption != query]
        holdings.learn(captions)
        yield from sorted(captions, key=lambda caption: -holdings.kinship(caption, query))[:4]
    yield ANY


def _siblings(material: Material, query: str) -> list[str]:
    acts = (material.holdings.grounded(act.subjects) for act in material.brief.acts)
    return [subject for subjects in acts if query in subjects for subject in subjects if subject != query]


def _varied(material: Material, keyword: str, cue: Cue) -> str:
    """When a keyword comes again, a narrower query from the summary gives the segment a look of its own."""
    asked = [query for segment in cue.earlier for query in segment.show]
    if keyword not in asked:
        return keyword
    holdings, captions = material.holdings, [topic.caption for topic in material.summary.topics]
    holdings.learn(captions)
    for caption in captions:
        narrower = holdings.overlap(caption, keyword) >= SAME_FOOTAGE > holdings.overlap(keyword, caption)
        if narrower and caption not in asked and holdings.left(caption).takes >= SEVERAL_TAKES:
            return caption
    return keyword


def _sizes(material: Material, query: str, cue: Cue, seconds: float) -> tuple[Size, ...]:
    """When a query comes straight back, the picture moves closer or wider, if there is footage to spare for that."""
    if not (query and cue.earlier and cue.earlier[-1].show == [query]) or cue.earlier[-1].sizes:
        return ()
    holdings = material.holdings
    library, used = holdings.library, [segment.sizes for segment in cue.earlier]
    size = np.concatenate(library.keys_of("sizes")).argmax(axis=1)[library.key]
    for sizes in sorted(FRAMINGS, key=used.count):
        holding = holdings.measure(holdings.shown(query) & np.isin(SIZES, sizes)[size])
        if holding.takes >= SEVERAL_TAKES and holding.seconds >= 1.5 * seconds:
            return sizes
    return ()


def _fit(material: Material, query: str, cue: Cue, bars: float, waiting: int) -> Segment | None:
    """The pace and length nearest to what is wanted, of those that the query's footage can fill.

    `pace auto` follows the music already. So the pace is written only for a mood of the brief's, or when the whole
    library is down to its last takes, which `pace auto` would hold in reserve.
    """
    passage = cue.passage
    wanted = CALM_SHOT * (FULL_SHOT / CALM_SHOT) ** cue.scene.energy
    bars /= np.ceil(bars * passage.meter * passage.beat / LONGEST_SEGMENT)

    def misfit(length: int, pace: tuple[int, ...]) -> float:
        shot = fmean(shots_of(pace, length * passage.meter)) * passage.beat
        odd = length % 2 and length != cue.bars
        return 1.5 * abs(log(shot / wanted)) + 0.6 * abs(log(length / bars)) + 0.1 * odd + UNEVEN * (len(pace) > 1)

    options = [
        (misfit(length, pace), length, pace)
        for pace in _paces(passage.meter, passage.beat)
        for length in possible_bars(material.holdings, query, pace, cue)
        if length <= cue.bars - waiting and length * passage.meter >= sum(pace)
    ]
    if not options:
        return None
    _, length, pace = min(options)
    sizes = _sizes(material, query, cue, length * passage.meter * passage.beat)
    auto = not cue.scene.has_mood and material.holdings.left(ANY).takes >= SEVERAL_TAKES
    return Segment([query] if query else [], length, pace, _heuristic(material, query, cue), sizes, auto=auto)


def _paces(meter: int, beat: float) -> Iterator[tuple[int, ...]]:
    """Even ones, and ones that mix a length with its half. All cut on strong beats."""
    steps = sorted({1, meter // 2 if meter % 2 == 0 else 1, meter, 2 * meter, 4 * meter})
    steps = [step for step in steps if SHORTEST_SHOT <= step * beat <= LONGEST_SHOT] or [meter]
    for step in steps:
        yield (step,)
        if (long := 2 * step) in steps:
            yield from [(long, step, step), (step, step, long)]


def _heuristic(material: Material, query: str, cue: Cue) -> Heuristic:
    """One that suits the energy, and differs from the last segment's."""
    holding, energy = material.holdings.left(query), cue.scene.energy
    if query and holding.takes < SEVERAL_TAKES:
        return "semantic"
    suited: list[Heuristic] = ["composition", "balanced"]
    if energy >= 0.4:
        suited = ["motion", "hybrid"] if energy >= 0.7 and holding.movement >= 0.4 else ["balanced", "hybrid"]
    return suited[bool(cue.earlier) and cue.earlier[-1].heuristic == suited[0]]
