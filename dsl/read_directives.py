"""Each directive's phrase to its model. A new directive is a rule of the grammar, a model and a line here."""

from collections.abc import Callable
from typing import Any, get_args

from cutspec.dsl import directives as model
from cutspec.dsl import limits
from cutspec.dsl.diagnostics import error
from cutspec.dsl.hints import clash
from cutspec.dsl.reading import EDIT_TIME, SOURCE_TIME, Reader, no_part_twice, once
from cutspec.dsl.tree import Phrase
from cutspec.dsl.values import CLASSES, CaptionMode, Duration, FitMode, TransitionKind

PLACES = ("top", "bottom", "left", "right", "center")
REUSE_MODES = ("never", "apart", "freely")
ReadDirective = Callable[[Reader, Phrase], model.Directive]


def _pace(read: Reader, phrase: Phrase) -> model.Pace:
    if style := phrase.option("like"):
        if len(phrase.parts) > 1:
            raise error("a pace is either `like` a style or some lengths", phrase.span)
        return model.Pace(like=read.name(style, "style"), span=phrase.span)
    if phrase.word == "auto":
        return model.Pace(span=phrase.span)
    return model.Pace(pattern=read.lengths(phrase.parts), span=phrase.span)


def _weight(read: Reader, phrase: Phrase) -> float:
    weight = phrase.option("weight")
    return float(read.number(weight, "a weight", limits.WEIGHT)) if weight else 1


def _follow(read: Reader, phrase: Phrase) -> model.Follow:
    name = read.name(phrase["value"], "syntax", "style")
    return model.Follow(name=name, weight=_weight(read, phrase), span=phrase.span)


def _position(read: Reader, phrase: Phrase) -> int:
    if phrase.word in ("first", "last") or (phrase.word and not _is_number(read, phrase.word)):
        return 1 if read.word(phrase, "position", ("first", "last")) == "first" else -1
    return read.whole(phrase, "a position", limits.POSITION)


def _is_number(read: Reader, name: str) -> bool:
    value = read.find(name)
    return value is not None and value.kind == "number"


def _condition(read: Reader, phrase: Phrase) -> dict[str, Any]:
    attribute = read.word(phrase["NAME"], "attribute", (*CLASSES, "tag"))
    test = phrase.get("is") or phrase["is_not"]
    if not test.parts:
        raise error("this list is empty", test.span, help="name at least one value")
    classes = dict[str, tuple[str, ...]](CLASSES.items()).get(attribute)
    values = (read.word(each, attribute, classes) if classes else read.filled(each) for each in test.parts)
    position = phrase.get("position")
    return {
        "position": position and _position(read, position),
        "attribute": attribute,
        "values": tuple(dict.fromkeys(values)),
        "negated": test.kind == "is_not",
        "span": phrase.span,
    }


def _range(read: Reader, phrase: Phrase) -> tuple[Duration | None, Duration | None]:
    start, end = read.moment(phrase.option("begin")), read.moment(phrase.option("end"))
    if end and end.amount <= (start.amount if start and start.unit == end.unit else 0):
        raise error("this range does not end after it starts", phrase["end"].span, help="`to` is a time, not a length")
    return start, end


def _pin(read: Reader, phrase: Phrase) -> model.Pin:
    position, source = _position(read, phrase["position"]), read.path(phrase["value"])
    start, end = _range(read, phrase)
    if end and not start:
        start = Duration(amount=0 * end.amount, unit=end.unit)
    return model.Pin(position=position, source=source, start=start, end=end, span=phrase.span)


def _include(read: Reader, phrase: Phrase) -> model.Include:
    if phrase.get("each_file"):
        return model.Include(each_file=True, span=phrase.span)
    if tag := phrase.option("each_tag"):
        return model.Include(each_tag=read.filled(tag), span=phrase.span)
    return model.Include(source=read.path(phrase["value"]), at=read.moment(phrase.option("at")), span=phrase.span)


def _ban(read: Reader, phrase: Phrase) -> model.Ban:
    once(phrase, "begin", "last")
    once(phrase, "end", "last")
    start, end = _range(read, phrase)
    tail = phrase.option("last")
    last = read.length(tail, SOURCE_TIME) if tail else None
    return model.Ban(source=read.path(phrase["value"]), start=start, end=end, last=last, span=phrase.span)


def _transition(read: Reader, phrase: Phrase) -> model.Transition:
    kind = read.word(phrase["word"], "transition", get_args(TransitionKind))
    length = phrase.get("value")
    if length and phrase["word"].word == "cut":
        raise error("a cut has no length", length.span, help="remove it, or write `dissolve` for `cut`")
    return model.Transition(
        kind=kind, length=read.length(length) if length and kind != "cut" else None, span=phrase.span
    )


def _fade(read: Reader, phrase: Phrase) -> model.Fade:
    fades_in = read.word(phrase["word"], "fade", ("in", "out")) == "in"
    return model.Fade(edge="in" if fades_in else "out", length=read.length(phrase["value"]), span=phrase.span)


