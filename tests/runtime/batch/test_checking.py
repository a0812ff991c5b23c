import pytest

from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.batch.run import batch

HEAD = 'param name: text = ""\nparam place: path = "x"\nparam span: duration = 2s\nfootage "clips"\nlength span\n'


def check(project, lines, table, folder=".", **options):
    (project / "ad.cut").write_text(HEAD + lines)
    (project / folder).mkdir(exist_ok=True)
    (project / folder / "t.csv").write_text(table)
    return batch("ad.cut", f"{folder}/t.csv", check=True, **options).videos


def names(project, *arguments, **options):
    return [video.outputs[0].relative_to(project).as_posix() for video in check(project, *arguments, **options)]


def test_every_row_is_checked_and_errors_name_their_lines(project):
    table = "Ads\nname,span,place\na,2s,song.mp3\nb,soon,song.mp3\nc,2s,sang.mp3\n\nd,soon,song.mp3\ne,40s,song.mp3\n"
    with pytest.raises(CutspecError) as raised:
        check(project, "music place", table)
    found = [(each.labels[0].span.line, each.labels[0].note, each.message) for each in raised.value.diagnostics]
    assert [place[:2] for place in found] == [(4, "also on line 7"), (5, ""), (8, "")]
    assert "takes a duration" in found[0][2]
    assert 'cannot find "sang.mp3"' in found[1][2]
    assert not (project / "ad.batch").exists()


def test_a_cell_outranks_set_which_outranks_the_default(project):
    videos = check(project, "", "name,span\na,3s\nb,\n", params={"span": "4s"})
    assert [video.values["span"] for video in videos] == ["3s", "4s"]


def test_a_path_starts_from_the_table_but_one_from_set_does_not(project):
    assert (
        len(check(project, "music place", "name,place\na,../song.mp3\nb,\n", "data", params={"place": "song.mp3"})) == 2
    )


def test_a_cell_can_choose_an_import_with_further_parameters(project):
    (project / "b.cut").write_text("param rate: number = 1\nseed rate\n")
    (project / "a.cut").write_text("")
    assert [video.seed for video in check(project, 'import "{name}.cut"', "name,rate\na,\nb,7\n")] == [0, 7]


@pytest.mark.parametrize(
    ("output", "cell"),
    [
        ('"out/{place}.mp4"', "../a"),
        ('"out/{place}.mp4"', "b\\..\\..\\a"),
        ('"out/{place}/a.mp4"', ".."),
        ('"out/.{place}/a.mp4"', "."),
        ("place", "../a.mp4"),
        ("place", "~/a.mp4"),
        ("place", "{tmp}/a.mp4"),
        ('"{name}/a.mp4"', "b"),
    ],
)
def test_a_cell_cannot_lead_an_output_out_of_its_folder(project, tmp_path, output, cell):
    with pytest.raises(CutspecError, match="which is outside"):
        check(project, f"output {output}", f"name,place\n,{cell.format(tmp=tmp_path)}\n")


def test_text_stays_in_a_name_and_a_path_may_go_down(project):
    assert names(project, 'output "out/{place}/{name}.mp4"', "name,place\n../../a,b/c\n/d,./e/../f\n") == [
        "out/b/c/--..-a.mp4",
        "out/f/-d.mp4",
    ]


def test_the_recipe_and_set_may_send_outputs_anywhere(project, tmp_path):
    [video] = check(project, 'output "{place}/{name}.mp4"', "name\na\n", params={"place": tmp_path})
    assert video.outputs == (tmp_path / "a.mp4",)


@pytest.mark.parametrize("rows", ["Shoe\nshoe", "a/b\na:b", "caf\u00e9\ncafe\u0301", "a\na"])
def test_two_rows_cannot_write_one_file(project, rows):
    with pytest.raises(CutspecError, match=r"two rows would write(.|\n)*t.csv:3(.|\n)*t.csv:2"):
        check(project, 'output "{name}.mp4"', f"name\n{rows}\n")


@pytest.mark.parametrize(
    ("name", "message"), [("c1", "cutspec did not make it"), ("x" * 245, "too long"), ("", "named just")]
)
def test_an_output_that_cannot_be_written_shows_in_the_check(project, name, message):
    with pytest.raises(CutspecError, match=message):
        check(project, 'output "clips/{name}.mp4"', f"name,span\n{name},1s\n")


def test_outputs_that_do_not_vary_get_names(project):
    assert names(project, "", "name\nRed Shoe!\n東京\n") == ["ad/red-shoe.mp4", "ad/東京.mp4"]
    assert names(project, 'output "o/x.mov"', "name\na\n", variants=2) == ["o/x/a-v1.mov", "o/x/a-v2.mov"]
    assert names(project, 'output "{row}-{variant}.mp4"', "name\na\n", variants=2) == ["1-1.mp4", "1-2.mp4"]
    assert names(project, 'output "{name}.mp4"', "name\na\n", preview=True) == ["a.preview.mp4"]
    assert len(set(names(project, "", "name,span\na,1s\na,2s\n"))) == 2


def test_equal_rows_have_their_own_locks(project):
    first, second = check(project, 'output "{row}.mp4"\nseed row', "name\na\na\n")
    assert (first.seed, second.seed) == (1, 2)
    assert first.lock != second.lock
