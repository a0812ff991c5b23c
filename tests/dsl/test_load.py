import re
from fractions import Fraction
from pathlib import Path

import pytest

from cutspec.dsl.diagnostics import CutspecError
from cutspec.dsl.hints import EXAMPLES
from cutspec.dsl.load import expand_recipe, load_recipe, parse_recipe
from cutspec.dsl.values import Duration

MANUAL = (Path(__file__).parents[2] / "docs/language.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```cut\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture
def load(tmp_path):
    return lambda text, **params: load_recipe(tmp_path / "film.cut", params, text=text)


def test_the_manuals_examples_load(load, tmp_path):
    for block in BLOCKS:
        if named := re.match(r"# (\w+\.cut)\n", block):
            (tmp_path / named[1]).write_text(block, encoding="utf-8")
        load(block)
    assert {line.split()[0] for block in BLOCKS for line in block.splitlines() if line} >= EXAMPLES.keys()


@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        ('show "a" or "b"', {"queries": ("a", "b")}),
        ("pace auto", {}),
        ("require 3rd size in (cu, Ecu)", {"position": 3, "attribute": "size", "values": ("CU", "ECU")}),
        ("require motion not in (in, out)", {"attribute": "motion", "values": ("in", "out"), "negated": True}),
        ('prefer last tag = "A" weight 2', {"position": -1, "attribute": "tag", "values": ("A",), "weight": 2}),
        ("include each file", {"each_file": True}),
        ('include each tag = "goal"', {"each_tag": "goal"}),
        ("sound source -12dB", {"level": -12}),
        ('card "Navy"', {"color": "#000080"}),
        ('title "{{a}} #1" top size 6%', {"text": "{a} #1", "vertical": "top", "size": 0.06}),
        ('title "a" left center', {"text": "a", "vertical": "center", "horizontal": "left"}),
        ('say """\n  One "two"\n  three\n  """', {"text": 'One "two"\nthree'}),
        ('param file: text = "a"; say file', {"text": "a"}),
        ('param title: text = "a"; param size: number = 5; title title size size%', {"text": "a", "size": 0.05}),
        ('param motion: text = "flat"; heuristic motion', {"name": "motion"}),
        ('param mode: "crop" | "pad" = "pad"; fit mode', {"mode": "pad"}),
        ('param n: number = 1.50; param t: text = "{{n}}"; avoid "{n} {t}"', {"query": "1.50 {n}"}),
        ('param n: number = 2\nif n = 1 { avoid "a" }\nelse if n = 2.0 { avoid "b" } else { }', {"query": "b"}),
    ],
)
def test_directives(load, line, meaning):
    (directive,) = load(line).directives
    assert directive.model_dump(exclude_defaults=True) == meaning


def test_times_are_exact(load):
    recipe = load('music "a.mp3" from 1:02:03.5\nparam last: number = 3\npace 500ms 2 last 1 beat 12frames')
    assert recipe.music.start == Fraction(7447, 2)
    assert [(each.amount, each.unit) for each in recipe.directives[0].pattern] == [
        (Fraction(1, 2), "s"),
        *((count, "beats") for count in (2, 3, 1)),
        (12, "frames"),
    ]
    ntsc = {"23.976": "24000/1001", "29.97": "30000/1001", "59.94": "60000/1001"}
    for written, rate in (ntsc | {"24": "24", "12.5": "25/2", "33.333333333333": "100/3"}).items():
        assert load(f"output {written}fps").outputs[0].fps == Fraction(rate)


def test_saved_on_windows(load, tmp_path):
    text = 'section a for 2s {\n  say """\n  one\n  two\n  """\n}\n'
    saved = "\ufeff" + text.replace("\n", "\r\n").replace("  ", "\t")
    (tmp_path / "film.cut").write_bytes(saved.encode())
    assert load(None).model_dump() == load(saved).model_dump() == load(text).model_dump()


