import random

import pytest

from cutspec.runtime.draft.brief import CALM, LIVELY, read_brief
from cutspec.runtime.draft.phrases import name_for, simpler


@pytest.mark.parametrize(
    ("text", "acts", "avoid"),
    [
        ("dogs, then cats, then birds", [["dogs"], ["cats"], ["birds"]], []),
        (
            "Make a video of dogs and sport for Instagram, no cartoons or logos",
            [["dogs", "sport"]],
            ["cartoons", "logos"],
        ),
        ("no text, start calm, end with dogs", [[], ["dogs"]], ["text on screen"]),
        ("No people, forests and birds", [["forests", "birds"]], ["people"]),
        ("No people, cars or signs. Just trees.", [["trees"]], ["people", "cars", "signs"]),
        ("Flowers. Don\u2019t show people.", [["flowers"]], ["people"]),
        ("dogs playing with a ball but not cats", [["dogs playing with a ball"]], ["cats"]),
        (
            "End on a sunset. Open with a harbour. Boats and gulls.",
            [["a harbour"], ["boats", "gulls"], ["a sunset"]],
            [],
        ),
        ("black and white film, with a sunset at the end", [["black and white film"], ["a sunset"]], []),
        ("from a meadow to a city", [["a meadow"], ["a city"]], []),
        ("A film about horses: start slow, then go fast", [["horses"], ["horses"]], []),
        ("a flower opening, a dog next to a door", [["a flower opening", "a dog next to a door"]], []),
        ("- a rabbit\r\n- squirrels\r\n- no text", [["a rabbit", "squirrels"]], ["text on screen"]),
        ("gulls and boats first, then a harbour", [["gulls", "boats"], ["a harbour"]], []),
        ("life in the forest", [["the forest"]], []),
        ("something fun", [[]], []),
        ("", [[]], []),
    ],
)
def test_subjects_order_and_negations(text, acts, avoid):
    brief = read_brief(text)
    assert [act.subjects for act in brief.acts] == acts
    assert brief.avoid == avoid


def test_moods_belong_to_their_acts_and_can_be_negated():
    assert [act.energy for act in read_brief("start calm, then dogs, end intense").acts] == [CALM, None, LIVELY]
    brief = read_brief("dogs, not too fast")
    assert brief.acts[0].energy < 0.4
    assert brief.avoid == []


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("a 30-second video of dogs", 30),
        ("45s of dogs", 45),
        ("dogs, one minute", 60),
        ("dogs, 1:30 long", 90),
        ("1 minute 30 seconds of dogs", 90),
        ("half a minute of dogs", 30),
        ("twenty five seconds of dogs", 25),
        ("a Forty-Five-second ad", 45),
        ("six seconds of dogs", 6),
        ("a minute and a half of dogs", 90),
        ("two and a half minutes of dogs", 150),
        ("one minute and twenty five seconds of dogs", 85),
        ("a 1940s newsroom", None),
        ("a dog, then a second dog", None),
        ("an 80s party", None),
        ("dogs, 9:16", None),
        ("gym, as fast as possible", None),
        ("dogs, with a cut every 2 seconds", None),
    ],
)
def test_length(text, seconds):
    assert read_brief(text).seconds == seconds


def test_title_and_shape():
    brief = read_brief('A vertical trailer titled "No Way Out", with a town square')
    assert (brief.title, brief.size, brief.avoid, brief.subjects) == ("No Way Out", "1080x1920", [], ["a town square"])


def test_phrases_loosen_step_by_step():
    assert simpler("an old dog running on grass") == ["an old dog running", "an old dog", "a dog"]
    assert simpler("a flying squirrel") == simpler("a tall building")[1:] == []
    assert name_for("a big rabbit in a meadow") == "rabbit"


def test_any_row_of_words_is_a_brief():
    signs = 'start with no not then end , . : and or a dog 30s calm " \n from to the at - but of video ( é'
    words, chance = signs.split(" "), random.Random(0)
    for _ in range(500):
        brief = read_brief(" ".join(chance.choices(words, k=chance.randrange(14))))
        assert brief.acts
        assert all(text.strip() and "\n" not in text for text in [*brief.subjects, *brief.avoid])
