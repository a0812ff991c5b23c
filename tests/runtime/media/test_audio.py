import numpy as np
import pytest
from scipy.io import wavfile

from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.media.audio import read_audio
from cutspec.runtime.media.ffmpeg import run_ffmpeg
from tests.fixtures import click_times, click_track, numbered_clip, write_sound

RATE = 48000


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".m4a", ".ogg", ".opus"])
def test_time_zero_is_after_the_encoders_delay(tmp_path, suffix):
    path = click_track(tmp_path / f"a{suffix}", [0.25, 2.5], 3)
    mono = read_audio(path, rate=22050, channels=1)
    assert (mono.dtype, mono.shape[1]) == (np.float32, 1)
    assert click_times(mono, 22050) == pytest.approx([0.25, 2.5], abs=2e-4)
    whole = read_audio(path, rate=RATE, channels=2)
    part = read_audio(path, rate=RATE, channels=2, start=2, duration=2)
    assert np.array_equal(part[:40000], whole[2 * RATE :][:40000])
    assert len(part) == 2 * RATE and not part[-40000:].any()


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
@pytest.mark.parametrize("delay", [0, 0.4, -0.2])
def test_a_videos_sound_counts_from_its_first_frame(tmp_path, suffix, delay):
    picture, sound = numbered_clip(tmp_path / "v.mp4", 100), click_track(tmp_path / "s.wav", [0.5, 3], 4)
    path = tmp_path / f"both{suffix}"
    inputs = "-itsoffset", "1", "-i", picture, "-itsoffset", str(1 + delay), "-i", sound
    run_ffmpeg(*inputs, "-c:v", "copy", "-c:a", "aac", path)
    whole = read_audio(path, rate=RATE, channels=2)
    assert click_times(whole) == pytest.approx([0.5 + delay, 3 + delay], abs=0.002)
    part = read_audio(path, rate=RATE, channels=2, start=2.5, duration=1)
    assert click_times(part) == pytest.approx([0.5 + delay], abs=0.002)


def test_a_gap_in_a_videos_sound_is_silence(tmp_path):
    sound = click_track(tmp_path / "s.wav", [0.5, 3], 4)
    holed = "-af", "aselect='not(between(t,1,2))'", "-c:a", "pcm_s16le"
    path = numbered_clip(tmp_path / "a.mkv", 100, audio=sound, options=holed)
    assert click_times(read_audio(path, rate=RATE, channels=2)) == pytest.approx([0.5, 3], abs=0.002)


@pytest.mark.parametrize(
    ("levels", "stereo"),
    [([0.5], [0.5, 0.5]), ([0.5, 0.1], [0.5, 0.1]), ([0, 0, 0.5, 0, 0, 0], [0.354, 0.354])],
)
def test_any_channels_become_stereo(tmp_path, levels, stereo):
    path = write_sound(tmp_path / "a.wav", np.tile(levels, (8000, 1)), rate=8000)
    assert read_audio(path, rate=RATE, channels=2)[RATE // 2] == pytest.approx(stereo, abs=0.005)
    assert read_audio(path, rate=RATE, channels=1)[RATE // 2] == pytest.approx(np.mean(stereo), abs=0.005)


@pytest.mark.parametrize("count", [4, 9, 16, 20])
def test_channels_with_no_place_are_heard(tmp_path, count):
    path = tmp_path / "a.wav"
    wavfile.write(path, RATE, np.full((RATE, count), 0.2, np.float32))
    peaks = read_audio(path, rate=RATE, channels=2).max(axis=0)
    assert ((peaks > 0.1) & (peaks < 1)).all()


def test_ambisonics_is_heard_from_all_around(tmp_path):
    tone = np.outer(np.sin(np.arange(RATE) / 10), [0.4, 0.3, 0, 0])
    options = "-af", "channelmap=0|1|2|3:ambisonic 1", "-c:a", "libopus", "-mapping_family", "2"
    path = write_sound(tmp_path / "a.opus", tone, rate=RATE, options=options)
    assert read_audio(path, rate=RATE, channels=2)[9000:-9000].max(axis=0) == pytest.approx([0.4] * 2, abs=0.03)


def ogg_checksum(page):
    crc = 0
    for byte in page:
        crc ^= byte << 24
        for _ in range(8):
            crc = crc << 1 ^ 0x104C11DB7 * (crc >> 31)
    return crc.to_bytes(4, "little")


def test_an_ogg_song_that_a_tag_editor_gave_a_second_set_of_headers(tmp_path):
    plain = click_track(tmp_path / "plain.ogg", [0.25, 2.5], 3)
    first, second, *rest = (b"OggS" + page for page in plain.read_bytes().split(b"OggS")[1:])
    again = bytearray(first)
    again[5], again[22:26] = 0, bytes(4)  # it no longer starts the stream
    again[22:26] = ogg_checksum(again)
    (tmp_path / "tagged.ogg").write_bytes(b"".join([first, second, again, second, *rest]))
    sounds = (read_audio(path, rate=RATE, channels=1) for path in (plain, tmp_path / "tagged.ogg"))
    assert np.array_equal(*sounds)


def test_a_silent_film_is_no_song(tmp_path):
    with pytest.raises(CutspecError, match=r'a\.mp4" has no sound'):
        read_audio(numbered_clip(tmp_path / "a.mp4", 5), rate=RATE, channels=1)
