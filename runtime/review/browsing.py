"""A recipe's library as plain data for a page. A shot is known by its number in the library."""

from pathlib import Path

import numpy as np

from cutspec.compiler.clock import exact, spell
from cutspec.dsl.diagnostics import error
from cutspec.dsl.values import CLASSES
from cutspec.runtime.edit.timeline import TIME_SLACK, Shot, Target, Timeline
from cutspec.runtime.library.library import Source
from cutspec.runtime.library.search import Found, list_shots, search, shot_windows
from cutspec.runtime.library.windows import logged_classes
from cutspec.runtime.review.storyboard import Data, Storyboard
from cutspec.runtime.solve.domains import long_enough, obeys
from cutspec.runtime.solve.pick import Pick
from cutspec.runtime.solve.solver import picks_of

PAGE = 24
LONGEST_CLIP = 8
"""Seconds of a shot that are played."""
CLIP_SIZE = 640, 360


class Browser:
    """Lists and searches the shots of a storyboard's library."""

    def __init__(self, board: Storyboard) -> None:
        self.board, self.library = board, board.library
        self._shots = self.library.memo("listed shots", lambda: list_shots(self.library))
        self._numbers = self.library.memo(
            "shot numbers", lambda: {(found.source, found.start): n for n, found in enumerate(self._shots)}
        )

    def shot(self, number: int) -> tuple[Found, Source]:
        """A shot by its number, and its source."""
        if not 0 <= number < len(self._shots):
            raise error("the library has no such shot")
        found = self._shots[number]
        return found, next(source for source in self.library.sources if source.path == found.source)

    def page(self, query: str, offset: int) -> Data:
        """Best first for a query, and otherwise in capture order."""
        end, query = offset + PAGE, query.strip()
        shots = (search(self.library, query, end) if query else self._shots)[offset:end]
        return {"total": len(self._shots), "classes": CLASSES, "shots": [*map(self._entry, shots)]}

    def _entry(self, found: Found) -> Data:
        board, number = self.board, self._numbers[found.source, found.start]
        window = shot_windows(self.library)[[number]]
        middle = (window.first[0] + window.last[0]) // 2
        moment = (found.start + found.end) / 2 if found.moment is None else found.moment
        still = self._window(number, moment, 0).shots[0]
        used = [
            place
            for place, shot in enumerate(board.timeline.shots, 1)
            if shot.source
            and self.library.number(shot.source) == window.source[0]
            and (found.start <= shot.source_in + TIME_SLACK < found.end or not found.end)
        ]
        return {
            "id": number,
            "source": board.named(found.source),
            **{name: getattr(found, name) for name in ("start", "end", "size", "motion", "usable")},
            "moment": moment,
            "still": board.pictures.name_still(still, board.timeline.fps, CLIP_SIZE[0] / CLIP_SIZE[1]),
            "logged": [name for name in CLASSES if logged_classes(self.library, name)[middle] >= 0],
            "used": used,
        }

    def clip(self, number: int, moment: float) -> str:
        """The name of a silent video of a shot around a moment."""
        return self.board.pictures.name_video(self._window(number, moment, LONGEST_CLIP))

    def _window(self, number: int, moment: float, seconds: float) -> Timeline:
        """A timeline of up to `seconds` of one shot, around a moment."""
        (found, source), fps = self.shot(number), self.board.timeline.fps
        frames = max(1, int(min(seconds, found.end - found.start) * fps))
        start = max(found.start, min(moment - float(frames / fps) / 2, found.end - float(frames / fps)))
        shot = Shot(
            section="",
            start=0,
            frames=frames,
            source=found.source,
            source_in=exact(start),
            fit="pad",
            picture=source.index.picture,
        )
        target = Target(path=Path(), width=CLIP_SIZE[0], height=CLIP_SIZE[1])
        return Timeline(fps=fps, frames=frames, targets=(target,), shots=(shot,))

    def pick(self, number: int, moment: float, index: int) -> Pick:
        """The clean window of a shot that fills a slot, as nearly as possible around a moment."""
        setting = self.board.explainer.prepared.setting
        slot = setting.graph.slots[index]
        windows = long_enough(setting, slot)
        windows = windows[windows.shot == number]
        if not len(windows):
            raise error(
                f"that shot has no clean stretch of {spell(slot.frames / setting.graph.fps)}, which this slot needs"
            )
        allowed = obeys(setting, slot, windows)
        windows = windows[allowed] if allowed.any() else windows
        middles = (windows.start + windows.end) / 2 - self.library.origin[windows.source]
        return picks_of(windows[[int(np.abs(middles - moment).argmin())]])[0]
