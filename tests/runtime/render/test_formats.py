from fractions import Fraction

import av
import numpy as np
import pytest

from cutspec.compiler.dressing import Blend, TitleLayer, Track
from cutspec.runtime.media.ffmpeg import run_ffmpeg
from cutspec.runtime.media.probe import probe
from cutspec.runtime.render import hardware, making
from cutspec.runtime.render.video import render
from tests.fixtures import click_times, click_track, heard, numbered_clip, read_numbers, read_pictures, write_clip
from tests.runtime.render.timelines import card, timeline

NTSC = Fraction(30000, 1001)
FORMATS = {
    "a.mp4": ("h264", "avc1", "aac"),
    "a.HEVC.mp4": ("hevc", "hvc1", "aac"),
    "a.mov": ("prores", "apc", "pcm_s24le"),
    "a.webm": ("vp9", "", "opus"),
}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return numbered_clip(tmp_path_factory.mktemp("clip") / "clip.mp4", 60, fps=NTSC)


@pytest.mark.parametrize("quality", ["draft", None, "high", "best"])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_exact_in_frames_colours_and_sound(tmp_path, clip, name, quality):
    windows = (20, 1), (3, 19), (40, 2), (7, 9)
    shots = [{"source": clip, "source_in": first / NTSC, "frames": count} for first, count in windows]
    music = Track(source=click_track(tmp_path / "song.wav", [0.1, 0.9], 2))
    (output,) = render(timeline(tmp_path / name, *shots, card(2, "#c04020"), fps=NTSC, music=music, quality=quality))
    assert read_numbers(output)[:-2] == [(0, first + k) for first, count in windows for k in range(count)]
    assert read_pictures(output)[-1][48, 80] == pytest.approx([192, 64, 32], abs=6)
    sound = heard(output)
    assert click_times(sound) == pytest.approx([0.1, 0.9], abs=5e-4)
    assert len(sound) == round(33 / NTSC * 48000)
    assert probe(output).own_output and probe(output).fps == NTSC
    with av.open(output) as container:
        video, audio = (stream.codec_context for stream in container.streams)
        assert (video.name, audio.name) == FORMATS[name][::2] and video.codec_tag.startswith(FORMATS[name][1])
        frames = list(container.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx([n / 29.97003 for n in range(33)], abs=1e-3)
    assert {(f.colorspace, f.color_primaries, f.color_trc, f.color_range) for f in frames} == {(1, 1, 1, 1)}


@pytest.mark.parametrize("name", FORMATS)
def test_a_higher_quality_is_nearer_the_source(tmp_path, name):
    grain = np.random.default_rng(0).normal(128, 25, (3, 96, 160, 1)).clip(0, 255).repeat(3, axis=3)
    shot = {"source": write_clip(tmp_path / "grain.mp4", grain, options=("-crf", "1")), "frames": 3}
    errors = [
        np.abs(read_pictures(render(timeline(tmp_path / name, shot, quality=quality))[0]) - grain).mean()
        for quality in ("draft", "standard", "best")
    ]
    assert errors[0] > errors[1] > errors[2]


@pytest.mark.parametrize("name", FORMATS)
def test_a_render_from_nothing_repeats_its_pictures(tmp_path, monkeypatch, name):
    run_ffmpeg("-f", "lavfi", "-i", "testsrc2=s=160x96:r=25:d=4", "-pix_fmt", "yuv420p", tmp_path / "clip.mp4")
    shots = [{"source": tmp_path / "clip.mp4", "source_in": second, "frames": 12} for second in range(4)]
    pictures = set()
    for run in range(4):
        monkeypatch.setenv("CUTSPEC_CACHE", str(tmp_path / f"cache{run}"))
        pictures.add(np.array(read_pictures(render(timeline(tmp_path / name, *shots))[0])).tobytes())
    assert len(pictures) == 1


@pytest.fixture
def stand_in(monkeypatch):
    """x264's baseline profile plays the hardware encoder, after one that is missing and one that will not open."""
    encoders = {"{}_none": {}, "libx265": {"profile": "no such"}, "libx264": {"profile": "baseline"}}
    monkeypatch.setattr(hardware, "ENCODERS", encoders)
    hardware._first_that_works.cache_clear()
    yield
    hardware._first_that_works.cache_clear()


def profile(edit):
    with av.open(render(edit)[0]) as container:
        return container.streams.video[0].profile


def test_the_first_hardware_encoder_that_works_is_used(tmp_path, monkeypatch, stand_in):
    assert "Baseline" in profile(timeline(tmp_path / "a.mp4", card(2)))
    assert profile(timeline(tmp_path / "a.mp4", card(2), quality="high")) == "High"
    monkeypatch.setenv("CUTSPEC_HARDWARE", "off")
    assert profile(timeline(tmp_path / "a.mp4", card(2))) == "High"


def test_a_hardware_encoder_that_fails_on_the_way_is_dropped(tmp_path, monkeypatch, stand_in):
    def busy(path, encoding, threads, real=making.picture_writer):
        if ("profile", "baseline") in encoding.options:
            raise av.error.ExternalError(1, "too many sessions")
        return real(path, encoding, threads)

    monkeypatch.setattr(making, "picture_writer", busy)
    assert profile(timeline(tmp_path / "a.mp4", card(3, "teal"))) == "High"


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(("size", "fps"), [((16, 16), 240), ((1024, 18), 1)])
def test_the_oddest_outputs(tmp_path, clip, name, size, fps):
    shot = {"source": clip, "frames": 2, "fit": "blur", "transition": Blend(kind="wipe", frames=2)}
    shot |= {"source_in": 1, "speed": Fraction(1, 4)}
    titles = [TitleLayer(start=0, frames=4, text="A title")]
    (output,) = render(timeline(tmp_path / name, card(2), shot, size=size, fps=fps, titles=titles))
    assert np.shape(read_pictures(output)) == (4, *size[::-1], 3)
