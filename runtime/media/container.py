"""Opening a media file: that one local file and nothing else, whatever its name or its bytes say."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Stream

from cutspec.dsl.diagnostics import CutspecError, error

Packet: TypeAlias = "av.Packet[Any]"

_FORMATS = (
    "mov,matroska,avi,asf,flv,mpeg,mpegts,mpegvideo,mxf,dv,ogg,nut,ivf,rm,wtv,yuv4mpegpipe,gif,apng,"
    "h264,hevc,m4v,mp3,aac,ac3,eac3,dts,wav,w64,aiff,au,caf,flac,ape,wv,tta,amr"
)
"""Formats that hold their own data. Playlists, concat scripts and image patterns name other files."""

_LOCAL_ONLY = {"protocol_whitelist": "file", "format_whitelist": _FORMATS}

VIDEO_PIXELS = 8192 * 8192
"""The most that a frame may have. No decoder sets aside memory for a larger one."""
VIDEO_LIMIT = "a video's frames may have at most 67 megapixels, such as 8192x8192; scale a larger one down"

_VORBIS_HEADERS_AGAIN = re.compile(rb"OggS\0\0(?:(?!OggS).){21,276}\x01vorbis", re.DOTALL)
"""An Ogg page that starts no stream, and yet holds the header that one starts with."""


def url(path: Path) -> str:
    """A name in which FFmpeg sees no protocol and no option."""
    return f"file:{path.absolute()}"


def damaged(path: Path, reason: str) -> CutspecError:
    """The error for a file that is there, but cannot be decoded."""
    return error(
        f'cannot read "{path}": {reason}',
        help="it may be only partly copied; copy it again, or convert it",
    )


def require_file(path: Path) -> None:
    """Raise `CutspecError` unless the path is a file that may be read."""
    if not path.is_file():
        reason = "it is not a file" if path.exists() else "there is no such file"
        raise error(f'cannot read "{path}": {reason}', help="check the path, and that its drive is connected")
    if not os.access(path, os.R_OK):
        raise error(f'cannot read "{path}": permission denied', help="check who owns the file")


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """Open a video or a song. FFmpeg's errors inside the block become a `CutspecError` that names the file."""
    require_file(path)
    demuxing, decoding = _LOCAL_ONLY | {"skip_initial_bytes": str(_start(path))}, {"max_pixels": str(VIDEO_PIXELS)}
    try:
        # `options` reach only the decoders that FFmpeg tries out while it opens the file.
        with av.open(url(path), options=decoding, container_options=demuxing) as container:
            for stream in container.streams.video:
                if stream.codec_context:
                    stream.codec_context.options.update(decoding)
            yield container
    except av.FFmpegError as fault:
        reason = fault.strerror if isinstance(fault, OSError) else "it is not media, or it is damaged"
        raise damaged(path, str(reason)) from fault


def _start(path: Path) -> int:
    """The byte at which FFmpeg should begin to read.

    Some tag editors put new headers before an Ogg Vorbis song and leave the old ones in it. FFmpeg refuses a second
    set, so it starts at the old one.
    """
    if path.suffix.lower() not in (".ogg", ".oga"):
        return 0
    with path.open("rb") as file:
        again = _VORBIS_HEADERS_AGAIN.search(file.read(1 << 20))
    return again.start() if again else 0


def read_packets(container: InputContainer, stream: Stream) -> Iterator[Packet]:
    """A stream's packets from here to the end, or to where the file is broken. The last flushes the decoder."""
    try:
        yield from container.demux(stream)
    except av.FFmpegError:
        last: Packet = av.Packet()
        last.stream, last.time_base = stream, stream.time_base or Fraction(1)
        yield last


def decode_packets(packets: Iterable[Packet]) -> Iterator[Any]:
    """The frames in some packets. A damaged packet gives none, and decoding goes on."""
    for packet in packets:
        with suppress(av.FFmpegError):
            yield from packet.decode()
