"""What a media file holds, found from its headers and its first frame."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from itertools import chain, islice, pairwise
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from PIL import ExifTags, Image

from cutspec.dsl.diagnostics import error
from cutspec.runtime.media.container import (
    VIDEO_LIMIT,
    VIDEO_PIXELS,
    Packet,
    damaged,
    decode_packets,
    open_media,
    read_packets,
)
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.media.photo import open_photo

OWN_TAG = "Rendered by cutspec"
"""The `comment` of every file that the renderer writes."""

_USUAL_RATES = (
    *(Fraction(rate) for rate in (8, 10, 12, 15, 20, 24, 25, 30, 48, 50, 60, 90, 100, 120, 240)),
    *(Fraction(rate * 1000, 1001) for rate in (24, 30, 60, 120)),
)
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails


def probe(path: Path) -> MediaInfo:
    """Describe a video, photo or song. Raises `CutspecError`, naming the file, if it is missing or damaged."""
    with open_photo(path) as image:
        if image is not None:
            return _photo(path, image)
    with open_media(path) as container:
        tags = {key.lower(): value for key, value in container.metadata.items()}
        for stream in container.streams:
            tags = {key.lower(): value for key, value in stream.metadata.items()} | tags
        audio = _audio_stream(container)
        info = MediaInfo(
            path,
            audio_stream=audio.index if audio else None,
            channels=audio.codec_context.channels if audio else 0,
            sample_rate=audio.codec_context.sample_rate if audio else 0,
            time_reference=int(stamp) if (stamp := tags.get("time_reference", "")).isdecimal() else None,
            captured=_unix_time(tags.get("com.apple.quicktime.creationdate") or tags.get("creation_time")),
            timecode=tags.get("timecode"),
            own_output=tags.get("comment") == OWN_TAG,
        )
        if video := _video_stream(container):
            return _video(info, container, video)
        if audio is None:
            if any(stream.codec_context for stream in container.streams.video):
                # FFmpeg gives no size for a picture that it finds too large.
                raise error(f'cannot read "{path}": its picture is too large, or damaged', help=VIDEO_LIMIT)
            raise damaged(path, "it has no picture or sound that can be decoded")
        start = (audio.start_time or 0) * (audio.time_base or Fraction(0))
        return replace(info, duration=_duration(path, audio, start))


def _photo(path: Path, image: Image.Image) -> MediaInfo:
    exif = image.getexif()
    sideways = exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8) and image.format != "TIFF"
    width, height = image.size[::-1] if sideways else image.size
    details = exif.get_ifd(ExifTags.IFD.Exif)
    taken = str(details.get(ExifTags.Base.DateTimeOriginal, "")).replace(":", "-", 2)
    zone = str(details.get(ExifTags.Base.OffsetTimeOriginal, ""))
    captured = _unix_time(taken + zone) or _unix_time(taken)
    return MediaInfo(path, is_photo=True, width=width, height=height, captured=captured)


def _unix_time(text: str | None) -> float | None:
    with suppress(ValueError, OverflowError, OSError):
        moment = datetime.fromisoformat((text or "").strip("\0 "))
        if moment.year > 1970:  # a camera with no clock writes its format's epoch
            return moment.timestamp()
    return None


def _audio_stream(container: InputContainer) -> av.AudioStream | None:
    streams = [s for s in container.streams.audio if s.codec_context and s.codec_context.sample_rate]
    return max(streams, key=lambda s: Disposition.default in s.disposition, default=None)


def _video_stream(container: InputContainer) -> av.VideoStream | None:
    streams = [s for s in container.streams.video if not s.disposition & _NOT_FOOTAGE]
    return max(
        (s for s in streams if s.codec_context and s.codec_context.width),
        key=lambda s: (s.frames != 1, Disposition.default in s.disposition, _pixels(s)),
        default=None,
    )


def _pixels(stream: av.VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def _video(info: MediaInfo, container: InputContainer, stream: av.VideoStream) -> MediaInfo:
    if _pixels(stream) > VIDEO_PIXELS:
        size = f"{stream.codec_context.width}x{stream.codec_context.height}"
        raise error(f'cannot read "{info.path}": its picture is too large, at {size}', help=VIDEO_LIMIT)
    packets = read_packets(container, stream)
    head = list(islice(packets, 24))
    frames = decode_packets(chain(head, packets))
    frame = next(frames, None)
    if frame is None or not stream.time_base:
        raise damaged(info.path, "no frame of it can be decoded")
    start = (frame.best_effort_timestamp or 0) * stream.time_base
    fps = _rate(stream, [packet.dts for packet in head if packet.dts is not None])
    lag = None
    first_frames = chain([frame], islice(frames, len(head)))
    if stream.codec_context.has_b_frames and _in_order(head) and not _in_order(first_frames):
        lag = (frame.dts or 0) * stream.time_base - start
    rotation, mirrored = _orientation(frame)
    width, height = round(frame.width * (stream.sample_aspect_ratio or 1)), frame.height
    if rotation % 180:
        width, height = height, width
    return replace(
        info,
        duration=_duration(info.path, stream, start),
        video_stream=stream.index,
        width=width,
        height=height,
        rotation=rotation,
        mirrored=mirrored,
        fps=fps,
        start=start,
        decoding_lag=lag,
        interlaced=frame.interlaced_frame,
        matrix=_matrix(frame),
    )


def _in_order(stamped: "Iterable[Packet | av.VideoFrame]") -> bool:
    stamps = [each.pts for each in stamped if each.pts is not None]
    return stamps == sorted(stamps)


def _rate(stream: av.VideoStream, stamps: list[int]) -> Fraction:
    """The declared rate, unless the first frames' timestamps belie it. A camera's 30.01 counts as 30."""
    rate = (stream.guessed_rate or stream.average_rate or 25) * Fraction(1)
    steps = sorted(b - a for a, b in pairwise(stamps) if b > a)
    if len(steps) > 2 and stream.time_base:
        usual = [step for step in steps if 0.75 < step / steps[len(steps) // 2] < 1.25]
        measured = len(usual) / (sum(usual) * stream.time_base)
        if abs(measured / rate - 1) > 0.02:
            rate = measured
    nearest = min(_USUAL_RATES, key=lambda other: abs(other - rate))
    return nearest if abs(nearest / rate - 1) < 0.01 else rate.limit_denominator(1001)


def _matrix(frame: av.VideoFrame) -> str:
    tagged = {1: "bt709", 4: "fcc", 5: "bt470bg", 6: "smpte170m", 7: "smpte240m", 9: "bt2020nc", 10: "bt2020nc"}
    high_definition = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
    return tagged.get(frame.colorspace, "bt709" if high_definition else "smpte170m")


def _orientation(frame: av.VideoFrame) -> tuple[int, bool]:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return 0, False
    # A stored point (x, y) is shown at (a x + c y, b x + d y), with y pointing down.
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    mirrored = a * d - b * c < 0
    return round(math.degrees(math.atan2(b, -a if mirrored else a)) / 90) % 4 * 90, mirrored


def _duration(path: Path, stream: av.stream.Stream, start: Fraction) -> Fraction:
    assert stream.time_base
    if stream.duration:
        return ((stream.start_time or 0) + stream.duration) * stream.time_base - start
    end = 0
    with open_media(path) as container:
        if (container.duration or 0) > 10 * av.time_base:
            with suppress(av.FFmpegError):  # then the whole file is read
                container.seek((container.duration or 0) - 10 * av.time_base)
        for packet in read_packets(container, container.streams[stream.index]):
            end = max(end, (end if packet.pts is None else packet.pts) + (packet.duration or 0))
    return end * stream.time_base - start
