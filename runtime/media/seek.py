"""The frames that are on screen at given moments of a video, found by timestamp."""

import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from fractions import Fraction
from itertools import chain, dropwhile, islice

import av

from cutspec.dsl.diagnostics import error
from cutspec.runtime.media.container import Packet, damaged, decode_packets, open_media, read_packets
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.media.picture import deinterlaced

Timed = tuple[Fraction, av.VideoFrame]
"""A frame and when it comes on screen, in seconds from the source's first frame."""


def frames_at(
    info: MediaInfo, moments: Iterable[Fraction], *, threads: int = 1, rough: bool = False
) -> Generator[av.VideoFrame, None, None]:
    """The decoded, deinterlaced frame on screen at each moment. Moments never decrease.

    A frame that stays on screen is the same object each time. A moment past the video's end is an error.
    `rough` leaves out deblocking, which hardly shows at half the size.
    """
    moments = iter(moments)
    start = next(moments)
    with closing(_frames_from(info, start, threads, rough)) as decoded:
        timed = _uncombed(decoded) if info.interlaced else decoded
        shown, coming = next(timed), next(timed, None)
        for moment in chain([start], moments):
            while coming and coming[0] <= moment:
                shown, coming = coming, next(timed, None)
            if coming is None:
                _require_on_screen(info, shown, moment)
            yield shown[1]


def _uncombed(timed: Iterator[Timed]) -> Iterator[Timed]:
    times: deque[Fraction] = deque()

    def frames() -> Iterator[av.VideoFrame]:
        for time, frame in timed:
            times.append(time)
            yield frame

    return ((times.popleft(), frame) for frame in deinterlaced(frames()))


def _require_on_screen(info: MediaInfo, last: Timed, moment: Fraction) -> None:
    """Containers disagree about how long the last frame lasts, so it may stay for one frame more."""
    assert info.fps
    time, frame = last
    end = time + max(frame.duration * (frame.time_base or 0), 1 / info.fps)
    if moment > end + 1 / info.fps:
        raise error(
            f'"{info.path}" ends at {float(end):.2f}s, but the edit needs it at {float(moment):.2f}s',
            help="the file may be damaged or only partly copied; copy it again, or plan again with --fresh",
        )


def _frames_from(info: MediaInfo, start: Fraction, threads: int, rough: bool) -> Generator[Timed, None, None]:
    """Frames from the one on screen at `start`, or from an earlier one.

    A seek may land late, or on a key frame that does not decode cleanly. Then it is tried from further back,
    and in the end not at all.
    """
    back = Fraction(0)
    while True:
        entry = start - back
        with closing(_decode(info, entry, start, threads, rough)) as timed:
            first = next(timed, None)
            if first and (entry <= 0 or (first[0] <= start and not first[1].is_corrupt)):
                yield from chain([first], timed)
                return
        if entry <= 0:
            raise damaged(info.path, "no frame of it can be decoded")
        back = max(Fraction(1), 3 * back)


def _decode(
    info: MediaInfo, entry: Fraction, start: Fraction, threads: int, rough: bool
) -> Generator[Timed, None, None]:
    """Decode from the key frame near `entry`. Frames that are off screen again by `start` may be left out."""
    assert info.video_stream is not None and info.fps
    with open_media(info.path) as container:
        stream = container.streams[info.video_stream]
        assert isinstance(stream, av.VideoStream) and stream.time_base
        tick, decoder = stream.time_base, stream.codec_context
        decoder.thread_count, decoder.thread_type = threads, "AUTO"
        if rough:
            decoder.options["skip_loop_filter"] = "all"
        packets = read_packets(container, stream)
        if entry > 0:
            if decoder.name == "h264":
                # The first packet names the encoder, and old x264 streams decode wrongly without that.
                decoder.skip_frame = "ALL"
                list(decode_packets(islice(packets, 1)))
                decoder.skip_frame = "DEFAULT"
            try:
                container.seek(int((info.start + entry) / tick), stream=stream)
            except av.FFmpegError:
                return
            packets = _from_key_frame(read_packets(container, stream))
            if container.format.name == "mpeg":  # its first key frame may carry the stamp of a frame cut short
                packets = _from_key_frame(islice(packets, 1, None))
        if decoder.name in ("h264", "hevc") and not info.interlaced:
            packets = _skipping(packets, decoder, until=math.floor((info.start + start) / tick))
        last = None
        for frame in decode_packets(packets):
            time = info.time_of(frame, tick)
            if time is None:
                if last is None and entry > 0:
                    return
                time = Fraction(0) if last is None else last + 1 / info.fps
            if last is None or time > last:
                last = time
                yield time, frame


def _from_key_frame(packets: Iterator[Packet]) -> Iterator[Packet]:
    return dropwhile(lambda packet: not packet.is_keyframe, packets)


def _skipping(packets: Iterator[Packet], decoder: av.VideoCodecContext, until: int) -> Iterator[Packet]:
    """Have the decoder skip each frame that no other refers to, if a later one is on screen by `until`."""
    latest = None
    for packet in packets:
        replaced = packet.pts is not None and latest is not None and packet.pts < latest
        decoder.skip_frame = "NONREF" if replaced else "DEFAULT"
        if packet.pts is not None and packet.pts <= until and not replaced:
            latest = packet.pts
        yield packet