def _place(phrase: Phrase) -> dict[str, str]:
    """`center` is whichever of the two directions the other word leaves open."""
    axes = {"top": "vertical", "bottom": "vertical", "left": "horizontal", "right": "horizontal"}
    taken: dict[str, Phrase] = {}
    for part in phrase.all("place"):
        axis = axes.get(part.parts[0].text)
        if axis and taken.setdefault(axis, part) is not part:
            raise clash(f"the {axis} place is given twice", taken[axis].span, part.span, "keep one of them")
    place = {axis: part.parts[0].text for axis, part in taken.items()}
    centered = len(phrase.all("place")) > len(taken)
    return {"vertical": "center", "horizontal": "center", **place} if centered else place


def _overlay(read: Reader, phrase: Phrase) -> dict[str, Any]:
    no_part_twice(phrase, "place")
    length, size, fade = phrase.option("for"), phrase.option("size"), phrase.option("soften")
    return {
        "at": read.moment(phrase.option("at"), EDIT_TIME),
        "length": length and read.length(length),
        "size": size and float(read.number(size, "a size", limits.PERCENT, "%") / 100),
        "fade": read.moment(fade, EDIT_TIME),
        "span": phrase.span,
        **_place(phrase),
    }


def _title(read: Reader, phrase: Phrase) -> model.Title:
    fields = read.statement(_overlay, phrase).copy()
    if color := phrase.option("color"):
        fields["color"] = read.color(color)
    if font := phrase.option("font"):
        fields["font"] = read.path(font)
    return model.Title(text=read.text(phrase["value"]), **fields)


def _say(read: Reader, phrase: Phrase) -> model.Say:
    if recording := phrase.option("recording"):
        script = phrase.option("script")
        return model.Say(file=read.path(recording), script=read.path(script) if script else None, span=phrase.span)
    return model.Say(text=read.filled(phrase["value"]), span=phrase.span)


def _sound(read: Reader, phrase: Phrase) -> model.Sound:
    mute = read.word(phrase["word"], "sound", ("source", "mute")) == "mute"
    level = phrase.get("value")
    if level and phrase["word"].word == "mute":
        raise error("`sound mute` has no level", level.span, help="remove it, or write `source` for `mute`")
    decibels = float(read.number(level, "a level", limits.DECIBELS, "dB")) if level and not mute else None
    return model.Sound(mute=mute, level=decibels, span=phrase.span)


def _voice(read: Reader, phrase: Phrase) -> model.Voice:
    name = read.filled(phrase["value"])
    if name.lower().endswith(".onnx"):
        return model.Voice(file=read.path(phrase["value"]), span=phrase.span)
    return model.Voice(name=name, span=phrase.span)


def _single(kind: type[model.Directive], field: str, get: Callable[[Reader, Phrase], object]) -> ReadDirective:
    """A directive that is its keyword and one value."""
    return lambda read, phrase: kind.model_validate({field: get(read, phrase["value"]), "span": phrase.span})


def _mode(kind: type[model.Directive], field: str, what: str, options: tuple[str, ...]) -> ReadDirective:
    """A directive that is its keyword and one of a few words."""
    return _single(kind, field, lambda read, value: read.word(value, what, options))


DIRECTIVES: dict[str, ReadDirective] = {
    "show": lambda read, phrase: model.Show(queries=tuple(map(read.filled, phrase.parts)), span=phrase.span),
    "avoid": _single(model.Avoid, "query", Reader.filled),
    "from": lambda read, phrase: model.From(
        pools=tuple(read.name(pool, "pool") for pool in phrase.parts), span=phrase.span
    ),
    "pace": _pace,
    "use_heuristic": _single(model.UseHeuristic, "name", lambda read, value: read.name(value, "heuristic")),
    "follow": _follow,
    "require": lambda read, phrase: model.Require(**_condition(read, phrase)),
    "prefer": lambda read, phrase: model.Prefer(**_condition(read, phrase), weight=_weight(read, phrase)),
    "order": _mode(model.Order, "by", "order", ("chronological",)),
    "reuse": _mode(model.Reuse, "mode", "reuse mode", REUSE_MODES),
    "pin": _pin,
    "include": _include,
    "ban": _ban,
    "transition": _transition,
    "fade": _fade,
    "speed": _single(model.Speed, "rate", lambda read, value: read.number(value, "a speed", limits.SPEED)),
    "fit": _mode(model.Fit, "mode", "fit", get_args(FitMode)),
    "title": _title,
    "image": lambda read, phrase: model.Image(source=read.path(phrase["value"]), **_overlay(read, phrase)),
    "card": _single(model.Card, "color", Reader.color),
    "say": _say,
    "voice": _voice,
    "captions": _mode(model.Captions, "mode", "caption mode", get_args(CaptionMode)),
    "sound": _sound,
    "grade": _single(model.Grade, "table", Reader.path),
}


def setting_name(kind: str, directive: model.Directive) -> str | None:
    """What a directive sets, of which a scope has only one; None for those that add up."""
    if kind in ("require", "prefer", "avoid", "include", "ban", "title", "image", "say"):
        return None
    if type(directive) is model.Fade:
        return f"fade {directive.edge}"
    if type(directive) is model.Follow:
        return f"follow {directive.name}"
    if type(directive) is model.Pin:
        return f"pin {({1: 'first', -1: 'last'}).get(directive.position, directive.position)}"
    return kind.removeprefix("use_")
