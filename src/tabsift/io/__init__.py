"""Tables in and out of users' files. Cells stay as they were read, with their meaning beside them."""

from tabsift.io.formats import check_table_output, read_cells, write_cells
from tabsift.io.grid import Decision
from tabsift.io.matching import read_for_schema
from tabsift.io.opening import read_source
from tabsift.io.options import ReadOptions
from tabsift.io.output import atomic_output, check_output
from tabsift.io.reading import read_table
from tabsift.io.sampled import SampledSource
from tabsift.io.source import Source

__all__ = [
    "Decision",
    "ReadOptions",
    "SampledSource",
    "Source",
    "atomic_output",
    "check_output",
    "check_table_output",
    "read_cells",
    "read_for_schema",
    "read_source",
    "read_table",
    "write_cells",
]
