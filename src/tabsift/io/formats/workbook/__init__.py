"""Excel workbooks."""

from tabsift.io.formats.workbook.editing import edit
from tabsift.io.formats.workbook.reading import read
from tabsift.io.formats.workbook.writing import write

__all__ = ["edit", "read", "write"]
