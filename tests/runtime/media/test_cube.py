from pathlib import Path

import av
import numpy as np
import pytest

from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.media.cube import grade_filters
from cutspec.runtime.media.info import MediaInfo
from cutspec.runtime.media.picture import Picture

ROWS = "".join(f"{b}.0 {r}.0 {g}.0\n" for b in (0, 1) for g in (0, 1) for r in (0, 1))
PLAIN = f"LUT_3D_SIZE 2\n{ROWS}"


def graded(folder, text):
    (folder / "look.cube").write_bytes(text if isinstance(text, bytes) else text.encode())
    frame = av.VideoFrame.from_ndarray(np.full((8, 8, 3), (200, 100, 40), np.uint8), format="rgb24")
    info = MediaInfo(Path(), is_photo=True, width=8, height=8)
    picture = Picture(info, 8, 8, pixels="rgb24", grade=grade_filters(folder / "look.cube"))(frame)
    return picture.to_ndarray()[4, 4].tolist()


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r").replace(" ", "\t").strip(),
        PLAIN.replace("\n", "  # note\n\n  ").lower(),
        PLAIN.replace(".0", "e+00"),
        PLAIN.replace(".", ","),
        f'#Créé\nTITLE "Été #2"\nLUT_IN_VIDEO_RANGE\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 1 1\n{PLAIN}'.encode("cp1252"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    assert graded(tmp_path, text) == pytest.approx([40, 200, 100], abs=1)


@pytest.mark.parametrize(
    ("text", "colour"),
    [
        (f"DOMAIN_MAX 2 2 4\n{PLAIN}", [10, 100, 50]),
        (f"LUT_3D_INPUT_RANGE -1 1\n{PLAIN}", [147.5, 227.5, 177.5]),
        ("LUT_1D_SIZE 2\n1 0 0\n0 1 0.5\n", [55, 100, 20]),
        (f"LUT_1D_SIZE 2\nLUT_3D_SIZE 2\n1 0 0\n0 1 0.5\n{ROWS}", [20, 55, 100]),
    ],
)
def test_ranges_and_curves(tmp_path, text, colour):
    assert graded(tmp_path, text) == pytest.approx(colour, abs=1.5)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no LUT_3D_SIZE"),
        (PLAIN[:-12], "7 rows of colours, and its size calls for 8"),
        (PLAIN[:-5], "line 9 has '1.0 1.0' in place of 3 numbers"),
        (PLAIN.replace("0.0", "nan", 1), "line 2"),
        ("LUT_3D_SIZE 99999\n", "from 2 to 256"),
        (f"DOMAIN_MAX 0 0 0\n{PLAIN}", "range of input is empty"),
        (PLAIN.encode("utf-16"), "UTF-8"),
        ("<!DOCTYPE html>", "line 1"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, text, reason):
    with pytest.raises(CutspecError, match=rf"(?s)cannot grade with .*look\.cube.*{reason}"):
        graded(tmp_path, text)
