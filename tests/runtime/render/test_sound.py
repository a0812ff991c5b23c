from fractions import Fraction

import numpy as np
import pytest

from cutspec.compiler.dressing import Blend, Ramp, Speech, Track
from cutspec.runtime.media.probe import probe
from cutspec.runtime.render.sound import mix
from cutspec.runtime.render.video import render
from tests.fixtures import click_times, click_track, heard, numbered_clip, write_sound
from tests.runtime.render.timelines import card, timeline

RATE = 48000
NTSC = Fraction(30000, 1001)
PCM = ("-c:a", "pcm_s16le")


def mixed(folder, *shots, music=None, **settings):
    sources = {shot["source"] for shot in shots if "source" in shot} | ({music.source} if music else set())
    edit = timeline(folder / "out.mp4", *shots, music=music, **settings)
    return np.concatenate(list(mix(edit, {source: probe(source) for source in sources})))[:, 0]


def hum(path, seconds, level=0.5, rate=44100):
    return write_sound(path, level * np.cos(2 * np.pi * 53 * np.arange(int(seconds * rate)) / rate), rate=rate)


def tone(pitch, seconds, level=0.5):
    return level * np.sin(2 * np.pi * pitch * np.arange(int(seconds * 44100)) / 44100)


def levels(samples, pitch):
    """Decibels of one pitch in each tenth of a second."""
    tenths = samples[: len(samples) // 4800 * 4800].reshape(-1, 4800)
    return 20 * np.log10(np.abs(np.fft.rfft(tenths * np.hanning(4800))[:, pitch // 10]) / 1200 + 1e-9)


@pytest.mark.parametrize("start", [Fraction(0), Fraction(7, 10)])
@pytest.mark.parametrize("suffix", [".mp3", ".m4a", ".wav"])
def test_a_click_in_the_music_is_heard_at_its_time(tmp_path, suffix, start):
    times = np.array([0.8, 1.234, 2.9])
    music = Track(source=click_track(tmp_path / f"song{suffix}", times, 4), start=start)
    (output,) = render(timeline(tmp_path / "out.mp4", card(31), card(60), fps=NTSC, music=music))
    assert click_times(heard(output)) == pytest.approx(times - float(start), abs=3e-4)


def test_a_loop_does_not_drift(tmp_path):
    period = Fraction(3, 7)
    song = click_track(tmp_path / "song.wav", [0.25, 1, 1 + period], 2)
    music = Track(source=song, loop=(Fraction(1), 1 + period))
    expected = [0.25, *(float(1 + n * period) for n in range(278))]
    assert click_times(mixed(tmp_path, card(3000), music=music)) == pytest.approx(expected, abs=1e-4)


def test_music_fades_to_silence_at_the_end(tmp_path):
    music = Track(source=hum(tmp_path / "song.wav", 5), fade=Fraction(2))
    peaks = np.abs(mixed(tmp_path, card(75), music=music)).reshape(30, -1).max(axis=1)
    assert peaks[:10] == pytest.approx(0.5, abs=0.01)
    assert (np.diff(peaks[10:]) < 0).all() and peaks[-1] < 0.002


def test_many_shots_keep_their_sound_in_step(tmp_path):
    clips = [
        numbered_clip(tmp_path / f"{rate}.mp4", 75, audio=click_track(tmp_path / "s.wav", [2.1], 3, rate=rate))
        for rate in (22050, 44100, 48000)
    ]
    shots = [{"source": clips[n % 3], "source_in": 2, "frames": 7, "sound": 0} for n in range(60)]
    (output,) = render(timeline(tmp_path / "out.mp4", *shots, fps=NTSC))
    assert click_times(heard(output)) == pytest.approx([n * 7 / 29.97003 + 0.1 for n in range(60)], abs=3e-4)


@pytest.mark.parametrize("speed", [Fraction(1, 4), Fraction(4, 5), Fraction(3)])
def test_speed_moves_the_sound_and_keeps_its_pitch(tmp_path, speed):
    own = write_sound(tmp_path / "s.wav", np.concatenate([np.zeros(66150), tone(440, 0.6), np.zeros(44100)]))
    clip = numbered_clip(tmp_path / "a.mov", 75, audio=own, options=PCM)
    samples = mixed(tmp_path, {"source": clip, "source_in": 1, "frames": int(40 / speed), "sound": 0, "speed": speed})
    loud = np.flatnonzero(np.abs(samples) > 0.25)
    assert loud[[0, -1]] / RATE == pytest.approx([0.5 / speed, 1.1 / speed], abs=0.03 / min(1, speed))
    assert np.abs(np.fft.rfft(samples, 10 * RATE)).argmax() / 10 == pytest.approx(440, abs=3)


def test_no_clicks_at_cuts_seams_or_the_end_of_short_sound(tmp_path):
    clip = numbered_clip(tmp_path / "a.mov", 75, audio=hum(tmp_path / "s.wav", 2, 0.4), options=PCM)
    silent = numbered_clip(tmp_path / "silent.mp4", 25)
    starts = [(clip, "0"), (clip, "0.31"), (silent, "0"), (clip, "0"), (clip, "1.8"), (clip, "1")]
    shots = [{"source": s, "source_in": Fraction(at), "frames": 11, "sound": -1} for s, at in starts]
    music = Track(source=hum(tmp_path / "m.wav", 1, 0.2), start=Fraction(1, 9), loop=(Fraction(0), Fraction(5, 6)))
    for samples in (mixed(tmp_path, *shots), mixed(tmp_path, *shots, music=music)):
        assert len(samples) == 66 * RATE // 25 and samples.max() > 0.3
        assert np.abs(np.diff(samples, prepend=0, append=0)).max() < 0.04 * samples.max()


def test_a_cut_that_skips_nothing_cannot_be_heard(tmp_path):
    clip = numbered_clip(tmp_path / "a.mov", 50, audio=hum(tmp_path / "s.wav", 2, rate=RATE), options=PCM)
    shot = {"source": clip, "sound": 0, "frames": 20}
    halves = mixed(tmp_path, shot, shot | {"source_in": Fraction(4, 5)})
    assert halves == pytest.approx(mixed(tmp_path, shot | {"frames": 40}), abs=1e-5)


@pytest.mark.parametrize(("sound", "own", "song"), [(-20, -20, 0), (0, 0, -13)])
def test_own_sound_lies_under_the_music_or_ducks_it_however_loud_each_was_recorded(tmp_path, sound, own, song):
    quiet = write_sound(tmp_path / "s.wav", tone(600, 2, 0.02))
    shot = {"source": numbered_clip(tmp_path / "a.mov", 50, audio=quiet, options=PCM), "frames": 50, "sound": sound}
    music = Track(source=write_sound(tmp_path / "m.wav", tone(400, 4, 0.9)))
    samples = mixed(tmp_path, card(25), shot, card(25), music=music)
    full = levels(samples, 400)[3]
    assert levels(samples, 400)[[10, 29, 38]] - full == pytest.approx([song, song, 0], abs=0.1)
    assert levels(samples, 600)[20] - full == pytest.approx(own, abs=1)


def test_music_ducks_smoothly_under_speech_and_stays_down_between_sentences(tmp_path):
    voice = write_sound(tmp_path / "voice.wav", tone(600, 4, 0.05))
    speech = [Speech(start=25 + 40 * n, frames=25, text="Hi", file=voice, file_in=2 * n) for n in range(2)]
    music = Track(source=write_sound(tmp_path / "m.wav", tone(400, 5)))
    samples = mixed(tmp_path, card(125), music=music, speech=speech)
    song, spoken = levels(samples, 400), levels(samples, 600)
    assert song[10:36] - song[3] == pytest.approx(-13, abs=0.1) and song[43] == pytest.approx(song[3], abs=0.1)
    assert np.abs(np.diff(song[1:-1])).max() < 7
    assert np.flatnonzero(spoken > song + 10).tolist() == [*range(10, 20), *range(26, 36)]


def test_a_transition_crosses_the_sounds_at_a_steady_power(tmp_path):
    shots = []
    for pitch in (400, 600):
        own = write_sound(tmp_path / "s.wav", tone(pitch, 3))
        clip = numbered_clip(tmp_path / f"{pitch}.mov", 75, audio=own, options=PCM)
        shots.append({"source": clip, "source_in": 1, "frames": 25, "sound": 0})
    samples = mixed(tmp_path, shots[0], shots[1] | {"transition": Blend(kind="dissolve", frames=20)})
    assert np.flatnonzero((levels(samples, 400) > -40) & (levels(samples, 600) > -40)).tolist() == [*range(6, 14)]
    assert samples.reshape(20, -1).std(axis=1)[1:-1] == pytest.approx(0.5 / 2**0.5, rel=0.02)


def test_fades_reach_silence_and_never_click(tmp_path):
    fades = [Ramp(start=start, frames=10, edge=edge) for start, edge in ((0, "in"), (15, "out"), (50, "in"))]
    music = Track(source=write_sound(tmp_path / "m.wav", np.full(3 * 44100, 0.5)))
    samples = mixed(tmp_path, card(75), music=music, fades=fades)
    frames = [0, 5, 12, 20, 24.99, 30, 50, 55, 70]
    expected = [0, 0.125, 0.5, 0.125, 0, 0.5, 0, 0.125, 0.5]
    assert samples[np.multiply(frames, 1920).astype(int)] == pytest.approx(expected, abs=0.005)
    assert np.abs(np.diff(samples)).max() < 0.005


@pytest.mark.parametrize(("text", "level"), [("The end.", 0.5), ("", 0.02)])
def test_a_fade_spares_the_last_words_but_not_a_recording_without_a_script(tmp_path, text, level):
    speech = [Speech(start=0, frames=75, text=text, file=write_sound(tmp_path / "v.wav", np.full(3 * 44100, 0.5)))]
    samples = mixed(tmp_path, card(75), speech=speech, fades=[Ramp(start=50, frames=25, edge="out")])
    assert samples[70 * 1920] / samples[40 * 1920] * 0.5 == pytest.approx(level, abs=0.005)
