import io

import av
import numpy as np
import pytest
from PIL import Image

from cutspec import api
from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.media.audio import read_audio
from cutspec.runtime.review import watching
from cutspec.runtime.review.pictures import open_pictures
from cutspec.runtime.review.review import LibraryChoice, Review, RunnerUpChoice
from tests.fixtures import numbered_clip, numbered_picture, read_number, read_numbers
from tests.project import BEATS, RATES

HEAD = 'footage "clips/"  # mine\nmusic "song.mp3" grid "beats.txt"\noutput 160x90 24fps\npace 2 beats\n'
SECTIONS = HEAD + "\nsection a for 4 beats {\n  speed 1\n}\nsection b for 6 beats { heuristic motion }\n"


class Desk:
    """A review, asked as its page asks: with the version that was last seen."""

    def __init__(self, path, pictures):
        self.path, self.pictures, self.review = path, pictures, Review(path, {}, pictures)
        self.look()
        assert not self.state["errors"]

    def look(self):
        self.state = self.review.state()
        return self.state

    def ask(self, name, *arguments, **options):
        return getattr(self.review, name)(self.state["version"], *arguments, **options)

    def do(self, name, *arguments, **options):
        self.state = self.ask(name, *arguments, **options)
        return self.state

    @property
    def text(self):
        return self.path.read_bytes().decode()

    @property
    def windows(self):
        return [(shot["source"], shot["source_in"], shot["start"]) for shot in self.state["edit"]["shots"]]

    def changed(self, before):
        return [number for number, (old, new) in enumerate(zip(before, self.windows, strict=True), 1) if old != new]


@pytest.fixture
def desk(project):
    def opened(text, name="a.cut"):
        (project / name).write_bytes(text.encode())
        return Desk(project / name, pictures)

    with open_pictures() as pictures:
        yield opened


def test_the_timeline_has_beats_sections_stills_and_sound(desk):
    at = desk(SECTIONS)
    edit = at.state["edit"]
    assert edit["beats"] == pytest.approx([beat for beat in BEATS if beat < edit["seconds"]], abs=1e-3)
    assert [section["name"] for section in edit["sections"]] == ["a", "b"]
    assert edit["sections"][1]["start"] == pytest.approx(BEATS[4], abs=1 / 48)
    for shot in edit["shots"]:
        source, frame = read_number(np.array(Image.open(io.BytesIO(at.pictures.still(shot["still"])))))
        assert shot["source"] == f"clips/c{source}.mp4"
        assert frame / RATES[source] == pytest.approx(shot["source_in"] + (shot["end"] - shot["start"]) / 2, abs=0.07)
    levels = at.pictures.waveform(edit["video"])
    loud = np.flatnonzero(np.array(levels) > 40) * edit["seconds"] / len(levels)
    assert len(loud) >= 8
    assert all(min(abs(time - beat) for beat in BEATS) < 0.05 for time in loud)
    why = at.ask("why", 3)
    assert [(line["line"], line["text"]) for line in why["lines"]] == [
        (4, "pace 2 beats"),
        (9, SECTIONS.split("\n")[8]),
    ]
    assert "cut" in next(term["text"] for term in why["terms"] if term["name"] == "framing")


def test_a_swap_plays_what_was_tried_changes_one_shot_and_is_undone(desk, project):
    text = "\ufeff" + SECTIONS.replace("\n", "\r\n")
    at = desk(text)
    before, lock = at.windows, (project / "a.lock").read_bytes()
    other = at.ask("why", 4)["runners_up"][1]
    trial = at.ask("trial", 4, RunnerUpChoice(1))
    tried = read_numbers(at.pictures.video(trial["video"]))
    assert at.text == text

    at.do("pin", 4, RunnerUpChoice(1))
    assert at.text == text.replace("motion }", f'motion; pin 2 "{other["source"]}" from {other["source_in"]:.9g}s }}')
    assert at.changed(before) == [4]
    assert at.state["edit"]["video"] == trial["video"] == trial["interim"]
    source = int(other["source"][7])
    assert tried[round(before[3][2] * 24)] == (source, round(other["source_in"] * RATES[source]))
    assert float(api.load("a.cut", locked=True).shots[3].source_in) == other["source_in"]

    at.do("pin", 4, RunnerUpChoice(0))
    assert at.text.count("pin") == 1
    at.do("undo")
    at.do("undo")
    assert (at.text, at.windows, (project / "a.lock").read_bytes()) == (text, before, lock)
    assert not list(project.glob("*.mp4"))


