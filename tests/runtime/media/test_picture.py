"""Each source is made so that, shown rightly, it is the same known picture."""

from fractions import Fraction

import numpy as np
import pytest
from PIL import ExifTags, Image

from cutspec.runtime.media import photo
from cutspec.runtime.media.container import open_media
from cutspec.runtime.media.ffmpeg import run_ffmpeg
from cutspec.runtime.media.photo import read_photo
from cutspec.runtime.media.picture import Picture
from cutspec.runtime.media.probe import probe
from cutspec.runtime.media.seek import frames_at
from tests.fixtures import write_clip

PATCHES = np.array([[[191, 0, 0], [0, 191, 0], [0, 0, 191]], [[191, 191, 0], [20, 20, 20], [235, 235, 235]]], np.uint8)
CHART = PATCHES.repeat(48, 0).repeat(48, 1)


def shown(path, width=144, height=96, **settings):
    info = probe(path)
    frame = read_photo(path) if info.is_photo else next(frames_at(info, [Fraction(0)]))
    picture = Picture(info, width, height, **settings)(frame)
    assert (picture.width, picture.height, picture.format.name) == (width, height, "yuv420p")
    planes = picture.to_ndarray().astype(float)
    blue, red = (planes[height:].reshape(2, height // 2, width // 2).repeat(2, 1).repeat(2, 2) - 128) / 224
    luma = (planes[:height] - 16) / 219
    rgb = luma + 1.5748 * red, luma - 0.1873 * blue - 0.4681 * red, luma + 1.8556 * blue
    return np.clip(np.dstack(rgb) * 255, 0, 255)


def patches(picture):
    return picture[24::48, 24::48]


def assert_chart(path, tolerance=4):
    assert patches(shown(path)) == pytest.approx(PATCHES, abs=tolerance)
    corner = shown(path, 48, 48, box=(1 / 3, 0, 2 / 3, 1 / 2))
    assert corner[8:-8, 8:-8].mean(axis=(0, 1)) == pytest.approx(PATCHES[0, 1], abs=tolerance)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_the_display_matrix_is_obeyed_once(tmp_path, turns, mirrored):
    stored = np.rot90(CHART[:, ::-1] if mirrored else CHART, -turns)
    matrix = "-display_rotation", str(90 * turns), *["-display_hflip"] * mirrored
    path = tmp_path / "turned.mp4"
    run_ffmpeg(*matrix, "-i", write_clip(tmp_path / "stored.mp4", [stored], options=("-crf", "5")), "-c", "copy", path)
    assert (probe(path).width, probe(path).height) == (144, 96)
    assert_chart(path)
    corner = shown(path, 48, 48, box=(0, 0, 1 / 3, 1 / 2))
    assert corner[24, 24] == pytest.approx(PATCHES[0, 0], abs=5)


@pytest.mark.parametrize("suffix", [".jpg", ".heic", ".png", ".webp", ".tiff", ".avif"])
@pytest.mark.parametrize(("orientation", "stored"), [(1, CHART), (2, CHART[:, ::-1]), (6, np.rot90(CHART))])
def test_photos_are_upright(tmp_path, suffix, orientation, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"100%d{suffix}"
    Image.fromarray(stored).save(path, exif=exif.tobytes(), quality=95)
    assert (probe(path).width, probe(path).height) == (144, 96)
    assert_chart(path)


@pytest.mark.parametrize(
    ("image", "grey"),
    [
        (Image.new("RGBA", (9, 7), (255, 255, 255, 128)), 128),
        (Image.new("I;16", (9, 7), 100 * 257), 100),
        (Image.new("L", (1, 1), 70), 70),
    ],
)
def test_photos_of_other_depths(tmp_path, image, grey):
    image.save(tmp_path / "a.png")
    assert shown(tmp_path / "a.png")[48, 72] == pytest.approx([grey] * 3, abs=3)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("untagged-sd.mp4", ()),
        ("untagged-hd.mp4", ("-vf", "scale=1296:864:out_color_matrix=bt709,setparams=colorspace=unknown")),
        ("709.mp4", ("-vf", "scale=out_color_matrix=bt709")),
        ("601-hd.mp4", ("-vf", "scale=1296:864:out_color_matrix=smpte170m")),
        ("full.mp4", ("-vf", "scale=out_color_matrix=bt709:out_range=pc", "-color_range", "pc")),
        ("full-10.mp4", ("-vf", "scale=out_range=pc", "-color_range", "pc", "-pix_fmt", "yuv422p10")),
        (
            "reserved.mp4",
            ("-bsf:v", "h264_metadata=colour_primaries=0:transfer_characteristics=3:matrix_coefficients=3"),
        ),
        ("mjpeg.avi", ("-c:v", "mjpeg", "-pix_fmt", "yuvj422p")),
        ("rgb.mov", ("-c:v", "png", "-pix_fmt", "rgb24")),
        ("alpha.mov", ("-c:v", "prores_ks", "-pix_fmt", "yuva444p10")),
        ("odd.mkv", ("-vf", "scale=147:97", "-pix_fmt", "yuv444p")),
        ("palette.gif", ("-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse", "-pix_fmt", "pal8")),
    ],
)
def test_colours_keep_their_values(tmp_path, name, options):
    assert_chart(write_clip(tmp_path / name, [CHART] * 2, options=("-crf", "5", *options)))


@pytest.mark.parametrize("suffix", [".jpg", ".heic", ".png", ".tiff"])
def test_a_very_large_photo_is_read_at_half_size_in_bands(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(photo, "_FULL_SIZE_PIXELS", 20_000)
    monkeypatch.setattr(photo, "_BAND_PIXELS", 1000)
    exif, path = Image.Exif(), tmp_path / f"a{suffix}"
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(CHART).repeat(2, 0).repeat(2, 1)).save(path, exif=exif.tobytes(), quality=95)
    assert (probe(path).width, read_photo(path).width) == (288, 144)
    assert_chart(path)


def test_narrow_pixels_are_widened(tmp_path):
    path = write_clip(tmp_path / "a.mp4", [CHART[:, ::2]], options=("-vf", "setsar=2", "-crf", "5"))
    assert (probe(path).width, probe(path).height) == (144, 96)
    assert_chart(path)


@pytest.mark.parametrize(
    ("transfer", "signals"),
    [("arib-std-b67", [0, 0.38, 0.75, 0.9, 1]), ("smpte2084", [0, 0.38, 0.58, 0.68, 0.75])],
)
def test_hdr_is_tone_mapped(tmp_path, transfer, signals):
    """The signals are black, BT.2408's grey card and diffuse white, and two highlights."""
    steps = np.broadcast_to(np.repeat(signals, 32)[None, :, None] * 255, (32, 160, 3)).round()
    tags = f"scale=out_color_matrix=bt2020,setparams=color_trc={transfer}:color_primaries=bt2020"
    path = write_clip(tmp_path / "a.mp4", [steps], options=("-vf", tags, "-pix_fmt", "yuv420p10"))
    black, grey, white, bright, peak = shown(path, 160, 32)[16, 16::32, 1]
    assert black < 3 and 88 < grey < 110 and 185 < white < 215
    assert white + 10 < bright < peak - 5


def test_wide_gamut_is_converted(tmp_path):
    red = np.full((32, 32, 3), 191 * np.array([0.6274, 0.0691, 0.0164]) ** (1 / 2.4)).round()
    tags = "scale=out_color_matrix=bt2020,setparams=color_trc=bt2020-10:color_primaries=bt2020"
    path = write_clip(tmp_path / "a.mp4", [red], options=("-vf", tags, "-pix_fmt", "yuv420p10"))
    assert shown(path)[48, 72] == pytest.approx([191, 0, 0], abs=22)


def test_interlaced_video_has_no_combing(tmp_path):
    fields = np.zeros((12, 96, 144, 3))
    for number, field in enumerate(fields):
        field[:, 8 * number : 8 * number + 24] = 255
    woven = "-vf", "tinterlace=interleave_top,setfield=tff", "-flags", "+ildct", "-crf", "5"
    info = probe(write_clip(tmp_path / "a.mp4", fields, fps=50, options=woven))

    def combing(frame):
        return np.abs(np.diff(frame.to_ndarray(format="gray").astype(int), axis=0))[4:-4].mean()

    with open_media(info.path) as container:
        raw = list(container.decode(video=0))[3]
    convert = Picture(info, 144, 96)
    assert info.interlaced and combing(raw) > 20
    assert combing(convert(raw)) < 1
    assert combing(convert(next(frames_at(info, [Fraction(3, 25)])))) < 1


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p10le", "rgb24"])
@pytest.mark.parametrize("rows", [101, 576, 1301])
def test_a_rough_picture_shows_the_same(tmp_path, rows, pixels):
    Image.fromarray(CHART).save(tmp_path / "chart.png")
    coding = "-vf", f"scale={rows * 3 // 2}:{rows}", "-pix_fmt", pixels, "-c:v", "rawvideo"
    run_ffmpeg("-i", tmp_path / "chart.png", *coding, tmp_path / "a.nut")
    rough, careful = (shown(tmp_path / "a.nut", scaler="area", rough=each) for each in (True, False))
    assert np.abs(rough - careful).mean() < 1
