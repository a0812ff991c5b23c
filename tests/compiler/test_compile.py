import random
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import pytest

from cutspec.compiler.compile import compile_recipe
from cutspec.compiler.facts import Facts, Sentence, Supply
from cutspec.compiler.song import Part, Song
from cutspec.dsl.diagnostics import CutspecError
from cutspec.dsl.load import load_recipe

NTSC = Fraction(30000, 1001)
PLENTY = (30.0,) * 100


def song(tempo=120, duration=120, offset=0.0, pickup=0, meter=4, parts=None):
    beats = [offset + n * 60 / tempo for n in range(int((duration - offset) * tempo / 60 - 1e-9) + 1)]
    return Song(
        duration=duration,
        tempo=tempo,
        beats=beats,
        downbeats=beats[pickup::meter],
        parts=parts or [Part(start=0, end=duration, label="verse", energy=0.5)],
        loudness=[n / 1000 for n in range(int(duration * 10))],
    )


def graph(text, heard=None, *, fps=24, footage=PLENTY, **facts):
    heard = heard or (song() if "music" in text else None)
    recipe = load_recipe(Path("/project/test.cut"), text=f'footage "clips"\n{text}')
    facts.setdefault("moment", lambda pin, scope: pin.end.amount - pin.start.amount)
    return compile_recipe(recipe, Facts(fps=Fraction(fps), supply=lambda scope: Supply(footage), song=heard, **facts))


def ends(text, heard=None, **options):
    made = graph(text, heard, **options)
    return sorted(float((slot.start + slot.frames) / made.fps) for slot in (*made.slots, *made.cards))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("length 6s; pace 2s", [2, 4, 6]),
        ("length 6.5s; pace 2s", [2, 4, 6.5]),
        ("length 7.5s; pace 2s", [2, 4, 6, 7.5]),
        ("length 3s; pace 12 frames 1s", [0.5, 1.5, 2, 3]),
        ('music "m"; length 8s; pace 2 2 4 beats', [1, 2, 4, 5, 6, 8]),
        ('music "m"; length 1s; pace 0.5 beats', [0.25, 0.5, 0.75, 1]),
        ('music "m" from 0.25s; length 4s; pace 2 beats', [1.25, 2.25, 3.25, 4]),
        ('music "m" from 10s for 4s; pace 1 bar', [2, 4]),
        ('music "m" from 10s to 14s; pace 1 bar', [2, 4]),
        ('music "m"; pace 1 bar; section a for 2 bars {}; section b for 3 shots { pace 1 beat }', [2, 4, 4.5, 5, 5.5]),
        ('music "m" from 2s; pace 4 bars; section a until 6.1s {}; section b for 1s {}', [4, 5]),
        ("length 10s; pace 9s; section a for 2s {}; section b {}; section c for 3s {}", [2, 7, 10]),
        ('length 10s; pace 9s; section a {}; section b { card "black" }', [7, 10]),
        ("pace 9s; section a for 8s { segment for 2s {}; segment for 3s { pace 1s } }", [2, 3, 4, 5, 8]),
        ('music "m"; section a for 1.25s { pace 9s }; section b for 4 beats { pace 2 beats }', [1.25, 2.5, 3.5]),
        ('music "m"; pace 9s; section a for 6 beats {}; section b for 2 bars {}', [3, 7]),
        ('music "m"; length 8s; pace 4 beats; pin 2 "a" from 1s to 3.6s', [2, 5, 7, 8]),
        ('music "m"; length 8s; pace 4 beats; pin last "a" from 1s to 3.6s', [2, 4, 5, 8]),
        ('length 6s; pace 2s; pin first "a" from 1s to 2.25s', [1.25, 3.25, 6]),
    ],
)
def test_where_shots_end(text, expected):
    assert ends(text) == expected


def test_bars_count_from_the_first_downbeat_and_the_lead_in_joins_the_first_shot():
    heard = song(offset=1, pickup=1)
    assert ends('music "m"; section a for 2 bars { pace 1 bar }', heard) == [3.5, 5.5]
    assert ends('music "m"; section a for 4 beats { pace 2 beats }', heard) == [2, 3]


