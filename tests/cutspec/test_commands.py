import shutil
import subprocess
import sys
from fractions import Fraction
from math import floor

import pytest

import cutspec
from cutspec.runtime.files import cache_folder
from tests.fixtures import click_times, heard, read_numbers
from tests.project import BEATS, RATES, run, run_json

RECIPE = """footage "clips/"
music "song.mp3" grid "beats.txt" from 2s
output 320x180 29.97fps
length 12s
pace 2 1 3 beats
"""


def test_every_frame_is_the_planned_one_and_every_cut_is_on_its_beat(project):
    (project / "a.cut").write_text(RECIPE)
    plan = run_json("render", "a.cut")
    fps, frames = Fraction(plan["fps"]), read_numbers(project / "a.mp4")
    assert fps == Fraction(30000, 1001)
    assert len(frames) == plan["frames"] == 360
    planned = []
    for shot in plan["shots"]:
        clip = int(shot["source"][len("clips/c")])
        planned += [(clip, floor((shot["source_in"] + k / fps + 0.001) * RATES[clip])) for k in range(shot["frames"])]
    assert frames == planned
    assert len({RATES[clip] for clip, _ in frames}) > 3

    clicks = click_times(heard(project / "a.mp4")[: 11 * 48000])
    cuts = [n / fps for n in range(1, 320) if frames[n][0] != frames[n - 1][0]]
    assert len(cuts) > 8
    for cut in cuts:
        assert min(abs(clicks - float(cut))) <= 0.5 / fps + 0.001
    assert clicks[0] == pytest.approx(next(beat for beat in BEATS if beat >= 2) - 2, abs=0.002)


def test_the_same_recipe_gives_the_same_lock_and_the_second_run_analyses_nothing(project):
    (project / "a.cut").write_text(RECIPE)
    run("plan", "a.cut")
    first = (project / "a.lock").read_bytes()
    heavy = {"av", "cv2", "torch", "onnxruntime"}
    watch = f"import sys, cutspec; cutspec.load('a.cut', fresh=True); print(*{heavy} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", watch], capture_output=True, text=True, check=True).stdout.split() == []
    )
    assert (project / "a.lock").read_bytes() == first


def test_rendering_needs_only_the_lock_and_the_media(project, tmp_path, monkeypatch):
    (project / "a.cut").write_text(RECIPE)
    run("plan", "a.cut")
    moved = project.rename(tmp_path / "moved")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUTSPEC_CACHE", str(tmp_path / "empty"))
    run("render", moved / "a.cut", "--locked", "--preview")
    (moved / "a.cut").unlink()
    run("render", moved / "a.lock")
    assert len(read_numbers(moved / "a.mp4")) == len(read_numbers(moved / "a.preview.mp4")) == 360
    assert not list(cache_folder("index").iterdir())
    assert not list(cache_folder("models").iterdir())


def test_init_writes_a_recipe_that_renders_and_the_output_is_not_footage(project):
    shutil.copy("clips/c0.mp4", "top {1}.MP4")
    run("init")
    before = run_json("render", "edit.cut")
    assert 20 <= before["frames"] / Fraction(before["fps"]) <= 24
    assert run_json("plan", "edit.cut", "--fresh")["energy"] == before["energy"]
    assert "exists already" in run("init", status=1).stderr


def test_the_sample_is_a_valid_project(tmp_path):
    run("init", tmp_path, "--sample")
    assert run_json("check", tmp_path / "sample.cut") == {"ok": True, "errors": []}
    assert "CC BY" in (tmp_path / "CREDITS.md").read_text()
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.*")) < 10_000_000


