"""A shot's energy terms in plain words."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from cutspec.runtime.edit.explaining import Explainer, Explanation
from cutspec.runtime.solve.terms.variety import RELATED

STILL = 1.0
"""Flow under this, in the index's unit, looks like no movement."""


class Words(NamedTuple):
    """A sentence about one term."""

    text: str
    good: bool | None
    """Whether it speaks for the shot or against it; None for neither."""


_CROP = (
    "The crop loses more of the subject than elsewhere in this take",
    "An average crop",
    "The crop keeps the subject",
)


def _graded(value: float, edges: Sequence[float], bad: str, fair: str, good: str) -> Words:
    return (Words(bad, False), Words(fair, None), Words(good, True))[bisect_right(edges, value)]


def in_words(explainer: Explainer, why: Explanation) -> dict[str, Words]:
    """For each of the explanation's terms. One that has no sentence here is described by its sign."""
    if (index := explainer.index(why.number)) is None:
        return {}
    slot, measured, terms = explainer.slots[index], why.measures, why.terms
    words = {
        "quality": _graded(
            measured["quality"],
            (0.7, 0.9),
            "Blurred, shaky or badly exposed",
            "A little soft, shaky or dim",
            "A clean picture",
        ),
        "capture order": Words("Early footage leans to the start", None),
        "crop": _graded(-terms.get("crop", 0), (-0.5, 0.5), *_CROP),
        "opening": Words("Opens its subject, so what it shows counts twice", None),
        "variety": Words("Close to a jump cut from the shot before", False),
        "side by side": Words("From the same take as the shot before", False),
        "prefer": Words("Has what `prefer` asks for", True),
    }
    if slot.show:
        words["relevance"] = _relevance(explainer, index, slot.show.queries)
    if slot.avoid:
        window, queries = explainer.edit[[index]], explainer.setting.queries
        above, text = max((queries[avoid.query].above_floor(window).item(), avoid.query) for avoid in slot.avoid)
        words["avoid"] = _graded(-above, (0, 0.5), f"Shows “{text}”", f"Comes near “{text}”", f"Clear of “{text}”")
    if "energy" in terms:
        music = ("quiet", "moderate", "loud")[bisect_right((1 / 3, 2 / 3), measured["loudness"])]
        verbs = "does not suit", "roughly suits", "suits"
        sentences = (f"Its movement {verb} the {music} music here" for verb in verbs)
        words["energy"] = _graded(-terms["energy"] / slot.weights.energy, (0.55, 0.8), *sentences)
    if "m2" in measured:
        words |= _of_the_cut(measured)
    if "syntax" in terms:
        words["syntax"] = Words(
            f"A kind of cut that the syntax {'likes' if terms['syntax'] < 0 else 'dislikes'}", terms["syntax"] < 0
        )
    return {
        name: words.get(name) or Words(f"Counts {'for' if energy < 0 else 'against'} this shot", energy < 0)
        for name, energy in terms.items()
    }


def _relevance(explainer: Explainer, index: int, texts: Sequence[str]) -> Words:
    """About the first alternative that it shows, or else the one that it comes nearest."""
    queries = [explainer.setting.queries[text] for text in texts]
    scored = [(query.above_floor(explainer.edit[[index]]).item(), query) for query in queries]
    above, query = next((pair for pair in scored if pair[0] >= 0), max(scored, key=lambda pair: pair[0]))
    sentences = (f"{how} match for “{query.text}”" for how in ("Only a weak", "A fair", "A strong"))
    return _graded(above, (0, query.headroom / 2), *sentences)


def _of_the_cut(measured: dict[str, float]) -> dict[str, Words]:
    carried = _graded(
        measured["m3"],
        (0.55, 0.75),
        "Movement breaks at the cut",
        "Movement changes a little at the cut",
        "Movement carries across the cut",
    )
    return {
        "consistency": _graded(
            measured["m2"],
            (0.6, RELATED - 0.1),
            "Looks unlike the shot before",
            "Looks a little like the shot before",
            "Keeps the look of the shot before",
        ),
        "motion": Words("Both sides of the cut are nearly still", True) if measured["flow at cut"] < STILL else carried,
        "framing": _graded(
            measured["m4"],
            (0.75, 0.88),
            "The eye has to jump at the cut",
            "The eye moves a little at the cut",
            "The eye stays where it is across the cut",
        ),
    }
