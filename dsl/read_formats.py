"""The `music` and `output` statements, whose many parts are each optional."""

import re
from fractions import Fraction
from typing import Any

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import Span, error
from cutspec.dsl.hints import EXAMPLES, clash
from cutspec.dsl.reading import Reader, mismatch, no_part_twice, once
from cutspec.dsl.recipe import Music, Output
from cutspec.dsl.tree import Phrase

QUALITIES = ("draft", "standard", "high", "best")
DIMENSIONS = re.compile(r"([0-9]{1,9})x([0-9]{1,9})")
NTSC_RATES = {rate: Fraction(rate * 1000, 1001) for rate in (24, 30, 48, 60, 120)}


def read_music(read: Reader, phrase: Phrase) -> Music:
    """Parts may come in any order, each once."""
    no_part_twice(phrase)
    once(phrase, "for", "end")
    once(phrase, "tempo", "grid")
    length, meter, tempo, grid = map(phrase.option, ("for", "meter", "tempo", "grid"))
    if phrase.get("offset") and not tempo:
        raise error("`offset` needs a `tempo`", phrase["offset"].span, help="write `tempo 120 offset 0.25s`")
    start, end = read.seconds(phrase.option("begin")) or Fraction(0), read.seconds(phrase.option("end"))
    if end is not None and end <= start:
        raise error("the music does not end after it starts", phrase["end"].span, help="for a length, write `for`")
    return Music(
        path=read.path(phrase["value"]),
        start=start,
        length=read.length(length) if length else None,
        end=end,
        loop=bool(phrase.get("loop")),
        meter=read.whole(meter, "a meter", limits.METER) if meter else None,
        tempo=read.number(tempo, "a tempo", limits.TEMPO) if tempo else None,
        offset=read.seconds(phrase.option("offset")) or Fraction(0),
        grid=read.path(grid) if grid else None,
        span=phrase.span,
    )


def read_output(read: Reader, phrase: Phrase) -> Output:
    """What is left out stays None, for the footage to decide."""
    once(phrase, "quality")
    fields: dict[str, Any] = {}
    spans: dict[str, Span] = {}
    for part in phrase.all("value"):
        field, value = read.statement(_output_part, part)
        if field in fields:
            what = "frame rate" if field == "fps" else field
            raise clash(f"the output's {what} is given twice", spans[field], part.span, "keep one of them")
        fields[field], spans[field] = value, part.span
    if quality := phrase.option("quality"):
        fields["quality"] = read.word(quality, "quality", QUALITIES)
    return Output(**fields, span=phrase.span)


def _output_part(read: Reader, part: Phrase) -> tuple[str, object]:
    """The parts of `output` have no keywords: each is known by its form."""
    hint = f"for example: {EXAMPLES['output']}"
    value = read.value(part, hint)
    if match := DIMENSIONS.fullmatch(value.text):
        return "size", _size(int(match[1]), int(match[2]), part.span)
    if value.kind in ("text", "path"):
        return "path", read.new_path(part)
    if value.unit == "fps" or (value.kind == "number" and (part.word or value.amount <= limits.FPS.high)):
        rate = read.number(part, "a frame rate", limits.FPS, "fps")
        return "fps", _exact_rate(rate)
    raise mismatch("a path, a size or a frame rate", value, part.span, hint)


def _exact_rate(rate: Fraction) -> Fraction:
    """29.97 is short for 30000/1001, and 33.333333333333, which no video file can hold, for 100/3."""
    ntsc = NTSC_RATES.get(round(rate))
    if ntsc and abs(float(ntsc) - float(rate)) < 0.005:
        return ntsc
    return rate if rate.numerator <= limits.RATE_TERM else rate.limit_denominator(1_000_000)


def _size(width: int, height: int, span: Span) -> tuple[int, int]:
    if min(width, height) < limits.PIXELS.low or max(width, height) > limits.PIXELS.high:
        raise error(f"a picture cannot be {width}x{height}", span, help=f"each side goes {limits.PIXELS}")
    if width % 2 or height % 2:
        hint = f"write `{width - width % 2}x{height - height % 2}`"
        raise error("video needs an even width and height", span, help=hint)
    return width, height
