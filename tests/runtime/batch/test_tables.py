import random
from datetime import date, datetime, time, timedelta
from functools import partial

import openpyxl
import pytest

from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.batch.rows import Table
from cutspec.runtime.batch.table.cells import as_given, decimal_mark
from cutspec.runtime.batch.template import Template

RECIPE = """param name: text
param unit_price: number = 0
param span: duration = 1s
param sale: bool = false
"""
VALUES = [
    {"name": "Shoe, red", "unit_price": "1234.5", "span": "1.5s", "sale": "yes"},
    {"name": "007", "unit_price": "1.125"},
]


def read(path):
    (path.parent / "a.cut").write_text(RECIPE)
    table = Table(path, Template(path.parent / "a.cut", path.parent), {})
    values = [table.values(row) for row in table.rows]
    table.check_columns()
    return values


def typed(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return read(tmp_path / name)


def workbook(tmp_path, column, value, code="General"):
    book = openpyxl.Workbook()
    book.active.append(["Notes on another sheet"])
    sheet = book.create_sheet("Ads")
    for row in (["Spring ads"], [], [None, column.title(), "name" if column != "name" else None], [None, value, "x"]):
        sheet.append(row)
    sheet["B4"].number_format = code
    book.save(tmp_path / "t.xlsx")
    return read(tmp_path / "t.xlsx")[0][column]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", 'name,unit_price,span,sale\n"Shoe, red",1234.5,1.5s,yes\n007,1.125,,\n'),
        ("t.CSV", "\ufeffAds\r\n\r\nName;Unit Price;Span;Sale\r\nShoe, red;1.234,5 €;1,5s;yes\r\n;;;\r\n007;1,125\r\n"),
        ("t.csv", "```csv\nname;unit_price;span;sale\nShoe, red;1,2345E+03;1,5s;yes\n007;1,125E0\n```\n"),
        ("t.csv", 'name,unit_price,span,sale\n"Shoe, red",1234.5,1.5s,yes\n007,\uff11.125,,\nTotal,1235.625,,\n'),
        ("t.tsv", "notes\tNAME\tunit-price\tspan\tsale\nx\tShoe, red\t$1,234.5\t1.5s\tyes\n\t007\t1.125\n"),
        ("t.csv", "name;unit_price;span;sale\nShoe, red;1\u202f234,5;1,5s;yes\n007;1,125;;\n"),
        (
            "t.yaml",
            "- {name: 'Shoe, red', unit_price: 1234.5, span: 1.5s, sale: yes}\n- name: 007\n  unit_price: 1.125",
        ),
        (
            "t.jsonl",
            '{"name": "Shoe, red", "unit_price": 1.2345e3, "span": "1.5s", "sale": "yes"}\n\n'
            '{"Name": "007", "unit_price": 1.125, "span": null}\n',
        ),
    ],
)
def test_one_table_as_people_save_it(tmp_path, name, text):
    assert typed(tmp_path, name, text) == VALUES


def test_a_row_named_total_that_is_no_sum_is_a_row(tmp_path):
    assert len(typed(tmp_path, "t.csv", "name,unit_price\nShell,1\nEsso,2\nTotal,4\n")) == 3


def test_yaml_rows_can_share_values(tmp_path):
    rows = typed(tmp_path, "t.yml", "- &a {name: no, span: 1:30}\n- {<<: *a, name: b}\n")
    assert rows == [{"name": "no", "span": "1:30"}, {"name": "b", "span": "1:30"}]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "name;unit_price\na;1.234\n", r"may be 1234 or 1\.234(.|\n)*t.csv:2"),
        ("t.csv", "name;unit_price\na;1,5\nb;2.5\nc;1,234\n", r"may be 1234 or 1\.234(.|\n)*t.csv:4"),
        ("t.csv", "name,unit_price\na,15%\n", "hundredths or in wholes"),
        ("t.csv", "name,unit_price\n#N/A,1\n", "holds the error #N/A"),
        ("t.csv", "name,unit_prise\na,1\n", 'no column "unit_price", but it has "unit_prise"'),
        ("t.csv", "name,Unit price (EUR)\na,1\n", 'no column "unit_price"'),
        ("t.csv", "name\na\x1b[0m\n", r"control character U\+001B"),
        ("t.csv", "name,unit_price\n", "has no rows"),
        ("t.jsonl", '{"name": "a"}\n{"name": "b",}\n', r"not valid JSON(.|\n)*t.jsonl:2"),
        ("t.jsonl", '{"name": ["a"]}\n', "a list or a mapping"),
        ("t.jsonl", '{"name": "a", "Name": "b"}\n', "stands twice"),
        ("t.yaml", "- name: a\n- b\n", r"not a row(.|\n)*t.yaml:2"),
        ("t.yaml", "- name: [a\n", "not valid YAML"),
        ("t.xlsx", "name\na\n", "not a workbook"),
        ("t.xls", "", "save it as .csv"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, name, text, message):
    with pytest.raises(CutspecError, match=message):
        typed(tmp_path, name, text)


