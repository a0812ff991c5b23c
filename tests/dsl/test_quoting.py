import random

import pytest

from cutspec.dsl.diagnostics import CutspecError
from cutspec.dsl.load import load_recipe
from cutspec.dsl.quoting import path_literal, text_literal
from cutspec.runtime.edit.starter import write_starter


@pytest.mark.parametrize(
    ("text", "literal"),
    [
        ("a {dog} # \\", '"a {{dog}} # \\"'),
        ('12"', '"""12""""'),
        ('"a" b', '""""a" b"""'),
        ("a\n  b\n", '"""\na\n  b\n\n"""'),
    ],
)
def test_the_plainest_spelling(text, literal):
    assert text_literal(text) == literal


def test_text_reads_back_the_same_or_is_refused(tmp_path):
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices('"""\n {}a#;\\\r', k=rng.randrange(7)))
        try:
            literal = text_literal(text)
        except CutspecError:
            assert any(part in f"\n{text}" for part in ('"""', "\r", "\n ")), text
        else:
            recipe = load_recipe(tmp_path / "a.cut", text=f"title {literal}; title {literal}")
            assert [title.text for title in recipe.directives] == [text, text]


@pytest.mark.parametrize("name", ['a"""; seed 1 #', "a\\b", "a\nb", "caf\udce9"])
def test_a_file_that_no_recipe_can_name(name):
    with pytest.raises(CutspecError, match="cannot name the file"):
        path_literal(name)


def test_a_starter_names_awkward_folders(tmp_path):
    folders = [tmp_path / name for name in ('12"', "{x}", "~")]
    for folder in folders:
        folder.mkdir()
        (folder / "a.mp4").touch()
    assert [footage.path for footage in load_recipe(write_starter(tmp_path)).footage] == folders