@pytest.mark.parametrize(
    ("body", "number", "line", "position"),
    [
        ("length 6 beats\n", 3, 6, 3),
        ('section c for 1s { card "red" }\nsection a for 6 beats {\n}\n', 3, 7, 2),
        ("section a {\n  segment for 2 beats {}\n  segment for 4 beats {\n    speed 2\n  }\n}\n", 3, 9, 2),
        (
            "template t { segment for 2 beats {} }\nsection z for 2 beats {}\nsection a {\n  use t\n  use t\n}\n",
            3,
            10,
            2,
        ),
        ('section c for 1s { card "red" }\nimport "house.cut"\nuse part(n = "x")\nuse part(n = "y")\n', 4, 9, 3),
        ("param on: bool = true\nif on {\n  section a for 4 beats {\n  }\n}\n", 2, 8, 2),
    ],
)
def test_a_pin_holds_just_its_shot_wherever_its_section_comes_from(desk, project, body, number, line, position):
    (project / "house.cut").write_text('template part(n: text) { section "{n}" for 4 beats {} }\n')
    at = desk(HEAD + body)
    before = at.windows
    at.do("pin", number)
    assert at.text.split("\n")[line - 1].strip().startswith(f'pin {position} "{before[number - 1][0]}" from ')
    assert at.windows == before
    assert [shot["number"] for shot in at.state["edit"]["shots"] if shot.get("pinned")] == [number]
    at.do("unpin", number)
    assert at.text == HEAD + body


@pytest.mark.parametrize("extent", ["window", "shot", "source"])
def test_a_ban_replaces_only_what_it_hits(desk, extent):
    at = desk(SECTIONS.replace("speed 1", 'pin last "clips/c2.mp4" from 1s'))
    before = at.windows
    at.do("ban", 2, extent)
    written = at.text.split("\n")[3]
    start, end = {"window": (1, 1 + before[2][2] - before[1][2]), "shot": (0, 8.008), "source": (0, 9)}[extent]
    assert written == 'ban "clips/c2.mp4"' + ("" if extent == "source" else f" from {start}s to {end:.4g}s")
    assert "pin" not in at.text
    hit = [n for n, (source, time, _) in enumerate(before, 1) if source == "clips/c2.mp4" and start <= time < end]
    assert at.changed(before) == hit
    assert not [window for window in at.windows if window[0] == "clips/c2.mp4" and start <= window[1] < end - 0.001]


def test_odd_names_and_photos_are_pinned_from_the_library(desk, project):
    (project / "clips/c0.mp4").rename(project / 'clips/{a} "b" #;.mp4')
    Image.fromarray(numbered_picture(0, 9)).save(project / "~.png")
    at = desk('footage "~.png"\n' + SECTIONS)
    shots = {shot["source"]: shot for shot in at.ask("search", "")["shots"]}
    at.do("pin", 1, LibraryChoice(shots['clips/{a} "b" #;.mp4']["id"], 5))
    at.do("pin", 3, LibraryChoice(shots["~.png"]["id"], 0))
    assert at.windows[0][0] == 'clips/{a} "b" #;.mp4'
    assert at.windows[0][1] + at.windows[1][2] / 2 == pytest.approx(5, abs=0.1)
    assert at.windows[2][0] == "~.png"
    assert 'pin 1 "./~.png" }' in at.text
    clip = read_numbers(at.pictures.video(at.ask("clip", LibraryChoice(shots["clips/c5.mp4"]["id"], 4))))
    assert clip == [(5, frame) for frame in range(192)]


def test_what_cannot_be_written_is_refused_and_nothing_changes(desk, project):
    text = HEAD + 'template t { pin 1 "clips/c1.mp4" }\nsection a for 4 beats { use t; include "clips/c3.mp4" }\n'
    at = desk(text + 'section c for 1s { card "red" }\n')
    saved = at.text, (project / "a.lock").read_bytes()
    for action, message in [
        (("unpin", 1), "pinned by an import or a template"),
        (("ban", 2, "source"), "include"),
        (("pin", 3), "is a card"),
        (("pin", 9), "there is no shot 9"),
        (("pin", 2, RunnerUpChoice(7)), "no runner-up 8"),
        (("undo",), "nothing to undo"),
    ]:
        with pytest.raises(CutspecError, match=message):
            at.ask(*action)
    assert (at.text, (project / "a.lock").read_bytes()) == saved


def test_a_yaml_recipe_is_told_what_to_add(desk):
    text = "footage: clips/\npace: 1s\nsections:\n  - name: a\n    for: 3s\n"
    at = desk(text, "a.yaml")
    other = at.ask("why", 2)["runners_up"][0]
    with pytest.raises(CutspecError, match=r"only \.cut recipes") as refusal:
        at.ask("pin", 2, RunnerUpChoice(0))
    assert at.text == text
    at.path.write_text(text + f"    {refusal.value.diagnostics[0].help.split('`')[1]}\n")
    at.look()
    assert at.windows[1][:2] == (other["source"], other["source_in"])


