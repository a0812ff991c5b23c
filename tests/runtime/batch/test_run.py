import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import cutspec
from cutspec.runtime.batch.run import batch
from cutspec.runtime.batch.workers import pools, sharing, tasks
from cutspec.runtime.edit.lock import read_lock
from tests.fixtures import read_numbers
from tests.project import run, run_json

RECIPE = """param name: text
param clips: path = "clips"
param span: duration = 1s
footage clips
output "out/{name}.mp4" 160x90 24fps
length span
pace 0.5s
"""


@pytest.fixture
def ads(project):
    (project / "ad.cut").write_text(RECIPE)
    return project


def statuses(rows, **options):
    Path("t.csv").write_text(rows)
    return {video.values["name"]: video.status for video in batch("ad.cut", "t.csv", jobs=1, **options).videos}


def manifest():
    return [json.loads(line) for line in Path("ad.batch/t.csv.manifest.jsonl").read_text().splitlines()]


def test_a_failed_row_does_not_stop_the_rest(ads):
    Path("t.csv").write_text("name,span\n=a,1s\nb,50s\nc,1.5s\n")
    result = run("batch", "ad.cut", "t.csv", status=1)
    assert "t.csv:3 failed" in result.stderr
    assert "2 rendered, 1 failed" in result.stdout
    first, second, third = manifest()
    assert (first["row"], first["line"], first["seed"], first["outputs"]) == (1, 2, 0, ["out/=a.mp4"])
    assert (first["status"], second["status"], third["status"]) == ("rendered", "failed", "rendered")
    assert second["error"].startswith("error: ")
    shots = read_lock(ads / third["lock"]).timeline.shots
    assert [source for source, _ in read_numbers(ads / "out/c.mp4")] == [
        int(shot.source.stem[1]) for shot in shots for _ in range(shot.frames)
    ]
    assert not list(ads.glob("*.lock"))


def test_a_full_disk_ends_the_batch_with_one_message(ads, monkeypatch):
    def fill_the_disk(timeline, real=tasks.render, **options):
        if (path := timeline.targets[0].path).stem != "a":
            raise OSError(errno.ENOSPC, "No space left", str(path))
        real(timeline, **options)

    monkeypatch.setattr(tasks, "render", fill_the_disk)
    Path("t.csv").write_text("name\na\nb\nc\n")
    said = run("batch", "ad.cut", "t.csv", "--jobs", 1, status=1).stderr
    assert said.count("error:") == 1 and 'cannot write to "out/b.mp4"' in said
    assert [video["status"] for video in manifest()] == ["rendered", "waiting", "waiting"]


def test_a_second_run_makes_only_what_is_missing_or_changed(ads):
    assert set(statuses("name,span\na,1s\nb,1s\nc,1s\nd,1s\ne,1s\n").values()) == {"rendered"}
    (ads / "out/b.mp4").unlink()
    (ads / "out/e.mp4").write_bytes(b"")
    again = statuses("name,span\nnew,1s\ne,1s\nd,1s\nc,1.5s\nb,1s\na,1s\n")
    assert [name for name, status in again.items() if status == "unchanged"] == ["d", "a"]
    assert statuses("name,span\nc,1s\n") == {"c": "rendered"}
    assert len(read_numbers(ads / "out/c.mp4")) == 24
    assert statuses("name,span\nc,1s\n", preview=True) == {"c": "rendered"}
    assert (ads / "out/c.preview.mp4").exists()
    assert statuses("name,span\nc,1s\n") == {"c": "unchanged"}
    (ads / "ad.cut").write_text(RECIPE.replace("160x90", "320x180"))
    assert statuses("name,span\nc,1s\n") == {"c": "rendered"}


def test_rows_share_the_library_and_equal_solves(ads, monkeypatch):
    calls = []
    for name in ("choose_shots", "library_for"):
        real = getattr(sharing, name)
        monkeypatch.setattr(sharing, name, lambda *given, real=real: calls.append(real.__name__) or real(*given))
    statuses("name,span\na,1s\nb,1.5s\nc,1s\nd,1.5s\n")
    assert calls == ["library_for", "choose_shots", "choose_shots"]
    alone, shared = cutspec.plan("ad.cut", name="z"), cutspec.load(manifest()[2]["lock"])
    assert (shared.shots, shared.energy) == (alone.shots, alone.energy)


def test_render_with_the_same_values_gives_the_same_video(ads):
    (ads / "data").mkdir()
    (ads / "data/t.csv").write_text("name,clips\na,../clips\n")
    report = run_json("batch", "ad.cut", "data/t.csv", "--variants", 3, "--jobs", 1)
    assert report["overlap"] == 0
    videos = [read_numbers(ads / video["outputs"][0]) for video in report["videos"]]
    assert len({frame for video in videos for frame in video}) == 3 * 24
    for variant in ([], ["--set", "variant=2"]):
        run("render", "ad.cut", "--set", "name=a", "--set", "clips=clips/", *variant, "--locked", "-o", "one.mp4")
        assert read_numbers(ads / "one.mp4") == videos[bool(variant)]


def test_variants_that_must_share_say_so(ads):
    (ads / "one.cut").write_text('footage "clips"\nlength 1s\npace 0.5s\npin 1 "clips/c0.mp4" from 1s\n')
    result = run("batch", "one.cut", "--variants", 2, "--jobs", 1, "--preview")
    assert "variants share up to 50%" in result.stderr
    assert sorted(path.name for path in ads.glob("one*.mp4")) == ["one-v1.preview.mp4", "one-v2.preview.mp4"]


def test_a_killed_run_is_taken_up_where_it_stopped(ads):
    rows = "name,span\n" + "".join(f"r{n},{2 + n / 2}s\n" for n in range(6))
    Path("t.csv").write_text(rows)
    command = [sys.executable, "-m", "cutspec", "batch", "ad.cut", "t.csv", "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as first:
        while first.poll() is None and not list(ads.glob("ad.batch/rendered/[0-9a-f]*")):
            time.sleep(0.01)
        first.kill()
        first.stderr.read()  # ends when the workers have gone too
    again = statuses(rows)
    assert set(again.values()) == {"unchanged", "rendered"}
    assert sorted(path.name for path in (ads / "out").iterdir()) == [f"r{n}.mp4" for n in range(6)]
    assert [len(read_numbers(ads / f"out/r{n}.mp4")) for n in range(6)] == [48 + 12 * n for n in range(6)]


def test_a_worker_that_dies_is_replaced(ads, monkeypatch):
    started, start = [], pools.Processes._start

    def start_and_kill_the_first():
        started.append(start())
        if len(started) == 1:
            os.kill(started[0].pid, signal.SIGKILL)
        return started[-1]

    monkeypatch.setattr(pools.Processes, "_start", staticmethod(start_and_kill_the_first))
    Path("t.csv").write_text("name\na\nb\n")
    assert [video.status for video in batch("ad.cut", "t.csv", jobs=2).videos] == ["rendered"] * 2
    assert len(started) == 3
