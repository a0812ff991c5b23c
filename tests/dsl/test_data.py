"""YAML and JSON recipes."""

import json
import random
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from cutspec.dsl.data.schema import schema_text
from cutspec.dsl.data.statements import KEYS
from cutspec.dsl.diagnostics import CutspecError
from cutspec.dsl.hints import EXAMPLES
from cutspec.dsl.load import load_recipe
from cutspec.dsl.values import MOTIONS, SIZES
from tests.project import run, run_json

ROOT = Path(__file__).parents[2]
VALIDATOR = jsonschema.Draft7Validator(json.loads(schema_text()))


def table(classes):
    rows = [list(classes), *([name, *range(n, n + len(classes))] for n, name in enumerate(classes))]
    return "{ " + "; ".join(" ".join(map(str, row)) for row in rows) + " }", rows


(SIZE_TEXT, SIZE_ROWS), (MOTION_TEXT, MOTION_ROWS) = table(SIZES), table(MOTIONS)
TWINS = [
    ('import "house.cut"', "import: house.cut"),
    (
        'param n: number = 1.50; param t: "a" | "1" = "1"; param d: duration = 4 beats; param p: path = "2024"',
        "params: {n: {type: number, default: '1.50'}, t: {type: [a, 1], default: 1},"
        " d: {type: duration, default: 4 beats}, p: {type: path, default: 2024}}",
    ),
    (
        "template end(line: text, hold: duration = 2s) { section end for hold { title line } }",
        "templates: {end: {params: {line: text, hold: {type: duration, default: 2s}},"
        " sections: [{name: end, for: '{hold}', title: '{line}'}]}}",
    ),
    (
        'footage p; footage drone = "d/" labels "l.csv" { fit pad; speed 0.5 }',
        "footage: ['{p}', {pool: drone, path: d/, labels: l.csv, fit: pad, speed: 0.5}]",
    ),
    (
        'music "a.mp3" from 0:12 to 50s loop meter 3 tempo 120 offset 250ms',
        "music: {path: a.mp3, from: '0:12', to: 50s, loop: true, meter: 3, tempo: 120, offset: 250ms}",
    ),
    ("length 30s; seed 7", "length: 30s\nseed: 7"),
    (
        'output "a.mp4" 640x360 29.97fps quality high; output "{n}.mp4"',
        "output: [{path: a.mp4, size: 640x360, fps: 29.97, quality: high}, '{n}.mp4']",
    ),
    ("heuristic mine like flat { motion 0.00001 }", "heuristics: {mine: {like: flat, motion: 0.00001}}"),
    (f"syntax s on size {SIZE_TEXT}", f"syntaxes: {{s: {{'on': size, rows: {SIZE_ROWS}}}}}"),
    (
        f'style a = reference "a.mp4"; style b = 70% a + 30% reference "b.mp4"\n'
        f"style c {{ size {SIZE_TEXT}; motion {MOTION_TEXT}; lengths 1s 2s }}",
        "styles: {a: a.mp4, b: {blend: [{share: 70%, style: a}, {share: 30%, reference: b.mp4}]},"
        f" c: {{size: {SIZE_ROWS}, motion: {MOTION_ROWS}, lengths: [1s, 2s]}}}}",
    ),
    ('show "a" or "b"; avoid "c"; avoid "d"; from drone', "show: [a, b]\navoid: [c, d]\nfrom: [drone]"),
    ("pace 2 n beats; heuristic mine", "pace: [2, '{n} beats']\nheuristic: mine"),
    ("follow s; follow b weight 0.5", "follow: [s, {name: b, weight: 0.5}]"),
    (
        'require first size in (LS, ELS); require tag != "x"; prefer 3 motion = in weight 2',
        "require: [{position: first, size: [LS, ELS]}, {tag: {not: x}}]\nprefer: {position: 3, motion: in, weight: 2}",
    ),
    ("order chronological; reuse never", "order: chronological\nreuse: never"),
    ('pin last "a.mp4" from 1s to 2s', "pin: {position: last, path: a.mp4, from: 1s, to: 2s}"),
    (
        'include "a.mp4" at 3s; include each file; include each tag = "goal"; ban "b.mp4" last 9s',
        "include: [{path: a.mp4, at: 3s}, {each_file: true}, {each_tag: goal}]\nban: {path: b.mp4, last: 9s}",
    ),
    (
        "transition dip 8 frames; fade in 1s; fade out d; speed 2; fit blur",
        "transition: {kind: dip, for: 8 frames}\nfade: {in: 1s, out: '{d}'}\nspeed: 2\nfit: blur",
    ),
    (
        'title """""\U0001f600"" \\ """ at 1s for 2s top right size 6% fade 1s color "red" font "f.ttf"; image "i.png"',
        'title: {text: \'""\U0001f600"" \\ \', at: 1s, for: 2s, place: top right, size: 6%, fade: 1s, color: red,'
        " font: f.ttf}\nimage: i.png",
    ),
    (
        'voice "v"; captions words; sound source -12dB; grade "g.cube"',
        "voice: v\ncaptions: words\nsound: {mode: source, level: -12dB}\ngrade: g.cube",
    ),
    (
        'if t != "1" { avoid "e" } else { if n = 1.5 { avoid "f" } }',
        "if: {param: t, is: {not: 1}, then: {avoid: e}, else: {if: {param: n, is: 1.5, then: {avoid: f}}}}",
    ),
    (
        'section a until 20s { segment for 2 shots { pace like c }; segment { card "black" } }\n'
        'use end(line = "4beats", hold = d); section "b c" { say "Hi."; say file "v.wav" script "v.srt"; pace auto }',
        "sections:\n- {name: a, until: 20s, segments: [{for: 2 shots, pace: like c}, {card: black}]}\n"
        "- use: {template: end, with: {line: 4beats, hold: '{d}'}}\n"
        "- {name: b c, say: [Hi., {file: v.wav, script: v.srt}], pace: auto}",
    ),
]
AS_TEXT, AS_YAML = ("\n".join(each) for each in zip(*TWINS, strict=True))


