"""Relabel cells and delete rows in a workbook's own XML.

Loading and saving it with a library would lose the formulas' saved values, charts and pictures.
"""

import html
import io
import posixpath
import re
import zipfile
from collections.abc import Callable
from itertools import count
from typing import BinaryIO
from xml.sax.saxutils import escape

from openpyxl.formula.translate import Translator
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from tabsift.io.formats.workbook.reading import open_book, tall_merges
from tabsift.io.formats.workbook.references import Deletion
from tabsift.io.formats.workbook.writing import escaped
from tabsift.io.grid import Edit, Grid
from tabsift.runtime.errors import InputError


def _element(names: str) -> re.Pattern[str]:
    """Elements with these names under any prefix. None of them nests in its own kind."""
    return re.compile(
        rf"<(?P<tag>(?P<prefix>(?:\w+:)?)(?:{names}))(?P<attributes>(?:\s[^>]*?)?)(?:/>|>(?P<body>.*?)</(?P=tag)>)",
        re.DOTALL,
    )


_ROW, _CELL, _FORMULA, _VALUE = map(_element, ("row", "c", "f", "v"))
_ANY_FORMULA = _element("f|formula|formula1|formula2|definedName|calculatedColumnFormula|totalsRowFormula")
#: Things that belong to cells, and go when their cells do.
_ATTACHED = _element(
    "mergeCell|hyperlink|conditionalFormatting|dataValidation|comment|threadedComment|ignoredError"
)
_EMPTY_LIST = re.compile(
    r"<((?:\w+:)?(?:mergeCells|hyperlinks|dataValidations|ignoredErrors))\b[^>]*>\s*</\1>"
)
_RANGE_ATTRIBUTE = re.compile(r'(<(?!(?:\w+:)?selection\b)[^<>]*?\s(?:sq)?ref=")([^"]*)(?=")')
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?")


def edit(grid: Grid, change: Edit, stream: BinaryIO) -> None:
    """Every other cell, formula, style and sheet stays. With nothing to change, so does every byte."""
    if not change.relabelled and not len(change.dropped):
        stream.write(grid.origin.data)
        return
    with zipfile.ZipFile(io.BytesIO(grid.origin.data)) as package:
        parts = _Parts({name: package.read(name) for name in package.namelist()})
    path = open_book(grid.origin.data, values=False)[grid.sheet]._worksheet_path
    _refuse_merges(tall_merges(parts.contents[path]), grid, change)
    sheet = _with_own_formulas(_with_addresses(parts.text(path)))
    parts.replace(path, _relabelled(sheet, grid, change))
    if len(change.dropped):
        _delete_rows(parts, path, Deletion(grid.sheet, (grid.places[change.dropped] + 1).tolist()))
    _ask_to_recalculate(parts)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as package:
        for name, content in parts.contents.items():
            package.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    stream.write(packed.getbuffer())


class _Parts:
    """The files in a workbook's package."""

    def __init__(self, contents: dict[str, bytes]) -> None:
        self.contents = contents

    def text(self, name: str) -> str:
        if b"\0" in (content := self.contents.get(name, b"")):
            raise InputError(f"Its part {name} is not in UTF-8. Save it again from a spreadsheet.")
        return content.decode(errors="surrogateescape")

    def replace(self, name: str, text: str) -> None:
        self.contents[name] = text.encode(errors="surrogateescape")

    def named(self, pattern: str) -> list[str]:
        return [name for name in self.contents if re.search(pattern, name)]

    def related(self, name: str) -> list[str]:
        folder, file = posixpath.split(name)
        targets = re.findall(r'Target="([^"]*)"', self.text(f"{folder}/_rels/{file}.rels"))
        paths = (posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for target in targets)
        return [path for path in paths if path in self.contents]


def _attribute(found: re.Match[str], name: str) -> str:
    value = re.search(rf"""\s{name}=(["'])(.*?)\1""", found["attributes"])
    return html.unescape(value[2]) if value else ""


def _rebuilt(found: re.Match[str], body: str | None = None, **changed: str | None) -> str:
    """The element with another body, or with attributes set or, if ``None``, removed."""
    attributes = found["attributes"]
    for name, value in changed.items():
        given = "" if value is None else f' {name}="{value}"'
        attributes, n_found = re.subn(rf"""\s{name}=(["']).*?\1""", given, attributes)
        attributes += "" if n_found else given
    body = found["body"] if body is None else body
    return f"<{found['tag']}{attributes}" + ("/>" if body is None else f">{body}</{found['tag']}>")


def _in_rows(sheet: str, change: Callable[[re.Match[str]], str]) -> str:
    return _element("sheetData").sub(
        lambda data: _rebuilt(data, _ROW.sub(change, data["body"] or "")), sheet, 1
    )


