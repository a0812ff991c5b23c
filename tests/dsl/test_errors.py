"""Each file in errors/ says what it must report: `# error: part of the message | part of the hint`."""

import random
import re
from pathlib import Path

import pytest

from cutspec.dsl.diagnostics import CutspecError
from cutspec.dsl.hints import EXAMPLES
from cutspec.dsl.load import load_recipe

CASES = sorted((Path(__file__).parent / "errors").glob("*.cut"))
TOKEN_NAMES = re.compile(r"_END|\$END|_BROKEN|\b(STRING|NUMBER|[LR]BRACE|[LR]PAR|STRAY|UNIT|CLOCK|ANON)\b")


def failure(path, text=None):
    with pytest.raises(CutspecError) as raised:
        load_recipe(path, text=text)
    return raised.value


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_every_error_is_reported_in_one_run(case):
    lines = enumerate(case.read_text(encoding="utf-8").splitlines(), 1)
    expected = {number: line.split("# error: ")[1] for number, line in lines if "# error: " in line}
    found = failure(case).diagnostics
    assert [each.labels[0].span.line for each in found] == list(expected)
    for diagnostic, wanted in zip(found, expected.values(), strict=True):
        message, _, hint = wanted.partition(" | ")
        assert message in diagnostic.message
        assert hint in diagnostic.help


def test_an_error_shows_its_place_and_a_hint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert str(failure(Path("trip.cut"), "section a {\n\trequire size = CUU\n}")).splitlines() == [
        "error: unknown size `CUU`",
        " --> trip.cut:2:17",
        "2 |  require size = CUU",
        "  |                 ^^^",
        "help: did you mean `CU`?",
    ]


def doubling(levels, body):
    chain = (f"template t{n}(x: text) {{ {body.replace('NEXT', f't{n + 1}')} }}" for n in range(levels))
    return "\n".join([*chain, f"template t{levels}(x: text) {{ }}", 'use t0(x = "ab")'])


def repeated(body, levels=12):
    chain = (f"template t{n} {{ use t{n + 1}; use t{n + 1} }}" for n in range(levels))
    return "\n".join([*chain, f"template t{levels} {{ {body} }}", "use t0"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("template a { use b }\ntemplate b { use a }\nuse a", "uses itself"),
        (repeated("", levels=30), "more than 50,000 statements"),
        (repeated("show " + '"a" or ' * 999 + '"a"'), "more than 200,000 values"),
        (repeated(f'title "{"a" * 9999}"'), "more than 10,000,000 characters"),
        (f'param p: text = "{"a" * 9999}"\n' + repeated("title p"), "more than 10,000,000 characters"),
        (f'param p: text = "{"a" * 9999}"\n' + repeated('title "{p}"'), "more than 10,000,000 characters"),
        (repeated("fit pda"), "stopped after meeting these errors"),
        (doubling(30, 'use NEXT(x = "{x}{x}")'), "grows past"),
        (doubling(99, "use NEXT(x = x)"), "more than 32 deep"),
        ("if true {" * 999, "more than 32 deep"),
        ("seed 1;" * 140_000, "this file has more than 50,000 statements"),
        ("#" * 1_000_001, "longer than"),
        ("seed " + "9" * 9999, "digits"),
        ("oops\n" * 999, "stopped after 50 errors"),
        ("use a(\n", "never closed"),
    ],
    ids=range(15),
)
def test_runaways_are_refused(tmp_path, text, message):
    assert message in str(failure(tmp_path / "a.cut", text))


def test_a_runaway_keeps_the_errors_before_it(tmp_path):
    first, last = failure(tmp_path / "a.cut", "oops\ntemplate a { use a }\nuse a").diagnostics
    assert (first.message, last.message) == ("unknown statement `oops`", "template `a` uses itself")


@pytest.mark.parametrize(
    ("text", "value", "message"),
    [
        ("card p", "hsl(1,900%,9%)", "not a solid colour"),
        ("card p", f"rgb({'9' * 400}%,1%,1%)", "not a solid colour"),
        ("image p", "a" * 256, "each name in it 255"),
        ("image p", "a/" * 2500, "4,000 characters"),
        ("image p", "a\0", "null character"),
        ("image p", "\ud800", "valid Unicode"),
        ("title p", "caf\udce9", "not UTF-8"),
    ],
    ids=range(7),
)
def test_values_that_nothing_can_use(tmp_path, text, value, message):
    with pytest.raises(CutspecError, match=message):
        load_recipe(tmp_path / "a.cut", {"p": value}, text=f"param p: text; {text}")


def test_files_that_are_no_recipe(tmp_path):
    (tmp_path / "a.cut").write_text('import "b.cut"')
    (tmp_path / "b.cut").write_text('import "a.cut"')
    (tmp_path / "wide.cut").write_text("seed 1", encoding="utf-16")
    assert "a.cut > b.cut > a.cut" in str(failure(tmp_path / "a.cut"))
    assert "not UTF-8" in str(failure(tmp_path / "wide.cut"))
    assert "did you mean `wide.cut`?" in str(failure(tmp_path / "wde.cut"))
    assert "is not a file" in str(failure(tmp_path))


def test_mangled_recipes_give_only_diagnostics(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/language.md").read_text(encoding="utf-8")
    texts = [*re.findall(r"```cut\n(.*?)```", manual, re.DOTALL), *EXAMPLES.values()]
    samples = [re.findall(r'"[^"\n]*"|[\w.:]+|\s+|.', text) for text in texts]
    pieces = [piece for sample in samples for piece in sample] + list('{}()";\n\0\\%-') * 30
    rng = random.Random(1)
    for _ in range(1000):
        words = list(rng.choice(samples))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(words) + 1)
            words[at : at + rng.randint(0, 2)] = rng.choices(pieces, k=rng.randint(0, 2))
        try:
            load_recipe(tmp_path / "a.cut", text="".join(words))
        except CutspecError as raised:
            assert raised.diagnostics
            assert not any(TOKEN_NAMES.search(each.message + each.help) for each in raised.diagnostics)
