"""English phrases that name something to see: tidied, shortened and joined."""

import re
import unicodedata
from collections.abc import Sequence

LINKS = "in|on|at|over|under|near|by|through|across|along|inside|beside|behind|against|among|around|from|with|into"
_LINK = re.compile(rf" (?:{LINKS}) ", re.IGNORECASE)
_DOING = re.compile(r"(?<=\w\w\w) (?:who |that |which )?(?:is |are )?\w{3,}ing\b.*", re.IGNORECASE)
_ARTICLE = re.compile(r"(?:an?|the|some|my|our) ", re.IGNORECASE)
_QUALITY = re.compile(
    r"(?i)\b(?:big|small|little|large|huge|tiny|giant|tall|young|old|cute|pretty|wild|dark|bright|red|orange(?= \w)"
    r"|yellow|green|blue|purple|pink|brown|gr[ae]y|golden|(?<!and )white|black(?! and)|sunny|snowy|misty|rainy|busy"
    r"|empty|fluffy|happy|angry|\w{3,}(?:ful|less|ous)) (?=\w)"
)


def whole_words(pattern: str) -> re.Pattern[str]:
    """The pattern in any case, and never as part of a longer or hyphenated word."""
    return re.compile(rf"(?<![\w-])(?:{pattern})(?![\w'-])", re.IGNORECASE)


def printable(text: str) -> str:
    """Text that is safe in a comment and a terminal: single spaces stand for line breaks and control characters."""
    unsafe = ("Cc", "Cs", "Zl", "Zp")
    return " ".join("".join(" " if unicodedata.category(sign) in unsafe else sign for sign in text).split())


def one_line(text: str) -> str:
    """Printable text with no double quotes, fit to stand between a pair of them."""
    return printable(text).replace('"', "'")


def subject_and_setting(phrase: str) -> tuple[str, str]:
    """The phrase "a dog in a park" is about "a dog", and set in "a park"."""
    subject, *setting = _LINK.split(phrase, maxsplit=1)
    return subject, "".join(setting)


def simpler(phrase: str) -> list[str]:
    """Looser and looser versions of a phrase: without its setting, then its action, then its adjectives."""
    subject = subject_and_setting(phrase)[0]
    still = _DOING.sub("", subject)
    still = subject if _ARTICLE.fullmatch(still + " ") else still
    bare = _QUALITY.sub("", still)
    if bare != still:
        bare = re.sub(r"(?i)^an? (?=(\w))", lambda found: "an " if found[1] in "aeiou" else "a ", bare)
    return [text for text in dict.fromkeys([subject, still, bare]) if text != phrase]


def name_for(phrase: str) -> str:
    """A word or two for a section's name."""
    subject = subject_and_setting(phrase)[0]
    words = re.findall(r"\w+", _QUALITY.sub("", _ARTICLE.sub("", subject, 1) if _ARTICLE.match(subject) else subject))
    return "_".join(words[:3]).lower()


def listed(things: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(things[:-1]), *things[-1:]]))
