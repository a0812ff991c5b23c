import zipfile

import openpyxl
import pytest
from openpyxl.styles import Font

from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.batch.run import batch
from cutspec.runtime.batch.table import limits
from cutspec.runtime.batch.table.reading import read_table

SHEET = "xl/worksheets/sheet1.xml"


def names(path):
    return [row.cells["name"] for row in read_table(path, ["name"])]


def workbook(path, rows, change=lambda xml: xml):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["XFD1048576"].font = Font(bold=True)
    book.save(plain := path.with_name("plain.xlsx"))
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == SHEET else old.read(name))
    return path


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [("t.csv", "name\n", "a\n\n"), ("t.jsonl", "", '{"name": "a"}\n'), ("t.yaml", "", "- name: a\n")],
)
def test_reading_stops_at_the_first_row_too_many(tmp_path, monkeypatch, name, head, row):
    monkeypatch.setattr(limits, "ROWS", 50)
    (path := tmp_path / name).write_text(head + row * 50)
    assert names(path) == ["a"] * 50
    path.write_bytes((head + row * 10_000).encode() + b"\xff is never reached")
    with pytest.raises(CutspecError, match=f'"{name}" has more than 50 rows'):
        names(path)


def test_a_sheet_with_too_many_rows(tmp_path):
    rows = b"<row><c><f>1</f><v>1</v></c></row>" * 100_100 + b"<never reached"
    path = workbook(tmp_path / "t.xlsx", [["name"]], lambda xml: xml.replace(b"</row>", b"</row>" + rows, 1))
    with pytest.raises(CutspecError, match="more than 100,000 rows"):
        names(path)


def test_formatting_and_merging_do_not_make_a_sheet_large(tmp_path):
    merged = b'</sheetData><mergeCells><mergeCell ref="B2:XFD1048576"/></mergeCells>'
    path = workbook(tmp_path / "t.xlsx", [["name"], ["a"], [], ["b"]], lambda xml: xml.replace(b"</sheetData>", merged))
    assert [(row.cells, row.span.line) for row in read_table(path, ["name"])] == [
        ({"name": "a"}, 2),
        ({"name": "b"}, 4),
    ]


def test_too_many_bytes_or_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BYTES", 100_000)
    monkeypatch.setattr(limits, "CELLS", 1000)
    (tmp_path / "long.csv").write_text("name\n" + "\n" * 100_000)
    (tmp_path / "wide.csv").write_text(",".join(["name", *map(str, range(600))]) + "\na\nb\n")
    packed = workbook(tmp_path / "packed.xlsx", [["name"], ["a"]], lambda xml: xml + b" " * 100_000)
    assert packed.stat().st_size < 10_000
    for name, what in (("long.csv", "100,000 bytes"), ("packed.xlsx", "100,000 bytes"), ("wide.csv", "1,000 cells")):
        with pytest.raises(CutspecError, match=f"has more than {what}"):
            names(tmp_path / name)


def test_yaml_that_is_deep_or_inherits_many_times_over(tmp_path):
    (path := tmp_path / "t.yaml").write_text("- name: " + "[" * 200_000)
    with pytest.raises(CutspecError, match=r"not valid YAML: .*nest"):
        names(path)
    path.write_text("- &r0 {name: a}\n" + "".join(f"- &r{n + 1} {{<<: [*r{n}, *r{n}]}}\n" for n in range(99)))
    assert names(path) == ["a"] * 100


def test_rows_times_variants(tmp_path):
    (tmp_path / "a.cut").write_text("param name: text\n")
    (tmp_path / "t.csv").write_text("name\na\nb\n")
    with pytest.raises(CutspecError, match="100,002 videos, and the most is 100,000"):
        batch(tmp_path / "a.cut", tmp_path / "t.csv", variants=50_001)
    with pytest.raises(CutspecError, match="1,000,000,000 videos"):
        batch(tmp_path / "a.cut", variants=10**9)
