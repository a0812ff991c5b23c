"""Wording that many messages share: examples, lists and near misses."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

from cutspec.dsl.diagnostics import CutspecError, Diagnostic, Label, Span

EXAMPLES = {
    "footage": 'footage drone = "dji/*.mp4" labels "log.csv"',
    "music": 'music "song.mp3" from 0:12 for 45s',
    "length": "length 30s",
    "output": 'output "film.mp4" 1920x1080 24fps',
    "seed": "seed 7",
    "heuristic": "heuristic mine like balanced { motion 8 }",
    "syntax": "syntax classic on size { ... }",
    "style": 'style noir = reference "noir.mp4"',
    "param": 'param product: text = "Kettle"',
    "import": 'import "house.cut"',
    "template": "template end_card(line: text) { ... }",
    "use": 'use end_card(line = "Goodbye")',
    "if": 'if time = "day" { ... } else { ... }',
    "section": "section intro for 4 bars { ... }",
    "segment": "segment for 2 bars { ... }",
    "show": 'show "a dog running" or "an animal"',
    "avoid": 'avoid "text on screen"',
    "from": "from drone, phone",
    "pace": "pace 2 2 4 beats",
    "follow": "follow esa_size weight 0.5",
    "require": "require first size in (LS, ELS)",
    "prefer": "prefer motion = left weight 2",
    "order": "order chronological",
    "reuse": "reuse never",
    "pin": 'pin last "jump.mov" from 3.2s',
    "include": 'include "goal.mp4" at 3:12',
    "ban": 'ban "a.mp4" from 4s to 9s',
    "transition": "transition dissolve 8 frames",
    "fade": "fade out 1s",
    "speed": "speed 0.5",
    "fit": "fit crop",
    "title": 'title "Text" at 1s for 2s top right size 6%',
    "image": 'image "logo.png" for 2s top right size 10%',
    "card": 'card "black"',
    "say": 'say "A sentence."',
    "voice": 'voice "NAME"',
    "captions": "captions words",
    "sound": "sound source -12dB",
    "grade": 'grade "look.cube"',
}
"""One line for each word that can start a statement."""

UNITS = ("s", "ms", "frames", "beats", "bars", "shots", "fps", "dB")

OTHER_WORDS = {
    **dict.fromkeys(("sec", "secs", "second", "seconds"), "s"),
    **dict.fromkeys(("msec", "milliseconds"), "ms"),
    **dict.fromkeys(("measure", "measures"), "bars"),
    **dict.fromkeys(("clips", "video", "videos"), "footage"),
    **dict.fromkeys(("audio", "song"), "music"),
    **dict.fromkeys(("wide", "long"), "LS"),
    **dict.fromkeys(("close", "closeup", "close-up"), "CU"),
    **dict.fromkeys(("static", "still"), "stable"),
    **dict.fromkeys(("crossfade", "fade"), "dissolve"),
    **dict.fromkeys(("string", "str"), "text"),
    **dict.fromkeys(("int", "integer", "float"), "number"),
    "f": "frames",
    "medium": "MS",
    "middle": "center",
    "duration": "length",
    "scene": "section",
    "text": "title",
    "exclude": "ban",
}
"""Words that people bring from elsewhere, and the language's word for the same thing."""

LONGEST_COMPARED, MOST_COMPARED = 100, 500
"""Looking for a near miss is slow, so it passes over a longer word, and over any more names."""


def shortened(text: str) -> str:
    """Short enough to stand in a message."""
    return text if len(text) <= 40 else text[:37] + "..."


def either(options: Iterable[str]) -> str:
    """`a, b or c`."""
    *others, last = options
    return f"{', '.join(others)} or {last}" if others else last


def backticked(words: Iterable[str]) -> list[str]:
    """Each word as messages show code."""
    return [f"`{word}`" for word in words]


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known name that was probably meant: by another tool's word for it, swapped letters or likeness."""
    if len(word) > LONGEST_COMPARED:
        return None
    by_lower = {name.lower(): name for name in islice(known, MOST_COMPARED)}
    word = word.lower()
    matches = get_close_matches(OTHER_WORDS.get(word, "").lower(), by_lower, 1, 1)
    matches = matches or [name for name in by_lower if sorted(name) == sorted(word)]
    matches = matches or get_close_matches(word, by_lower, 1, 0.65)
    return by_lower[matches[0]] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Empty when nothing is close."""
    match = nearest(word, known)
    return f"did you mean `{match}`?" if match else ""


def choose_from(word: str, known: Iterable[str]) -> str:
    """The near miss, or else all the choices."""
    names = list(dict.fromkeys(known))
    return did_you_mean(word, names) or (f"write {either(backticked(names[:12]))}" if names else "")


def clash(message: str, first: Span | None, second: Span | None, help: str) -> CutspecError:
    """An error about two places that cannot both stand."""
    places = ((second, ""), (first, "the other is here"))
    return CutspecError(Diagnostic(message, tuple(Label(span, note) for span, note in places if span), help))