@pytest.fixture
def load(tmp_path):
    (tmp_path / "house.cut").write_text('avoid "house"')
    return lambda text, name="a.yaml": load_recipe(tmp_path / name, text=text)


def faults(load, text, name="a.yaml"):
    with pytest.raises(CutspecError) as raised:
        load(text, name)
    return [(each.labels[0].span.line, f"{each.message} | {each.help}") for each in raised.value.diagnostics]


def test_every_statement_means_the_same_in_all_three(load):
    assert all(re.search(rf"\b{word}\b", AS_TEXT) for word in EXAMPLES)
    assert all(f"{key}:" in AS_YAML for key in KEYS)
    data = yaml.safe_load(AS_YAML)
    VALIDATOR.validate(data)
    wanted = load(AS_TEXT, "a.cut").model_dump(exclude={"path"})
    for name, text in [
        ("a.yaml", AS_YAML),
        ("a.YML", "\ufeff" + yaml.dump(data, sort_keys=False).replace("\n", "\r\n")),
        ("a.json", json.dumps(data, indent="\t")),
        ("a.json", json.dumps({"$schema": "x"} | data, ensure_ascii=False, separators=(",", ":"))),
    ]:
        assert load(text, name).model_dump(exclude={"path"}) == wanted


def test_twins_give_the_same_lock(project):
    (project / "a.cut").write_text('footage "clips/c1.mp4"\nlength 3s\npace 1s\n')
    (project / "b.yaml").write_text("footage: clips/c1.mp4\nlength: 3s\npace: 1s\n")
    assert run_json("plan", "a.cut")["shots"] == run_json("plan", "b.yaml")["shots"]
    # The default output takes the recipe's name.
    assert (project / "b.lock").read_text().replace("b.mp4", "a.mp4") == (project / "a.lock").read_text()


def test_values_are_read_as_written(load):
    recipe = load("length: 1:30\ncaptions: off\ntitle: [no, 1.50, 010, 2024-01-02, 'null']\nseed: null")
    assert recipe.length.value.amount == 90
    assert recipe.directives[0].mode == "off"
    assert [title.text for title in recipe.directives[1:]] == ["no", "1.50", "010", "2024-01-02", "null"]


def test_numbers_with_exponents(load):
    assert load('{"seed": 3E1}', "a.json").seed == 30
    assert load("title: 1e5").directives[0].text == "1e5"


def test_anchors_and_merges(load):
    first, second = load("sections:\n- &a {name: a, for: 2s, show: x}\n- {<<: *a, for: 3s}").sections
    assert (second.name, second.length.amount, second.directives) == ("a 2", 3, first.directives)