def _with_addresses(sheet: str) -> str:
    """Some programs leave out the address of a row or cell that follows the one before it."""
    if not re.search(r"<(?:\w+:)?(?:row|c)(?=[\s/>])(?![^>]*\sr=)", sheet):
        return sheet
    number = column = 0

    def addressed_cell(cell: re.Match[str]) -> str:
        nonlocal column
        column = _column_of(cell) if _attribute(cell, "r") else column + 1
        return _rebuilt(cell, r=f"{get_column_letter(column)}{number}")

    def addressed_row(row: re.Match[str]) -> str:
        nonlocal number, column
        number, column = int(_attribute(row, "r") or number + 1), 0
        return _rebuilt(row, _CELL.sub(addressed_cell, row["body"] or ""), r=str(number))

    return _in_rows(sheet, addressed_row)


def _column_of(cell: re.Match[str]) -> int:
    return column_index_from_string(_attribute(cell, "r").rstrip("0123456789"))


def _with_own_formulas(sheet: str) -> str:
    """Cells that were filled down share the first one's formula, which may be about to go."""
    shared: dict[str, Translator] = {}

    def unshared(cell: re.Match[str]) -> str:
        formula = _FORMULA.search(body := cell["body"] or "")
        if formula is None or _attribute(formula, "t") != "shared":
            return cell[0]
        address, key = _attribute(cell, "r"), _attribute(formula, "si")
        if formula["body"]:
            shared[key] = Translator("=" + html.unescape(formula["body"]), address)
        own = _rebuilt(formula, escape(shared[key].translate_formula(address)[1:]), t=None, si=None, ref=None)
        return _rebuilt(cell, body[: formula.start()] + own + body[formula.end() :])

    return _CELL.sub(unshared, sheet) if "shared" in sheet else sheet


def _relabelled(sheet: str, grid: Grid, change: Edit) -> str:
    column, texts = (change.labels.position or 0) + 1, change.new_texts()
    row_at = {int(grid.places[row]) + 1: row for row in change.relabelled}
    _refuse_arrays(sheet, list(row_at), column)
    wanted = {int(grid.places[row]) + 1: row for row in change.relabelled.values() if row is not None}
    examples = {
        wanted[number]: next(cell for cell in _CELL.finditer(row["body"]) if _column_of(cell) == column)
        for row in _ROW.finditer(sheet)
        if (number := int(_attribute(row, "r") or 0)) in wanted
    }

    def content(row: int, prefix: str) -> tuple[str | None, str]:
        """A label's type and value, stored as the other cells of its class are."""
        example, text = examples.get(change.relabelled[row]), texts[row]  # type: ignore[arg-type]
        if example and _attribute(example, "t") != "str" and (value := _VALUE.search(example["body"] or "")):
            return _attribute(example, "t") or None, value[0]
        if not example and not change.labels.is_text and _PLAIN_NUMBER.fullmatch(text):
            return None, f"<{prefix}v>{text}</{prefix}v>"
        inline = f'<{prefix}t xml:space="preserve">{escape(escaped(text))}</{prefix}t>'
        return "inlineStr", f"<{prefix}is>{inline}</{prefix}is>"

    def relabel(row: re.Match[str]) -> str:
        if (number := int(_attribute(row, "r"))) not in row_at:
            return row[0]
        cells = {_column_of(cell): cell for cell in _CELL.finditer(row["body"])}
        cell = cells.get(column) or _CELL.match(
            f'<{row["prefix"]}c r="{get_column_letter(column)}{number}"/>'
        )
        kind, value = content(row_at[number], row["prefix"])
        written = {at: found[0] for at, found in cells.items()} | {column: _rebuilt(cell, value, t=kind)}  # type: ignore[arg-type]
        return _rebuilt(row, "".join(text for _, text in sorted(written.items())))

    return _in_rows(sheet, relabel)


def _refuse_merges(merged: list[tuple[int, int, int]], grid: Grid, change: Edit) -> None:
    """A merged cell has one value for all its rows, and keeps it in the first."""
    dropped = set((grid.places[change.dropped] + 1).tolist())
    relabelled = {int(grid.places[row]) + 1 for row in change.relabelled}
    for column, top, bottom in merged:
        rows = range(top, bottom + 1)
        is_relabelled = column - 1 == change.labels.position and not relabelled.isdisjoint(rows)
        if is_relabelled or (top in dropped and not dropped.issuperset(rows)):
            raise InputError(
                f"The cell {get_column_letter(column)}{top} is merged with those below it, so its rows "
                "cannot change one by one. Unmerge and fill them, or write .csv or .parquet instead."
            )


def _refuse_arrays(sheet: str, rows: list[int], column: int | None = None) -> None:
    """One formula that fills many rows would fill a changed cell again, or spill over the rows below."""
    for formula in _FORMULA.finditer(sheet):
        if ":" in (area := _attribute(formula, "ref")):
            left, top, right, bottom = range_boundaries(area)
            if (left <= column <= right if column else top < bottom) and any(
                top <= row <= bottom for row in rows
            ):
                raise InputError(
                    f"One array formula fills {area}, so its rows cannot change one by one. "
                    "Replace it by its values, or write .csv or .parquet instead."
                )


