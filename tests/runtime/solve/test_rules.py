from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.library.labels import LogRow
from cutspec.runtime.library.query import ANYTHING, gauge
from cutspec.runtime.library.styles import frequencies
from cutspec.runtime.solve import candidates, shortlist, solver
from cutspec.runtime.solve.solver import picks_of, solve
from tests.runtime.solve.test_properties import DEFINITIONS
from tests.synthetic import clips, setting_of, source

QUALITY_ALONE = "heuristic q like flat { quality 4 }"


def picks(text, sources, **options):
    solved = solve(setting_of(text, sources), **options)
    return [(pick.source.name, float(pick.source_in)) for pick in picks_of(solved.windows)]


def refusal(text, sources):
    with pytest.raises(CutspecError) as caught:
        solve(setting_of(text, sources))
    return caught.value.diagnostics[0]


def lines(diagnostic):
    return [label.span.text.strip() for label in diagnostic.labels]


def test_never_uses_each_shot_once():
    names = [name for name, _ in picks("length 16s; pace 1s; reuse never", clips([4] * 16))]
    assert len(set(names)) == 16


@pytest.mark.parametrize("heuristic", ["balanced", "composition", "flat"])
def test_apart_keeps_windows_of_one_take_from_overlapping_or_meeting(heuristic):
    chosen = picks(f"length 30s; pace 2s; heuristic {heuristic}", clips([20, 20, 6]))
    assert all(a[0] != b[0] for a, b in pairwise(chosen))
    assert all(a[0] != b[0] or b[1] - a[1] >= 2 for a, b in pairwise(sorted(chosen)))


def dog_picks(dogs):
    """Four slots that ask for a dog, from six takes of which the first few show one; the very first shows it best."""
    setting = setting_of('length 8s; pace 2s; show "dog"', clips([20] * 6))
    library = setting.library
    source = library.source[library.key_cell]
    scores = np.where(source == 0, 0.12, np.where(source < dogs, 0.08, 0.01))
    library.memo("key scores", dict).update({"dog": scores, ANYTHING: np.zeros(len(source))})
    setting = replace(setting, queries=gauge(library, ["dog"]))
    return [(pick.source.name, pick.source_in) for pick in picks_of(solve(setting).windows)]


def test_a_subject_with_one_take_follows_itself_forward_and_is_not_intercut_with_other_things():
    chosen = dog_picks(1)
    assert [name for name, _ in chosen] == ["c0.mp4"] * 4
    assert chosen == sorted(chosen)


def test_a_subject_with_two_takes_is_intercut_although_one_shows_it_better():
    names = [name for name, _ in dog_picks(2)]
    assert names in (["c0.mp4", "c1.mp4"] * 2, ["c1.mp4", "c0.mp4"] * 2)


def test_the_take_that_shows_a_subject_best_opens_it():
    assert dog_picks(2)[0][0] == "c0.mp4"


@pytest.mark.parametrize(("fit", "between"), [("crop", False), ("pad", True)])
def test_a_narrow_crop_avoids_the_moments_when_it_would_fall_between_two_subjects(fit, between):
    (take,) = clips([20], cell=1 / 6)
    saliency, late = np.ones_like(take.index.saliency), take.index.times >= 14
    saliency[:, 4, 1] = 255
    saliency[~late, 4, 14] = 255
    take.index = replace(take.index, saliency=saliency, quality=np.where(late, 0.9, 1).astype(np.float32))
    setting = replace(setting_of(f"length 2s; pace 2s; fit {fit}; heuristic q\n{QUALITY_ALONE}", [take]), aspect=9 / 16)
    assert (picks_of(solve(setting).windows)[0].source_in < 14) == between


def test_one_long_take_gives_distinct_windows():
    starts = sorted(start for _, start in picks("length 40s; pace 2s", clips([600])))
    assert len(starts) == 20
    assert min(np.diff(starts)) >= 2


