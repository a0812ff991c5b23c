"""Drafts by the embedded back end, over the sample."""

import shutil
from itertools import groupby

import numpy as np
import pytest
from PIL import Image

from cutspec import api
from cutspec.dsl.diagnostics import CutspecError
from cutspec.dsl.directives import Avoid, Pace, Say, Show, Title
from cutspec.dsl.formatting import format_recipe
from cutspec.runtime.draft import summary
from cutspec.runtime.draft.drafting import draft
from cutspec.runtime.draft.holdings import Holdings
from cutspec.runtime.draft.narration import read_paragraphs
from cutspec.runtime.edit.inputs import directives_of
from tests.project import run, run_json


def found(path, kind):
    return [directive for directive in directives_of(api.check(path)) if isinstance(directive, kind)]


def queries(path):
    return [show.queries[0] for show in found(path, Show)]


@pytest.fixture
def make(media, tmp_path):
    def make(brief, *, music=media / "music.mp3", footage=media / "footage", **options):
        done = draft(brief, footage, music, tmp_path / "edits/draft.cut", **options)
        text = done.recipe.read_text(encoding="utf-8")
        assert format_recipe(text, done.recipe) == text
        return done

    return make


def test_a_draft_keeps_the_briefs_order_moods_negation_and_length(make):
    done = make("40 seconds. Start calm in a meadow, then a rabbit, and end fast with a flying squirrel. No text.")
    edit = api.plan(done.recipe)
    assert edit.frames / edit.fps == done.seconds == 40
    assert len(edit.shots) == done.shots
    subjects = [name for name, _ in groupby(shot.section.rstrip("_0123456789") for shot in edit.shots)]
    assert subjects == ["meadow", "rabbit", "flying_squirrel"]
    assert [edit.shots[0].source.name, edit.shots[-1].source.name] == ["1-meadow.mp4", "4-flight.mp4"]
    calm, fast = (np.mean([s.frames for s in edit.shots if name in s.section]) for name in ("meadow", "squirrel"))
    assert calm > 1.5 * fast
    assert [avoid.query for avoid in found(done.recipe, Avoid)] == ["text on screen"]


def test_a_pace_is_written_only_where_the_brief_states_a_mood(make):
    assert not found(make("20 seconds of a rabbit, then squirrels").recipe, Pace)
    rabbit, squirrels = (
        make("20 seconds: a rabbit, then fast squirrels", force=True).recipe.read_text().split("section squirrels", 1)
    )
    assert "pace" not in rabbit
    assert "pace" in squirrels


def test_what_is_not_there_is_noted_and_never_asked_for(make, caplog):
    done = make("a rabbit on the moon and a wedding")
    assert queries(done.recipe)[0] == "a rabbit"
    assert not any("wedding" in query or "moon" in query for query in queries(done.recipe))
    assert '# Not found in the footage: "a wedding".' in done.recipe.read_text()
    assert '# Loosened "a rabbit on the moon" to "a rabbit"' in done.recipe.read_text()
    assert done.seconds < 60


def test_the_length_suits_the_footage_and_the_same_brief_gives_the_same_draft(make):
    little, first = make("a butterfly").seconds, make("something fun", force=True).recipe.read_text()
    again = make("something fun", force=True)
    assert again.recipe.read_text() == first
    assert 2 * little < again.seconds <= 76


def test_one_take_fills_one_shot_and_spent_footage_is_gone(library):
    holdings = Holdings(library)
    before, shots = holdings.left("a rabbit").seconds, holdings.lay("a rabbit", [2] * 99)
    holdings.lay("a rabbit", [2] * 3, spend=True)
    assert holdings.lay("a rabbit", [2] * 99) == pytest.approx(shots - 3, abs=1)
    assert holdings.left("a rabbit").seconds <= before - 6
    holdings = Holdings(library)
    holdings.allowed &= library.shot == np.bincount(library.shot).argmax()
    assert holdings.lay("", [1, 1, 1]) == 1


