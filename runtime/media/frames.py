"""Every frame of a video in order, for analysis: decoded once, and past any damage."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import av
from av.container import InputContainer

from cutspec.runtime.media.container import open_media, read_packets
from cutspec.runtime.media.info import MediaInfo


@dataclass(frozen=True)
class Frame:
    """A decoded frame, and its place in the source."""

    time: float
    """Seconds from the source's first frame."""
    end: float
    """When it would leave the screen if no frame followed."""
    image: av.VideoFrame
    damaged: bool = False
    """True from a fault up to the next key frame, since the frames between are predicted from it."""


class Frames:
    """A video's frames, to be iterated over once. Their times only ever increase."""

    def __init__(self, info: MediaInfo) -> None:
        self._info = info
        self.promised = float(info.duration or 0)
        """How long the file says that it is, which is more than a half-copied one holds."""

    def __iter__(self) -> Iterator[Frame]:
        info = self._info
        assert info.video_stream is not None and info.fps
        with open_media(info.path) as container:
            stream = container.streams[info.video_stream]
            assert isinstance(stream, av.VideoStream) and stream.time_base
            self.promised = max(self.promised, _tagged_end(stream) - float(info.start))
            decoder = stream.codec_context
            # Not a thread a core, because what a decoder makes of a damaged stream depends on its threads.
            decoder.thread_type, decoder.thread_count = "AUTO", 2 if info.width * info.height < 1e6 else 4
            # Deblocking does not show in a small picture, and no other frame is predicted from these.
            decoder.options["skip_loop_filter"] = "noref"
            last, end, damaged = -1.0, 0.0, False
            tick, usual = float(stream.time_base), float(1 / info.fps)
            for image in _decode(container, stream):
                if image is None:
                    damaged = True
                    continue
                damaged = image.is_corrupt or (damaged and not image.key_frame)
                stamped = info.time_of(image, stream.time_base)
                time = end if stamped is None else float(stamped)
                if time > last and time >= 0:
                    last, end = time, time + (image.duration * tick or usual)
                    yield Frame(time, end, image, damaged)


def _decode(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame | None]:
    """Frames, with None at each fault."""
    for packet in read_packets(container, stream):
        try:
            yield from packet.decode()
        except av.FFmpegError:
            yield None


def _tagged_end(stream: av.VideoStream) -> float:
    """Matroska states a stream's length only in a tag."""
    match = re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", ""))
    return 3600 * int(match[1]) + 60 * int(match[2]) + float(match[3]) if match else 0