def test_freely_repeats_what_little_there_is():
    assert len(picks("length 20s; pace 2s; reuse freely", clips([2, 2]))) == 10


def test_footage_that_fits_exactly_is_packed():
    chosen = picks("length 60s; pace 1s 2s", clips([6] * 10))
    assert len(chosen) == 40


def test_pruning_never_loses_the_only_edit(monkeypatch):
    monkeypatch.setattr(candidates, "POOL", 6)
    monkeypatch.setattr(candidates, "POOL_PER_SLOT", 0)
    monkeypatch.setattr(shortlist, "LARGE", 10)
    monkeypatch.setattr(shortlist, "KEYS", 3)
    monkeypatch.setattr(shortlist, "KEYS_PER_SLOT", 0)
    names = [name for name, _ in picks("length 30s; pace 1s; reuse never", clips([3] * 30))]
    assert len(set(names)) == 30


def test_chronological_order_holds_across_a_card():
    text = 'order chronological; pace 2s\nsection a for 20s {}\nsection b for 2s { card "black" }\nsection c for 20s {}'
    chosen = [(int(name[1:-4]), start) for name, start in picks(text, clips([12] * 14))]
    assert chosen == sorted(chosen)
    assert len({clip for clip, _ in chosen}) >= 10


def test_a_pin_outranks_reuse_but_other_slots_keep_off_it():
    text = 'length 8s; pace 2s; reuse never; pin first "c0.mp4" from 1.25s; pin last "c0.mp4"'
    chosen = picks(text, clips([8, 4, 4]))
    assert chosen[0] == ("c0.mp4", 1.25)
    assert [name == "c0.mp4" for name, _ in chosen] == [True, False, False, True]


def test_a_pin_outranks_automatic_exclusions():
    sources = clips([4, 4, 4])
    sources[0].index.usable[:] = False
    assert "c0.mp4" not in dict(picks("length 4s; pace 2s", sources))
    assert picks('length 4s; pace 2s; pin 2 "c0.mp4"', sources)[1][0] == "c0.mp4"


def test_include_at_puts_the_moment_inside_a_window():
    chosen = picks('length 40s; pace 2s; include "c3.mp4" at 47.3s; include each file', clips([60] * 18))
    assert any(name == "c3.mp4" and start <= 47.3 < start + 2 for name, start in chosen)
    assert len(dict(chosen)) == 18


def test_each_tagged_stretch_is_included_and_tag_rules_hold():
    sources = clips([60, 60])
    path = sources[0].path
    sources[0].log += [LogRow(path, start, start + 1, tags=frozenset(["goal"])) for start in (5, 31.2, 50)]
    sources[1].log += [LogRow(path, 0, 50, tags=frozenset(["blurry"]))]
    chosen = picks('length 16s; pace 2s; include each tag = "Goal"; require tag != "blurry"', sources)
    for goal in (5, 31.2, 50):
        assert any(name == "c0.mp4" and start <= goal and goal + 1 <= start + 2 for name, start in chosen)
    assert all(start >= 50 for name, start in chosen if name == "c1.mp4")


def test_bans_cover_ranges_ends_and_globs(tmp_path):
    sources = clips([20, 20, 20], folder=tmp_path)
    for item in sources:
        item.path.touch()
    text = 'length 12s; pace 2s; ban "c0.mp4"; ban "c*.MP4" last 6s; ban "c1.mp4" from 2s to 9s; ban "c2.mp4" to 4s'
    for name, start in picks(text, sources):
        assert name != "c0.mp4"
        assert start + 2 <= 14
        assert start + 2 <= 2 or start >= 9 if name == "c1.mp4" else start >= 4


def test_transitions_and_speed_reserve_their_frames():
    chosen = picks("length 6s; pace 2s; speed 1.5; transition dissolve 16 frames", clips([4, 4, 4]))
    assert chosen[1][1] == 0.5


