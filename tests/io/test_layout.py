"""A file as people save it reads as the clean one, or says what is wrong."""

import datetime as dt
import gzip

import openpyxl
import pytest

from tabsift.io import ReadOptions, read_cells, read_source, read_table
from tabsift.runtime.errors import InputError

PADDED = [""] * 6
ROW_CHANGES = {
    "title": lambda rows: [["Loans, by branch"], [], *rows],
    "padded title": lambda rows: [["Loans", *PADDED], ["Exported:", "2024-05-01", *PADDED[1:]], *rows],
    "group names": lambda rows: [["About", "Money", "", "", "Place", "", ""], *rows],
    "units": lambda rows: [rows[0], ["", "EUR", "%", "", "", "", ""], *rows[1:]],
    "empty rows": lambda rows: [*rows[:5], [], ["  "], ["", *PADDED], *rows[5:], [], []],
    "empty columns": lambda rows: [["", *row[:3], "", *row[3:], ""] for row in rows],
    "trailing separator": lambda rows: [rows[0], *([*row, ""] for row in rows[1:])],
    "totals": lambda rows: [*rows, ["Grand Total", 1705549.01, -142, "", "", "", ""]],
    "totals and note": lambda rows: [*rows, [], ["Total:", 17, "", "", "", "", ""], [], ["From the ledger"]],
    "repeated header": lambda rows: [*rows[:20], rows[0], *rows[20:]],
    "code fence": lambda rows: [["```csv"], *rows, ["```"]],
    "spaces": lambda rows: [[f" {cell} " for cell in row] for row in rows],
}
BYTE_CHANGES = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-le"),
    "cp1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "pipes": lambda text: text.replace(",", "|").encode(),
    "tabs": lambda text: text.replace(",", "\t").encode(),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "sep line": lambda text: f"sep=;\n{text.replace(',', ';')}".encode(),
    "spaced quotes": lambda text: text.replace(",Paris", ', "Paris"').encode(),
}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(path)
    return path


@pytest.mark.parametrize("change", ROW_CHANGES)
def test_rows_around_the_table(change, loans, save, assert_same, tmp_path):
    clean, messy = read_source(save(loans)), ROW_CHANGES[change](loans)
    for path in (save(messy), save(messy, "other.txt", ";"), workbook(tmp_path / "t.xlsx", data=messy)):
        source = read_source(path)
        assert (source.names, source.n_rows) == (clean.names, 40)
        assert_same(source.table, clean.table)


@pytest.mark.parametrize("change", BYTE_CHANGES)
def test_ways_of_saving(change, loans, save, assert_same):
    path = save(loans)
    clean = read_source(path).table
    assert_same(read_source(save(BYTE_CHANGES[change](path.read_text("utf-8")))).table, clean)


@pytest.mark.parametrize("cell", ["−3 °C", "€12 ?", "µm <b>", "5 °C £5"])
def test_utf8_is_never_taken_for_cp1252(cell, save):
    assert read_cells(save(f"a;b\n{cell};{cell}\n" * 1))[1] == [[cell], [cell]]


def test_overrides(loans, save):
    polish = save("miasto klasa\nŁódź a\nPłock b\nŁódź b\n".encode("cp1250"))
    X, _ = read_table(polish, encoding="cp1250", separator="space")
    assert X["miasto"].tolist() == ["Łódź", "Płock", "Łódź"]
    totals = save([*loans, ["Total", 1, 2, "", "", "", ""]])
    assert read_source(totals, ReadOptions(totals="keep", ignore="id")).n_rows == 41
    assert read_source(save(loans), ReadOptions(totals="drop")).n_rows == 39
    assert read_source(save([list("abcdefg"), *loans]), ReadOptions(header_row=2)).names == loans[0]


def test_a_file_without_a_header_loses_no_row(loans, save):
    source = read_source(save(loans[1:]))
    assert (source.n_rows, source.target) == (40, "column7")


@pytest.mark.parametrize("header", [[900, 902, 904, "class"], [0, 1, 2, 3]])
def test_numbers_can_be_names(header, save):
    rows = [[row / 7, row / 3, row % 5, row % 2] for row in range(30)]
    assert read_source(save([header, *rows])).names == list(map(str, header))


def test_rows_that_only_resemble_extras_are_data(save):
    rows = [
        ["firm", "size", "class"],
        *([f"firm {n}", n * n, "ab"[n % 2]] for n in range(9)),
        ["Total", 7, "a"],
    ]
    assert read_source(save(rows)).n_rows == 10
    unlabelled = [rows[0], ["firm x", "n/a", ""], *rows[1:], ["firm y", "", ""]]
    assert read_source(save(unlabelled)).unlabelled.tolist() == [0, 11]


def test_export_details_above_a_narrow_table(save):
    rows = [
        ["Report", "Loans"],
        ["Owner", "Ann"],
        [],
        ["x", "class"],
        *([n / 4, "ab"[n % 2]] for n in range(20)),
    ]
    source = read_source(save(rows))
    assert (source.names, source.n_rows) == (["x", "class"], 20)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (",,\n \n", "empty"),
        ("a,b\n", "no rows"),
        ("a\n1\n2\n", "only one column"),
        ("a,b,c\n1,2,x\n3,4\n5,6,y\n", "Row 3 has 2 cells, but row 1 has 3"),
        ("a,b,c\n1,2,x\n3,4,5,y\n5,6,y\n", "Row 3 has 4 cells"),
        ("a,b,c\n1,2,x\n5,6,y\n7,8,x\n9", "Row 5 has 1 cell"),
        ('a,b\n1,x\n2,"y\n3,x\n', "Line 3 has a quote"),
        ('a,b\n1,x\n2,"y\n', "Line 3 has a quote"),
        ('a,b\n1,x\n2,"y', "Line 3 has a quote"),
        ("a,a,c\n1,2,x\n3,4,y\n", "repeat: 'a'"),
        ("a,class\n1,x\n2,x\n", "only one class"),
        ("a,class\n1,x\ninf,y\n", "infinite"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .xls"),
        (bytes(range(32)) * 9, "--encoding"),
        (gzip.compress(b"a,b\n1,x\n" * 99, mtime=0)[:-9], "cut short"),
    ],
)
def test_bad_files_name_their_cause(content, message, save):
    with pytest.raises(InputError, match=message):
        read_source(save(content))


def test_choosing_a_sheet(loans, tmp_path):
    notes = [["Read me"], ["amount", "in euros"], ["city", "of the branch"]]
    path = workbook(tmp_path / "one.xlsx", notes=notes, data=loans)
    assert read_source(path).n_rows == 40
    path = workbook(tmp_path / "two.xlsx", train=loans, test=loans[:31])
    with pytest.raises(InputError, match=r"'train', 'test'.*--sheet"):
        read_source(path)
    assert [read_source(path, ReadOptions(sheet=sheet)).n_rows for sheet in ("TEST", "1")] == [30, 40]


def test_workbook_cells_read_as_they_are_shown(tmp_path):
    rows = [list("abcde"), [12, 7.0, True, dt.datetime(2024, 1, 2, 3, 4), "=1+1"]]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "t.xlsx", data=rows))
    book.active["A2"].number_format = "0000"
    book.save(path)
    assert read_cells(path)[1] == [["0012"], ["7"], ["TRUE"], ["2024-01-02 03:04:00"], ["=1+1"]]
