"""A plan as plain data for a page: its timeline, why each shot is there, and how it cuts. Times are in seconds."""

from functools import cache
from itertools import count, groupby, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from cutspec.compiler.clock import Clock, Pulse, exact
from cutspec.dsl.diagnostics import Span
from cutspec.dsl.recipe import Style
from cutspec.dsl.values import CLASSES
from cutspec.runtime.analysis.music.hear import hear
from cutspec.runtime.edit.explaining import Explainer, RunnerUp
from cutspec.runtime.edit.plain import relative
from cutspec.runtime.edit.planning import Plan
from cutspec.runtime.edit.timeline import Shot
from cutspec.runtime.library.library import Library
from cutspec.runtime.library.styles import frequencies, resolve
from cutspec.runtime.review.pictures import Pictures
from cutspec.runtime.review.wording import in_words
from cutspec.runtime.solve.pick import Pick

Data = dict[str, Any]


class Storyboard:
    """`overview` is the whole timeline. The rest is worked out when it is asked for."""

    def __init__(self, plan: Plan, pictures: Pictures, library: Library | None = None) -> None:
        self.plan, self.pictures, self.explainer = plan, pictures, Explainer(plan, library)
        self.recipe, self.timeline = self.explainer.prepared.recipe, plan.lock.timeline
        self.library = self.explainer.prepared.setting.library
        self.aspect = self.timeline.targets[0].width / self.timeline.targets[0].height
        self.explanation = cache(self.explainer.of)
        self.overview = self._overview()

    def _overview(self) -> Data:
        """A shot is `clear` once its transition is over. Its `movement` and `loudness` are quantiles in the edit."""
        timeline, music = self.timeline, self.recipe.music
        clock = Clock(timeline.fps, music, hear(music)) if music else None
        sections = [(name, list(shots)) for name, shots in groupby(timeline.shots, lambda shot: shot.section)]
        movement = self.explainer.edit.indexed("movement") if self.explainer.slots else np.zeros(0)
        ranks = (movement[:, None] > movement).sum(axis=1) + (movement[:, None] >= movement).sum(axis=1)
        shots = []
        for number, shot in enumerate(timeline.shots, 1):
            place: Data = {"number": number, "section": shot.section, **self._stretch(shot.start, shot.end)}
            place["clear"] = float((shot.start + (shot.transition.after if shot.transition else 0)) / timeline.fps)
            if (index := self.explainer.index(number)) is not None:
                slot = self.explainer.slots[index]
                place |= {"pinned": bool(slot.pin), "loudness": slot.loudness}
                place["movement"] = float(ranks[index] / (2 * len(ranks)))
            shots.append(place | self._seen(shot))
        return {
            "name": self.recipe.path.name,
            "fps": float(timeline.fps),
            "seconds": float(timeline.frames / timeline.fps),
            "aspect": self.aspect,
            "tempo": clock.song.tempo if clock and clock.song else None,
            **self.pictures.name_preview(timeline),
            "sections": [{"name": name, **self._stretch(own[0].start, own[-1].end)} for name, own in sections],
            "beats": self._ticks(clock.beats) if clock else [],
            "bars": self._ticks(clock.bars) if clock else [],
            "shots": shots,
        }

    def _stretch(self, start: int, end: int) -> Data:
        return {"start": float(start / self.timeline.fps), "end": float(end / self.timeline.fps)}

    def _ticks(self, pulse: Pulse) -> list[float]:
        end = self.timeline.frames / self.timeline.fps
        return [round(float(time), 3) for time in takewhile(lambda time: time < end, map(pulse.time, count()))]

    def _seen(self, shot: Shot) -> Data:
        return {
            "source": self.named(shot.source) if shot.source else None,
            "source_in": float(shot.source_in),
            "size": shot.size,
            "motion": shot.motion,
            "still": self.pictures.name_still(shot, self.timeline.fps, self.aspect),
        }

    def named(self, path: Path) -> str:
        """As seen from the recipe's folder."""
        return relative(path, self.recipe.path.parent)

    def why(self, number: int) -> Data:
        """A shot's terms in words, the recipe lines behind it, and its runners-up."""
        why, index = self.explanation(number), self.explainer.index(number)
        words = in_words(self.explainer, why)
        return {
            "terms": [{"name": name, "energy": energy, **words[name]._asdict()} for name, energy in why.terms.items()],
            "lines": list({(span.file, span.line): _line(span) for span in why.lines}.values()),
            "runners_up": [self._runner_up(index, other) for other in why.runners_up if index is not None],
        }

    def _runner_up(self, index: int, other: RunnerUp) -> Data:
        shot = self.explainer.in_place(index, Pick(other.source, exact(other.source_in)))
        return self._seen(shot) | {"worse_by": other.worse_by}

    def with_pick(self, index: int, pick: Pick) -> dict[str, str]:
        """The names of the edit's preview with another window in one slot. A swap then finds its pieces made."""
        new = self.explainer.in_place(index, pick)
        shots = tuple(new if shot.start == new.start else shot for shot in self.timeline.shots)
        return self.pictures.name_preview(self.timeline.model_copy(update={"shots": shots}))

    def styles(self) -> list[Data]:
        """Each style beside the cuts of the scope that follows it, or of the whole edit if none does."""
        graph = self.explainer.setting.graph
        whole, followed = range(len(graph.slots)), {over.rule.name for over, _ in graph.styles}
        pairs = [self._cuts(over.rule.name, style, over.scope.title, over.slots) for over, style in graph.styles]
        others = [(name, resolve(mix)) for name, mix in self.recipe.styles.items() if name not in followed]
        pairs += [self._cuts(name, style, "the edit", whole) for name, style in others]
        return pairs or [self._cuts(None, None, "the edit", whole)]

    def _cuts(self, name: str | None, style: Style | None, scope: str, slots: range) -> Data:
        cuts = [index for index in slots[1:] if self.explainer.setting.graph.touches(index)]
        matrices = []
        for attribute, classes in CLASSES.items():
            shares = np.zeros((len(classes), len(classes)))
            labels = self.explainer.edit.label(attribute) if cuts else np.zeros(0, int)
            for index in cuts:
                shares += frequencies(labels[index - 1 : index + 1], attribute) / len(cuts)
            reference = getattr(style, attribute) if style else None
            shared = float(np.minimum(shares, reference).sum()) if reference else None
            matrices.append(
                {"on": attribute, "classes": classes, "edit": shares.tolist(), "reference": reference, "shared": shared}
            )
        return {"name": name, "scope": scope, "cuts": len(cuts), "matrices": matrices}


def _line(span: Span) -> Data:
    return {"file": Path(span.file).name, "line": span.line, "text": span.text.strip()}
