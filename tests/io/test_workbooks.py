"""Workbooks read as their users see them, and an edit acts as the spreadsheet's own would."""

import datetime as dt
import re
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from tabsift.io import ReadOptions, read_for_schema, read_source, read_table
from tabsift.io.formats.workbook.references import Deletion
from tabsift.runtime.errors import InputError

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def book():
    """Ten rows, from row 2 to row 11, and a sheet that sums them."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "My loans"
    sheet.append(["x", "twice", "rate", "code", "seen", "label"])
    for n in range(10):
        code, seen = ["2E3", "1.10", "1.1"][n % 3], dt.datetime(2024, 1, 1 + n, 3, 4, 5)
        sheet.append([n / 4, f"=A{n + 2}*2", (n + 5) / 40, code, seen, "ab"[n % 2]])
        sheet.cell(n + 2, 3).number_format = "0.0%"
    book.create_sheet("Notes").append(["=SUM('My loans'!A2:A11)+'My loans'!$A$9+A9"])
    return book


@pytest.fixture
def saved(tmp_path):
    """Save a workbook, with a change to its sheet's XML if one is given."""

    def saved(book, change=str, name="t.xlsx"):
        book.save(tmp_path / "plain.xlsx")
        with zipfile.ZipFile(tmp_path / "plain.xlsx") as old, zipfile.ZipFile(tmp_path / name, "w") as new:
            for part in old.namelist():
                new.writestr(part, change(old.read(part).decode()) if part == SHEET else old.read(part))
        return tmp_path / name

    return saved


def calculated(xml, value=r"\2"):
    return re.sub(r"(<f>A(\d+)\*2</f>)<v ?/?>(</v>)?", rf"\1<v>{value}</v>", xml)


def filled_down(xml):
    first = calculated(xml).replace("<f>A2*2", '<f t="shared" ref="B2:B11" si="0">A2*2')
    return re.sub(r"<f>A\d+\*2</f>", '<f t="shared" si="0"/>', first)


def without_addresses(xml):
    return re.sub(r'(<row|<c) r="\w+"', r"\1", calculated(xml))