def test_all_errors_come_in_one_run_with_their_lines(load):
    lines = {
        "musik: a.mp3": "did you mean `music`?",
        "length: 30": "`30` needs a unit",
        "card: #ffffff": "put a colour in quotes",
        "title: {product}": 'in quotes: "{product}"',
        "length: 1s": "`length` is given twice",
        "speed: 1,5": "a point for a decimal",
        "say: {text: a, script: a.srt}": "`script` goes only with `file`",
        "require: {size: CU, tag: a}": "cannot go together",
        "pin: {path: a.mp4}": "needs the key `position`",
        "avoid: \u201ca\u201d": "curly quotes",
        "transition: {kind: cut, for: 1s}": "a cut has no length",
        "pace: [like a, 2s]": "either `like` a style or some lengths",
        "show: {a: b}": "expected one value",
        "segments: {for: 1s}": "cannot stand at the top",
    }
    found = faults(load, "\n".join(lines))
    assert [line for line, _ in found] == list(range(1, len(lines) + 1))
    for (_, said), wanted in zip(found, lines.values(), strict=True):
        assert wanted in said
    text = '{\n "music": {"path": "a", "for": "2s",\n  "to": "3s"},\n "fit": "pad",\n "fit": "pad"}'
    assert faults(load, text, "a.json") == [
        (2, "`to` and `for` cannot go together | keep one of them"),
        (5, "`fit` is given twice | keep one of them; for several, give one key a list"),
    ]


BOMB = "a0: &a0 [x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", BOMB, "aliases that multiply"),
        ("a.yaml", f"show: &a {'x' * 20_000}\navoid: [{'*a, ' * 999}]", "10,000,000 characters"),
        ("a.yaml", "show: &a [*a]", "nested more than"),
        ("a.yaml", "[" * 600, "nested more than"),
        ("a.json", "[" * 5000, "nested more than"),
        ("a.yaml", "show: !!python/name:os.getcwd", "has no tag"),
        ("a.yaml", 'footage: "C:\\Users"', "write `/` in a path"),
        ("a.yaml", "seed: 1\n---\nseed: 2", "not valid YAML"),
        ("a.yaml", "seed: \0", "not valid YAML"),
        ("a.yaml", 'footage "clips/"', "expected a mapping"),
        ("a.json", '{"seed": 1,}', "not valid JSON"),
        ("a.json", '{"show": "\\ud83d"}', "surrogate"),
    ],
    ids=range(12),
)
def test_files_that_are_refused_whole(load, name, text, message):
    ((_, said),) = faults(load, text, name)
    assert message in said


def test_mangled_data_gives_only_diagnostics(load):
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    rng, whole = random.Random(2), json.dumps(yaml.safe_load(AS_YAML))
    odd = [None, "", " ", [], {}, [[]], [None], True, -1, 1e300, "x", "{", "like x", "1 2", "5%", "1:2", "2x2", "1st"]
    for _ in range(150):
        data = json.loads(whole)
        spots = list(places(data))
        for holder, key in rng.sample(spots, 4):
            other, its_key = rng.choice(spots)
            holder[key] = json.loads(json.dumps(rng.choice([rng.choice(odd), other[its_key]])))
        try:
            load(json.dumps(data), "a.json")
        except CutspecError as raised:
            assert raised.diagnostics


@pytest.mark.parametrize(
    "data",
    [{"musik": "a"}, {"fit": "zoom"}, {"sections": [{"for": "1s"}]}, {"sections": [{"name": "a", "seed": 1}]}],
)
def test_the_schema_refuses(data):
    assert not VALIDATOR.is_valid(data)


def test_the_saved_schema_is_current():
    jsonschema.Draft7Validator.check_schema(VALIDATOR.schema)
    saved = (ROOT / "grammars/recipe.schema.json").read_text(encoding="utf-8")
    is_current = saved == run("schema").stdout
    assert is_current, "run: cutspec schema > grammars/recipe.schema.json"


def test_a_yaml_file_of_too_many_values_is_refused_before_it_is_composed(tmp_path, monkeypatch):
    monkeypatch.delattr("yaml.compose")
    with pytest.raises(CutspecError, match="more than 200,000 values"):
        load_recipe(tmp_path / "a.yaml", text="avoid: [" + "a," * 300_000 + "]")
