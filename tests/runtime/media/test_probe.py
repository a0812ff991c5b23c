import random
import struct
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.media.ffmpeg import run_ffmpeg
from cutspec.runtime.media.info import info_of
from cutspec.runtime.media.probe import probe
from tests.fixtures import click_track, numbered_clip

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC).timestamp()


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    sound = click_track(folder / "sound.wav", [0.5], 2)
    return numbered_clip(folder / "clip.mp4", 50, audio=sound, options=("-movflags", "+faststart"))


def test_a_camera_clip(tmp_path, clip):
    path = tmp_path / "CLIP.MOV"
    tags = "-timecode", "01:02:03:04", "-metadata", "creation_time=2024-05-01T12:00:00Z"
    run_ffmpeg("-display_rotation", "-90", "-i", clip, "-map", "0:a", "-map", "0:v", "-c", "copy", *tags, path)
    info = probe(path)
    assert (info.video_stream, info.audio_stream) == (1, 0)
    assert (info.width, info.height, info.rotation, info.mirrored) == (90, 160, 90, False)
    assert (info.fps, info.duration, info.start) == (25, 2, 0)
    assert (info.timecode, info.captured) == ("01:02:03:04", NOON)
    assert not (info.is_photo or info.own_output or info.interlaced)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
@pytest.mark.parametrize("fps", [Fraction(24000, 1001), 24, Fraction(30000, 1001), 30, Fraction(50)])
def test_rates_are_exact(tmp_path, suffix, fps):
    assert probe(numbered_clip(tmp_path / f"a{suffix}", 30, fps=fps)).fps == fps


def test_timestamps_outrank_a_wrong_declared_rate(tmp_path):
    slowed = "-bsf:v", "setts=pts=PTS*4:dts=DTS*4", "-bf", "0"
    assert probe(numbered_clip(tmp_path / "a.mkv", 30, fps=100, options=slowed)).fps == 25


def test_cover_art_is_no_picture(tmp_path, clip):
    Image.new("RGB", (600, 600)).save(tmp_path / "cover.jpg")
    inputs = "-i", tmp_path / "cover.jpg", "-i", clip, "-map", "0", "-disposition:v:0", "attached_pic"
    run_ffmpeg(*inputs, "-map", "1:a", "-c:v", "copy", tmp_path / "song.mp3")
    run_ffmpeg(*inputs, "-map", "1", "-c", "copy", tmp_path / "film.mp4")
    song = probe(tmp_path / "song.mp3")
    assert not song.has_picture and song.duration == pytest.approx(2, abs=0.08)
    assert probe(tmp_path / "film.mp4").width == 160


def test_a_photo(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update(
        {ExifTags.Base.DateTimeOriginal: "2024:05:01 14:00:00", ExifTags.Base.OffsetTimeOriginal: "+02:00"}
    )
    Image.new("RGB", (60, 40)).save(tmp_path / "a.jpg", exif=exif)
    info = probe(tmp_path / "a.jpg")
    assert (info.is_photo, info.width, info.duration, info.fps, info.captured) == (True, 60, None, None, NOON)


@pytest.mark.parametrize("name", ["-y.mp4", "100%d.mp4", "concat:a|b.mp4", "pipe:0", "it's [a],b;\\ é?#.mp4"])
def test_names_stay_literal(tmp_path, monkeypatch, clip, name):
    monkeypatch.chdir(tmp_path)
    run_ffmpeg("-i", clip, "-c", "copy", "-f", "mp4", Path(name))
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert probe(Path(name)).duration == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("script.mp4", "ffconcat version 1.0\nfile other.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_file_cannot_name_other_files(tmp_path, name, text):
    numbered_clip(tmp_path / "other.ts", 25)
    (tmp_path / name).write_text(text)
    with pytest.raises(CutspecError, match=name):
        probe(tmp_path / name)


@pytest.mark.parametrize("content", [None, b"", b"notes\n" * 999, b"\0\5\x16\7" + bytes(4092), b"\xff\xd8\xff\xe0"])
def test_a_missing_or_unreadable_file_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "bad.mp4").write_bytes(content)
    with pytest.raises(CutspecError, match=r'cannot read ".*bad\.mp4"'):
        probe(tmp_path / "bad.mp4")


def claiming(path, old, new):
    path.write_bytes(path.read_bytes().replace(old, new))
    return path


@pytest.mark.filterwarnings("error")
def test_a_photo_is_refused_by_its_header_past_250_megapixels(tmp_path):
    def photo(width, height):
        Image.new("RGB", (66, 44)).save(tmp_path / "a.jpg")
        return claiming(tmp_path / "a.jpg", struct.pack(">HH", 44, 66), struct.pack(">HH", height, width))

    assert probe(photo(20000, 12500)).width == 20000
    for size in (20001, 12500), (30000, 30000):
        with pytest.raises(CutspecError, match=r"(?s)a\.jpg.*too large.*250 megapixels"):
            probe(photo(*size))


def test_the_calling_program_keeps_its_own_limit_on_pictures(tmp_path, monkeypatch):
    Image.new("RGB", (66, 44)).save(tmp_path / "a.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    with ThreadPoolExecutor(4) as pool:
        assert {info.width for info in pool.map(probe, [tmp_path / "a.png"] * 100)} == {66}
    with pytest.raises(Image.DecompressionBombError):
        Image.open(tmp_path / "a.png")


@pytest.mark.parametrize("side", [8200, 16384])
def test_a_video_is_refused_by_its_header_past_67_megapixels(tmp_path, side):
    path = numbered_clip(tmp_path / "a.avi", 2, options=("-c:v", "rawvideo"))
    with pytest.raises(CutspecError, match=r"(?s)a\.avi.*too large.*67 megapixels"):
        probe(claiming(path, struct.pack("<ii", 160, 90), struct.pack("<ii", side, side)))


def test_damage_never_raises_anything_else(tmp_path, clip):
    chance = random.Random(1)
    for _ in range(150):
        data = bytearray(clip.read_bytes())
        for _ in range(8):
            data[chance.randrange(3000)] = chance.randrange(256)
        (tmp_path / "a.mp4").write_bytes(data[: chance.choice([None, chance.randrange(len(data))])])
        try:
            assert probe(tmp_path / "a.mp4").duration > 0
        except CutspecError as fault:
            assert "a.mp4" in str(fault)


def test_tags_that_are_not_utf8_do_no_harm(tmp_path, clip):
    path = tmp_path / "clip.mkv"
    run_ffmpeg("-i", clip, "-c", "copy", "-metadata", "title=caf??", "-metadata", "timecode=caf??", path)
    path.write_bytes(path.read_bytes().replace(b"caf??", b"caf\xe9\xff"))
    assert info_of(path) == probe(path)
    assert (probe(path).fps, probe(path).width) == (probe(clip).fps, probe(clip).width)
