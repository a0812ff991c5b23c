"""Lays the brief's acts along the music, and gives livelier subjects to louder passages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import inf, log

import numpy as np

from cutspec.runtime.draft.brief import Act
from cutspec.runtime.draft.holdings import ANY
from cutspec.runtime.draft.pacing import shares
from cutspec.runtime.draft.phrases import name_for
from cutspec.runtime.draft.roles import Material, Outline, Passage, Scene

MOOD = 0.55
"""The share that a stated mood has in a scene's energy; the music has the rest."""
LEAST_RANGE = 0.4
"""The music's energies are spread over the whole scale, unless they differ by less than this."""
SECONDS_A_TOPIC, SECONDS_A_TAKE = 12, 3.5
LEAST_TAKES, PLAIN = 5, 0.055
"""A topic fills in for the brief only if it has this many takes, and this contrast."""


@dataclass(frozen=True)
class Stage:
    """An act as the footage can stage it. `supply` is the seconds of footage for each of its subjects."""

    supply: dict[str, float]
    energy: float | None


def outline(material: Material, passages: Sequence[Passage]) -> Outline:
    """A scene for each passage. With more acts than passages, neighbouring acts share one."""
    acts = material.brief.acts
    if len(acts) > len(passages):
        groups = np.array_split(np.arange(len(acts)), len(passages))
        acts = [
            Act([subject for n in group for subject in acts[n].subjects], acts[group[0]].energy) for group in groups
        ]
    seconds = sum(passage.seconds for passage in passages) / len(acts)
    stages: list[Stage] = []
    for act in acts:
        subjects = subjects_of(material, act, seconds, [subject for stage in stages for subject in stage.supply])
        stages.append(Stage({subject: _supply(material, subject) for subject in subjects}, act.energy))
    low, high = min(p.energy for p in passages), max(p.energy for p in passages)
    spread = [0.5 + (passage.energy - (low + high) / 2) / max(high - low, LEAST_RANGE) for passage in passages]
    energies = [(passage.energy + wide) / 2 for passage, wide in zip(passages, spread, strict=True)]
    scenes = []
    for stage, (first, last) in zip(stages, pairwise(_borders(stages, passages, energies)), strict=True):
        dealt = _deal(material, stage, passages[first:last])
        for keywords, passage, energy in zip(dealt, passages[first:last], energies[first:last], strict=True):
            energy = energy if stage.energy is None else MOOD * stage.energy + (1 - MOOD) * energy
            scenes.append(Scene(_name(keywords, passage), keywords, energy, has_mood=stage.energy is not None))
    return Outline(scenes)


def subjects_of(material: Material, act: Act, seconds: float, taken: Sequence[str] = ()) -> list[str]:
    """An act's subjects as the footage has them. If it has none of them, topics of the summary that suit its mood."""
    holdings = material.holdings
    if found := holdings.grounded(act.subjects):
        return found
    captions = [topic.caption for topic in material.summary.topics if topic.shots >= LEAST_TAKES]
    holdings.learn(captions)
    named = holdings.grounded(material.brief.subjects)

    def merit(caption: str) -> float:
        held, kinship = holdings.left(caption), max((holdings.kinship(caption, text) for text in named), default=0)
        misfit = 0 if act.energy is None else abs(held.movement - act.energy)
        return 5 * kinship + 0.05 * log(held.seconds) - misfit - (caption in taken)

    clear = [text for text in captions if holdings.left(text).takes >= LEAST_TAKES and holdings.best(text) >= PLAIN]
    chosen: list[str] = []
    for caption in sorted(clear, key=merit, reverse=True):
        if all(
            max(holdings.overlap(caption, other), holdings.overlap(other, caption)) < 0.5 for other in [*chosen, *named]
        ):
            chosen.append(caption)
        if len(chosen) >= seconds / SECONDS_A_TOPIC and sum(_supply(material, text) for text in chosen) >= seconds:
            return chosen
    return chosen if sum(_supply(material, text) for text in chosen) >= seconds else [*chosen, ANY]


def _supply(material: Material, subject: str) -> float:
    """A topic that the brief did not ask for is not worth showing the same takes again and again."""
    holdings = material.holdings
    asked = subject in holdings.grounded(material.brief.subjects)
    return 0.1 + min(holdings.capacity(subject), inf if asked else SECONDS_A_TAKE * holdings.left(subject).takes)


def _borders(stages: Sequence[Stage], passages: Sequence[Passage], energies: Sequence[float]) -> tuple[int, ...]:
    """Each stage's first passage, and the end: so that each gets its share, has the footage and suits the music."""
    lengths = np.array([passage.seconds for passage in passages])
    due = shares([sum(stage.supply.values()) for stage in stages], lengths.sum()) * lengths.sum()

    def misfit(number: int, first: int, last: int) -> float:
        stage = stages[number]
        own, seconds = lengths[first:last], lengths[first:last].sum()
        mood = 0 if stage.energy is None else own @ np.abs(np.array(energies[first:last]) - stage.energy)
        short = max(seconds - sum(stage.supply.values()), 0)
        return float(abs(seconds - due[number]) + mood + 3 * short)

    @cache
    def best(number: int, first: int) -> tuple[float, tuple[int, ...]]:
        if number == len(stages):
            return 0 if first == len(passages) else np.inf, (first,)
        options = [(last, *best(number + 1, last)) for last in range(first + 1, len(passages) + 1)]
        found = [(misfit(number, first, last) + rest, (first, *borders)) for last, rest, borders in options]
        return min(found, default=(np.inf, ()))

    return best(0, 0)[1]


def _deal(material: Material, stage: Stage, passages: Sequence[Passage]) -> list[tuple[str, ...]]:
    """Subjects from still to lively, laid against passages from quiet to loud; each passage gets those beside it."""
    subjects = sorted(stage.supply, key=lambda subject: material.holdings.left(subject).movement)
    order = np.argsort([passage.energy for passage in passages], kind="stable")
    lengths = np.array([passages[number].seconds for number in order])
    due = shares([stage.supply[subject] for subject in subjects], lengths.sum())
    rows, columns = (np.concatenate([[0], np.cumsum(sizes)]) for sizes in (lengths / lengths.sum(), due))
    shared = np.minimum(rows[1:, None], columns[1:]) - np.maximum(rows[:-1, None], columns[:-1])
    beside = (shared == shared.max(axis=0)) | (shared == shared.max(axis=1, keepdims=True))
    beside |= shared > np.diff(rows)[:, None] / 4
    return [
        tuple(subject for subject in stage.supply if row[subjects.index(subject)]) for row in beside[np.argsort(order)]
    ]


def _name(keywords: Sequence[str], passage: Passage) -> str:
    names = [name for name in dict.fromkeys(map(name_for, keywords)) if name]
    if len(names) == 2 and len("".join(names)) < 24:
        return "_and_".join(names)
    if names:
        return names[0] + "_and_more" * (len(keywords) > 1)
    return passage.label if len(passage.label) > 2 else f"part {passage.label}"
