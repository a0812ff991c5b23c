import numpy as np
import pytest

from tests.scenes import WIDTH, by_frame, flat, index_of, shot_starts, take


def rising(start, length, frames=72):
    return ((np.arange(frames) - start + 0.5) / length).clip(0, 1)[:, None, None, None]


def assert_left_out(index, start, stop):
    """Those frames, and at most half a second on each side."""
    usable = by_frame(index, index.usable)
    assert not usable[start:stop].any()
    assert usable[: max(start - 12, 0)].all()
    assert usable[stop + 12 :].all()


@pytest.mark.parametrize("length", [8, 30])
def test_a_dissolve_parts_two_shots(tmp_path, length):
    share = rising(36 - length // 2, length)
    index = index_of(tmp_path, take(1, 72) * (1 - share) + take(2, 72) * share)
    assert shot_starts(index) == [pytest.approx(36, abs=4)]
    assert_left_out(index, 37 - length // 2, 35 + length // 2)
    assert not set(index.key[index.shot == 0]) & set(index.key[index.shot == 1])


def test_a_wipe_parts_two_shots(tmp_path):
    covered = np.linspace(0, 1, WIDTH)[:, None] < rising(28, 16)
    index = index_of(tmp_path, np.where(covered, take(2, 72), take(1, 72)))
    assert shot_starts(index) == [pytest.approx(36, abs=4)]
    assert_left_out(index, 29, 43)


@pytest.mark.parametrize("colour", [0, 255])
def test_a_dip_parts_two_shots(tmp_path, colour):
    frames = np.concatenate([take(1, 36), take(2, 36)]).astype(float)
    index = index_of(tmp_path, colour + (frames - colour) * np.abs(2 * rising(24, 24) - 1))
    assert shot_starts(index) == [pytest.approx(36, abs=4)]
    assert_left_out(index, 25, 47)


def test_fades_at_the_ends_leave_one_shot(tmp_path):
    index = index_of(tmp_path, take(1, 72) * rising(0, 18) * (1 - rising(54, 18)))
    usable = by_frame(index, index.usable)
    assert shot_starts(index) == []
    assert usable[24:48].all()
    assert not usable[:16].any()
    assert not usable[56:].any()


def test_black_between_cuts_costs_no_footage(tmp_path):
    index = index_of(tmp_path, take(1, 21), [flat(0)] * 10, take(2, 21))
    assert shot_starts(index) == [21, 31]
    assert by_frame(index, index.usable).tolist() == [True] * 21 + [False] * 10 + [True] * 21


@pytest.mark.parametrize("darker", [12, 16, 20])
def test_one_black_frame_is_left_out_and_a_flash_is_kept(tmp_path, darker):
    frames = take(1, 60)
    frames[darker] -= 1
    frames[18], frames[40:42] = 0, 255
    index = index_of(tmp_path, frames)
    assert shot_starts(index) == []
    assert np.flatnonzero(~by_frame(index, index.usable)).tolist() == [16, 17, 18, 19]


def test_a_dark_scene_and_a_change_of_exposure_are_footage(tmp_path):
    index = index_of(tmp_path, take(1, 72) * (0.12 + 0.1 * rising(30, 12)))
    assert shot_starts(index) == []
    assert index.usable.all()
