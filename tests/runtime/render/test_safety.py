"""A render loses nothing, whatever goes wrong, and its needs do not grow with the edit."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

from cutspec.compiler.dressing import Track
from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.edit.timeline import Target
from cutspec.runtime.render.video import render
from tests.fixtures import click_track, numbered_clip, read_numbers
from tests.runtime.render.timelines import timeline

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits and signals")
CARD = {"card": "black", "frames": 3}


@pytest.fixture
def clip(tmp_path):
    sound = click_track(tmp_path / "song.wav", [0.5], 4)
    return numbered_clip(tmp_path / "clip.mp4", 100, audio=sound, options=("-movflags", "+faststart"))


@pytest.fixture
def earlier(tmp_path):
    return render(timeline(tmp_path / "out.mp4", CARD))[0]


def contents(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def refused(edit, message, folder):
    before = contents(folder)
    with pytest.raises(CutspecError, match=message):
        render(edit)
    assert contents(folder) == before


def render_apart(edit, before, after=""):
    """Render in another process, between two pieces of code."""
    script = f"""
import os, resource, signal, sys, threading
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.render import painting, video
{before}
video.render(Timeline.model_validate_json(sys.stdin.read()))
{after}"""
    return subprocess.run([sys.executable, "-c", script], input=edit.model_dump_json(), capture_output=True, text=True)


def test_an_earlier_output_is_replaced(earlier, clip):
    render(timeline(earlier, {"source": clip, "frames": 2}))
    assert read_numbers(earlier) == [(0, 0), (0, 1)]


def test_a_source_is_never_replaced(tmp_path, clip, earlier):
    (tmp_path / "link.mp4").symlink_to(clip)
    for output, source in ((clip, clip), (tmp_path / "link.mp4", clip), (earlier, earlier)):
        refused(timeline(output, {"source": source, "frames": 2}), "is a source of this edit", tmp_path)
    refused(timeline(earlier, CARD, music=Track(source=earlier)), "is a source of this edit", tmp_path)


def test_nor_is_anything_else_of_the_users(tmp_path, clip):
    (tmp_path / "half.mp4").write_bytes(clip.read_bytes()[:300])
    (tmp_path / "folder.mp4").mkdir()
    for name in ("clip.mp4", "half.mp4", "folder.mp4"):
        refused(timeline(tmp_path / name, CARD), "cutspec did not make it", tmp_path)


def test_outputs_that_cannot_be_written(tmp_path, clip):
    refused(timeline(tmp_path / "out.txt", CARD), r'cannot write a video named "out\.txt"', tmp_path)
    refused(timeline(clip / "out.mp4", CARD), "cannot write to", tmp_path)
    refused(timeline(tmp_path / "out.mp4", CARD, size=(20000, 20000)), "too large", tmp_path)
    edit = timeline(tmp_path / "out.mp4", CARD)
    refused(edit.model_copy(update={"targets": edit.targets * 2}), "two outputs are named", tmp_path)


def test_bad_sources_leave_the_earlier_output(tmp_path, clip, earlier):
    half = tmp_path / "half.mp4"
    half.write_bytes(clip.read_bytes()[: clip.stat().st_size * 2 // 3])
    second = Target(path=tmp_path / "second.mp4", width=64, height=64)
    for name, message in (("half.mp4", "ends at"), ("gone.mp4", "no such file"), ("song.wav", "has no picture")):
        edit = timeline(earlier, CARD, {"source": tmp_path / name, "frames": 100})
        refused(edit.model_copy(update={"targets": (*edit.targets, second)}), f"{name}.*{message}", tmp_path)


@posix_only
@pytest.mark.parametrize("limit", [500, 20_000])
def test_a_full_disk(tmp_path, cache, clip, earlier, limit):
    """The smaller limit stops a piece; the larger stops the joined file."""
    edit = timeline(earlier, *[{"source": clip, "frames": 50, "source_in": Fraction(limit % 7, 25)}] * 12)
    if limit > 500:
        render(edit)
    before = contents(tmp_path)
    done = render_apart(edit, f"resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))")
    assert "CutspecError: error: cannot write to" in done.stderr and "free some space" in done.stderr
    assert (f'"{earlier}"' in done.stderr) == (limit > 500)
    assert contents(tmp_path) == before and not list(cache.glob("render/.cutspec-*"))


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_keeps_its_finished_work_and_is_cleaned_up(tmp_path, tmp_path_factory, monkeypatch, clip, name):
    cache = tmp_path_factory.mktemp("own")
    monkeypatch.setenv("CUTSPEC_CACHE", str(cache))
    (earlier,) = render(timeline(tmp_path / "out.mp4", CARD))
    before = contents(tmp_path)
    interrupt = f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
def pictures(showing, *rest, real=painting.shot_pictures, **settings):
    if showing.shot.start == 400:
        os.kill(os.getpid(), signal.{name})
    return real(showing, *rest, **settings)
painting.shot_pictures = pictures"""
    edit = timeline(earlier, *[{"source": clip, "source_in": Fraction(n, 25), "frames": 40} for n in range(40)])
    assert render_apart(edit, interrupt).returncode == -getattr(signal, name)
    assert earlier.read_bytes() == before[earlier]
    assert (contents(tmp_path) == before) == (not list(cache.glob("render/.cutspec-*"))) == (name == "SIGINT")
    finished = {path: path.stat().st_ino for path in cache.glob("render/*.piece")}
    assert 5 < len(finished) < 40
    render(edit)
    assert read_numbers(earlier) == [(0, n + k) for n in range(40) for k in range(40)]
    assert finished == {path: path.stat().st_ino for path in finished}
    assert contents(tmp_path).keys() == before.keys() and not list(cache.glob("render/.cutspec-*"))


def test_runs_at_once_in_a_cache_with_no_room(tmp_path, monkeypatch, clip):
    monkeypatch.setenv("CUTSPEC_CACHE_LIMIT", "0")
    orders = [[(step * n) % 11 for n in range(4 * step)] for step in (1, 2, 5)]
    edits = [
        timeline(tmp_path / f"{n}.mp4", *[{"source": clip, "source_in": Fraction(at, 5), "frames": 9} for at in order])
        for n, order in enumerate(orders)
    ]
    with ThreadPoolExecutor(3) as pool:
        assert [done.stderr for done in pool.map(lambda edit: render_apart(edit, ""), edits)] == [""] * 3
    for edit, order in zip(edits, orders, strict=True):
        assert read_numbers(edit.targets[0].path) == [(0, 5 * at + k) for at in order for k in range(9)]


@posix_only
def test_a_thousand_shots_need_no_more_files_or_memory(tmp_path, clip):
    def peak_memory(count):
        shots = [{"source": clip, "source_in": Fraction(n % 97, 25), "frames": 2, "sound": 0} for n in range(count)]
        limit = "resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))"
        done = render_apart(timeline(tmp_path / "out.mp4", *shots), limit, "print(resource.getrusage(0).ru_maxrss)")
        assert done.returncode == 0, done.stderr
        return int(done.stdout)

    few = peak_memory(100)
    assert peak_memory(1000) < 1.25 * few
    assert read_numbers(tmp_path / "out.mp4") == [(0, n % 97 + k) for n in range(1000) for k in range(2)]
