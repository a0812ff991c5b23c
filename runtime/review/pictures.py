"""Stills, previews and waveforms. They are made when first asked for, in the cache."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import numpy as np

from cutspec.runtime.cores import usable_cores
from cutspec.runtime.edit.timeline import Shot, Target, Timeline
from cutspec.runtime.files import atomic, cache_folder, content_hash, digest, scratch_folder
from cutspec.runtime.media.audio import Samples, sound_blocks
from cutspec.runtime.media.info import info_of
from cutspec.runtime.media.probe import probe
from cutspec.runtime.render.canvas import Canvas, even
from cutspec.runtime.render.checks import files_of, probe_sources
from cutspec.runtime.render.clips import sample
from cutspec.runtime.render.encoding import SAMPLE_RATE
from cutspec.runtime.render.master import sound_key
from cutspec.runtime.render.pictures import middle_pictures, moment_of
from cutspec.runtime.render.sound import mix
from cutspec.runtime.render.video import render

STILL_SIDE, STILL_QUALITY = 320, 78
_WORTH_A_SEEK = 2
"""Seconds between two stills past which seeking is likely quicker than decoding on."""
VIDEOS_KEPT = 12
"""One that was dropped is soon joined again from its pieces."""
WAVE_RATE, WAVE_POINTS = 50, 6000
"""Points a second, and the most in all."""
_UNSHOWN = {"section", "asked", "size", "motion"}
_UNSEEN = {*_UNSHOWN, "start", "sound", "transition", "source", "grade"}
"""Fields of a shot that make no difference to a video, and to a still, whose files count by their content."""


class Pictures:
    """Hands out a name for each still and video that the page may ask for. No other name leads to a file."""

    def __init__(self, scratch: Path, decoders: int) -> None:
        self._scratch = scratch
        self._stills: dict[str, tuple[Shot, Fraction, Canvas]] = {}
        self._videos: dict[str, Timeline] = {}
        self._recent: dict[str, Path] = {}
        self._waves: dict[str, list[int]] = {}
        self._making: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._decoders = threading.Semaphore(decoders)
        self._tidying = threading.Lock()

    def name_still(self, shot: Shot, fps: Fraction, aspect: float) -> str:
        """The shot's middle frame, as an output of that shape shows it."""
        canvas = Canvas(max(16, even(STILL_SIDE * min(1, aspect))), max(16, even(STILL_SIDE / max(1, aspect))))
        files = [path and content_hash(path) for path in (shot.source, shot.grade)]
        name = digest(shot.model_dump(exclude=_UNSEEN), files, fps, canvas)
        self._stills[name] = shot, fps, canvas
        return name

    def name_video(self, timeline: Timeline) -> str:
        """The first output as a preview."""
        first = timeline.targets[0]
        files = [content_hash(path) for path in files_of(timeline)]
        shown = timeline.model_dump(exclude={"targets": True, "shots": {"__all__": _UNSHOWN}})
        name = digest(shown, first.width, first.height, files)
        target = Target(path=self._scratch / f"{name}.mp4", width=first.width, height=first.height)
        self._videos[name] = timeline.model_copy(update={"targets": (target,)})
        return name

    def name_preview(self, timeline: Timeline) -> dict[str, str]:
        """The `video`, and an `interim` one without the shots' own sound. A swap among heard shots means mixing the
        whole track again, which takes seconds; the interim track stays the same, so it can be shown meanwhile."""
        mute = tuple(shot.model_copy(update={"sound": None}) for shot in timeline.shots)
        return {
            "video": self.name_video(timeline),
            "interim": self.name_video(timeline.model_copy(update={"shots": mute})),
        }

    def is_made(self, name: str) -> bool:
        """Whether a video is rendered already."""
        return name in self._videos and self._videos[name].targets[0].path.exists()

    def still(self, name: str) -> bytes | None:
        """A JPEG."""
        if name not in self._stills:
            return None
        self.take_stills([name])
        return _still_path(name).read_bytes()

    def near_together(self, names: Iterable[str]) -> list[list[str]]:
        """Stills in groups for `take_stills`: each of one source, in time order, with no gap worth a seek."""
        groups: dict[object, list[list[str]]] = defaultdict(list)
        for name in sorted(names, key=self._moment):
            shot, fps, canvas = self._stills[name]
            runs = groups[shot.source, fps, canvas]
            if not runs or self._moment(name) - self._moment(runs[-1][-1]) > _WORTH_A_SEEK:
                runs.append([])
            runs[-1].append(name)
        return [run for runs in groups.values() for run in runs]

    def take_stills(self, group: Sequence[str]) -> None:
        """Put those that it lacks into the cache."""
        if not (names := [name for name in group if not _still_path(name).exists()]):
            return
        first, fps, canvas = self._stills[names[0]]
        shots, info = [self._stills[name][0] for name in names], info_of(first.source) if first.source else None
        with self._decoders:
            for name, picture in zip(names, middle_pictures(shots, info, canvas, fps), strict=True):
                image = picture.to_image(src_colorspace="ITU709")
                with atomic(_still_path(name)) as draft:
                    image.save(draft, "JPEG", quality=STILL_QUALITY)

    def _moment(self, name: str) -> Fraction:
        shot, fps, _ = self._stills[name]
        return moment_of(shot, shot.middle, fps)

    def video(self, name: str) -> Path | None:
        """H.264 and AAC in an MP4, whatever the sources are."""
        if name not in self._videos:
            return None
        timeline = self._videos[name]
        with self._making[name]:
            if not (path := timeline.targets[0].path).exists():
                render(timeline, preview=True)
        with self._tidying:
            self._recent[name] = self._recent.pop(name, path)
            for old in list(self._recent)[:-VIDEOS_KEPT]:
                with suppress(OSError):  # on Windows, while it is being sent
                    self._recent.pop(old).unlink()
        return path

    def waveform(self, name: str) -> list[int] | None:
        """Of a video's sound: its level in equal steps of time, in percent of the highest."""
        if name not in self._videos:
            return None
        timeline = self._videos[name]
        heard = sound_key(timeline, {path: content_hash(path) for path in files_of(timeline)})
        with self._making[heard]:
            if heard not in self._waves:
                self._waves[heard] = _waveform(timeline, self._sound(name))
        return self._waves[heard]

    def _sound(self, name: str) -> Iterator[Samples]:
        """From the video if it is made, which spares a second mix."""
        timeline = self._videos[name]
        if self.is_made(name):
            return sound_blocks(probe(timeline.targets[0].path), rate=SAMPLE_RATE, channels=1, first=0)
        heard = [shot for shot in timeline.shots if shot.sound is not None]
        return mix(timeline, probe_sources(heard, timeline.dressing.music))


@contextmanager
def open_pictures(*, all_cores: bool = False) -> Iterator[Pictures]:
    """Stills outlast the block; videos do not. They get half the cores, so as not to hold up a preview."""
    with scratch_folder(cache_folder("review")) as scratch:
        yield Pictures(scratch, usable_cores() if all_cores else max(1, usable_cores() // 2))


def _still_path(name: str) -> Path:
    return cache_folder("review") / f"{name}.jpg"


def _waveform(timeline: Timeline, blocks: Iterator[Samples]) -> list[int]:
    seconds = timeline.frames / timeline.fps
    points, total = max(1, min(WAVE_POINTS, round(seconds * WAVE_RATE))), sample(seconds)
    power, at = np.zeros(points), 0
    for block in blocks:
        steps = np.arange(at, at + len(block)) * points // total
        power += np.bincount(steps, block.mean(axis=1) ** 2, points)[:points]
        at += len(block)
    levels: list[int] = np.rint(100 * np.sqrt(power / (power.max() or 1))).astype(int).tolist()
    return levels
