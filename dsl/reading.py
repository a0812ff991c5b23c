"""A value read as what its place needs: text, a path, a number in range, a length, a word."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TypeVar, cast

from cutspec.dsl import limits, literals
from cutspec.dsl.diagnostics import CutspecError, Span, error
from cutspec.dsl.environment import Environment
from cutspec.dsl.hints import UNITS, choose_from, clash, did_you_mean, either, shortened
from cutspec.dsl.literals import Value
from cutspec.dsl.tree import Phrase
from cutspec.dsl.values import Duration, Unit

Meaning = TypeVar("Meaning")
Word = TypeVar("Word", bound=str)

SECONDS: tuple[Unit, ...] = ("s",)
SOURCE_TIME: tuple[Unit, ...] = ("s", "frames")
EDIT_TIME: tuple[Unit, ...] = ("s", "frames", "beats", "bars")
SCOPE_LENGTH: tuple[Unit, ...] = (*EDIT_TIME, "shots")
NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^[.~]+')
NOT_UNICODE = re.compile("[\ud800-\udfff]")
NO_FILE_SYSTEM = re.compile("[\ud800-\udc7f\udd00-\udfff]")
"""The other surrogates stand for the bytes of a file name that is not UTF-8."""


def mismatch(wanted: str, value: Value, span: Span, hint: str) -> CutspecError:
    """The error for a value of the wrong type."""
    return error(f"expected {wanted}, but found {value.describe()}", span, help=hint)


def once(phrase: Phrase, *kinds: str) -> None:
    """Refuse a statement that has more than one part of these kinds."""
    found = [part for part in phrase.parts if part.kind in kinds]
    if len(found) > 1:
        first, second = (re.split(r"\W", part.span.text[part.span.column - 1 :].lstrip("\"'"))[0] for part in found[:2])
        both = f"`{first}` is given twice" if first == second else f"`{first}` and `{second}` cannot go together"
        raise clash(both, found[0].span, found[1].span, "keep one of them")


def no_part_twice(phrase: Phrase, *repeatable: str) -> None:
    """Refuse a statement that repeats a part of any other kind."""
    for kind in dict.fromkeys(part.kind for part in phrase.parts):
        if kind not in repeatable and len(phrase.all(kind)) > 1:
            once(phrase, kind)


@lru_cache(maxsize=1024)
def join_path(folder: Path, text: str) -> Path:
    """A path as a recipe writes it, made absolute."""
    # Unlike pathlib's, this `expanduser` leaves a name such as "~draft.mp4" alone.
    return Path(os.path.normpath(os.path.join(folder, os.path.expanduser(text.replace("\\", "/")))))  # noqa: PTH111, PTH118


def path_fault(text: str) -> str | None:
    """Why no file can have this path, if none can."""
    if "\0" in text:
        return "a path cannot hold a null character"
    if NO_FILE_SYSTEM.search(text):
        return "a path must be valid Unicode"
    if len(text) > limits.PATH_CHARACTERS or max(map(len, re.split(r"[/\\]", text))) > limits.NAME_CHARACTERS:
        return f"a path may have {limits.PATH_CHARACTERS:,} characters, and each name in it {limits.NAME_CHARACTERS}"
    return None


class Reader(Environment):
    """Each method reads a `value` of the grammar as one type, or raises the error that says what belongs there."""

    def statement(self, build: Callable[["Reader", Phrase], Meaning], phrase: Phrase) -> Meaning:
        """A statement, or a part, that uses no name means the same for all parameters, so a batch reads it once."""
        names = self.names
        if constant := names.constants.get((build, phrase)):
            known, musical = constant
            names.musical += musical
            return cast(Meaning, known)
        lookups, count = names.lookups, len(names.musical)
        meaning = build(self, phrase)
        if names.lookups == lookups:
            names.constants[build, phrase] = (meaning, names.musical[count:])
        return meaning

    def text(self, phrase: Phrase) -> str:
        """Any parameter prints as text; a literal needs its quotes."""
        hint = 'put text in quotes: "..."'
        value = self.value(phrase, hint)
        if value.kind != "text" and not phrase.word:
            raise mismatch("text", value, phrase.span, hint)
        if NOT_UNICODE.search(value.text):
            raise error("a parameter in this text is not UTF-8", phrase.span, help="give its value as UTF-8 text")
        return value.text

    def filled(self, phrase: Phrase) -> str:
        """Text that is not blank."""
        text = self.text(phrase)
        if not text.strip():
            raise error("this text is empty", phrase.span, help="write some, or put the line inside an `if`")
        return text

    def path(self, phrase: Phrase) -> Path:
        return self._path(self.value(phrase, 'put a path in quotes: "..."'), phrase.span)

    def new_path(self, phrase: Phrase) -> Path:
        """A file to write. Only a `path` parameter can choose its folder: text goes in as part of a name."""
        written = f"{{{phrase.word}}}" if phrase.word else literals.unquote(phrase.parts[0].text)
        value = self.interpolate(written, phrase.span, lambda text: NOT_IN_FILE_NAMES.sub("-", text))
        return self._path(value, phrase.span)

    def _path(self, value: Value, span: Span) -> Path:
        if value.kind not in ("text", "path"):
            raise mismatch("a path", value, span, 'write it in quotes, as in "clips/a.mp4"')
        if not value.text.strip():
            raise error("this path is empty", span, help='write "." for the recipe\'s own folder')
        if "\n" in value.text:
            raise error("a path cannot hold a line break", span)
        if fault := path_fault(value.text):
            raise error(fault, span)
        return join_path(value.folder or self.folder, value.text)

    def number(self, phrase: Phrase, what: str, allowed: limits.Range, unit: str = "") -> Fraction:
        """A plain number, or one in `unit`, which a number parameter may leave out."""
        value = self.value(phrase, "write a number")
        if value.kind == "number" and unit and not phrase.word:
            raise error(f"`{value.text}` needs a unit", phrase.span, help=f"write `{value.text}{unit}`")
        if value.kind != "number" and not (unit and value.unit == unit):
            hint = "leave the unit out" if value.unit and not unit else ""
            raise mismatch(f"a number in {unit}" if unit else "a plain number", value, phrase.span, hint)
        if not allowed.holds(value.amount):
            raise error(f"{what} cannot be {value.text}", phrase.span, help=f"it goes {allowed}{unit}")
        return value.amount

    def whole(self, phrase: Phrase, what: str, allowed: limits.Range) -> int:
        amount = self.number(phrase, what, allowed)
        if amount.denominator != 1:
            raise error(f"{what} must be a whole number", phrase.span)
        return int(amount)

    def length(self, phrase: Phrase, units: Sequence[Unit] = EDIT_TIME) -> Duration:
        """A duration above zero."""
        return self._length(self.value(phrase, "write a length, such as `2s`"), phrase.span, units)

    def lengths(self, phrases: Sequence[Phrase], units: Sequence[Unit] = EDIT_TIME) -> tuple[Duration, ...]:
        """A list in which a bare number takes the next unit: `2 2 4 beats`."""
        found, unit = [], ""
        for phrase in reversed(phrases):
            if phrase.word and not self.find(phrase.word) and (hint := did_you_mean(phrase.word, UNITS)):
                raise self.names.unknown("unit", phrase.word, phrase.span, hint)
            value = self.value(phrase, "write a length, such as `2s` or `4 beats`")
            if value.kind == "number" and unit:
                value = value.with_unit(unit)
            unit = value.unit
            found.append(self._length(value, phrase.span, units))
        return tuple(reversed(found))

    def moment(self, phrase: Phrase | None, units: Sequence[Unit] = SOURCE_TIME) -> Duration | None:
        """An optional time, counted from some start, so it may be zero."""
        if phrase is None:
            return None
        return self._duration(self.value(phrase, "write a time, such as `2s`"), phrase.span, units)

    def seconds(self, phrase: Phrase | None) -> Fraction | None:
        """An optional time that can only be in seconds."""
        moment = self.moment(phrase, SECONDS)
        return moment.amount if moment else None

    def _length(self, value: Value, span: Span, units: Sequence[Unit]) -> Duration:
        if value.kind == "duration" and value.amount <= 0:
            raise error(f"a length cannot be {value.text}", span, help="it must be more than zero")
        duration = self._duration(value, span, units)
        if duration.amount < limits.SHORTEST:
            raise error(f"{value.text} is too short", span, help="the shortest length is 1ms")
        return duration

    def _duration(self, value: Value, span: Span, units: Sequence[Unit]) -> Duration:
        if value.kind == "number":
            forms = (f"`{value.with_unit(unit).text}`" for unit in units)
            raise error(f"`{value.text}` needs a unit", span, help=f"write {either(forms)}")
        if value.kind != "duration":
            raise mismatch("a duration", value, span, "write one such as `2s` or `1:30`, without quotes")
        amount, unit = (value.amount / 1000, "s") if value.unit == "ms" else (value.amount, value.unit)
        if unit not in units:
            hint = f"write it in {either('seconds' if each == 's' else each for each in units)}"
            only = "; `shots` is only for the length of a section or segment" if unit == "shots" else ""
            raise error(f"this time cannot be in {unit}", span, help=hint + only)
        if not 0 <= amount <= limits.LONGEST[unit]:
            hint = f"it goes from 0 to {limits.LONGEST[unit]:,} {'seconds' if unit == 's' else unit}"
            raise error(f"a time cannot be {value.text}", span, help=hint)
        if unit in ("frames", "shots") and amount.denominator != 1:
            raise error(f"{unit} are counted in whole numbers", span)
        if unit in ("beats", "bars"):
            self.names.musical.append(span)
        return Duration(amount=amount, unit=cast(Unit, unit))

    def word(self, phrase: Phrase, what: str, options: Iterable[Word]) -> Word:
        """One of a fixed set of words, in any letter case: bare, in quotes, or from a parameter."""
        known = {option.lower(): option for option in options}
        written = phrase.word
        if written.lower() not in known and (not written or (phrase.parts and self.find(written))):
            written = self.value(phrase).text
        if written.lower() not in known:
            raise self.names.unknown(what, written, phrase.span, choose_from(written, known.values()))
        return known[written.lower()]

    def name(self, phrase: Phrase, *kinds: str) -> str:
        """The name of something that the recipe defines: bare, in quotes, or from a parameter."""
        self.names.lookups += 1
        known = [self.names.defined[kind] for kind in kinds]
        written = phrase.word
        if not any(written in names for names in known) and (not written or self.find(written)):
            written = self.value(phrase).text if phrase.parts else self.lookup(written, phrase.span).text
        if not any(written in names for names in known):
            hint = choose_from(written, sorted(chain(*known))) or f"this recipe defines no {either(kinds)}"
            raise self.names.unknown(either(kinds), written, phrase.span, hint)
        return written

    def color(self, phrase: Phrase) -> str:
        """As `#rrggbb`."""
        from PIL import ImageColor

        written = self.text(phrase).strip()
        try:
            channels = ImageColor.getrgb(written)
        except (ValueError, OverflowError):
            channels = None
        if not channels or len(channels) != 3 or not 0 <= min(channels) <= max(channels) <= 255:
            hint = did_you_mean(written, ImageColor.colormap) or 'write a name such as "white", or "#rrggbb"'
            raise error(f'"{shortened(written)}" is not a solid colour', phrase.span, help=hint)
        return "#" + bytes(channels).hex()