@pytest.mark.parametrize(
    ("column", "value", "code", "expected"),
    [
        ("name", 7, "00000", "00007"),
        ("name", 5551234, "000\\-0000", "555-1234"),
        ("name", 4006381333931, "General", "4006381333931"),
        ("name", 0.1 + 0.2, "General", "0.3"),
        ("name", 9.9, '"$"#,##0.00', "$9.90"),
        ("name", 1234.565, "#,##0.00\\ [$€-407]", "1,234.57 €"),
        ("name", -5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$(5.00)"),
        ("name", 0.15, "0%", "15%"),
        ("name", date(2027, 3, 1), "mm-dd-yy", "2027-03-01"),
        ("name", date(2027, 3, 1), "dd/mm/yyyy", "01/03/2027"),
        ("name", datetime(2027, 3, 1, 15, 5), "[$-409]ddd, mmmm d yy h:mm AM/PM;@", "Mon, March 1 27 3:05 PM"),
        ("unit_price", 1234, "#,##0", "1234"),
        ("unit_price", 1.234, "General", "1.234"),
        ("unit_price", 9.9, '"$"0.00', "9.90"),
        ("span", time(1, 30), "h:mm", "1:30"),
        ("span", time(0, 0, 12), "h:mm:ss", "12s"),
        ("span", time(0, 1, 30, 500000), "mm:ss.0", "90.5s"),
        ("span", timedelta(minutes=2), "[h]:mm:ss", "120s"),
        ("sale", True, "General", "TRUE"),
    ],
)
def test_a_workbook_reads_as_it_is_shown(tmp_path, column, value, code, expected):
    assert workbook(tmp_path, column, value, code) == expected


@pytest.mark.parametrize(
    ("column", "value", "code", "message"),
    [
        ("name", "=A1", "General", r"never calculated(.|\n)*t.xlsx:4"),
        ("name", "#DIV/0!", "General", "holds the error"),
        ("name", 1.5, "# ?/?", "cannot show"),
        ("name", date(2027, 3, 1), "[$-407]d. mmmm", "cannot show"),
        ("unit_price", 0.15, "0%", "hundredths or in wholes"),
    ],
)
def test_a_workbook_cell_without_a_sure_value_is_named(tmp_path, column, value, code, message):
    with pytest.raises(CutspecError, match=message):
        workbook(tmp_path, column, value, code)


def test_a_merged_cell_speaks_for_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["name", "unit_price"], ["a", 5], ["b"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "t.xlsx")
    assert [row["unit_price"] for row in read(tmp_path / "t.xlsx")] == ["5", "5"]


def test_a_number_is_read_right_or_refused_in_any_spelling():
    chance, refused = random.Random(1), 0
    for _ in range(500):
        group, mark = chance.choice([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", "."), ("", ",")])
        numbers = [round(10 ** chance.uniform(-1, 7), 3) for _ in range(2)]
        places = [chance.randrange(4) for _ in numbers]
        spelling = {ord(","): group, ord("."): mark}
        column = [f"{number:,.{n}f}".translate(spelling) for number, n in zip(numbers, places, strict=True)]
        try:
            assert (
                as_given(column[0], "n", "number", partial(decimal_mark, column), None) == f"{numbers[0]:.{places[0]}f}"
            )
        except CutspecError:
            refused += 1
    assert 0 < refused < 50
