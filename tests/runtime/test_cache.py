import json
import os

import pytest
from typer.testing import CliRunner

from cutspec.cli.app import app
from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime import cache
from cutspec.runtime.render.store import open_store

HEX = "0123456789abcdef"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("CUTSPEC_CACHE", str(tmp_path))
    return tmp_path


def put(root, name, size=100, used=1000):
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"x" * size)
    os.utime(path, (used, used))
    return path


def command(*arguments):
    result = CliRunner().invoke(app, ["cache", "--json", *arguments])
    return json.loads(result.stdout)


def test_sizes_by_kind_and_pruning_of_the_longest_unused(root):
    pieces = [put(root, f"render/{n:016x}.piece", used=1000 - n) for n in range(5)]
    put(root, f"models/clip-{HEX}/text.onnx", 7)
    report = command()
    assert {kind["kind"]: kind["bytes"] for kind in report["kinds"] if kind["entries"]} == {"render": 500, "models": 7}
    assert (report["bytes"], report["freed"], report["limit"]) == (507, 0, 10**10)
    assert command("--limit", "0.25 kB")["freed"] == 300
    assert [piece.exists() for piece in pieces] == [True, True, False, False, False]
    assert command("--clear", "models")["bytes"] == 200
    assert 'no kind ".."' in command("--clear", "..")["errors"][0]["message"]


def test_other_peoples_files_are_never_removed(root):
    names = (
        "notes.txt",
        f"music/{HEX}.mp3",
        "music/song.json",
        "render/final.mp4",
        "render/.cutspec-1/a",
        "index/a.html",
    )
    theirs = [put(root, name) for name in (*names, "models/clip-art/a", f"hashes/{HEX}/a", f"other/{HEX}.piece")]
    (root / "models" / f"clip-{HEX}").symlink_to(root / "other")
    ours = [
        put(root, name) for name in (f"music/{HEX}.json", f"render/{HEX}.sound", f"index/.cutspec-{HEX}{HEX[:8]}.npy")
    ]
    assert command("--clear", "all")["freed"] == 300
    assert all(path.exists() for path in theirs) and not any(path.exists() for path in ours)


def test_what_a_running_render_uses_outlives_pruning(root, monkeypatch):
    def add(store, name):
        with store.writing(name) as draft:
            draft.write_bytes(b"data")
        return store.path(name)

    with open_store() as store:
        claimed, idle = add(store, "a.piece"), add(store, "b.piece")
    for path in (claimed, idle):
        os.utime(path, (1000, 1000))
    monkeypatch.setenv("CUTSPEC_CACHE_LIMIT", "0")
    with open_store() as store:
        assert store.claim(["a.piece", "c.piece"]) == {"a.piece"}
        new = add(store, "c.piece")
        cache.tidy(0, ["all"])
        assert [path.exists() for path in (claimed, new, store.scratch, idle)] == [True, True, True, False]
    assert not claimed.exists() and not new.exists()


def test_sizes_as_people_write_them():
    assert [cache.size_limit(text) for text in ("0", "5g", " 1.5 MB", "2GiB")] == [0, 5 * 10**9, 1_500_000, 2**31]
    for text in ("lots", "-1GB", "1,500MB"):
        with pytest.raises(CutspecError, match="is not a size"):
            cache.size_limit(text)
