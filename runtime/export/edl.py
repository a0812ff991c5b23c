"""A CMX 3600 edit decision list. It has one rate, and a dissolve begins an event rather than straddling a cut."""

from collections.abc import Iterator

from cutspec.runtime.export.timecode import timecode, with_skipped
from cutspec.runtime.export.tracks import Clip, Media, Tracks

_CHANNELS = {"Source": "A", "Music": "A2"}


def write(tracks: Tracks) -> str:
    """The list, with Windows line ends."""
    events = [
        (clip, "V", before if clip.transition else None)
        for clip, before in zip(tracks.picture, [None, *tracks.picture], strict=False)
    ]
    voices = (f"A{number}" for number in range(3, 3 + len(tracks.narration)))
    for name, clips in tracks.sounds:
        channel = _CHANNELS.get(name) or next(voices)
        events += [(clip, channel, None) for clip in clips]
    lines, drop = [f"TITLE: {tracks.name}", "FCM: NON-DROP FRAME", ""], False
    for number, (clip, channel, before) in enumerate(sorted(events, key=lambda event: event[0].start), 1):
        if drop != (drop := _drops(clip.media, tracks)):
            lines.append(f"FCM: {'' if drop else 'NON-'}DROP FRAME")
        lines += [*_event(number, clip, channel, before, tracks), ""]
    return "\r\n".join(lines)


def _event(number: int, clip: Clip, channel: str, before: Clip | None, tracks: Tracks) -> Iterator[str]:
    """`before` is the clip that this one dissolves from."""

    def row(clip: Clip, kind: str, start: int, end: int) -> str:
        times = [_source(clip, start, tracks), _source(clip, end, tracks)]
        times += [timecode(frame, tracks.base) for frame in (start, end)]
        return f"{number:03}  AX       {channel:<5} {kind:<8} {' '.join(times)}"

    start, end = clip.start, clip.end
    if channel == "V":
        start -= clip.head
        end -= clip.following.before if clip.following else 0
    if before and clip.transition:
        yield row(before, "C", start, start)
        yield row(clip, f"D    {clip.transition.frames:03}", start, end)
    else:
        yield row(clip, "C", start, end)
    if clip.speed != 1:
        entry = _source(clip, start, tracks).replace(";", ":")  # not every reader takes a semicolon here
        yield f"M2   AX       {float(clip.speed * tracks.fps):05.1f}                {entry}"
    for side, shown in [("FROM", before), ("TO", clip)] if before else [("FROM", clip)]:
        yield f"* {side} CLIP NAME: {shown.media.name}"
    yield f"* FROM CLIP: {clip.media.path.as_uri()}"


def _drops(media: Media, tracks: Tracks) -> bool:
    return media.drop and round(media.rate) == tracks.base


def _source(clip: Clip, frame: int, tracks: Tracks) -> str:
    """The source's timecode at a frame of the edit."""
    media = clip.media
    first = _counted(media, clip.in_point(1 / media.rate, tracks.fps), tracks)
    if media.frames is not None:
        first = min(first, _counted(media, media.frames, tracks) - int((clip.frames + clip.tail) * clip.speed))
    count = max(_counted(media, 0, tracks), first + int((frame - clip.start) * clip.speed))
    return timecode(count, tracks.base, _drops(media, tracks))


def _counted(media: Media, frame: int, tracks: Tracks) -> int:
    """A source at another rate keeps the hours, minutes and seconds of its timecode; its frames are rescaled."""
    base, count = round(media.rate), media.first + frame
    if base == tracks.base:
        return count
    return -(-(with_skipped(count, base) if media.drop else count) * tracks.base // base)
