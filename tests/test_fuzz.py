"""A short, seeded run of benchmarks/fuzz.py."""

from itertools import islice

from benchmarks import fuzz


def test_mangled_recipes_and_locks_are_accepted_or_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(fuzz, "PATIENCE", 60)  # only to end a hang: no test is timed
    seen = set()
    for path, outcome in islice(fuzz.outcomes(tmp_path / "project", seed=0), 400):
        assert outcome in ("accepted", "refused"), f"{outcome}\n{path.read_bytes()!r}"
        seen.add((path.suffix, outcome))
    assert seen == {
        (kind, outcome) for kind in (".cut", ".yaml", ".json", ".lock") for outcome in ("accepted", "refused")
    }
