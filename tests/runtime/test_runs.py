"""Killed, stopped and simultaneous processes, and full disks."""

import errno
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
import xxhash

from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime import cache
from cutspec.runtime.files import atomic, cache_folder, content_hash, file_error, write_text
from cutspec.runtime.runs import sweep

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
WRITING = """
from cutspec.runtime.files import *
with atomic(Path("a.lock")) as draft, scratch_folder(cache_folder("models")) as scratch:
    draft.write_text("new")
    (scratch / "half").write_text("a model")
    print(flush=True)
    input()"""


@pytest.fixture
def root(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("own")
    monkeypatch.setenv("CUTSPEC_CACHE", str(folder))
    return folder


@contextmanager
def started(script, folder):
    """Another process, once it has printed a line."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], cwd=folder, text=True, **pipes) as process:
        assert process.stdout.readline(), process.stderr.read()
        yield process


def drafts(*folders):
    return [path for folder in folders for path in folder.rglob(".cutspec-*")]


def test_the_next_run_removes_a_killed_ones_drafts_and_nothing_else(tmp_path, root):
    (tmp_path / "a.lock").write_text("old")
    (tmp_path / ".cutspec-notes").write_text("the user's")
    with started(WRITING, tmp_path) as process:
        process.kill()
    assert len(drafts(tmp_path, root)) == 3
    cache_folder("hashes")
    assert drafts(tmp_path, root) == [tmp_path / ".cutspec-notes"]
    assert (tmp_path / "a.lock").read_text() == "old"
    assert len(list(root.glob("runs/*"))) == 1


def test_a_living_run_keeps_its_drafts_and_the_cache(tmp_path, root):
    write_text(entry := cache_folder("hashes") / ("0" * 16), "kept")
    with started(WRITING, tmp_path) as process:
        assert sweep(root) == cache.tidy(0, ["render"]) == 0
        with pytest.raises(CutspecError, match="in use by another cutspec"):
            cache.tidy(0, ["all"])
        assert entry.exists() and len(drafts(tmp_path, root)) == 2
        assert process.communicate("\n")[1] == ""
    assert (tmp_path / "a.lock").read_text() == "new"
    assert cache.tidy(0, ["all"]) == 4


def test_files_are_written_and_hashed_though_the_cache_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CUTSPEC_CACHE", str(tmp_path / "file/cache"))
    write_text(tmp_path / "a.cut", "text")
    assert (tmp_path / "a.cut").read_text() == "text"
    assert content_hash(tmp_path / "a.cut") == xxhash.xxh3_128_hexdigest(b"text")


def test_a_full_disk_names_the_file_that_was_meant(tmp_path):
    with pytest.raises(OSError, match="No space") as raised, atomic(tmp_path / "a.lock") as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left")
    assert str(file_error(raised.value)) == (
        f'error: cannot write to "{tmp_path / "a.lock"}": No space left\nhelp: free some space on that disk'
    )
    assert not list(tmp_path.iterdir())


@posix_only
@pytest.mark.parametrize(
    ("name", "reaction"), [("SIGINT", "raise"), ("SIGTERM", "raise ImportError"), ("SIGINT", "input()")]
)
def test_a_program_stops_quietly_whatever_becomes_of_the_interrupt(tmp_path, name, reaction):
    script = f"""
import signal
from cutspec.runtime import stopping
stopping.GRACE_SECONDS = 0.2
signal.signal(signal.SIGINT, signal.default_int_handler)
with stopping.stoppable():
    try:
        print(flush=True)
        while True:
            stopping.time.sleep(0.01)
    except KeyboardInterrupt:
        {reaction}"""
    with started(script, tmp_path) as process:
        process.send_signal(getattr(signal, name))
        assert (process.wait(60), process.stderr.read()) == (130, "")


@posix_only
def test_an_import_is_not_interrupted(tmp_path):
    (tmp_path / "slow.py").write_text("import signal\nsignal.raise_signal(signal.SIGTERM)\nprint('imported')\n")
    script = """
from cutspec.runtime import stopping
stopping.GRACE_SECONDS = 100
with stopping.stoppable():
    import slow
    while True:
        stopping.time.sleep(0.01)"""
    with started(script, tmp_path) as process:
        assert (process.wait(60), process.stderr.read()) == (130, "")