def test_cuts_do_not_drift_over_minutes():
    heard = song(tempo=127, duration=300)
    made = graph('music "m"; length 290s; pace 1 beat', heard, fps=NTSC)
    assert len(made.slots) > 600
    for slot, beat in zip(made.slots, heard.beats, strict=False):
        assert abs(slot.start - beat * NTSC) <= 0.5001


def test_a_loop_keeps_the_beat_and_tells_the_renderer():
    made = graph('music "m" loop; length 20s; pace 1 bar', song(duration=8.7, offset=0.25))
    assert [slot.start for slot in made.slots] == [0, *range(54, 480 - 24, 48)]
    assert made.dressing.music.loop == (Fraction(1, 4), Fraction(33, 4))


def test_longer_music_fades_and_a_whole_song_does_not():
    assert graph('music "m"; length 30s').dressing.music.fade == 2
    assert graph('music "m"; length 120s').dressing.music.fade == 0


@pytest.mark.parametrize(("footage", "seconds"), [((10.0,) * 7, 34), (PLENTY, 120)])
def test_an_open_length_is_half_the_footage_on_a_bar_or_the_song(footage, seconds):
    assert graph('music "m"', footage=footage).frames == seconds * 24


def test_an_open_length_shrinks_until_the_footage_lasts():
    assert len(graph('music "m"; reuse never; pace 2 beats', footage=(10.0,) * 12).slots) <= 12


def test_auto_pace_is_quicker_where_the_music_is_loud_and_cuts_on_strong_beats():
    parts = [Part(start=0, end=32, label="intro", energy=0.05), Part(start=32, end=120, label="chorus", energy=1)]
    cuts = ends('music "m"; length 48s', song(parts=parts))
    assert cuts == [*range(4, 33, 4), *range(33, 49)]


def test_auto_pace_between_two_steps_holds_the_first_shot_of_each_phrase():
    heard = song(parts=[Part(start=0, end=120, label="verse", energy=0.85)])
    assert ends('music "m"; length 12s', heard) == [2, 3, 4, 6, 7, 8, 10, 11, 12]


def test_auto_pace_leaves_no_flash_after_a_pickup_or_a_pinned_moment():
    assert ends('music "m"; length 13s', song(pickup=2))[0] >= 2
    loud = song(parts=[Part(start=0, end=120, label="chorus", energy=1)])
    assert ends('music "m"; length 6s; pin first "a" from 0s to 2.4s', loud) == [2.5, 4, 5, 6]


def test_auto_pace_slows_down_before_it_shows_a_few_takes_over_and_over():
    loud = song(parts=[Part(start=0, end=120, label="chorus", energy=1)])
    assert len(graph('music "m"; length 60s', loud).slots) == 60
    assert len(graph('music "m"; length 60s', loud, footage=(10.0,) * 16).slots) <= 24


def test_auto_pace_keeps_to_bars_in_three_time():
    assert all(cut % 1.5 == 0 for cut in ends('music "m"; length 30s', song(meter=3)))


@pytest.mark.parametrize(
    ("text", "footage"),
    [("length 20s", (1.2,) * 40), ("length 30s; reuse never", (9.0,) * 6), ("length 30s", (float("inf"),) * 8)],
)
def test_auto_pace_fits_the_footage(text, footage):
    slots = graph(f'music "m"; {text}', footage=footage).slots
    assert len(slots) <= len(footage)
    assert max(slot.frames for slot in slots) <= footage[0] * 24


@pytest.mark.parametrize(("photos", "shots"), [(1, 1), (2, 2)])
def test_auto_pace_holds_a_photo_for_long_only_if_there_is_no_other(photos, shots):
    assert len(graph("length 5.5s", footage=(float("inf"),) * photos).slots) == shots


def test_auto_pace_in_time_order_needs_no_take_twice():
    assert len(graph('music "m"; length 30s; order chronological', footage=(9.0,) * 11).slots) <= 11


