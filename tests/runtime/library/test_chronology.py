from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from cutspec.runtime.library.chronology import capture_order, time_in_name


def moment(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("VID-20260701-WA0003.mp4", "2026-07-01 12:00"),
        ("WhatsApp Image 2026-07-02 at 13.14.15.jpeg", "2026-07-02 13:14:15"),
        ("Screen Recording 2026-07-02 at 1.14.15\u202fPM.mov", "2026-07-02 13:14:15"),
        ("Screenshot 2026-07-02 at 12.14.15 AM.png", "2026-07-02 00:14:15"),
        ("PXL_20260703_081500123.mp4", "2026-07-03 08:15"),
        ("signal-2026-07-04-09-30-00-123.jpg", "2026-07-04 09:30"),
        ("20260705183000.mts", "2026-07-05 18:30"),
    ],
)
def test_a_time_in_a_name(name, expected):
    assert time_in_name(name) == moment(expected)


@pytest.mark.parametrize("name", ["IMG_2026.MOV", "20261399.mp4", "pexels-120260701.mp4", "202607011.mp4", "1920x1080"])
def test_other_numbers_are_no_time(name):
    assert time_in_name(name) is None


def test_a_stored_time_outranks_the_name_and_undated_sources_come_last():
    times = {"a10.mp4": None, "a2.mp4": None, "2020-01-01.mp4": moment("2026-07-02"), "VID-20260701-WA1.mp4": None}
    sources = [SimpleNamespace(path=Path(name), index=SimpleNamespace(captured=time)) for name, time in times.items()]
    names = [source.path.name for source in sorted(sources, key=capture_order)]
    assert names == ["VID-20260701-WA1.mp4", "2020-01-01.mp4", "a2.mp4", "a10.mp4"]