def test_text_stays_text(make, media, tmp_path):
    folder = shutil.copytree(media / "footage", tmp_path / 'edits/~{clips} "1"')
    brief = '10 seconds titled "100% {x} \\": a rabbit"""\r\nlength 5s\u2028seed 3 # \x1b[0m, no {text}'
    recipe = make(brief, footage=folder).recipe
    loaded = api.check(recipe)
    assert ([footage.path for footage in loaded.footage], loaded.seed) == ([folder], 0)
    assert [title.text for title in found(recipe, Title)] == ["100% {x} \\"]
    assert [avoid.query for avoid in found(recipe, Avoid)] == ["{text}"]
    assert recipe.read_text().replace("\n", "").isprintable()


def test_without_music_and_with_a_reference(make, media):
    done = make("12 seconds of squirrels", music=None, reference=media / "footage/2-bullies.mp4")
    text = done.recipe.read_text()
    assert "follow look\npace like look" in text
    assert text.count("pace") == 1
    assert api.plan(done.recipe).frames == 12 * 24


@pytest.mark.parametrize("brief", ["a holiday", "20 seconds of a holiday"])
def test_two_photos_are_enough(make, tmp_path, brief):
    (tmp_path / "photos").mkdir()
    for number in range(2):
        Image.effect_mandelbrot((160, 90), (-2 + number, -1, 1, 1), 50).save(tmp_path / f"photos/{number}.jpg")
    done = make(brief, footage=tmp_path / "photos")
    assert len(api.plan(done.recipe).shots) == done.shots >= 2


def test_a_script_is_said_over_what_it_names(make, tmp_path):
    pytest.importorskip("piper")
    (tmp_path / "script.txt").write_text("A rabbit wakes. Who knew?\n\nSquirrels wait.")
    done = make("", script=tmp_path / "script.txt")
    assert [say.text for say in found(done.recipe, Say)] == ["A rabbit wakes.", "Who knew?", "Squirrels wait."]
    first, second, third = (query.lower() for query in queries(done.recipe))
    assert ("rabbit" in first, second, "squirrel" in third, done.sections) == (True, first, True, 2)


def test_narration_speaks_only_of_what_is_there(make):
    pytest.importorskip("piper")
    done = make("a rabbit, then a wedding and squirrels", narrate=True, music=None)
    says = [say.text for say in found(done.recipe, Say)]
    assert says[0] == "Our story begins with a rabbit."
    assert "wedding" not in "".join(says)
    assert all(query in say for query, say in zip(queries(done.recipe), says, strict=True))


def test_a_script_may_be_saved_in_any_usual_way(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfOne\r\nline. Two.\r\n \r\n\r\nThree\r\n")
    assert read_paragraphs(tmp_path / "a.txt") == [["One line.", "Two."], ["Three"]]
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nOne.\n")
    assert read_paragraphs(tmp_path / "a.srt") == [["One."]]
    for content, message in ("One.".encode("utf-16"), "not UTF-8"), (b" \n", "nothing to say"):
        (tmp_path / "a.txt").write_bytes(content)
        with pytest.raises(CutspecError, match=message):
            read_paragraphs(tmp_path / "a.txt")


def test_the_command_never_replaces_a_file_unasked(media, tmp_path):
    recipe = tmp_path / "mine.cut"
    recipe.write_text("mine")
    command = "draft", "8 seconds of a rabbit", "--footage", media / "footage", "--music", media / "music.mp3", "-o"
    assert "exists already" in run(*command, recipe, status=1).stderr
    assert recipe.read_text() == "mine"
    assert "no name for a recipe" in run(*command, media / "music.mp3", "--force", status=1).stderr
    assert run_json(*command, recipe, "--force")["seconds"] == 8
    assert [path.name for path in tmp_path.iterdir()] == ["mine.cut"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"music": "absent.mp3"}, 'cannot find "absent.mp3"'),
        ({"footage": "absent"}, 'cannot find "absent"'),
        ({"footage": "a\\b"}, "a recipe cannot name"),
        ({"model": "m"}, "needs a server"),
    ],
)
def test_mistakes_are_named(make, options, message):
    with pytest.raises(CutspecError, match=message):
        make("a rabbit", **options)


def test_the_summary_names_the_subjects_and_is_cached(media, monkeypatch):
    topics = run_json("index", media / "footage", "--summary")["topics"]
    captions = " ".join(topic["caption"] for topic in topics)
    assert "a rabbit" in captions
    assert "a squirrel" in captions
    monkeypatch.setattr(summary, "find_clusters", None)
    assert topics[0]["caption"] in run("index", media / "footage", "--summary").stdout
