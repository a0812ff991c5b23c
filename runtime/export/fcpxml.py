"""FCPXML, which Final Cut Pro reads. Times are exact fractions of a second, and a clip's count from its timecode."""

from bisect import bisect_right
from fractions import Fraction
from xml.etree.ElementTree import Element

from cutspec.runtime.export.markup import add, document
from cutspec.runtime.export.tracks import Clip, Media, Tracks, printable

_DISSOLVE = "FxPlug:4731E73A-8DAC-4113-9A30-AE85B1761265"
_CONFORMED = ("23.98", "24", "25", "29.97", "30", "47.95", "48", "50", "59.94", "60")
"""The source rates that the format has names for."""


def write(tracks: Tracks) -> str:
    """A library of one project."""
    root, fps = Element("fcpxml", version="1.8"), tracks.fps
    resources = _Resources(add(root, "resources"))
    project = add(add(add(root, "library"), "event", name=tracks.name), "project", name=tracks.name)
    frame = resources.format(tracks.width, tracks.height, fps)
    sequence = add(project, "sequence", format=frame, duration=_time(tracks.frames / fps), tcStart="0s", tcFormat="NDF")
    spine, items = add(sequence, "spine"), []
    for clip in tracks.picture:
        if blend := clip.transition:
            place = {"offset": _time((clip.start - blend.before) / fps), "duration": _time(blend.frames / fps)}
            transition = add(spine, "transition", name="Cross Dissolve", **place)
            add(transition, "filter-video", ref=resources.dissolve(), name="Cross Dissolve")
        items.append(item := _item(spine, clip, clip.start / fps, fps, resources))
        add(item, "adjust-conform", type="fill" if clip.fills else "fit")
        if clip.gain:
            add(item, "adjust-volume", amount=f"{clip.gain:g}dB")
        elif clip.gain is None and clip.media.channels:
            item.set("srcEnable", "video")

    def anchor(frame: int) -> tuple[Element, Fraction]:
        """All else hangs from the shot that it begins in, and is placed in that shot's own time."""
        number = bisect_right(tracks.picture, frame, key=lambda clip: clip.start) - 1
        return items[number], _start(tracks.picture[number], fps) + (frame - tracks.picture[number].start) / fps

    for lane, clips in enumerate([*tracks.narration, tracks.music], 1):
        for clip in clips:
            parent, offset = anchor(clip.start)
            role = "music" if clips is tracks.music else "dialogue"
            _item(parent, clip, offset, fps, resources).attrib.update(
                lane=str(-lane), srcEnable="audio", audioRole=role
            )
    for title in tracks.titles:
        parent, offset = anchor(title.start)
        add(parent, "marker", start=_time(offset), duration=_time(1 / fps), value=printable(title.text))
    return document(root)


def _time(seconds: Fraction) -> str:
    return f"{seconds.limit_denominator(2**31 - 1)}s"


def _start(clip: Clip, fps: Fraction) -> Fraction:
    """The in-point in the clip's own time, which a change of speed stretches."""
    grid = 1 / clip.media.rate if clip.speed == 1 else clip.speed / fps
    return clip.media.origin + clip.in_point(grid, fps) * grid / clip.speed


def _item(parent: Element, clip: Clip, offset: Fraction, fps: Fraction, resources: "_Resources") -> Element:
    media = clip.media
    times = {"offset": _time(offset), "start": _time(_start(clip, fps)), "duration": _time(clip.frames / fps)}
    if media.frames is None:
        return add(parent, "video", ref=resources.asset(media), name=media.name, **times)
    item = add(parent, "asset-clip", ref=resources.asset(media), name=media.name, **times)
    item.set("tcFormat", "DF" if media.drop else "NDF")
    if media.rate != fps:  # else Final Cut plays a near rate frame for frame, which changes its speed
        rate = f"{float(media.rate):.4g}"
        add(item, "conform-rate", scaleEnabled=0, srcFrameRate=rate if rate in _CONFORMED else None)
    if clip.speed != 1:
        mapping = add(item, "timeMap", preservesPitch=0)
        for seconds in (Fraction(0), media.seconds * fps // clip.speed / fps):
            point = {"time": _time(media.origin + seconds), "value": _time(media.origin + seconds * clip.speed)}
            add(mapping, "timept", **point, interp="linear")
    return item


class _Resources:
    """Declares each format, file and effect once, and gives its id."""

    def __init__(self, element: Element) -> None:
        self._element = element
        self._ids: dict[object, str] = {}

    def _declare(self, tag: str, **attributes: object) -> str:
        key = tag, *attributes.items()
        if key not in self._ids:
            self._ids[key] = f"r{len(self._ids) + 1}"
            add(self._element, tag, id=self._ids[key], **attributes)
        return self._ids[key]

    def format(self, width: int, height: int, rate: Fraction | None) -> str:
        timing = {"frameDuration": _time(1 / rate)} if rate else {"name": "FFVideoFormatRateUndefined"}
        return self._declare("format", **timing, width=width, height=height)

    def dissolve(self) -> str:
        return self._declare("effect", name="Cross Dissolve", uid=_DISSOLVE)

    def asset(self, media: Media) -> str:
        rate = None if media.frames is None else media.rate
        picture = {"hasVideo": 1, "format": self.format(media.width, media.height, rate)} if media.width else {}
        sound = {"hasAudio": 1, "audioSources": 1, "audioChannels": media.channels, "audioRate": media.sample_rate}
        times = {"start": _time(media.origin), "duration": _time(media.seconds)}
        return self._declare(
            "asset", name=media.name, src=media.path.as_uri(), **times, **picture, **(sound if media.channels else {})
        )