def test_paths(load, tmp_path):
    footage = load('footage "new\\trip\\"; footage "~/a"; footage "~a b.mp4"').footage
    assert [each.path for each in footage] == [tmp_path / "new/trip", Path.home() / "a", tmp_path / "~a b.mp4"]
    assert load('param p: path; footage "{p}/a"', p="x").footage[0].path == Path.cwd() / "x/a"


@pytest.mark.parametrize("name", ["..", "../../x", "/etc/x", "..\\x", "~"])
def test_text_cannot_steer_an_output(load, tmp_path, name):
    output = load('param name: text; output "ads/{name}/a.mp4"', name=name).outputs[0]
    assert output.path.parents[1] == tmp_path / "ads"


def test_one_parse_serves_many_parameters(tmp_path):
    text = 'param d: duration; param on: bool; length d; fit pad; if on { avoid "{row}" }'
    parsed = parse_recipe(tmp_path / "a.cut", text=text)
    first = expand_recipe(parsed, {"d": "1:30", "on": True, "row": 7})
    second = expand_recipe(parsed, {"d": "12 frames", "on": "No"})
    assert (first.length.value.amount, first.directives[1].query) == (90, "7")
    assert first.params == {"d": "1:30", "on": "true", "row": "7"}
    assert second.length.value == Duration(amount=12, unit="frames")
    assert second.directives == first.directives[:1]
    with pytest.raises(CutspecError, match="no parameter `of`"):
        expand_recipe(parsed, {"d": "1s", "on": False, "of": 1})


def test_the_importer_wins(load, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/house.cut").write_text(
        'param who: text = "house"; seed 1; fit pad; avoid "a"; output "h.mp4"; section skipped { }\n'
        "heuristic mine like flat { motion 1; energy 2 }\n"
        'template end(logo: path) { section end for 1s { image logo; image "own.png"; title who } }'
    )
    recipe = load(
        'seed 2; fit blur; import "lib/house.cut"; param who: text = "me"; output "m.mp4"\n'
        'heuristic mine like mine { motion 5 }; use end(logo = "a.png"); use end(logo = "b.png")'
    )
    assert (recipe.seed, [each.path.name for each in recipe.outputs]) == (2, ["m.mp4"])
    assert [each.model_dump() for each in recipe.directives] == [{"mode": "blur"}, {"query": "a"}]
    assert recipe.heuristics["mine"].model_dump(exclude_defaults=True) == {"motion": 5, "energy": 2}
    assert [section.name for section in recipe.sections] == ["end", "end 2"]
    logo, own, title = recipe.sections[0].directives
    assert (logo.source, own.source, title.text) == (tmp_path / "a.png", tmp_path / "lib/own.png", "me")


def test_definitions(load):
    recipe = load(
        "heuristic mine { motion 99 }\n"
        "syntax t on size { ECU CU MS LS ELS; ls 1 2 3 4 x\n"
        "ELS 0 0 0 0 0; MS 0 0 0 0 0; CU 0 0 0 0 0; ECU 0 0 0 0 0 }\n"
        'style c = 50% b + 50% a; style b = 50% a + 50% reference "b.mp4"; style a = reference "a.mp4"'
    )
    assert recipe.heuristics["mine"] == recipe.heuristics["balanced"].model_copy(update={"motion": 99})
    assert not any(recipe.heuristics["flat"].model_dump().values())
    assert recipe.syntaxes["t"].cells[1] == (None, 4, 3, 2, 1)
    assert recipe.syntaxes["esa_size"].cells[3] == (0, 0.6, 0.8, 0.6, 1)
    assert recipe.syntaxes["esa_motion"].cells[5] == (1, 0, 0, 0, 0, 1, 0)
    assert [(share, path.name) for share, path in recipe.styles["c"].parts] == [(0.75, "a.mp4"), (0.25, "b.mp4")]


def test_a_written_style_is_normalised(load):
    ((_, style),) = load(next(block for block in BLOCKS if "style calm {" in block)).styles["calm"].parts
    assert (style.size[0][1], style.motion[0][0], style.lengths) == (0.2, 0.6, (1.2, 2, 3.5))
