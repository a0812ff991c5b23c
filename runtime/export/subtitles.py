"""Captions as SubRip and WebVTT files."""

import html
import re
from fractions import Fraction

from cutspec.dsl.diagnostics import error
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.export.tracks import printable
from cutspec.runtime.speech.captions import Cue, cues

_JOINER = "\u2060"


def srt(timeline: Timeline) -> str:
    """SubRip has no escapes, so an invisible joiner breaks up whatever a player would take for markup."""
    return "".join(
        f"{number}\n{_times(cue, timeline.fps, ',')}\n{_defused(printable(cue.text))}\n\n"
        for number, cue in enumerate(_cues(timeline), 1)
    )


def vtt(timeline: Timeline) -> str:
    """WebVTT escapes markup as HTML does."""
    return "WEBVTT\n\n" + "".join(
        f"{_times(cue, timeline.fps, '.')}\n{html.escape(printable(cue.text), quote=False)}\n\n"
        for cue in _cues(timeline)
    )


def _defused(text: str) -> str:
    return re.sub(r"<(?=.*>)|\{(?=.*\})|\\(?=[Nnh])|--(?=>)|&(?=#?\w+;)", rf"\g<0>{_JOINER}", text)


def _cues(timeline: Timeline) -> list[Cue]:
    """`captions off` keeps them out of the picture, which is when a side file is wanted most."""
    speech = [
        sentence.model_copy(update={"captions": "lines"}) if sentence.captions == "off" else sentence
        for sentence in timeline.dressing.speech
    ]
    if found := cues(speech, timeline.fps):
        return found
    raise error("this edit has no captions", help='they come from `say "..."`, or from `say file` with a `script`')


def _times(cue: Cue, fps: Fraction, point: str) -> str:
    """Rounded down, so that a cue is up on its first frame and gone after its last."""

    def time(frame: int) -> str:
        seconds, thousandths = divmod(frame * 1000 // fps, 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{thousandths:03}"

    return f"{time(cue.start)} --> {time(cue.end)}"
