"""What each file extension and each `quality` mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from cutspec.dsl.diagnostics import Span, error, tell
from cutspec.dsl.limits import PIXELS
from cutspec.dsl.read_formats import QUALITIES
from cutspec.runtime.edit.timeline import Target
from cutspec.runtime.render.canvas import Canvas

Options = tuple[tuple[str, str], ...]

_PREVIEW_SIDE = 360


@dataclass(frozen=True)
class SoundEncoding:
    container: str
    codec: str
    options: Options = ()


@dataclass(frozen=True)
class Encoding:
    """How one output's picture is encoded. Pieces of one `Encoding` join by stream copy."""

    canvas: Canvas
    fps: Fraction
    container: str
    codec: str
    options: Options
    quality: str = "standard"

    @property
    def delay(self) -> int:
        """The most frames by which the encoder stores a frame later than it is shown."""
        return {"libx264": 2, "libx265": 3}.get(self.codec, 0)


@dataclass(frozen=True)
class Format:
    """An option with four values has one for each quality."""

    container: str
    codec: str
    options: Mapping[str, Sequence[str]]
    sound_codec: str
    sound_options: Mapping[str, Sequence[str]]
    pixels: str = "yuv420p"


# Noise substitution is off because it adds peaks. `stitchable` and `info` give all pieces the same headers.
# `a53cc` would copy a broadcast source's captions. Without `cpu-independent`, x264 on a CPU with AVX-512 encodes the
# same frames differently from run to run.
_AAC = {"b": ("160k", "192k", "256k", "320k"), "aac_coder": ("fast", "fast", "twoloop", "twoloop"), "aac_pns": "0"}
_H264 = Format(
    "mp4",
    "libx264",
    {
        "preset": ("ultrafast", "veryfast", "medium", "slow"),
        "crf": ("26", "20", "18", "15"),
        "x264-params": "stitchable=1:cpu-independent=1",
        "a53cc": "0",
    },
    "aac",
    _AAC,
)
_HEVC = replace(
    _H264,
    codec="libx265",
    options={
        "preset": ("ultrafast", "veryfast", "medium", "slow"),
        "crf": ("28", "22", "20", "17"),
        "x265-params": "log-level=none:info=0:open-gop=0",
        "a53cc": "0",
    },
)
_WEBM = Format(
    "webm",
    "libvpx-vp9",
    {
        "deadline": ("realtime", "realtime", "good", "good"),
        "cpu-used": ("8", "6", "3", "1"),
        "crf": ("38", "29", "25", "19"),
        "b": "0",
        "row-mt": "1",
    },
    "libopus",
    {"b": ("96k", "160k", "192k", "256k")},
)
_PRORES = Format("mov", "prores_aw", {"profile": ("0", "2", "3", "3")}, "pcm_s24le", {}, "yuv422p10le")

FORMATS = {".hevc.mp4": _HEVC, ".mp4": _H264, ".m4v": _H264, ".mov": _PRORES, ".webm": _WEBM}
"""By the end of the file's name; the first that fits."""


def format_of(path: Path, span: Span | None = None) -> Format:
    for ending, found in FORMATS.items():
        if path.name.lower().endswith(ending):
            return found
    raise error(f'cannot write a video named "{path.name}"', span, help=f"end it in {', '.join(sorted(FORMATS))}")


def encoding_for(target: Target, fps: Fraction, *, preview: bool) -> Encoding:
    if max(target.width, target.height) > PIXELS.high:
        raise error(
            f"{target.width}x{target.height} is too large for a video",
            help=f"keep both sides of the `output` to {PIXELS.high} pixels",
        )
    scale = min(1, _PREVIEW_SIDE / min(target.width, target.height)) if preview else 1
    width, height = (max(16, round(side * scale) // 2 * 2) for side in (target.width, target.height))
    if not preview and (width, height) != (target.width, target.height):
        tell(f'"{target.path.name}" is {width}x{height}, because video needs even sides')
    kind, quality = format_of(target.path), _quality(target, preview)
    canvas = Canvas(width, height, kind.pixels)
    return Encoding(canvas, fps, kind.container, kind.codec, _at(quality, kind.options), quality)


def sound_encoding_for(target: Target, *, preview: bool) -> SoundEncoding:
    kind = format_of(target.path)
    return SoundEncoding(kind.container, kind.sound_codec, _at(_quality(target, preview), kind.sound_options))


def _quality(target: Target, preview: bool) -> str:
    return "draft" if preview else target.quality or "standard"


def _at(quality: str, options: Mapping[str, Sequence[str]]) -> Options:
    rank = QUALITIES.index(quality)
    return tuple((name, value if isinstance(value, str) else value[rank]) for name, value in options.items())
