"""The facts of a media file, remembered by its content, since finding them means decoding some of it."""

import json
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from cutspec.runtime.files import content_hash, remembered

if TYPE_CHECKING:
    import av

VERSION = 1
"""Raise it whenever `probe` would say something else of the same file."""
_FRACTIONS = "duration", "fps", "start", "decoding_lag"


@dataclass(frozen=True)
class MediaInfo:
    """The facts of a video, a photo or a song."""

    path: Path
    duration: Fraction | None = None
    """Seconds from the first frame to the end of the last, or the length of a song. None for a photo."""
    is_photo: bool = False
    video_stream: int | None = None
    """Index of the real video stream. None for a song, even with cover art, and for a photo."""
    width: int = 0
    height: int = 0
    """As displayed: upright, with square pixels. 0 for a song."""
    rotation: int = 0
    """Degrees clockwise that turn a decoded frame upright: 0, 90, 180 or 270."""
    mirrored: bool = False
    """Whether left and right are swapped after that turn."""
    fps: Fraction | None = None
    """The usual rate. Frames are found by their timestamps, never by this."""
    start: Fraction = Fraction(0)
    """The first frame's timestamp in seconds: time 0 of the source, for its picture and its sound."""
    decoding_lag: Fraction | None = None
    """Set where reordered frames are stamped in the order of storage, as H.264 is in AVI. A frame is then due
    this many seconds before the packet that brings it out of the decoder."""
    interlaced: bool = False
    matrix: str = "bt709"
    """The YUV matrix as FFmpeg names it; for an untagged video, the one that players assume."""
    audio_stream: int | None = None
    channels: int = 0
    sample_rate: int = 0
    time_reference: int | None = None
    """A Broadcast WAV's timecode, in samples."""
    captured: float | None = None
    """When the camera says that recording began, as a Unix time."""
    timecode: str | None = None
    """The first frame's embedded timecode, as written: `01:00:00:00`, or `01:00:00;00` for drop-frame."""
    own_output: bool = False

    @property
    def has_picture(self) -> bool:
        return self.is_photo or self.video_stream is not None

    def time_of(self, frame: "av.VideoFrame", time_base: "av.AVRational") -> Fraction | None:
        """When a decoded frame comes on screen, in seconds from the first, if the file says."""
        stamp = frame.best_effort_timestamp if self.decoding_lag is None else frame.dts
        return None if stamp is None else stamp * time_base - self.start - (self.decoding_lag or 0)


def info_of(path: Path) -> MediaInfo:
    """What `probe` says of a file that is there. A file that is known is not opened, and no decoder is loaded."""

    def probed() -> str:
        from cutspec.runtime.media.probe import probe

        return json.dumps({name: value for name, value in vars(probe(path)).items() if name != "path"}, default=str)

    fields = json.loads(remembered("probes", f"{content_hash(path)}-v{VERSION}", probed))
    return MediaInfo(path, **fields | {name: fields[name] and Fraction(fields[name]) for name in _FRACTIONS})
