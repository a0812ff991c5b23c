"""Encoded pieces and the sound track, copied into one file."""

import heapq
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av

from cutspec.runtime.media.container import Packet, url
from cutspec.runtime.media.probe import OWN_TAG
from cutspec.runtime.render.encoding import SAMPLE_RATE
from cutspec.runtime.render.formats import Encoding

_UNDECODED = {"codec_whitelist": "none"}
"""Or opening a piece would decode its first frames."""


def join(pieces: Sequence[Path], sound: Path, path: Path, encoding: Encoding) -> None:
    """Write the video at `path`. Nothing is encoded again."""
    fps = encoding.fps
    options = {
        "movflags": "+faststart",
        "movie_timescale": str(SAMPLE_RATE),
        "video_track_timescale": str(fps.numerator * (1 if fps.numerator > 10_000 else 1000)),
    }
    with (
        av.open(url(path), "w", encoding.container, {} if encoding.container == "webm" else options) as output,
        av.open(url(pieces[0])) as first,
        av.open(url(sound)) as track,
    ):
        output.metadata["comment"] = OWN_TAG
        video = output.add_stream_from_template(first.streams.video[0], opaque=True)
        audio = output.add_stream_from_template(track.streams.audio[0], opaque=True)
        codec = first.streams.video[0].codec_context
        if codec.name in ("hevc", "prores"):  # Apple's players know HEVC only as hvc1; ProRes's tag is its profile
            video.codec_context.codec_tag = "hvc1" if codec.name == "hevc" else codec.codec_tag
        pictures = ((packet, video) for packet in _picture_packets(pieces, fps, encoding.delay))
        sounds = ((packet, audio) for packet in track.demux() if packet.size)
        for packet, stream in heapq.merge(pictures, sounds, key=lambda pair: _due(pair[0])):
            packet.stream = stream
            output.mux(packet)


def _due(packet: Packet) -> float:
    return (packet.dts or 0) * float(packet.time_base)


def _picture_packets(pieces: Sequence[Path], fps: Fraction, delay: int) -> Iterator[Packet]:
    """The pieces' packets, stamped afresh in whole frames."""
    number, tick = 0, 1 / fps
    for path in pieces:
        start = number
        with av.open(url(path), format="mov", container_options=_UNDECODED) as piece:
            frames_a_tick = float((piece.streams[0].time_base or 0) * fps)
            for packet in piece.demux():
                if packet.pts is not None:
                    shown = start + round(packet.pts * frames_a_tick)
                    packet.time_base, packet.duration = tick, 1
                    packet.pts, packet.dts = shown, number - delay
                    number += 1
                    yield packet
