"""What a brief in plain English asks for, as far as word lists can tell."""

import re
from dataclasses import dataclass, field
from statistics import fmean

from cutspec.runtime.draft.lengths import take_length
from cutspec.runtime.draft.phrases import LINKS, one_line, whole_words

CALM, LIVELY = 0.1, 0.95
MOODS = {
    CALM: "calm(?:ly|er)?|quiet(?:ly|er)?|slow(?:ly|er)?|gentl[ey]|peaceful(?:ly)?|serene|soft(?:ly)?|relax(?:ed|ing)"
    "|dreamy|silen(?:t|ce)"
    "|tranquil|mellow|soothing|lazy|sad|melanchol(?:y|ic)|nostalgic|(?:wind|slow|calm)(?:s|ing)? down",
    0.65: "upbeat|playful|fun|funny|cheerful|joyful|lively|tense|(?:high )?tension|dramatic",
    LIVELY: "fast(?:er)?|quick(?:ly|er)?|rapid|energetic|high[- ]energy|intense|exciting|frantic|explosive|dynamic"
    "|epic|punchy|thrilling|furious|hectic|climax|adrenaline(?:[- ]\\w+ing)?|action(?:[- ]packed)?|speed(?:s|ing)? up",
}
"""Words, by the energy that they ask for."""
SHAPES = {
    "1080x1920": "vertical|9:16|reels?|tiktok|portrait (?:format|mode|video)",
    "1080x1080": "(?:^|(?<=\\ba ))square(?= video| clip| edit| montage| ad\\b| format)|1:1",
}
SPELLED_OUT = dict.fromkeys(["text", "words", "titles", "captions", "subtitles", "writing"], "text on screen")
"""Words that CLIP understands better at more length."""

_ON = r"(?: (?:it|off|out|up))?(?: (?:with|on|in|at|by))?"
_TURNS = whole_words(
    rf"(?P<first>(?:start|begin|open)(?:s|ing|ning)? (?:off |out )?(?:with|on|in|at|by)|(?:start|begin)(?:s|ing|ning)?"
    r"|(?:^|(?<=[.,;:] ))(?:open|first)|at first)"
    rf"|(?P<last>(?:end|finish|conclude)(?:s|es|ing)?{_ON}|clos(?:e|es|ing) (?:with|on)|finally|lastly)"
    r"|(?P<next>then|(?:^|(?<=[.,;:] ))next|after(?:wards| that)|followed by|later|in the middle"
    r"|(?:build|builds|building|move|moves|moving|cut|cuts|cutting|switch|leading)(?: up| on)? (?:to|into|towards?))"
)
"""Words of order, by the stage of the story that they begin."""
_PUT_LAST = re.compile(r"([^.,;:]+?) (?:at|for|as) the (?:very )?(end|ending|finale)\b", re.IGNORECASE)
_PUT_FIRST = re.compile(
    r"([^.,;:]+?) (?:(?:at|for|as) the (?:very )?(?:start|beginning|opening)\b"
    r"|(?<!at )first(?=[,.;]| (?:and )?then|$))",
    re.IGNORECASE,
)
_JOURNEY = re.compile(r"\bfrom ([^.,;:]+?) to (?=\w)", re.IGNORECASE)
_NOT = whole_words(
    r"no|not|without|never|nothing(?: with| of)?|none of|avoid(?:ing)?|except(?: for)?|exclud(?:e|ing)|skip"
    r"|(?:leave|keep|cut) out|(?:do not|don't|dont)(?: (?:show|use|include|want))?"
)
_CLAUSES = re.compile(r"[.;:!?()]+(?: |$)|[;(]| [-\u2013\u2014]+ |\u2014|\bbut\b", re.IGNORECASE)
_ITEMS = re.compile(r",|(?<!black) (?:and|or|nor|plus|&) |^(?:and|or) ", re.IGNORECASE)
_LINE_BREAK = re.compile(r"\s*\n[\s*\u2022-]*")
"""With the bullet that may follow it."""
_TITLE = re.compile(r"(?i)(?:with )?(?:the |a )?(?:titled?|called|named):? [\"\u201c]([^\"\u201d]+)[\"\u201d]")
_MOOD = whole_words(rf"(?:(?:very|too|really|more) )?(?:{'|'.join(MOODS.values())})(?:[- ](?:paced|moving|cut|cuts))?")
_RESUMING = re.compile(
    rf"(?i), (?=(?:and )?(?:just|only|show|keep|make|use|with|mostly|lots|{'|'.join(MOODS.values())})\b)"
)
"""A comma after which a list of things to avoid is over."""
_PRODUCT = (
    "videos?(?! games?)|montage|mashup|edit|reel|trailer|teaser|promo|ad|advert|story|tribute|portrait|compilation"
    "|recap|(?<!white )film|movie|piece|clips?|shots?|footage|scenes?|moments|highlights|bits|sequence|documentary"
)
_SPELL = r"^(?:an? |the |our |my )?(?:life|day|morning|afternoon|evening|time|trip|journey|adventure) (?:in|at|to|of)\b"
_FRAME = re.compile(rf"(?i)^.*?\b(?:{_PRODUCT}) (?:of|about|with|on|showing|featuring|from|that shows)\b|{_SPELL}")
"""Words that lead up to the subject, such as "a montage of"."""
_PURPOSE = re.compile(r"(?i)\b(?:for|(?:cut|set|synced|timed) to|to the (?:beat|music)|that feels?)\b.*")
_IDLE = (
    rf"{_PRODUCT}|make|create|cut|cuts|give|me|i|we|i'd|want|need|would|like|please|show|shows|showing|use|include|keep"
    "|it|go|get|gets|should|be|is|something|anything|everything|some|any|all|lots|plenty|of|only|just|mostly|more|very"
    "|too|then|and|or|with|about|to|nice|good|great|best|cool|beautiful|cinematic|short|long|pace|pacing|mood|feel|vibe"
    "|tone|music|song|beat|energy|build|building|things|stuff|my|our|this|these|finish|ending|finale|note"
)
_EDGES = re.compile(rf"(?i)^(?:(?:(?:an?|the) )?(?:{_IDLE}|{LINKS})(?: |$))+|(?:(?:^| )(?:{_IDLE}|{LINKS}|an?|the))+$")
"""Words at either end of a phrase that name nothing to see."""
LONGEST = 2000
"""Characters of a brief."""


