from math import inf

import pytest

import cutspec
from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.library.finding import find
from cutspec.runtime.library.labels import read_labels

CLEAN = 'source,start,end,size,motion,tags,description\nclips/a.mp4,1.5,62,CU,left,"goal, near",a dog\nb.mp4,,,,,,\n'


def rows(tmp_path, text):
    path = tmp_path / "log.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return [
        (
            row.source.relative_to(tmp_path).as_posix(),
            row.start,
            row.end,
            row.size,
            row.motion,
            row.tags,
            row.description,
        )
        for row in read_labels(path)
    ]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My log\n\n" + CLEAN + ",,,,,,\n\n",
        CLEAN.replace("1.5,62", "1.50E+00,6.2e1"),
        CLEAN + "Total,1.5,62,,,,\n",
        CLEAN.replace("b.mp4", "Grand total:,63,1\nb.mp4"),
        "sep=;\nSource;Start;End;Size;Motion;Tags;Description\nclips\\a.mp4;1,5;1:02;cu;Left;Goal, near;a dog\nb.mp4\n",
        "source\t start\tend\tsize\tmotion\ttags\tdescription\tnotes\n"
        "clips/a.mp4\t1.5s\t0:01:02\tCU\tleft\tgoal;near\ta dog\tx\nb.mp4\n",
    ],
)
def test_a_log_as_people_save_it(tmp_path, text):
    assert rows(tmp_path, text) == [
        ("clips/a.mp4", 1.5, 62, "CU", "left", {"goal", "near"}, "a dog"),
        ("b.mp4", 0, inf, None, None, set(), ""),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("CU", "close"), '"close" is not a size'),
        (CLEAN.replace("62", "0:01:02:03"), "is not a time"),
        (CLEAN.replace("62", "1"), "ends before it starts"),
        (CLEAN.replace('"', ""), "this row has 8 cells"),
        (CLEAN.replace("source", "file"), 'no column "source"'),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("", "no header row"),
        (CLEAN.replace("b.mp4", "b" * 300), "each name in it 255"),
        (CLEAN.replace("1.5", "9" * 5000 + ":00"), "ends before it starts"),
        (CLEAN + "\n" * 200_000, "too large"),
    ],
    ids=range(10),
)
def test_what_is_unclear_is_named(tmp_path, text, message):
    with pytest.raises(CutspecError, match=message):
        rows(tmp_path, text)


def test_the_log_overrides_analysis_and_its_descriptions_are_searched(project):
    log = "source,size,motion,description\nclips/c2.mp4,ECU,out,a sailing boat at sea\nclips/c4.mp4,,,a birthday cake\n"
    (project / "log.csv").write_text(log)
    (project / "a.cut").write_text(
        'footage "clips" labels "log.csv"\npace 2s\nsection a for 2s { require motion = out }\n'
        'section b for 2s { show "a cake with candles" }\nsection c for 2s { show "a volcano" or "a yacht" }\n'
    )
    shots = cutspec.plan("a.cut").shots
    assert [shot.source.name for shot in shots] == ["c2.mp4", "c4.mp4", "c2.mp4"]
    assert (shots[0].size, shots[0].motion) == ("ECU", "out")


def test_folders_and_globs_ignore_clutter_and_letter_case(tmp_path):
    folder = tmp_path / "trip [2024]"
    for name in ("clip10.mp4", "clip2.MP4", "day 2/CLIP.MOV", "._clip2.MP4", ".trash/x.mp4", "notes.txt", "a.jpg"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    (folder / "day 2/loop").symlink_to(folder)
    assert [path.name for path in find(folder)] == ["a.jpg", "clip2.MP4", "clip10.mp4", "CLIP.MOV"]
    assert [path.name for path in find(folder / "*.mp4")] == ["clip2.MP4", "clip10.mp4"]


def test_a_misspelt_tag_is_named(project):
    (project / "log.csv").write_text("source,tags\nclips/c2.mp4,goal\n")
    (project / "a.cut").write_text('footage "clips" labels "log.csv"\ninclude each tag = "gaol"\n')
    with pytest.raises(CutspecError, match='did you mean "goal"'):
        cutspec.plan("a.cut")
