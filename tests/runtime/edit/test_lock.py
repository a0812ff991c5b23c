"""Locks that are sound JSON, but that no recipe could have given."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.edit.lock import FRACTION_KEYS, Lock, read_lock, write_lock

DRESSED = Path(__file__).parents[3] / "benchmarks/data/fuzz/dressed.lock"
CARD = {"start": 0, "frames": 1, "section": "a", "card": "#000000"}


def changed(tmp_path, place, value):
    data = json.loads(DRESSED.read_text())
    *way, key = (int(step) if step.isdigit() else step for step in place.split("."))
    reduce(getitem, way, data)[key] = value
    (tmp_path / "a.lock").write_text(json.dumps(data))
    return read_lock(tmp_path / "a.lock")


FAULTS = [
    ("energy", "nan", "`energy` of the lock"),
    ("chosen.width", 0, "`width` of `chosen` must be from 16 to 8,192"),
    ("chosen.length", 10**9, "`length` of `chosen`"),
    ("chosen.fps", "1e999999999", "not a usable number"),
    ("timeline.fps", 0, "`fps` of the timeline"),
    ("timeline.fps", 12.00000000001, "too many digits"),
    ("timeline.frames", 10**30, "`frames` of the timeline must be from 1 to 259,201"),
    ("timeline.frames", 25, "the shots last 24 frames, but the timeline 25"),
    ("timeline.targets", [], "no target"),
    ("timeline.targets.0.height", 100_000, "`height` of target 1"),
    ("timeline.targets.0.quality", "fine", "`quality` of target 1"),
    ("timeline.targets.0.path", "a\0.mp4", "null character"),
    ("timeline.shots", [CARD] * 5001, "it has 5,001 shots"),
    ("timeline.shots", [0] * 500_001, "too large"),
    ("timeline.shots.1.start", 9, "shot 2 must start at frame 8"),
    ("timeline.shots.1.start", 7, "shot 2 must start at frame 8"),
    ("timeline.shots.0.frames", -8, "`frames` of shot 1"),
    ("timeline.shots.0.source", "other.mp4", "not among the files"),
    ("timeline.shots.0.source_in", -1, "`source_in` of shot 1"),
    ("timeline.shots.0.speed", 0, "`speed` of shot 1"),
    ("timeline.shots.0.sound", 1000, "`sound` of shot 1"),
    ("timeline.shots.0.picture", [0.5, 0, 0.50001, 1], "`picture` of shot 1"),
    ("timeline.shots.0.focus", [[2, 0]], "`focus` of shot 1"),
    ("timeline.shots.0.section", "\ud800", "not valid Unicode"),
    ("timeline.shots.1.transition.frames", 9, "transition into shot 2 must be from 1 to 8"),
    ("timeline.shots.2.card", "x:y", "colour of shot 3"),
    ("timeline.shots.2.card", None, "either a `source` or a `card`"),
    ("timeline.dressing.music.loop", [2, 2], "`loop` of the music"),
    ("timeline.dressing.music.loop", [0, " 1E-999_999_999"], "not a usable number"),
    ("timeline.dressing.fades.0.frames", 10**30, "`frames` of fade 1"),
    ("timeline.dressing.titles.0.frames", 0, "`frames` of title 1 must be from 1 to 24"),
    ("timeline.dressing.images.0.size", 1000, "`size` of image 1"),
    ("timeline.dressing.speech.0.file_in", -1, "`file_in` of sentence 1"),
]


@pytest.mark.parametrize(("place", "value", "message"), FAULTS, ids=[place for place, _, _ in FAULTS])
def test_the_fault_is_named(tmp_path, place, value, message):
    with pytest.raises(CutspecError, match=message):
        changed(tmp_path, place, value)


def test_every_fraction_is_guarded_against_exponents():
    schema = Lock.model_json_schema()
    fields = [field for model in (schema, *schema["$defs"].values()) for field in model["properties"].items()]
    assert {key for key, field in fields if '"format": "fraction"' in json.dumps(field)} == FRACTION_KEYS


def test_text_may_look_like_a_huge_number(tmp_path):
    lock = changed(tmp_path, "timeline.dressing.titles.0.text", "1e999999999")
    assert lock.timeline.dressing.titles[0].text == "1e999999999"


def test_a_lock_too_large_to_read_is_not_written(tmp_path):
    with pytest.raises(CutspecError, match="too large"):
        write_lock(read_lock(DRESSED).model_copy(update={"solver": "a" * 20_000_000}), tmp_path / "a.lock")
    assert not list(tmp_path.iterdir())