def test_a_save_in_the_editor_is_never_overwritten(desk, monkeypatch):
    at = desk(SECTIONS)
    at.path.write_text(SECTIONS + "# before the click\n")
    with pytest.raises(CutspecError, match="changed meanwhile"):
        at.ask("pin", 1)
    at.look()
    solve = watching.Watcher.solve

    def save_while_solving(*arguments):
        at.path.write_text(SECTIONS + "# during the solve\n")
        return solve(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(watching.Watcher, "solve", save_while_solving)
        with pytest.raises(CutspecError, match="changed meanwhile"):
            at.ask("pin", 1)
    assert at.text == SECTIONS + "# during the solve\n"

    before = at.look() and at.windows
    at.do("pin", 1, RunnerUpChoice(0))
    at.path.write_text("# after the swap\n" + at.text)
    at.look()
    at.do("undo")
    assert (at.text, at.windows) == (f"# after the swap\n{SECTIONS}# during the solve\n", before)


def test_saving_replans_with_the_library_kept_and_errors_keep_the_last_edit(desk, project, monkeypatch):
    (project / "house.cut").write_text("pace 2s\n")
    at = desk('footage "clips/"\nlength 4s\nimport "house.cut"\n')
    monkeypatch.setattr(watching, "library_for", None)
    version = at.state["version"]
    at.path.write_text(at.text)
    assert at.look()["version"] == version

    (project / "house.cut").write_text("pase 1s\n")
    assert not at.review.is_current(version)
    (problem,) = at.look()["errors"]
    assert "house.cut:1:1" in problem["places"][0]
    assert len(at.windows) == 2
    with pytest.raises(CutspecError, match="has an error"):
        at.ask("pin", 1)

    (project / "house.cut").write_text('pace 1s\nban "nothing.mp4"\n')
    assert "this bans nothing" in at.look()["warnings"][0]["message"]
    assert (len(at.windows), at.state["errors"]) == (4, [])
    assert at.review.is_current(at.state["version"])


def test_a_correction_offers_a_log_then_uses_it(desk, project):
    (project / "labels.csv").write_text("something else")
    at = desk(SECTIONS)
    before = at.windows
    shot = next(shot for shot in at.ask("search", "stripes")["shots"] if 1 in shot["used"])
    assert at.do("correct", shot["id"], "motion", "left")["offer"] == 'labels "labels-2.csv"'
    assert at.text == SECTIONS

    at.do("correct", shot["id"], "motion", "left", add_log=True)
    at.do("correct", shot["id"], "size", "ECU")
    assert at.text == SECTIONS.replace('"clips/"', '"clips/" labels "labels-2.csv"')
    assert (project / "labels-2.csv").read_text().split("\n")[1:] == [
        f"{shot['source']},0,{shot['end']:g},ECU,left",
        "",
    ]
    assert [at.state["edit"]["shots"][0][name] for name in ("size", "motion")] == ["ECU", "left"]
    assert at.ask("search", "")["shots"][shot["id"]]["logged"] == ["size", "motion"]
    at.do("undo")
    at.do("undo")
    assert (at.text, at.windows) == (SECTIONS, before)
    assert [path.name for path in project.glob("*.csv")] == ["labels.csv"]


def test_a_style_stands_beside_the_cuts_of_its_scope(desk, project):
    (project / "log.csv").write_text("source,size\nclips/c0.mp4,LS\nclips/c1.mp4,CU\nclips/c2.mp4,ECU\n")
    sizes = "ELS LS MS CU ECU\nELS 0 0 0 0 0\nLS 0 0 0 100 0\nMS 0 0 0 0 0\nCU 0 0 0 0 0\nECU 0 0 0 0 0"
    names = ["stable", "up", "down", "left", "right", "in", "out"]
    motions = "\n".join([" ".join(names), *(name + " 1" * 7 for name in names)])
    pins = "; ".join(f'pin {n + 1} "clips/c{n}.mp4"' for n in range(3))
    at = desk(
        f'footage "clips/" labels "log.csv"\npace 1s\nstyle s {{\nsize {{\n{sizes}\n}}\nmotion {{\n{motions}\n}}\n'
        f"lengths 1s\n}}\nsection a for 2s {{}}\nsection b for 3s {{ follow s; {pins} }}\n"
    )
    (style,) = at.ask("styles")
    size = style["matrices"][0]
    assert (style["scope"], style["cuts"], size["shared"]) == ('section "b"', 2, 0.5)
    assert (size["edit"][1][3], size["edit"][3][4], size["reference"][1][3]) == (0.5, 0.5, 1)


def test_any_codec_plays_and_an_interim_video_comes_without_the_shots_own_sound(desk, project):
    song = project / "song.mp3"
    numbered_clip(
        project / "old/a.avi", 100, source_id=7, audio=song, options=("-c:v", "mjpeg", "-c:a", "pcm_s16le", "-shortest")
    )
    at = desk('footage "old/"\noutput "own.mov" 160x90 25fps\nlength 1s\npace 1s\npin 1 "old/a.avi" from 0s\n')
    edit = at.state["edit"]
    video, interim = (at.pictures.video(edit[name]) for name in ("video", "interim"))
    assert read_numbers(video) == read_numbers(interim) == [(7, frame) for frame in range(25)]
    with av.open(video) as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]
    assert np.abs(read_audio(interim, rate=8000, channels=1)).max() < 1e-3
    levels = at.pictures.waveform(edit["video"])
    assert min(abs(np.argmax(levels) / len(levels) - beat) for beat in BEATS) < 0.06
    assert not (project / "own.mov").exists()