def _delete_rows(parts: _Parts, path: str, deletion: Deletion) -> None:
    def moved_row(row: re.Match[str]) -> str:
        if (number := deletion.row(int(_attribute(row, "r")))) is None:
            return ""
        cells = re.sub(
            r"""(<(?:\w+:)?c\s(?:[^>]*?\s)?r=["'][A-Z]+)\d+""", rf"\g<1>{number}", row["body"] or ""
        )
        return _rebuilt(row, cells, r=str(number))

    _refuse_arrays(sheet := parts.text(path), deletion.rows)
    parts.replace(path, _in_rows(sheet, moved_row))
    own = [
        path,
        *(name for name in parts.related(path) if re.search(r"/tables/|[cC]omment[^/]*\.xml$", name)),
    ]
    for name in own:
        parts.replace(name, _with_ranges_moved(parts.text(name), deletion))
    for name in parts.related(path):
        if name.endswith(".vml"):
            parts.replace(name, _with_notes_moved(parts.text(name), deletion))
    for name in parts.named(r"(/(worksheets|charts|tables|pivotCache)/[^/]*|workbook)\.xml$"):
        parts.replace(name, _with_formulas_moved(parts.text(name), deletion, name in own, name))


def _with_ranges_moved(xml: str, deletion: Deletion) -> str:
    def attached(found: re.Match[str]) -> str:
        areas = _attribute(found, "ref") or _attribute(found, "sqref")
        if areas and not deletion.areas(areas):
            return ""
        return _with_rule_anchored(found, areas, deletion) if areas else found[0]

    def counted_anew(found: re.Match[str]) -> str:
        n_left = len(_ATTACHED.findall(found["body"] or ""))
        return _rebuilt(found, count=str(n_left)) if _attribute(found, "count") else found[0]

    xml = _EMPTY_LIST.sub("", _ATTACHED.sub(attached, xml))
    xml = _element("mergeCells|dataValidations").sub(counted_anew, xml)
    xml = _element("sqref").sub(lambda found: _rebuilt(found, deletion.areas(found["body"]) or None), xml)
    return _RANGE_ATTRIBUTE.sub(lambda found: found[1] + (deletion.areas(found[2]) or found[2]), xml)


def _with_rule_anchored(rule: re.Match[str], areas: str, deletion: Deletion) -> str:
    """A rule's formula is written for the first cell of its range. If that goes, write it for the next."""
    corner = re.match(r"([A-Z]+)(\d+)", areas)
    if corner is None or deletion.row(int(corner[2])) or not rule["body"]:
        return rule[0]
    survivor = f"{corner[1]}{next(filter(deletion.row, count(int(corner[2]))))}"

    def anchored(formula: re.Match[str]) -> str:
        text = Translator("=" + html.unescape(formula["body"] or ""), corner[0]).translate_formula(survivor)
        return _rebuilt(formula, escape(text[1:]))

    return _rebuilt(rule, _ANY_FORMULA.sub(anchored, rule["body"]))


def _with_notes_moved(xml: str, deletion: Deletion) -> str:
    """The boxes of comments, which count rows from 0."""

    def moved(shape: re.Match[str]) -> str:
        if (row := _element("Row").search(shape[0])) is None:
            return shape[0]
        number = deletion.row(int(row["body"]) + 1)
        return "" if number is None else shape[0].replace(row[0], _rebuilt(row, str(number - 1)))

    return _element("shape").sub(moved, xml)


def _with_formulas_moved(xml: str, deletion: Deletion, is_on_sheet: bool, part: str) -> str:
    where = f"the sheet {deletion.sheet!r}" if is_on_sheet else part

    def moved(found: re.Match[str]) -> str:
        if "<" in (body := found["body"] or ""):  # A newer rule wraps its formula in another element.
            return _rebuilt(found, _ANY_FORMULA.sub(moved, body))
        text = deletion.formula(html.unescape(body), is_on_sheet, where)
        return found[0] if text == html.unescape(body) else _rebuilt(found, escape(text))

    def source(found: re.Match[str]) -> str:
        is_ours = _attribute(found, "sheet") == deletion.sheet and _attribute(found, "ref")
        return _rebuilt(found, ref=deletion.areas(_attribute(found, "ref"))) if is_ours else found[0]

    return _element("worksheetSource").sub(source, _ANY_FORMULA.sub(moved, xml))


def _ask_to_recalculate(parts: _Parts) -> None:
    """Totals have changed, and so has the list of cells with formulas, which a spreadsheet rebuilds."""
    for name in parts.named(r"/calcChain\.xml$"):
        del parts.contents[name]
    for name in parts.named(r"^\[Content_Types\]\.xml$|workbook\.xml\.rels$"):
        parts.replace(name, re.sub(r"<[^<>]*calcChain\.xml[^<>]*/>", "", parts.text(name)))
    for name in parts.named(r"workbook\.xml$"):
        parts.replace(
            name, _element("calcPr").sub(lambda found: _rebuilt(found, fullCalcOnLoad="1"), parts.text(name))
        )