def cells(path, values=False):
    sheet = openpyxl.load_workbook(path, data_only=values).worksheets[0]
    return [[(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]


@pytest.mark.parametrize("change", [calculated, filled_down, without_addresses])
def test_only_decided_cells_and_rows_change(change, book, saved, tmp_path):
    path, out, kept = saved(book, change), tmp_path / "o.xlsx", [1, 2, 3, 5, 6, 7, 8]
    read_source(path).write(out, kept, relabel={1: "a", 2: "=new <class>"})
    expected = [row for at, row in enumerate(cells(path, values=True)) if at - 1 in [-1, *kept]]
    expected[1][5], expected[2][5] = ("a", "General"), ("=new <class>", "General")
    assert cells(out, values=True) == expected
    assert [row[1][0] for row in cells(out)[1:]] == [f"=A{number}*2" for number in range(2, 9)]
    assert openpyxl.load_workbook(out)["Notes"]["A1"].value == "=SUM('My loans'!A2:A8)+'My loans'!$A$7+A9"


def test_what_is_attached_to_cells_moves_with_them(book, saved, tmp_path):
    sheet, chart = book.active, BarChart()
    sheet.add_table(Table(displayName="Loans", ref="A1:F11"))
    sheet["A2"].comment, sheet["A6"].comment = Comment("goes", "me"), Comment("stays", "me")
    sheet["D2"].hyperlink = "#Notes!A1"
    sheet.conditional_formatting.add("A2:A11", FormulaRule(["$C2>$A$7"]))
    book.defined_names["xs"] = DefinedName("xs", attr_text="'My loans'!$A$2:$A$11")
    chart.add_data(Reference(sheet, 1, 2, 1, 11))
    book["Notes"].add_chart(chart)
    read_source(saved(book, calculated)).write(out := tmp_path / "o.xlsx", range(1, 10))

    edited = openpyxl.load_workbook(out)
    sheet = edited.active
    assert sheet.tables["Loans"].ref == "A1:F10"
    assert {cell.coordinate: cell.comment.text for cell in sheet["A"] if cell.comment} == {"A5": "stays"}
    assert sheet["D2"].hyperlink is None
    assert [(str(f.sqref), f.rules[0].formula) for f in sheet.conditional_formatting] == [
        ("A2:A10", ["$C2>$A$6"])
    ]
    assert edited.defined_names["xs"].attr_text == "'My loans'!$A$2:$A$10"
    assert b"'My loans'!$A$2:$A$10" in zipfile.ZipFile(out).read("xl/charts/chart1.xml")


def test_what_cannot_be_kept_is_refused_before_writing(book, saved, tmp_path):
    with pytest.raises(InputError, match=r"formula .* reads \$A\$9, in a row that would be dropped"):
        read_source(saved(book, calculated)).write(tmp_path / "o.xlsx", range(7))
    book.active["B2"] = ArrayFormula("B2:B11", "=A2:A11*2")
    with pytest.raises(InputError, match="array formula fills B2:B11"):
        read_source(saved(book), ReadOptions(ignore="twice")).write(tmp_path / "o.xlsx", range(1, 10))
    assert not (tmp_path / "o.xlsx").exists()


@pytest.mark.parametrize(
    ("formula", "moved"),
    [
        ('IF(A5="A5",LOG10(B$6),SUM(A:A,2:9))', 'IF(A4="A5",LOG10(B$5),SUM(A:A,2:8))'),
        ("Other!A5:B9+data!A5+[1]data!A5+'A5 b'!A5", "Other!A5:B9+data!A4+[1]data!A5+'A5 b'!A5"),
        ("Loans[[#This Row],[Q4]]+1E5+Q4", "Loans[[#This Row],[Q4]]+1E5+Q3"),
    ],
)
def test_only_references_to_the_sheet_move(formula, moved):
    assert Deletion("Data", [3]).formula(formula, True, "") == moved


def test_cells_read_and_are_selected_as_they_are_shown(book, saved, tmp_path):
    source = read_source(saved(book, calculated))
    assert source.text([0, 1], ["rate", "code"]) == [["12.5%", "2E3"], ["15%", "1.10"]]
    rate, code = (next(c for c in source.table.schema.columns if c.name == name) for name in ("rate", "code"))
    assert (rate.show(rate.low), code.categories) == ("12.5%", ("2E3", "1.10", "1.1"))
    source.write(out := tmp_path / "o.xlsx", [0, 1], ["rate", "code", "seen"])
    assert [value for value, _ in cells(out)[1]] == [0.125, "2E3", dt.datetime(2024, 1, 1, 3, 4, 5)]
    assert read_source(out, ReadOptions(target="seen", task="classes")).text([0], ["rate"]) == [["12.5%"]]


@pytest.mark.parametrize("change", [str, lambda xml: calculated(xml, "0")])
def test_formulas_that_were_never_calculated_are_named(change, book, saved):
    source = read_source(path := saved(book, change))
    assert "twice" not in [*source.table.schema.names, *source.identifiers]
    assert any("'twice' holds formulas that were never calculated" in str(found) for found in source.findings)
    with pytest.warns(UserWarning, match="never calculated"):
        read_table(path)
    with pytest.raises(InputError, match="never calculated"):
        read_source(path, ReadOptions(target="twice"))


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#FIELD!", "#N/A"])
def test_an_error_is_a_missing_cell(error, book, saved):
    book.active["A3"] = error
    assert read_table(saved(book, calculated))[0]["x"].isna().tolist() == [False, True, *[False] * 8]


def test_a_currency_in_the_number_format_is_a_unit(book, saved):
    def priced(number_format):
        for cell in book.active["A"][1:]:
            cell.number_format = number_format
        return saved(book, calculated)

    schema = read_source(priced('"$"#,##0.00')).table.schema
    with pytest.raises(InputError, match=r"in £, but was written in \$"):
        read_for_schema(priced("[$£-809]#,##0.00"), schema)


def test_a_merged_cell_counts_for_all_its_rows(book, saved, tmp_path):
    book.active.merge_cells("D3:D5")
    source = read_source(saved(book, calculated))
    assert source.text(range(5), ["code"]) == [["2E3"], ["1.10"], ["1.10"], ["1.10"], ["1.10"]]
    with pytest.raises(InputError, match="D3 is merged"):
        source.write(out := tmp_path / "o.xlsx", [0, *range(2, 10)])
    source.write(out, kept := [1, *range(3, 10)])
    assert read_source(out).text(names=["code"]) == source.text(kept, ["code"])