def test_prefer_alone_decides_under_flat():
    random = np.random.default_rng(0)
    sources = [source(f"{size}.mp4", [2], random, size=size) for size in ("LS", "CU", "MS")]
    assert picks("length 2s; pace 2s; heuristic flat; prefer size = CU", sources) == [("CU.mp4", 0)]


def test_no_weight_is_large_enough_to_break_a_rule():
    sources = clips([4] * 8, size="LS")
    sources[0].log[0] = replace(sources[0].log[0], size="CU")
    solved = solve(
        setting_of("length 6s; pace 1s; reuse never; heuristic flat; prefer size = CU weight 1000000", sources)
    )
    assert len(set(solved.windows.source)) == 6
    assert solved.energy == solved.bound == pytest.approx(-1_000_000)


def test_a_style_is_matched_in_its_frequencies():
    setting = setting_of(
        DEFINITIONS + "length 31s; pace 1s; reuse never; heuristic flat; follow house", clips([1] * 200)
    )
    labels = solve(setting).windows.label("size")
    assert np.abs(frequencies(labels, "size") - setting.graph.styles[0][1].size).max() <= 2 / 30 + 1e-9


def test_too_few_shots_names_only_the_lines_at_fault():
    sources = clips([3] * 9, size="CU") + [
        source(f"w{n}.mp4", [3], np.random.default_rng(n), size="LS") for n in range(20)
    ]
    text = "reuse never\nrequire motion != up\nsection chase for 14 shots {\npace 1s\nrequire size in (CU, ECU)\n}"
    for item in sources:
        item.log[0] = replace(item.log[0], motion="stable")
    diagnostic = refusal(text, sources)
    assert diagnostic.message == 'section "chase" needs 14 shots of 1s or more, but only 9 fit its rules'
    assert lines(diagnostic) == ["reuse never", "require size in (CU, ECU)"]
    assert diagnostic.labels[1].note == "leaves 9 of 29 shots"


def test_too_little_footage_gives_the_shortfall():
    assert (
        "needs 15 shots of 2s or more, but the footage gives only 4"
        in refusal("length 30s; pace 2s", clips([4, 5])).message
    )


def test_a_slot_longer_than_every_shot_says_so():
    diagnostic = refusal("length 8s\npace 8s", clips([3, 4, 3]))
    assert diagnostic.message == "no shot is long enough for the edit: it needs 8s, and the longest lasts 4s"
    assert lines(diagnostic) == ["pace 8s"]


def test_two_lines_that_contradict_each_other_are_both_named():
    text = 'length 6s; pace 2s\nrequire motion != in\norder chronological\npin 1 "c2.mp4"\npin 3 "c0.mp4"'
    assert lines(refusal(text, clips([4] * 3, motion="stable"))) == [
        "order chronological",
        'pin 1 "c2.mp4"',
        'pin 3 "c0.mp4"',
    ]


def test_a_search_that_gives_up_does_not_say_impossible(monkeypatch):
    monkeypatch.setattr(solver, "WITNESS_STEPS", 0)
    text = 'length 8s; pace 2s; reuse never\ninclude "c0.mp4" at 0.5s\ninclude "c0.mp4" at 9s'
    assert "found no edit" in refusal(text, clips([10] * 6)).message


def test_the_same_problem_gives_the_same_edit():
    sources = clips([30] * 12)
    assert picks("length 40s; pace 2s", sources) == picks("length 40s; pace 2s", sources)


def test_kept_picks_stay_unless_a_rule_forbids_them():
    sources = clips([30] * 6)
    first = dict(enumerate(picks_of(solve(setting_of("length 12s; pace 2s", sources)).windows)))
    first[2] = replace(first[2], source_in=Fraction(29))
    again = picks_of(solve(setting_of("length 12s; pace 2s; seed 5; heuristic motion", sources), kept=first).windows)
    assert [pick == first[index] for index, pick in enumerate(again)] == [True, True, False, True, True, True]