def test_settings_are_defaults_rules_add_up_and_positions_apply_once():
    text = """pace 1s; show "sea"; require motion = stable; require first size = ELS
    section a for 2s { require last size = CU }
    section b for 2s { show "boat"; heuristic motion }"""
    slots = graph(text).slots
    assert [slot.show.queries[0] for slot in slots] == ["sea", "sea", "boat", "boat"]
    assert [[rule.values[0] for rule in slot.rules] for slot in slots] == [
        ["stable", "ELS"],
        ["stable", "CU"],
        ["stable"],
        ["stable"],
    ]
    assert slots[2].weights.motion > slots[0].weights.motion


def test_a_transition_is_centred_and_moves_no_cut():
    slots = graph("length 3s; pace 1s; transition dissolve 9 frames").slots
    assert [(slot.start, slot.lead, slot.tail) for slot in slots] == [(0, 0, 5), (24, 4, 5), (48, 4, 0)]


def test_each_sentence_times_its_own_slots_and_is_their_query():
    def speech(say, voice):
        return [Sentence(text, Fraction(0), Fraction(26, 10)) for text in say.text.split("|")]

    made = graph('section a { say "A dog.|A cat."; pace 1.5s }', speech=speech)
    assert [(slot.start, slot.show.queries[0]) for slot in made.slots] == [
        (0, "A dog."),
        (36, "A dog."),
        (72, "A cat."),
        (108, "A cat."),
    ]
    assert [sentence.start for sentence in made.dressing.speech] == [5, 77]


def test_overlays_and_fades_count_from_their_scope():
    dressing = graph('section a for 4s {}; section b for 4s { title "Hi" at 1s; fade out 1s }').dressing
    assert [(title.start, title.frames) for title in dressing.titles] == [(120, 72)]
    assert [(fade.start, fade.frames) for fade in dressing.fades] == [(168, 24)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('music "m"; length 3:00', "the edit lasts 3:00, but the music gives only 2:00"),
        ('music "m" from 3:00', "the music is only 2:00 long"),
        ('music "m"; length 4 bars; section a for 3 bars {}; section b for 3 bars {}', "its sections take 12s"),
        ('music "m"; section a for 8 bars {}; section b until 10s {}', "cannot end at 10s"),
        ("length 4s; pace 2s; require 3 size = CU", "this is about shot 3, but the edit has only 2"),
        ('length 4s; pace 2s; pin 2 "a" from 0s to 3s', "this moment lasts 3s, but the edit has 2s left"),
        ("length 1:00:00; pace 2 frames", "at most 5,000 shots"),
        ('length 4s; title "late" at 5s', "would appear after 5s"),
    ],
)
def test_what_cannot_be_laid_out(text, message):
    with pytest.raises(CutspecError, match=message):
        graph(text)


@pytest.mark.parametrize("seed", range(60))
def test_slots_tile_the_timeline_and_beat_cuts_fall_on_beats(seed):
    pick = random.Random(seed)
    heard = song(pick.uniform(70, 180), 200, pick.uniform(0, 3), pick.randrange(3), pick.choice([3, 4]))
    sizes = [f"for {pick.randint(1, 9)} {pick.choice(['beats', 'bars', 'shots'])}" for _ in range(pick.randint(0, 3))]
    sizes.insert(pick.randint(0, len(sizes)), "")
    paces = ["auto", "1 bar", "2 beats", "3 1 4 beats"]
    start = pick.randint(0, 20)
    text = f'music "m" from {start}s; length 160s\n' + "".join(
        f"section s{n} {size} {{ pace {pick.choice(paces)} }}\n" for n, size in enumerate(sizes)
    )
    made = graph(text, heard, fps=pick.choice([24, 25, NTSC, 60]))
    assert made.slots[0].start == 0
    assert made.slots[-1].start + made.slots[-1].frames == made.frames == round(160 * made.fps)
    for before, slot in pairwise(made.slots):
        assert before.frames > 0
        assert before.start + before.frames == slot.start
        assert min(abs(slot.start - (beat - start) * made.fps) for beat in heard.beats) <= 0.5001
