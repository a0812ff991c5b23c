"""Decoded frames made fit to look at: upright, with square pixels, uncombed, in BT.709 limited range."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import av
from av.filter import Graph

from cutspec.runtime.edit.timeline import WHOLE, Box
from cutspec.runtime.media.colour import bt709_table
from cutspec.runtime.media.info import MediaInfo

__all__ = ["WHOLE", "Box", "Filter", "Picture", "deinterlaced"]

Filter = tuple[str, dict[str, str]]
"""An FFmpeg filter's name and its options. Values are never parsed as filter syntax."""

_ROUGH_ROWS = 3
"""Each row of a rough picture is still the mean of at least this many."""
_TURNS: dict[tuple[int, bool], list[Filter]] = {
    (0, False): [],
    (0, True): [("hflip", {})],
    (90, False): [("transpose", {"dir": "clock"})],
    (90, True): [("transpose", {"dir": "cclock_flip"})],
    (180, False): [("hflip", {}), ("vflip", {})],
    (180, True): [("vflip", {}), ("copy", {})],  # vflip alone leaves the rows in reverse in memory
    (270, False): [("transpose", {"dir": "cclock"})],
    (270, True): [("transpose", {"dir": "clock_flip"})],
}


class Picture:
    """Turns each frame of one source into a `width` x `height` picture of its part `box`.

    `pixels` is an FFmpeg pixel format; `scaler` is `area`, `bilinear`, `bicubic` or `lanczos`. Frames may be
    given in any order, so analysis can skip most. An interlaced frame is scaled from one of its fields; for
    full detail, pass the frames through `deinterlaced` first. A photo's frame comes from `read_photo`.
    `grade` is applied to BT.709 RGB. `rough` makes a small picture sooner, from only some of the frame's rows.
    """

    def __init__(
        self,
        info: MediaInfo,
        width: int,
        height: int,
        *,
        box: Box = WHOLE,
        pixels: str = "yuv420p",
        scaler: str = "bicubic",
        grade: Sequence[Filter] = (),
        rough: bool = False,
    ) -> None:
        self._info, self._size, self._box = info, (width, height), box
        self._pixels, self._scaler, self._grade, self._rough = pixels, scaler, grade, rough
        self._graphs: dict[tuple[object, ...], Graph] = {}

    def __call__(self, frame: av.VideoFrame) -> av.VideoFrame:
        kind = _kind(frame), frame.interlaced_frame
        if kind not in self._graphs:
            self._graphs = {kind: _graph(frame, self._filters(frame))}
        graph = self._graphs[kind]
        graph.vpush(frame)
        return graph.vpull()

    def _filters(self, frame: av.VideoFrame) -> list[Filter]:
        info = self._info
        width, height = self._size[::-1] if info.rotation % 180 else self._size
        tags = {"color_primaries": "bt709", "color_trc": "bt709"}
        filters: list[Filter] = [("setparams", tags if frame.format.is_rgb else tags | {"colorspace": info.matrix})]
        halvings = (frame.height // (_ROUGH_ROWS * height)).bit_length() - 1 if self._rough else 0
        filters += [("field", {})] * max(halvings, frame.interlaced_frame)  # every other row, without a copy
        if self._box != WHOLE:
            left, top, right, bottom = _stored_box(self._box, info)
            size = {"w": f"max(4,round(iw*{right - left}))", "h": f"max(4,round(ih*{bottom - top}))"}
            filters.append(("crop", size | {"x": f"iw*{left}", "y": f"ih*{top}"}))
        if any(component.is_alpha for component in frame.format.components):
            filters.append(("premultiply", {"inplace": "1"}))
        scale = {"w": str(width), "h": str(height), "flags": self._scaler}
        wants_rgb = av.VideoFormat(self._pixels).is_rgb
        coded = {} if wants_rgb else {"out_color_matrix": "bt709", "out_range": "tv"}
        table = bt709_table(frame.color_trc, frame.color_primaries)
        if tables := [*([("lut3d", {"file": str(table)})] if table else []), *self._grade]:
            filters += [("scale", scale), ("format", {"pix_fmts": "gbrp10"}), *tables]
        elif info.matrix != "bt709" and not (frame.format.is_rgb or wants_rgb or width % 2 or height % 2):
            # The scaler's own change of matrix is slower than this filter, and darkens the picture.
            filters += [("scale", scale | coded | {"out_color_matrix": info.matrix})]
            filters += [("format", {"pix_fmts": "yuv420p"}), ("colorspace", {"all": "bt709", "fast": "1"})]
        filters += [("scale", scale | coded), ("format", {"pix_fmts": self._pixels})]
        if turns := _TURNS[info.rotation, info.mirrored]:
            filters += [*turns, ("format", {"pix_fmts": self._pixels})]  # 4:2:2 is turned as another format
        return filters


def deinterlaced(frames: Iterable[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """One progressive frame for each of some consecutive frames, built from its neighbours too."""
    for _, run in groupby(frames, _kind):
        graph = None
        for frame in run:
            if graph is None:
                graph = _graph(frame, [("bwdif", {"mode": "send_frame", "deint": "interlaced"})])
                graph.vpush(frame)
            else:
                graph.vpush(frame)
                yield graph.vpull()
        assert graph
        graph.vpush(None)
        yield graph.vpull()


def _kind(frame: av.VideoFrame) -> tuple[object, ...]:
    """What a chain of filters is built for. Any of it may change in the middle of a source."""
    colour = frame.colorspace, frame.color_range, frame.color_trc, frame.color_primaries
    return frame.width, frame.height, frame.format.name, colour


def _graph(frame: av.VideoFrame, filters: list[Filter]) -> Graph:
    """A chain of filters for frames like `frame`. It runs on the caller's thread."""
    graph = Graph()
    graph.threads = 1
    source = graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base=str(frame.time_base or "1/1"),
        colorspace=str(frame.colorspace),
        range=str(frame.color_range),
    )
    chain = [graph.add(name, **options) for name, options in filters]
    graph.link_nodes(source, *chain, graph.add("buffersink")).configure()
    return graph


def _stored_box(box: Box, info: MediaInfo) -> Box:
    """Where a part of the upright picture lies in the frame as it is stored."""
    left, top, right, bottom = box
    if info.mirrored:
        left, right = 1 - right, 1 - left
    for _ in range(info.rotation // 90):
        left, top, right, bottom = top, 1 - right, bottom, 1 - left
    return left, top, right, bottom