@dataclass
class Act:
    """A stage of the story. Its subjects come in no set order."""

    subjects: list[str] = field(default_factory=list)
    energy: float | None = None


@dataclass
class Brief:
    """What was read from a brief. `size` is an `output` size, such as 1080x1920."""

    text: str
    acts: list[Act]
    avoid: list[str]
    seconds: float | None = None
    title: str | None = None
    size: str | None = None

    @property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys(subject for act in self.acts for subject in act.subjects))


def read_brief(written: str) -> Brief:
    """The title, the shape and the length are taken out in turn. The words that remain tell the story."""
    title = _TITLE.search(written)
    text = _LINE_BREAK.sub(". ", _TITLE.sub(",", written).strip(" \n*-\u2022"))
    text = one_line(text.replace("\u2019", "'"))
    size = next((size for size, words in SHAPES.items() if whole_words(words).search(text)), None)
    if size:
        text = whole_words(SHAPES[size]).sub("video", text)
    seconds, text = take_length(text)
    acts, avoid = _story(text)
    return Brief(one_line(written), acts, avoid, seconds, (title and one_line(title[1])) or None, size)


def _story(text: str) -> tuple[list[Act], list[str]]:
    """The acts in order, and what to avoid. Other ways to give an order are first reworded as "start" and "end"."""
    text = _PUT_FIRST.sub(r" start with \1;", _PUT_LAST.sub(r" end with \1;", text))
    stages: dict[str, list[Act]] = {"theme": [], "first": [], "next": [], "last": []}
    avoid: list[str] = []
    for stage, words in _stages(_JOURNEY.sub(r"; start with \1; end with ", text)):
        act = _act(words, avoid, opening=not any(stages.values()))
        if act.subjects or act.energy is not None:
            stages[stage].append(act)
    return _in_order(**stages), list(dict.fromkeys(avoid))


def _stages(text: str) -> list[tuple[str, str]]:
    """Each word of order governs the rest of its sentence. What none governs is the theme."""
    found = []
    for sentence in re.split(r"(?<=[.!?]) ", " ".join(text.split())):
        stage, start = "theme", 0
        for turn in _TURNS.finditer(sentence):
            found.append((stage, sentence[start : turn.start()]))
            stage, start = str(turn.lastgroup), turn.end()
        found.append((stage, sentence[start:]))
    return found


def _act(words: str, avoid: list[str], *, opening: bool) -> Act:
    """A negation governs the rest of its clause. One that opens the brief ends at a comma, unless it has "or"."""
    subjects: list[str] = []
    moods = []
    for clause in _CLAUSES.split(words):
        wanted, *refusals = _NOT.split(clause)
        for refusal in refusals:
            short = opening and not subjects and not _subjects(wanted) and not re.search(r"(?i)\bn?or\b", refusal)
            refused, *resumed = re.split("," if short else _RESUMING, refusal)
            things = _subjects(refused)
            avoid += [SPELLED_OUT.get(thing.lower(), thing) for thing in things]
            moods += [] if things else [0.7 - mood / 2.5 for mood in _moods(refused)]
            wanted = ",".join([wanted, *resumed])
        subjects += _subjects(wanted)
        moods += _moods(wanted)
    return Act(list(dict.fromkeys(subjects)), fmean(moods) if moods else None)


def _moods(words: str) -> list[float]:
    return [
        energy
        for found in _MOOD.findall(words)
        for energy, mood in MOODS.items()
        if re.search(rf"\b(?:{mood})\b", found.lower())
    ]


def _subjects(words: str) -> list[str]:
    found = []
    for item in _ITEMS.split(words.strip()):
        item = " ".join(_MOOD.sub("", _PURPOSE.sub("", item)).split()).strip("'")
        phrase = _EDGES.sub("", _EDGES.sub("", _FRAME.sub("", item).strip()))
        if re.search(r"[^\W\d]", phrase):
            found.append(re.sub(r"^[A-Z](?=[a-z ])", lambda capital: capital[0].lower(), phrase))
    return found


def _in_order(theme: list[Act], first: list[Act], next: list[Act], last: list[Act]) -> list[Act]:
    """The theme fills whatever stage the brief leaves open, and lends its subjects and mood to acts that lack them."""
    moods = [act.energy for act in theme if act.energy is not None]
    whole = Act([subject for act in theme for subject in act.subjects], fmean(moods) if moods else None)
    if next:
        acts = [*(first or [whole] * bool(theme)), *next, *last]
    else:
        acts = [*first, *[whole] * bool(whole.subjects or not first or not last), *last]
    return [Act(act.subjects or whole.subjects, whole.energy if act.energy is None else act.energy) for act in acts]
