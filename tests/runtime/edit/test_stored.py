"""What users stored with a released version must open, whole, in every later one."""

from pathlib import Path

from cutspec.compiler.scopes import outline
from cutspec.dsl.load import load_recipe
from cutspec.runtime.edit.asked import Asked, recipe_print
from cutspec.runtime.edit.lock import read_lock, write_lock
from cutspec.runtime.edit.plain import with_paths
from cutspec.runtime.library.labels import read_labels

STORED = Path(__file__).parent / "stored"


def test_a_version_1_lock_opens_whole(tmp_path):
    lock = with_paths(read_lock(STORED / "v1.lock"), lambda path: tmp_path / path.relative_to(STORED))
    write_lock(lock, tmp_path / "v1.lock")
    assert (tmp_path / "v1.lock").read_text(encoding="utf-8") == (STORED / "v1.lock").read_text(encoding="utf-8")


def test_its_recipe_still_means_the_same():
    recipe, lock = load_recipe(STORED / "v1.cut"), read_lock(STORED / "v1.lock")
    assert recipe_print(recipe) == lock.recipe
    asked = {(scope.section, Asked(recipe).of_scope(scope)) for scope in outline(recipe).children}
    assert asked == {(shot.section, shot.asked.partition("+")[0]) for shot in lock.timeline.shots}


def test_its_labels_file_opens_whole():
    (row,) = read_labels(STORED / "log.csv")
    assert (row.start, row.end, row.size, row.motion, row.tags) == (0.5, 7, "CU", "left", {"a", "b"})
    assert (row.source, row.description) == (STORED / "clips/c0.mp4", "grey stripes")
