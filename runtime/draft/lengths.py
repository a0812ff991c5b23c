"""The length that a brief states, in digits or in English words."""

import re

from cutspec.runtime.draft.phrases import whole_words

_ONES = "one two three four five six seven eight nine".split()  # noqa: SIM905
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_VALUES = {"a": 1, "half a": 0.5} | {word: n for n, word in enumerate(_ONES + _TEENS, 1)}
_VALUES |= {
    f"{tens} {ones}".strip(): 10 * n + m for n, tens in enumerate(_TENS, 2) for m, ones in enumerate(["", *_ONES])
}

_NUMBER = "|".join([r"\d+(?:\.\d+)?", *(word.replace(" ", "[- ]") for word in _VALUES)])
_HALF = "[- ]and[- ]a[- ]half"
_UNIT = r"[- ]?(?:(minutes?|mins?)|seconds|secs?|(?<!\ba )second)"
_BARE_S = r"(?<=\d)(?<!\d{4})(?<!the \d0)(?<!\ban 80)s"
"""As in "45s", but not in "the 1940s"."""
_LENGTH = whole_words(
    rf"(?:(?:about|around|roughly|lasting|for|in) )?({_NUMBER})(?:{_HALF})?"
    rf"(?:{_UNIT}|{_BARE_S})(?:{_HALF})?(?:[- ]long)?"
)
"""Its groups are the number, and the unit if that is minutes."""
_CLOCK = whole_words(r"(?!9:16)(\d{1,2}):([0-5]\d)(?: long)?")
_RHYTHM = re.compile(
    rf"(?i)\b(?:every|each|first|last|final) {_LENGTH.pattern}|{_LENGTH.pattern} (?:each|per \w+|shots)"
)
"""Lengths that are not the edit's."""
_COMPOUND = re.compile(rf"(?i)min\w*,? (?:and )?(?:{_NUMBER}) ?s")
"""As in "1 minute 30 seconds"."""


def take_length(text: str) -> tuple[float | None, str]:
    """The seconds that the edit should last, if the text says, and the text without any length."""
    lengths: list[float] = []

    def take(found: re.Match[str]) -> str:
        number = found[1].lower().replace("-", " ")
        amount = (_VALUES.get(number) or float(number)) + 0.5 * bool(re.search(_HALF, found[0].lower()))
        lengths.append(amount * (60 if found[2] else 1))
        return ""

    rest = _LENGTH.sub(take, _RHYTHM.sub(",", text))
    lengths += [60 * int(minutes) + int(seconds) for minutes, seconds in _CLOCK.findall(rest)]
    total = sum(lengths) if lengths and _COMPOUND.search(text) else max(lengths, default=None)
    return total, _CLOCK.sub("", rest)
