import shutil
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from cutspec.runtime.media import probe as probing
from cutspec.runtime.media.info import info_of
from cutspec.runtime.media.photo import read_photo
from tests.fixtures import click_track, numbered_clip


def test_what_is_remembered_is_what_was_probed_also_under_another_name(tmp_path, monkeypatch):
    song = click_track(tmp_path / "song.wav", [0.1], 1)
    Image.new("RGB", (30, 20), "red").save(tmp_path / "photo.jpg")
    paths = [song, tmp_path / "photo.jpg", numbered_clip(tmp_path / "a.mp4", 9, fps=Fraction(30000, 1001), audio=song)]
    probed = [probing.probe(path) for path in paths]
    assert [info_of(path) for path in paths] == probed
    monkeypatch.delattr(probing, "probe")
    for info in probed:
        copy = shutil.copy(info.path, info.path.with_stem("copy"))
        assert info_of(copy) == replace(info, path=copy)


@pytest.mark.parametrize("name", ["photo.jpg", "photo.png"])
@pytest.mark.parametrize(("shrink", "size"), [(1, (800, 1200)), (2.9, (800, 1200)), (3, (400, 600)), (13, (100, 150))])
def test_a_photo_that_is_shown_small_is_read_small_and_upright(tmp_path, name, shrink, size):
    stored, exif = np.zeros((800, 1200, 3), np.uint8), Image.Exif()
    stored[:, :600, 0], exif[0x0112] = 255, 6
    Image.fromarray(stored).save(tmp_path / name, exif=exif)
    frame = read_photo(tmp_path / name, shrink)
    assert (frame.width, frame.height) == size
    red = frame.to_ndarray()[:, :, 0] > 127
    assert red[: size[1] // 2].all() and not red[size[1] // 2 :].any()