def test_index_search_and_beats_print_json(project):
    shots = run_json("index", "clips")["shots"]
    assert [(shot["source"], shot["start"], round(shot["end"])) for shot in shots] == [
        (f"clips/c{n}.mp4", 0, 8) for n in range(6)
    ]
    scores = [shot["score"] for shot in run_json("search", "stripes", "clips")["shots"]]
    assert len(scores) == 6
    assert scores == sorted(scores, reverse=True)
    song = run_json("beats", "song.mp3")
    assert song["tempo"] == pytest.approx(60 / 0.473, rel=0.02)
    assert set(song["downbeats"]) <= set(song["beats"])
    assert set(song["parts"][0]) == {"start", "end", "label", "energy"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('footage "clip/"', 'did you mean "clips"'),
        ('footage "clips/"\nmusic "Song.mp3"', 'did you mean "song.mp3"'),
        ('footage "clips/"\npase 2s', "a.cut:2:1"),
        ('footage "clips/"\nmusic "song.mp3"\nsection a for 40s {}', "the music gives only"),
        ('footage "clips/"\nmusic "clips/c0.mp4"', "has no sound"),
        ('footage "clips/"\nlength 2:00\npace 2s', "needs 60 shots"),
        ('footage "clips/"\nlength 4s\noutput "clips/c5.mp4"', "would replace a source"),
        ('footage "clips/"\nlength 4s\npin 1 "clips/c1.mp4" from 9s', "lasts"),
    ],
)
def test_bad_input_gets_a_message_and_status_1_and_writes_nothing(project, text, message):
    (project / "a.cut").write_text(text)
    before = {path: path.read_bytes() for path in project.rglob("*.*")}
    result = run("render", "a.cut", "--json", status=1)
    assert message in result.stderr
    assert '"ok": false' in result.stdout
    assert {path: path.read_bytes() for path in project.rglob("*.*")} == before


def test_a_damaged_clip_and_clutter_do_not_stop_the_rest(project):
    for name in ("broken.mp4", "._c0.mp4", ".DS_Store", "c0.xmp"):
        (project / "clips" / name).write_bytes(b"not a video" * 99)
    shutil.copy("clips/c1.mp4", "clips/c1 copy.MOV")
    result = run("index", "clips")
    assert "6 sources" in result.stdout
    assert result.stderr.count("warning") == 1
    assert "broken.mp4" in result.stderr


def test_wrong_usage_is_status_2(project):
    run("plan", status=2)
    run("plan", "a.cut", "--solver", "magic", status=2)
    run("plan", "a.cut", "--set", "oops", status=2)


def test_the_python_api_takes_parameters_and_keeps_a_lock_for_each(project):
    (project / "a.cut").write_text('param long: duration\nfootage "clips/"\noutput 160x90 24fps\nlength long\n')
    short, long = cutspec.plan("a.cut", long="2s"), cutspec.plan("a.cut", long="4s")
    assert (short.frames, long.frames) == (48, 96)
    assert len(list(project.glob("a.*.lock"))) == 2
    assert short.render("out/x.mp4") == [project / "out/x.mp4"]
    assert len(read_numbers(project / "out/x.mp4")) == sum(shot.frames for shot in short.shots) == 48
    with pytest.raises(cutspec.CutspecError, match="long"):
        cutspec.plan("a.cut")


def test_explain_gives_terms_lines_and_runners_up(project):
    (project / "a.cut").write_text(RECIPE)
    (shot,) = run_json("explain", "a.cut", 2)["shots"]
    assert {"motion", "framing", "energy"} <= set(shot["terms"])
    assert [line["text"] for line in shot["lines"]] == ["pace 2 1 3 beats"]
    rises = [other["worse_by"] for other in shot["runners_up"]]
    assert rises == sorted(rises)
    assert rises[0] >= -0.5
    assert "runner-up" in run("explain", "a.cut").stdout
    assert "there is no shot 99" in run("explain", "a.cut", 99, status=1).stderr


def test_onnxruntime_is_told_to_send_no_telemetry(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    code = "import os, cutspec.runtime; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "1\n"


def test_check_refuses_an_edit_past_the_limit_without_music_too(project):
    (project / "a.cut").write_text('footage "clips/"\nlength 23:00:00')
    assert "at most 6 hours" in run("check", "a.cut", status=1).stderr


def test_a_warning_names_a_file_from_the_working_directory(project):
    (project / "clips/broken.mp4").write_bytes(b"not a video")
    assert 'cannot read "clips/broken.mp4"' in run("index", "clips").stderr
